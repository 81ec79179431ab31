//! Reading all pages: what each request sends, and whether another follows. It all follows from the replies so far.

use std::collections::HashSet;

use planwire_document::paged_steps::Reads;
use planwire_document::pagination::{By, Pagination, fields::Field, names};
use planwire_value::Path;
use planwire_value::schema::{Kind, Schema};
use planwire_value::text::as_text;
use serde_json::Value;

use super::complaint::{is_complaint, is_strange};
use super::gathered::Gathered;
use super::reply::{is_usual_size, may_lack_headers};
use super::{Reply, likeness, link_may_be_hidden};
use crate::exchange::Headers;
use crate::http::{HIDDEN_LINK, link_from, next_link, quote};

/// How many empty pages in a row are passed over on the way to the last page that the server names.
const MOST_EMPTY_PAGES: usize = 5;
const LINK_IN_DOUBT: &str = "There may be more pages: no `Link` header can be seen, and a web page sees it only if the \
    server lists it in `Access-Control-Expose-Headers`. To be sure, use the relay or the `planwire` command.";

pub enum Next {
    Page,
    /// The list is whole, though perhaps with a doubt to tell of.
    End(Option<String>),
    /// There may be more, but no step reads it.
    Enough,
    /// There is more, and it cannot be had.
    Cut(String),
}

