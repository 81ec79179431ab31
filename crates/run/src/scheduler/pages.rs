//! A call that reads all pages. Each page is an attempt like any other, and the call ends with the last.

use std::sync::Arc;

use planwire_connect::call::Output;
use planwire_connect::paging::{Next, Reply, Walk};
use planwire_document::{paged_steps::Reads, step::Pages};
use serde_json::Value;

use super::At;
use crate::{Command, Entry, Failure, Scheduler};

impl Scheduler {
    /// The most pages that each call of the step may read, if it reads them all.
    fn most_pages(&self, index: usize) -> Option<usize> {
        match self.document.steps()[index].keys().pages {
            Some(Pages::All { max }) if self.keys(index).repeat.is_none() => Some(max),
            _ => None,
        }
    }

    /// How far the call has got, worked out from its pages where this scheduler has not seen them come.
    pub(super) fn walk(&mut self, at @ (index, slot): At, args: &Value) -> Option<&mut Walk> {
        let (most_pages, step) = (self.most_pages(index)?, self.step(index));
        if !self.nodes[index].walks.contains_key(&slot) {
            let paging = self.document.paging_of(self.document.tool(step.name())?).unwrap_or_default();
            let (schema, reads) = (self.document.args_schema(&step), Reads::of(&self.document, &step));
            let mut walk = Walk::new(paging, args, schema, reads, most_pages);
            walk.pass_over(&self.document.tool(step.name())?.json()["http"]["defaults"]);
            for page in &self.call(at).pages {
                walk.take(&page.value, &page.headers);
            }
            self.nodes[index].walks.insert(slot, walk);
        }
        self.nodes[index].walks.get_mut(&slot)
    }

    fn take_walk(&mut self, at @ (index, slot): At) -> Option<Walk> {
        if self.most_pages(index).is_some() && !self.nodes[index].walks.contains_key(&slot) {
            let args = self.call(at).approved.clone().or_else(|| self.args(at).ok())?;
            self.walk(at, &args);
        }
        self.nodes[index].walks.remove(&slot)
    }

    /// Ends the call with this reply, or goes on to its next page.
    pub(super) fn replied(&mut self, at @ (index, slot): At, page: Output) {
        let Some(mut walk) = self.take_walk(at) else {
            self.warn_of_more(index, &page);
            self.warn_of_short_page(at, &page);
            return self.conclude(at, Ok(page));
        };
        match walk.take(&page.value, &page.headers) {
            Next::Page => {
                self.holdings.add_built(&page.value);
                self.outbox.push_back(Command::Record(Entry::page(self.id(at), page.clone())));
                self.call(at).turn_page(page);
                self.nodes[index].walks.insert(slot, walk);
                return self.make_due(at);
            }
            Next::Cut(message) => return self.conclude(at, Err(Failure::new(message))),
            Next::End(None) => {}
            Next::End(Some(doubt)) => self.warn_of_pages(index, doubt),
            Next::Enough if self.document.steps().iter().any(|step| step.is_output()) => {}
            Next::Enough => {
                let count = walk.count();
                let message = format!("The result has only its first {count} items, since no step reads further.");
                self.warn_of_pages(index, message);
            }
        }
        self.conclude(at, Ok(Output { value: Arc::new(walk.into_whole()), ..page }));
    }

    /// Ends the call with a failure that no attempt follows, unless that only marks the end of its list.
    pub(super) fn refused(&mut self, at: At, mut failure: Failure) {
        let result = match (self.take_walk(at), self.call(at).pages.pop()) {
            (Some(walk), Some(last)) if walk.ends_with(failure.status) => {
                Ok(Output { value: Arc::new(walk.into_whole()), ..last })
            }
            (Some(walk), Some(_)) => {
                failure.message = format!("Page {}: {}", walk.pages() + 1, failure.message);
                Err(failure)
            }
            _ => Err(failure),
        };
        self.conclude(at, result);
    }

    /// For a step that does not say how many pages it wants.
    fn warn_of_more(&mut self, index: usize, page: &Output) {
        let (step, node) = (self.step(index), &self.nodes[index]);
        let Some(tool) = self.document.declared_tool(step.name()).filter(|tool| !tool.calls_others()) else { return };
        let is_settled = node.has_warned_of_pages || step.keys().repeat.is_some() || step.keys().pages.is_some();
        if is_settled || tool.is_unpaged() {
            return;
        }
        let paging = tool.paging();
        let reply = Reply::new(&page.value, &page.headers, paging.as_ref().and_then(|it| it.items.as_ref()));
        let is_evident = reply.shows_more(false);
        if (is_evident || (reply.shows_more(true) && self.document.paging_of(tool).is_some()))
            && !Reads::of(&self.document, &step).fit_first_page()
        {
            let message = "It read one page, and the reply shows that the list has more. A step reads them all with \
                           “All pages” (`\"pages\": \"all\"`).";
            self.warn_of_pages(index, message.into());
        }
    }

    /// For a step that wants the first so many items, of a server that has a smaller limit of its own.
    fn warn_of_short_page(&mut self, at @ (index, _): At, page: &Output) {
        let step = self.step(index);
        let tool = self.document.tool(step.name()).filter(|_| step.keys().pages == Some(Pages::One));
        let Some(paging) = tool.and_then(|tool| self.document.paging_of(tool)) else { return };
        let Some(size) = paging.size_argument().and_then(|name| self.args(at).ok()?[name].as_u64()) else { return };
        let reply = Reply::new(&page.value, &page.headers, paging.items.as_ref());
        let count = reply.items().len();
        if (count as u64) < size && paging.chosen_page(step.args()).is_none() && reply.shows_more(true) {
            let message = format!(
                "It asked for {size} items and got {count}, though the list has more. The server gives no more on one page."
            );
            self.warn_of_pages(index, message);
        }
    }

    /// Once for a step, however many calls it makes.
    fn warn_of_pages(&mut self, index: usize, message: String) {
        if !std::mem::replace(&mut self.nodes[index].has_warned_of_pages, true) {
            self.outbox.push_back(Command::Warn { step: self.step(index).id().into(), message });
        }
    }
}
