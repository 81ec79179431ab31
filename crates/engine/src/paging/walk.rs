//! Reading all pages: what each request sends, and whether another follows. It all follows from the replies so far.

use std::collections::HashSet;

use serde_json::Value;

use super::{By, Pagination, Reads, Reply, gathered::Gathered, link_may_be_hidden, names};
use crate::{
    host::Headers,
    http::{HIDDEN_LINK, as_text, link_from, next_link, quote},
    path::Path,
};

pub(crate) enum Next {
    Page,
    /// The list is whole, though perhaps with a doubt to tell of.
    End(Option<String>),
    /// There may be more, but no step reads it.
    Enough,
    /// There is more, and it cannot be had.
    Cut(String),
}

pub(crate) struct Walk {
    paging: Pagination,
    reads: Reads,
    most_pages: usize,
    /// The size that the step asks for, which a server may lower.
    size: Option<usize>,
    /// Whether the step names a page, so that totals count items that it has skipped.
    starts_midway: bool,
    takes_text: bool,
    pages: usize,
    gathered: Gathered,
    /// The paging argument of the next request.
    position: Option<Value>,
    link: Option<String>,
    seen: HashSet<String>,
    /// Page 1 has been asked for after a request without a number, to learn whether the two are the same.
    is_probing: bool,
    expects_more: bool,
}

