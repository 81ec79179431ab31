//! What one reply says of its list, and of the pages that follow.

use planwire_document::pagination::fields::{Field, likely_lists};
use planwire_document::pagination::names::{is_in, rank};
use planwire_document::pagination::{Pagination, fields, names};
use planwire_value::Path;
use serde_json::Value;

use crate::exchange::Headers;
use crate::http::{link_to, next_link};

/// The headers that a browser shows of a reply from another origin without being told to.
const ALWAYS_EXPOSED: &str = "cache-control content-language content-length content-type expires last-modified pragma";

/// Whether this is a browser, and the server has exposed no header to it. Then no `Link` does not mean no next page.
pub fn link_may_be_hidden(headers: &Headers) -> bool {
    cfg!(target_arch = "wasm32") && headers.iter().all(|(name, _)| is_in(ALWAYS_EXPOSED, name))
}

/// Whether this is a browser, and the reply is from another origin. Only then is its `Date` missing too.
pub(super) fn may_lack_headers(headers: &Headers) -> bool {
    cfg!(target_arch = "wasm32") && headers.iter().all(|(name, _)| !is_in("date link", name))
}

/// Whether servers often give this many items where no size is asked for, or at most.
pub(super) fn is_usual_size(length: usize) -> bool {
    [10, 15, 20, 25, 30, 40, 50, 100, 200, 250, 500, 1000].contains(&length)
}

pub struct Reply<'a> {
    pub(super) body: &'a Value,
    pub(super) headers: &'a Headers,
    pub(super) fields: Vec<Field<&'a Value>>,
    /// Several only where they are alike, as in a search for more than one kind of thing.
    pub(super) lists: Vec<Path>,
}

fn is_given(value: &Value) -> bool {
    value.is_number() || value.as_str().is_some_and(|text| !text.is_empty())
}

fn holds_records(list: &&Value) -> bool {
    list.get(0).is_none_or(|it| it.is_object() || it.is_array())
}

impl<'a> Reply<'a> {
    /// `items` is where the list should be. If it is not there, it is looked for.
    pub fn new(body: &'a Value, headers: &'a Headers, items: Option<&Path>) -> Self {
        let fields = fields::of_value(body);
        let is_there = |at: &&Path| at.get(body).is_some_and(|held| held.is_array() || held.is_null());
        let lists = items.filter(is_there).map(|at| vec![at.clone()]).unwrap_or_else(|| {
            let likely = likely_lists(&fields, &[], holds_records);
            let longest = likely.iter().rev().max_by_key(|list| list.held.as_array().map(Vec::len));
            let alike = likely.iter().filter(|list| longest.is_some_and(|longest| longest.name == list.name));
            alike.map(|list| list.at.clone()).collect()
        });
        Self { body, headers, fields, lists }
    }

