//! A form's parts as a tree, by names such as `address[city]`, `items[0][count]` and `tags[]`.

use indexmap::IndexMap;
use planwire_value::schema::Schema;

use super::parts::Part;
use crate::door::refusal::{Cause, Refusal};

const DEEPEST: usize = 16;

/// All that was sent under one name. It has parts or children, and never both.
#[derive(Default)]
pub struct Node {
    pub parts: Vec<Part>,
    pub children: IndexMap<String, Node>,
    /// Its name ended in `[]`.
    pub is_list: bool,
}

impl Node {
    /// A name that `schema` declares is taken as it is. Dots part a name only after one that it declares.
    pub fn of(parts: Vec<(String, Part)>, schema: Schema<'_>) -> Result<Self, Refusal> {
        let (mut root, fields) = (Self::default(), schema.fields());
        let is_declared = |name: &str| fields.iter().any(|field| field.name == name);
        for (name, part) in parts {
            let mut keys = match name.split_once('.') {
                _ if is_declared(&name) => vec![name.as_str()],
                Some((first, _)) if is_declared(first) => name.split('.').take(DEEPEST + 1).collect(),
                _ => bracketed(&name),
            };
            if keys.len() > DEEPEST {
                return Err(Cause::Unreadable.at(&name, &format!("nests more than {DEEPEST} levels deep")));
            }
            let is_list = keys.len() > 1 && keys.pop_if(|last| last.is_empty()).is_some();
            if keys[1..].contains(&"") {
                return Err(Cause::Unreadable.at(&name, "needs an index between its brackets, as in `items[0][name]`"));
            }
            let clash = || Cause::Unreadable.at(&name, "is given both as a value and as a group of fields");
            let mut node = &mut root;
            for key in keys {
                if !node.parts.is_empty() {
                    return Err(clash());
                }
                node = node.children.entry(key.to_owned()).or_default();
            }
            if !node.children.is_empty() {
                return Err(clash());
            }
            node.is_list |= is_list;
            node.parts.push(part);
        }
        Ok(root)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| if let Part::Text(text) = part { Some(text.as_str()) } else { None })
    }

    /// The children in the order of their indexes, if they all have one.
    pub fn rows(&self) -> Option<Vec<&Self>> {
        let indexed = self.children.iter().map(|(key, child)| Some((key.parse::<usize>().ok()?, child)));
        let mut rows: Vec<_> = indexed.collect::<Option<_>>()?;
        rows.sort_by_key(|(index, _)| *index);
        Some(rows.into_iter().map(|(_, row)| row).collect())
    }
}

fn bracketed(name: &str) -> Vec<&str> {
    match name.strip_suffix(']').and_then(|open| open.split_once('[')) {
        Some((first, rest)) if !first.is_empty() => [first].into_iter().chain(rest.split("][").take(DEEPEST)).collect(),
        _ => vec![name],
    }
}