fn number(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

/// The members of a group may all have the group's `id`, and differ in one such as `user_id`.
fn key_of(items: &[Value], usual: Path) -> Path {
    let [first, .., last] = items else { return usual };
    let differs = |key: &Path| key.get(first) != key.get(last);
    let ids =
        first.as_object().into_iter().flat_map(|item| item.keys()).filter(|name| names::plain(name).ends_with("id"));
    std::iter::once(usual.clone()).chain(ids.map(|name| Path::key(name))).find(differs).unwrap_or(usual)
}

impl Walk {
    /// `args` are the step's own. `takes_text` says that the paging argument is text, even where it counts.
    pub fn new(mut paging: Pagination, args: &Value, takes_text: bool, reads: Reads, most_pages: usize) -> Self {
        let chosen = paging.chosen_page(args).cloned();
        let given = chosen.as_ref().and_then(|at| at.get(args)).cloned();
        if chosen.is_some() && paging.by == By::LastItem {
            (paging.arg, paging.descending_arg) = (chosen, None);
        }
        let size = paging.size.as_ref().and_then(|at| usize::try_from(number(at.get(args)?)?).ok());
        let first = paging.first.unwrap_or(i64::from(paging.by == By::Page));
        let mut walk = Self {
            reads,
            most_pages,
            size,
            starts_midway: given.as_ref().is_some_and(|given| number(given) != Some(first)),
            takes_text,
            pages: 0,
            gathered: Gathered::default(),
            seen: given.iter().map(as_text).collect(),
            position: given,
            link: None,
            is_probing: false,
            expects_more: false,
            paging,
        };
        // Some servers ignore the size, or give everything, unless they are given a page.
        if let (By::Page, None, Some(first)) = (walk.paging.by, &walk.position, walk.paging.first) {
            walk.count_to(first);
        }
        walk
    }

    pub fn steer(&self, args: &mut Value) {
        if let (Some(arg), Some(position)) = (&self.paging.arg, &self.position) {
            arg.set(args, position.clone());
        }
    }

    /// Where the next request goes instead of the tool's URL.
    pub fn link(&self) -> Option<&str> {
        self.link.as_deref()
    }

    pub fn pages(&self) -> usize {
        self.pages
    }

    pub fn count(&self) -> usize {
        self.gathered.count
    }

    pub fn into_whole(self) -> Value {
        self.gathered.whole
    }

    /// Whether this status is how the server says that the page before was the last.
    pub fn ends_with(&self, status: Option<u16>) -> bool {
        let counts = matches!(self.paging.by, By::Page | By::Offset);
        counts && self.pages > 0 && !self.expects_more && !self.is_probing && matches!(status, Some(404 | 416))
    }

    pub fn take(&mut self, body: &Value, headers: &Headers) -> Next {
        let reply = Reply::new(body, headers, self.paging.items.as_ref());
        self.pages += 1;
        if self.pages > 1 && reply.is_complaint() {
            return self.cut(&format!("The server answered {} in place of page {}.", quote(body), self.pages));
        }
        if let ([only], false) = (reply.lists.as_slice(), reply.items().is_empty()) {
            self.paging.items = Some(only.clone());
        }
        let is_repeat = self.gathered.has_all_of(&reply);
        if !is_repeat {
            self.gathered.add(&reply, self.paging.next.as_ref());
        }
        let next = match self.paging.by {
            By::Page | By::Offset => self.count_on(&reply, is_repeat),
            By::LastItem => self.pass_last_item(&reply, is_repeat),
            By::Cursor | By::NextUrl | By::Link => self.follow(&reply),
        };
        let has_enough = !self.reads.0.is_empty() && self.reads.0.iter().all(|path| self.gathered.has_settled(path));
        match next {
            Next::Page | Next::Cut(_) | Next::End(Some(_)) if has_enough => Next::Enough,
            Next::Page if self.pages >= self.most_pages => self.cut(&format!(
                "It stopped at its cap of {} pages. Narrow the request, ask for larger pages, or raise `pages.max`.",
                self.most_pages
            )),
            next => next,
        }
    }

    fn cut(&self, why: &str) -> Next {
        Next::Cut(format!("The list is not whole after {} items. {why}", self.gathered.count))
    }

    fn missing_total(&self, reply: &Reply<'_>) -> Option<i64> {
        reply.total().filter(|total| !self.starts_midway && reply.falls_short(self.gathered.count, *total))
    }

    fn end(&self, reply: &Reply<'_>) -> Next {
        let doubt = |total| format!("The pages ended after {} items, but the server counts {total}.", self.count());
        Next::End(self.missing_total(reply).map(doubt))
    }

    fn count_to(&mut self, position: i64) {
        self.position = Some(if self.takes_text { position.to_string().into() } else { position.into() });
    }

    /// A short page proves nothing: servers lower the size that was asked for, and filter after paging.
    fn count_on(&mut self, reply: &Reply<'_>, is_repeat: bool) -> Next {
        let (length, says_more) = (reply.items().len(), reply.says_more());
        let arg = self.paging.arg.as_ref().map(names::last).unwrap_or_default();
        // Where a size of 1 is possible, a 1 may as well be the next position.
        let echoed = reply.number(&arg).filter(|first| *first == 0 || (*first == 1 && length > 1));
        let at = self.position.as_ref().and_then(number).or(self.paging.first).or(echoed);
        let was_probing = std::mem::take(&mut self.is_probing);
        self.expects_more = says_more.unwrap_or_else(|| self.missing_total(reply).is_some());
        // Some APIs that start at 1 also take 0 for the first page.
        let is_first_again = self.paging.by == By::Page && (was_probing || (self.pages == 2 && at == Some(1)));
        if is_repeat && !is_first_again {
            let is_full = self.pages <= 3 && self.size == Some(length) && self.count() == length;
            return match (self.expects_more, is_full && !self.has_reached_total(reply, true)) {
                (true, _) => self.cut(&format!("The server ignores `{arg}`, and gave the same items again.")),
                (_, true) => Next::End(Some(format!(
                    "The server ignores `{arg}`, so there may be more than these {length} items."
                ))),
                _ => Next::End(None),
            };
        }
        let last_page = reply.number(names::TOTAL_PAGES).filter(|_| self.paging.by == By::Page && !self.starts_midway);
        let has_more = says_more.unwrap_or_else(|| {
            let is_last_page = last_page.is_some_and(|last| self.gathered.pages() as i64 >= last);
            length > 0 && !is_last_page && !self.has_reached_total(reply, false)
        });
        if !has_more || (length == 0 && self.paging.by == By::Offset) || reply.lists.is_empty() {
            return if has_more {
                self.cut("The server says that there is more, but gave no items.")
            } else {
                self.end(reply)
            };
        }
        let next = match (self.paging.by, at) {
            (By::Offset, at) => at.unwrap_or(0).saturating_add(length as i64),
            (_, Some(at)) => at.saturating_add(1),
            (_, None) => {
                let linked = next_link(reply.headers).and_then(|link| self.number_in(link));
                self.is_probing = linked.is_none();
                linked.unwrap_or(1)
            }
        };
        self.count_to(next);
        Next::Page
    }

    fn number_in(&self, link: &str) -> Option<i64> {
        let arg = self.paging.arg.as_ref()?.to_string();
        link.split(['?', '&']).find_map(|pair| pair.strip_prefix(&arg)?.strip_prefix('=')?.parse().ok())
    }

    /// Some servers put the length of the page in the header for the total, so that needs more to go on.
    fn has_reached_total(&self, reply: &Reply<'_>, trusts_header: bool) -> bool {
        let is_telling = trusts_header || self.count() > reply.items().len();
        let total = reply.number(names::TOTAL).or(reply.total_in_header().filter(|_| is_telling));
        !self.starts_midway && total == i64::try_from(self.count()).ok()
    }

    fn pass_last_item(&mut self, reply: &Reply<'_>, is_repeat: bool) -> Next {
        let has_more = reply.flags_more();
        if has_more == Some(false) || (reply.items().is_empty() && has_more.is_none()) {
            return self.end(reply);
        }
        let key = key_of(reply.items(), self.paging.key.clone().unwrap_or_else(|| Path::key("id")));
        self.paging.key = Some(key.clone());
        let [first, last] = [reply.items().first(), reply.items().last()].map(|item| key.get(item?));
        let Some(last) = last.filter(|last| !last.is_null()) else {
            return self.cut(&format!("The page has no last item with `{key}` to go on from."));
        };
        if is_repeat || !self.seen.insert(as_text(last)) {
            // Where the position is included, the page after the last has only that item.
            let is_only_last = has_more.is_none() && reply.items().len() == 1 && self.size != Some(1);
            return if is_only_last { self.end(reply) } else { self.cut("The server gave the same items again.") };
        }
        let counts_down = first.and_then(number).zip(number(last)).is_some_and(|(first, last)| first > last);
        if self.pages == 1 && counts_down && self.paging.descending_arg.is_some() {
            self.paging.arg = self.paging.descending_arg.take();
        }
        self.position = Some(if self.takes_text { as_text(last).into() } else { last.clone() });
        Next::Page
    }

    fn follow(&mut self, reply: &Reply<'_>) -> Next {
        let has_more = reply.flags_more();
        let in_header = || next_link(reply.headers).map(|link| (Value::from(link), true));
        let in_body = || {
            let next = reply.next(&self.paging)?;
            let looks_like_address = next.as_str().is_some_and(|text| {
                text.starts_with("https://")
                    || text.starts_with("http://")
                    || (text.starts_with(['/', '?']) && text.contains('?'))
            });
            let is_address = looks_like_address || self.paging.by == By::NextUrl;
            (is_address || self.paging.arg.is_some()).then_some((next, is_address))
        };
        let next = if self.paging.by == By::Link { in_header().or_else(in_body) } else { in_body().or_else(in_header) };
        let Some((next, is_address)) = next.filter(|_| has_more != Some(false)) else {
            let is_unseen = self.paging.by == By::Link && self.pages == 1 && link_may_be_hidden(reply.headers);
            return match has_more {
                _ if is_unseen && !reply.is_whole() => self.cut(HIDDEN_LINK),
                Some(true) => self.cut("The server says that there is more, but not where."),
                None if self.paging.by == By::Link && self.pages == 1 && self.missing_total(reply).is_some() => {
                    self.cut("The server counts more, but no `Link` header that leads there can be seen.")
                }
                _ => self.end(reply),
            };
        };
        let next = if is_address { link_from(self.link(), &as_text(&next)).into() } else { next };
        if !self.seen.insert(as_text(&next)) {
            // A feed that has nothing new gives back the cursor that it was given.
            let is_dry = reply.items().is_empty() && has_more.is_none() && self.position.as_ref() == Some(&next);
            let what = if is_address { "link" } else { "cursor" };
            return if is_dry {
                self.end(reply)
            } else {
                self.cut(&format!("The {what} {} came round again.", quote(&next)))
            };
        }
        (self.link, self.position) = if is_address { (Some(as_text(&next)), None) } else { (None, Some(next)) };
        Next::Page
    }
}
