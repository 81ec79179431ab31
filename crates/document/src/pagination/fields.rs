//! The fields that lie outside every list, of a schema or of a value, and which of them are about paging.

use planwire_value::Path;
use planwire_value::schema::{Kind, Schema};
use serde_json::Value;

use super::names::{self, ENVELOPE, LIST, NEXT_CURSOR, NEXT_URL, is_in, rank};

const DEEPEST: usize = 4;
/// Schemas refer to each other, so their fields multiply with depth. The nearest are looked at.
const MOST_FIELDS: usize = 300;

pub struct Field<T> {
    pub at: Path,
    /// The last name of its path, in plain form.
    pub name: String,
    pub is_list: bool,
    pub held: T,
}

/// The root and what lies below it, nearest first.
fn spread<'a, T: Copy>(root: T, is_list: fn(T) -> bool, inner: impl Fn(T) -> Vec<(&'a str, T)>) -> Vec<Field<T>> {
    let mut fields = vec![Field { at: Path::default(), name: String::new(), is_list: is_list(root), held: root }];
    let mut next = 0;
    while let Some(field) = fields.get(next).filter(|field| field.at.0.len() < DEEPEST && fields.len() < MOST_FIELDS) {
        let at = field.at.clone();
        for (name, held) in inner(field.held).into_iter().take(MOST_FIELDS) {
            fields.push(Field { at: at.join(name), name: names::plain(name), is_list: is_list(held), held });
        }
        next += 1;
    }
    fields
}

pub fn of_schema<'a>(schema: Schema<'a>) -> Vec<Field<Schema<'a>>> {
    let inner = |schema: Schema<'a>| schema.fields().into_iter().map(|field| (field.name, field.schema)).collect();
    spread(schema, |schema| schema.kinds().contains(&Kind::Array), inner)
}

pub fn of_value<'a>(value: &'a Value) -> Vec<Field<&'a Value>> {
    let inner =
        |value: &'a Value| value.as_object().into_iter().flatten().map(|(name, held)| (name.as_str(), held)).collect();
    spread(value, Value::is_array, inner)
}

impl<T> Field<T> {
    fn parent_name(&self) -> String {
        self.at.parent().map(|parent| names::last(&parent)).unwrap_or_default()
    }

    /// Whether it stands beside the list, above it, or in an object such as `meta` that does.
    pub fn is_about(&self, list: Option<&Path>) -> bool {
        let way = list.map(names::of).unwrap_or_default();
        let parent = self.at.parent().unwrap_or_default();
        names::of(&parent).into_iter().all(|name| way.contains(&name) || is_in(ENVELOPE, &names::plain(name)))
    }

    /// How surely it leads to the next page, from 0 for the surest. `arg` is the plain name of the cursor's argument.
    pub fn rank_as_next(&self, arg: &str) -> Option<usize> {
        let (name, parent) = (self.name.as_str(), self.parent_name());
        let is_cursor = is_in(NEXT_CURSOR, name)
            || (parent == "next" && (name == arg || is_in("cursor token after offset", name)))
            || (is_in("cursor cursors", &parent) && is_in("next after", name));
        let is_url = is_in(NEXT_URL, name) || (parent == "next" && is_in("href url uri link", name));
        let is_namesake =
            !arg.is_empty() && (name == arg || name == "cursor" || name.strip_prefix("next") == Some(arg));
        [is_cursor, is_url, name == "next", is_namesake].into_iter().position(|holds| holds)
    }
}

/// The lists that may be the paged one: the nearest, and of those the ones with the best claim.
/// `subject` is the words for what the tool is about, and `holds_records` tells a list of objects from one of words.
pub fn likely_lists<'f, T>(
    fields: &'f [Field<T>],
    subject: &[String],
    holds_records: impl Fn(&T) -> bool,
) -> Vec<&'f Field<T>> {
    let claim = |field: &Field<T>| {
        let is_aside = is_in("errors warnings link links schemas", &field.name)
            || (is_in(ENVELOPE, &field.parent_name()) && !is_in(LIST, &field.name));
        let by_name =
            rank(LIST, &field.name).or(subject.iter().any(|it| it.ends_with(&field.name)).then_some(usize::MAX - 1));
        (is_aside, !holds_records(&field.held) && by_name.is_none(), field.at.0.len(), by_name.unwrap_or(usize::MAX))
    };
    let lists = fields.iter().filter(|field| field.is_list);
    let best = lists.clone().map(claim).min().filter(|(is_aside, ..)| !is_aside);
    lists.filter(|field| Some(claim(field)) == best).collect()
}
