//! The pages so far, in the shape of one reply.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use planwire_document::pagination::names::{self, is_in};
use planwire_value::{Path, Segment};
use serde_json::Value;

use super::Reply;

#[derive(Default)]
pub(super) struct Gathered {
    pub whole: Value,
    /// The length of its longest paged list.
    pub count: usize,
    /// The items of the latest page.
    pub latest: Vec<Value>,
    pages: HashSet<u64>,
    items: HashSet<u64>,
    /// The fields that change as pages are added: cursors, flags, and counts of the page's own items.
    moving: Vec<Path>,
    counts: Vec<Path>,
}

fn print(of: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

/// By ids where they tell the items apart, as other fields may change from one request to the next.
fn page_print(reply: &Reply<'_>) -> u64 {
    let ids: Vec<&Value> = reply.items().iter().map(|item| item.get("id").unwrap_or(item)).collect();
    if ids.len() > 1 && ids.first() == ids.last() { print(reply.items()) } else { print(ids) }
}

impl Gathered {
    /// Another list of the reply that goes on, where the one that was taken for the paged list does not.
    pub fn rival_in(&self, reply: &Reply<'_>) -> Option<Path> {
        if self.pages.is_empty() || !(reply.items().is_empty() || self.has_all_of(reply)) {
            return None;
        }
        let goes_on = |at: &Path, list: &Value| {
            let is_new = |item: &Value| !self.items.contains(&print((at, item)));
            at.get(&self.whole).is_some() && list.as_array().is_some_and(|items| items.iter().any(is_new))
        };
        reply.rivals().into_iter().find(|list| goes_on(&list.at, list.held)).map(|list| list.at.clone())
    }

    /// From now on the list at `at` is the one that counts, and those in `former` only stand beside it.
    pub fn turn_to(&mut self, at: &Path, former: &[Path]) {
        for list in former {
            let items = list.get(&self.whole).and_then(Value::as_array).into_iter().flatten();
            self.items.extend(items.map(|item| print((list, item))));
        }
        self.count = at.get(&self.whole).and_then(Value::as_array).map_or(0, Vec::len);
    }

    /// Whether the reply has items, and all of them have come before.
    pub fn has_all_of(&self, reply: &Reply<'_>) -> bool {
        let is_known = |item: &Value| reply.lists.iter().any(|at| self.items.contains(&print((at, item))));
        !reply.items().is_empty() && (self.pages.contains(&page_print(reply)) || reply.items().iter().all(is_known))
    }

    /// `cursor` is where the tool says that its replies have one. The first `overlap` items are there already.
    pub fn add(&mut self, reply: &Reply<'_>, cursor: Option<&Path>, overlap: usize) {
        self.latest = reply.items().to_vec();
        let is_first = self.pages.is_empty();
        self.pages.insert(page_print(reply));
        if is_first {
            self.whole = reply.body.clone();
            let counts = reply.about_list().filter(|it| is_in(names::COUNT, &it.name) || is_in(names::TOTAL, &it.name));
            self.counts = counts.map(|field| field.at.clone()).collect();
        }
        for list in reply.fields.iter().filter(|field| field.is_list) {
            // An item that was pushed onto the next page comes twice, and a list beside the paged one comes with each.
            let is_paged = reply.lists.contains(&list.at);
            let print_of = |item: &Value| (!is_paged || item.get("id").is_some()).then(|| print((&list.at, item)));
            let items = list.held.as_array().map_or(&[][..], Vec::as_slice);
            if !is_first {
                let is_new = |item: &&Value| print_of(item).is_none_or(|print| !self.items.contains(&print));
                let new: Vec<Value> =
                    items.iter().skip(if is_paged { overlap } else { 0 }).filter(is_new).cloned().collect();
                match list.at.get_mut(&mut self.whole) {
                    Some(Value::Array(held)) => held.extend(new),
                    _ if new.is_empty() => {}
                    _ => list.at.set(&mut self.whole, new.into()),
                }
            }
            self.items.extend(items.iter().filter_map(print_of));
        }
        let lengths = reply.lists.iter().filter_map(|at| Some(at.get(&self.whole)?.as_array()?.len()));
        self.count = lengths.fold(self.count, usize::max);

        self.counts.retain(|at| at.get(reply.body).is_some_and(|count| *count == reply.items().len()));
        for at in &self.counts {
            at.set(&mut self.whole, self.count.into());
        }
        if is_first {
            let moves = |name: &str| [names::MORE, names::LAST, "lastid"].into_iter().any(|them| is_in(them, name));
            let moving = reply.about_list().filter(|field| field.rank_as_next("").is_some() || moves(&field.name));
            self.moving = moving.map(|field| field.at.clone()).chain(cursor.cloned()).collect();
            self.moving.extend(reply.listed_next().map(|(at, _)| at.clone()));
        }
        for at in &self.moving {
            match (at.get(reply.body), at.get_mut(&mut self.whole)) {
                (Some(latest), Some(held)) => *held = latest.clone(),
                (None, _) => _ = at.remove(&mut self.whole),
                _ => {}
            }
        }
    }

    /// Whether what is at `path` is there, and no later page would change it.
    pub fn has_settled(&self, path: &Path) -> bool {
        match path.0.iter().position(|segment| matches!(segment, Segment::Index(_))) {
            Some(index) => Path(path.0[..=index].to_vec()).get(&self.whole).is_some(),
            None => {
                let is_scalar = |held: &Value| held.is_number() || held.is_string() || held.is_boolean();
                path.get(&self.whole).is_some_and(is_scalar)
                    && !self.counts.contains(path)
                    && !self.moving.contains(path)
            }
        }
    }
}