    /// The items of its longest list.
    pub fn items(&self) -> &'a [Value] {
        let lists = self.lists.iter().filter_map(|at| at.get(self.body)?.as_array());
        lists.max_by_key(|list| list.len()).map_or(&[], Vec::as_slice)
    }

    /// The other lists that have as good a claim to be the paged one.
    pub(super) fn rivals(&self) -> Vec<&Field<&'a Value>> {
        let mut likely = likely_lists(&self.fields, &[], holds_records);
        let is_among = likely.iter().any(|list| self.lists.contains(&list.at));
        likely.retain(|list| is_among && !self.lists.contains(&list.at));
        likely
    }

    /// Whether it has no list, but text or records by key, which cannot be joined to those of another page.
    pub(super) fn is_unjoinable(&self) -> bool {
        let is_keyed = |field: &Field<&Value>| {
            field.held.as_object().is_some_and(|entries| {
                let are_records = entries.keys().all(|key| !is_in(names::ENVELOPE, &names::plain(key)))
                    && entries.values().all(Value::is_object);
                (entries.len() > 1 && are_records) || is_usual_size(entries.len())
            })
        };
        let mut near = self.fields.iter().filter(|field| field.at.is_empty() || is_in(names::LIST, &field.name));
        self.lists.is_empty() && (self.body.as_str().is_some_and(|text| !text.is_empty()) || near.any(is_keyed))
    }

    /// The place of a list of links such as `[{"rel": "next", "href": …}]`, and its next page's address.
    pub(super) fn listed_next(&self) -> Option<(&Path, &'a Value)> {
        let mut lists = self.about_list().filter(|it| is_in("link links", &it.name) && !self.lists.contains(&it.at));
        lists.find_map(|list| {
            let next = list.held.as_array()?.iter().find(|it| it["rel"] == "next" || it["relation"] == "next")?;
            Some((&list.at, next.get("href").or(next.get("url")).filter(|address| is_given(address))?))
        })
    }

    pub(super) fn about_list(&self) -> impl Iterator<Item = &Field<&'a Value>> {
        self.fields.iter().filter(|field| field.is_about(None) || self.lists.iter().any(|at| field.is_about(Some(at))))
    }

    fn header(&self, names: &str) -> Option<&'a str> {
        let is_named = |name: &str| is_in(names, &names::plain(name.strip_prefix("x-").unwrap_or(name)));
        self.headers.iter().find(|(name, _)| is_named(name)).map(|(_, value)| value.trim())
    }

    /// The greatest of the numbers that have the best of these names.
    pub(super) fn number(&self, names: &str) -> Option<i64> {
        let named = self.about_list().filter_map(|field| Some((rank(names, &field.name)?, field.held.as_i64()?)));
        named.min_by_key(|(rank, number)| (*rank, std::cmp::Reverse(*number))).map(|(_, number)| number)
    }

    pub(super) fn total_in_header(&self) -> Option<i64> {
        self.header(names::TOTAL)?.parse().ok()
    }

    pub(super) fn total(&self) -> Option<i64> {
        self.number(names::TOTAL).or_else(|| self.total_in_header())
    }

    /// What a field such as `has_more` says.
    pub(super) fn flags_more(&self) -> Option<bool> {
        let flag = |field: &Field<&Value>| match field.held.as_bool()? {
            flag if is_in(names::MORE, &field.name) => Some(flag),
            flag => is_in(names::LAST, &field.name).then_some(!flag),
        };
        self.about_list().filter_map(flag).max().or_else(|| self.header(names::MORE)?.parse().ok())
    }

    /// Whether there is a next page, if the reply says so in any way but by a total.
    pub(super) fn says_more(&self) -> Option<bool> {
        let leads_on = |field: &Field<&Value>| match (field.rank_as_next("")?, field.held.as_object()) {
            (_, None) => Some(is_given(field.held) && *field.held != 0),
            // A key of several columns.
            (_, Some(key)) => field.name.ends_with("key").then_some(!key.is_empty()),
        };
        let by_field = || self.about_list().filter_map(leads_on).chain(self.listed_next().map(|_| true)).max();
        let by_link = || match next_link(self.headers) {
            Some(_) => Some(true),
            None => ["prev", "first", "last"].iter().any(|it| link_to(self.headers, it).is_some()).then_some(false),
        };
        self.flags_more().or_else(by_link).or_else(by_field)
    }

    /// The cursor or the address of the next page.
    pub(super) fn next(&self, paging: &Pagination) -> Option<Value> {
        if let Some(declared) = paging.next.as_ref().and_then(|at| at.get(self.body)) {
            return is_given(declared).then(|| declared.clone());
        }
        let arg = paging.arg.as_ref().map(names::last).unwrap_or_default();
        let ranked = self.fields.iter().filter(|field| !field.held.is_object() && !field.is_list).filter_map(|field| {
            let rank = field.rank_as_next(&arg)?;
            let is_near = || paging.next.is_none() && self.about_list().any(|near| near.at == field.at);
            (rank < 2 || is_near()).then_some((rank, field.held))
        });
        match ranked.min_by_key(|(rank, _)| *rank) {
            Some((_, next)) => is_given(next).then(|| next.clone()),
            None => self.listed_next().map(|(_, address)| address.clone()).or_else(|| {
                let namesake = || self.header(&arg).or_else(|| self.header("cursor"));
                let next = self.header(names::NEXT_CURSOR).or_else(|| is_in(names::CURSOR, &arg).then(namesake)?);
                next.filter(|next| !next.is_empty()).map(Value::from)
            }),
        }
    }

    /// A total in the body that is evidently of the list, though nothing says that the tool is paged.
    fn evident_total(&self) -> Option<i64> {
        let is_one_thing = self.fields.iter().any(|field| field.at.0.len() == 1 && is_in(names::OWN, &field.name));
        let looks_full = is_usual_size(self.items().len());
        let is_total =
            |name: &str| if is_in(names::VAGUE_TOTAL, name) { looks_full } else { is_in(names::TOTAL, name) };
        let totals = self.about_list().filter(|field| !is_one_thing && is_total(&field.name));
        totals.filter_map(|field| field.held.as_i64()).min()
    }

    /// Whether the list evidently goes on. A `total` in the body may be a price, unless the tool `is_paged`.
    pub fn shows_more(&self, is_paged: bool) -> bool {
        let total = if is_paged { self.total() } else { self.total_in_header() }.or_else(|| self.evident_total());
        let is_short = || total.is_some_and(|total| self.falls_short(self.items().len(), total));
        next_link(self.headers).is_some() || (!self.lists.is_empty() && self.says_more().unwrap_or_else(is_short))
    }

    /// Whether the reply vouches for being the whole list.
    pub fn is_whole(&self) -> bool {
        let is_empty = !self.lists.is_empty() && self.items().is_empty();
        is_empty || self.says_more() == Some(false) || self.total() == i64::try_from(self.items().len()).ok()
    }

    /// A search may give the size of all that it searched as `total`, and the number of its matches beside that.
    pub(super) fn falls_short(&self, count: usize, total: i64) -> bool {
        let is_other_total = |field: &Field<&Value>| {
            field.name.ends_with("count")
                && !is_in(names::COUNT, &field.name)
                && !is_in(names::TOTAL_PAGES, &field.name)
        };
        usize::try_from(total).is_ok_and(|total| count < total)
            && !self.about_list().any(|field| is_other_total(field) && *field.held == count)
    }
}