pub struct Walk {
    paging: Pagination,
    reads: Reads,
    most_pages: usize,
    /// The size that the step asks for, which a server may lower.
    size: Option<usize>,
    /// The size that the server gives if it is asked for none.
    default_size: Option<usize>,
    /// Whether the step names a page, so that totals count items that it has skipped.
    starts_midway: bool,
    takes_text: bool,
    pages: usize,
    /// The pages that were no repeat of an earlier one.
    new_pages: i64,
    empty_in_a_row: usize,
    gathered: Gathered,
    /// The paging argument of the next request.
    position: Option<Value>,
    link: Option<String>,
    seen: HashSet<String>,
    /// Page 1 has been asked for after a request without a number, to learn whether the two are the same.
    is_probing: bool,
    expects_more: bool,
    /// The first page had as many items as its total, which the next is to confirm.
    is_confirming: bool,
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
    /// `args` are the step's own. `schema` is theirs.
    pub fn new(mut paging: Pagination, args: &Value, schema: Schema<'_>, reads: Reads, most_pages: usize) -> Self {
        let takes_text = paging.arg.as_ref().is_some_and(|arg| schema.descend(arg).kind() == Some(Kind::String));
        let default_size = paging.size.as_ref().and_then(|at| number(schema.descend(at).keyword("default")?));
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
            default_size: default_size.and_then(|size| usize::try_from(size).ok()),
            starts_midway: given.as_ref().is_some_and(|given| number(given) != Some(first)),
            takes_text,
            pages: 0,
            new_pages: 0,
            empty_in_a_row: 0,
            is_confirming: false,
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

    /// Starts at the list's beginning, where the binding's `defaults` would fill in a later position.
    pub fn pass_over(&mut self, defaults: &Value) {
        let default = self.paging.arg.as_ref().and_then(|arg| arg.get(defaults)).filter(|it| !it.is_null());
        match (default.filter(|_| self.position.is_none()), self.paging.by) {
            (None, _) => {}
            (Some(default), By::Page) => self.count_to(number(default).map_or(1, |page| page.min(1))),
            (Some(_), By::Offset) => self.count_to(self.paging.first.unwrap_or_default()),
            (Some(_), _) => self.position = Some(Value::Null),
        }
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
        let is_past_end = counts && self.pages > 0 && !self.expects_more && !self.is_probing;
        (is_past_end && matches!(status, Some(404 | 416)))
            || (self.is_confirming && matches!(status, Some(400 | 404 | 416 | 422)))
    }

    pub fn take(&mut self, body: &Value, headers: &Headers) -> Next {
        let mut reply = Reply::new(body, headers, self.paging.items.as_ref());
        self.pages += 1;
        if let Some(end) = self.stop_at_no_page(&reply) {
            return end;
        }
        if let Some(rival) = self.gathered.rival_in(&reply) {
            let counted = self.count();
            self.gathered.turn_to(&rival, &reply.lists);
            reply = Reply::new(body, headers, Some(&rival));
            self.paging.items = Some(rival);
            let offset = self.position.as_ref().and_then(number).filter(|_| self.paging.by == By::Offset);
            // The offset has gone up by the length of the wrong list.
            if let Some(offset) = offset.filter(|_| counted != self.count() && self.pages < self.most_pages) {
                self.count_to(offset.saturating_add(self.count() as i64 - counted as i64));
                return Next::Page;
            }
        }
        if let ([only], false) = (reply.lists.as_slice(), reply.items().is_empty()) {
            self.paging.items = Some(only.clone());
        }
        let is_repeat = self.gathered.has_all_of(&reply)
            || (self.may_be_first_again() && likeness::is_same_page(&self.gathered.latest, reply.items()));
        if !is_repeat {
            self.gathered.add(&reply, self.paging.next.as_ref(), self.overlap(&reply));
            self.new_pages += 1;
        }
        self.empty_in_a_row = if reply.items().is_empty() { self.empty_in_a_row + 1 } else { 0 };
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

    /// Ends the walk if a later reply is an error, or may be one.
    fn stop_at_no_page(&self, reply: &Reply<'_>) -> Option<Next> {
        let first = &self.gathered.whole;
        let has_list = reply.lists.iter().any(|at| self.count() == 0 || at.get(first).is_some());
        if self.pages == 1 || (has_list && !reply.items().is_empty()) {
            return None;
        }
        let what = || format!("The server answered {} in place of page {}.", quote(reply.body), self.pages);
        match is_complaint(reply.body, first, has_list) {
            false if !is_strange(reply.body, first, has_list) || reply.says_more().is_some() => None,
            _ if self.is_confirming && !is_usual_size(self.count()) => Some(Next::End(None)),
            false if !self.expects_more => {
                Some(Next::End(Some(format!("The list may not be whole after {} items. {}", self.count(), what()))))
            }
            _ => Some(self.cut(&what())),
        }
    }

    /// Some APIs that start at 1 also take 0 for the first page.
    fn may_be_first_again(&self) -> bool {
        self.paging.by == By::Page && self.pages == 2 && self.position.as_ref().and_then(number) == Some(1)
    }

    /// Offsets overlap where they count from 1, or where the server leaves items out after paging.
    fn overlap(&self, reply: &Reply<'_>) -> usize {
        let (before, items) = (&self.gathered.latest, reply.items());
        if self.paging.by != By::Offset || reply.lists.len() != 1 {
            return 0;
        }
        let arg = self.paging.arg.as_ref().map(names::last).unwrap_or_default();
        let may_count_from_one =
            self.pages == 2 && self.paging.first.is_none() && !arg.contains("offset") && arg != "skip";
        let was_short = before.len() < items.len().max(self.size.or(self.default_size).unwrap_or_default());
        match likeness::overlap(before, items) {
            // One item may as well be in the list twice.
            1 if !may_count_from_one && !was_short => 0,
            overlap => overlap,
        }
    }

    /// Whether the page has all the items that a page can have. `None` where nothing says how many that is.
    fn is_full(&self, reply: &Reply<'_>) -> Option<bool> {
        let length = reply.items().len();
        let by_size = self.size.or(self.default_size).map(|size| length >= size);
        if is_usual_size(length) { Some(true) } else { by_size }
    }

    /// Whether the last page that the server names is still to come. `at` is this page's number.
    fn is_before_last_page(&self, reply: &Reply<'_>, at: Option<i64>) -> Option<bool> {
        let last = reply.number(names::TOTAL_PAGES).filter(|_| self.paging.by == By::Page && !self.starts_midway)?;
        // `last_page` is a page's number, which is less than their count where they start at 0.
        Some(if reply.number("lastpage") == Some(last) { at.unwrap_or(0) < last } else { self.new_pages < last })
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
        let is_before_last = self.is_before_last_page(reply, at);
        self.expects_more = says_more.unwrap_or_else(|| self.missing_total(reply).is_some());
        let was_confirming = std::mem::take(&mut self.is_confirming);
        let is_first_again = was_probing || self.may_be_first_again();
        if self.pages == 1 && reply.is_unjoinable() && says_more.is_none() && self.missing_total(reply).is_none() {
            return Next::End(Some(
                "The reply has no list that pages could be joined to, so only its first page was read.".into(),
            ));
        }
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
        let has_reached_total = self.has_reached_total(reply, false);
        // Some servers give the length of the page as the total.
        let doubts_total = has_reached_total
            && self.new_pages == 1
            && (was_confirming || is_before_last.or(self.is_full(reply)).unwrap_or(true));
        self.is_confirming = doubts_total && says_more.is_none();
        let has_more = says_more.unwrap_or_else(|| {
            let goes_on = is_before_last.map_or(length > 0, |it| it && self.empty_in_a_row <= MOST_EMPTY_PAGES);
            goes_on && (doubts_total || !has_reached_total) && !reply.lists.is_empty()
        });
        let lacks_pages = is_before_last == Some(true) && reply.number("lastpage").is_none() && !has_reached_total;
        if !has_more && lacks_pages && self.count() > 0 && self.missing_total(reply).is_none() {
            return Next::End(Some(format!(
                "The pages ended after {} items, but the server counts more pages.",
                self.count()
            )));
        }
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

    /// Why a reply that leads to no next page may yet not be the last.
    fn doubt_of_unled(&self, reply: &Reply<'_>) -> Option<String> {
        if self.paging.next.is_some() || reply.is_whole() {
            return None;
        }
        let (is_first, is_full) = (self.pages == 1, self.is_full(reply));
        let names_next = |field: &Field<&Value>| {
            field.name.starts_with("next") && field.held.as_str().is_some_and(|it| !it.is_empty())
        };
        let lacks_cursor = self.paging.arg.is_some()
            && reply.headers.iter().all(|(name, _)| name != "link")
            && (is_full == Some(true) || reply.about_list().any(names_next));
        if reply.says_more() == Some(true) || (is_first && reply.shows_more(false)) {
            Some("The reply shows that the list has more, but the tool's `paging` does not lead there.".into())
        } else if is_first && self.paging.by == By::Link && may_lack_headers(reply.headers) {
            (is_full != Some(false)).then(|| LINK_IN_DOUBT.into())
        } else {
            (is_first && lacks_cursor).then(|| {
                format!(
                    "There may be more than these {} items: no cursor was found in the reply. Name it in the tool's `paging.next`.",
                    self.count()
                )
            })
        }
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
                None if self.missing_total(reply).is_none() => Next::End(self.doubt_of_unled(reply)),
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
