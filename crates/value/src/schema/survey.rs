//! Tells, without compiling it, whether a schema is *plain*: sound in form, with only keywords that have a [`Role`]
//! and `$ref`s that lead to plain schemas. Such a schema has no fault, and can be compiled piece by piece.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::keywords::{Role, role};
use super::patterns::compiles;
use super::{Schema, address_of};

#[derive(Default)]
pub(super) struct Finding {
    /// Whether it reaches a pattern that the validator cannot compile.
    pub has_unknown_pattern: bool,
    /// The nearest schema within its reach that is not plain in itself.
    pub odd: Option<Odd>,
}

pub(super) struct Odd {
    /// The `$ref` that leads to it, if it is in a shared definition.
    pub reference: Option<String>,
}

/// A whole schema or the target of a `$ref`, up to the `$ref`s in it.
#[derive(Default)]
struct Part {
    reference: Option<String>,
    is_odd: bool,
    has_unknown_pattern: bool,
    links: Vec<usize>,
    /// Whether nothing is to be found in all that it reaches.
    is_clear: bool,
}

/// Reads each part once. The schemas must stay where they are in memory for as long as it is used.
#[derive(Default)]
pub(super) struct Survey {
    parts: Vec<Part>,
    by_address: HashMap<usize, usize>,
    compiles: HashMap<String, bool>,
}

/// Where in a part a schema stands.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Applied,
    /// Under `$defs`.
    Idle,
    /// Under `propertyNames`, which the validator applies outside the scope that links the pieces.
    OnNames,
}

impl Survey {
    pub fn of(&mut self, root: Schema<'_>) -> Finding {
        let mut unread = Vec::new();
        let first = self.link(root, None, &mut unread);
        while let Some((index, schema)) = unread.pop() {
            // A fault anywhere in a definition counts against each of its parts.
            let mut part = std::mem::take(&mut self.parts[index]);
            let whole = part.reference.as_deref().and_then(|reference| reference.split('#').next());
            part.links.push(self.link(schema.at(schema.root), whole, &mut unread));
            part.is_odd = self.read(schema, Standing::Applied, &mut part, &mut unread).is_none();
            self.parts[index] = part;
        }

        let (mut finding, mut reached, mut seen) = (Finding::default(), vec![first], HashSet::from([first]));
        let mut next = 0;
        while let Some(part) = reached.get(next).map(|index| &self.parts[*index]) {
            finding.has_unknown_pattern |= part.has_unknown_pattern;
            if part.is_odd && finding.odd.is_none() {
                finding.odd = Some(Odd { reference: part.reference.clone() });
            }
            reached.extend(part.links.iter().filter(|link| !self.parts[**link].is_clear && seen.insert(**link)));
            next += 1;
        }
        if finding.odd.is_none() && !finding.has_unknown_pattern {
            reached.into_iter().for_each(|index| self.parts[index].is_clear = true);
        }
        finding
    }

    fn link<'a>(&mut self, to: Schema<'a>, reference: Option<&str>, unread: &mut Vec<(usize, Schema<'a>)>) -> usize {
        *self.by_address.entry(address_of(to.node)).or_insert_with(|| {
            unread.push((self.parts.len(), to));
            let reference = reference.filter(|it| !it.is_empty() && !it.starts_with('#')).map(str::to_owned);
            self.parts.push(Part { reference, ..Part::default() });
            self.parts.len() - 1
        })
    }

    /// `None` at the first thing that is not plain.
    fn read<'a>(
        &mut self,
        schema: Schema<'a>,
        standing: Standing,
        part: &mut Part,
        unread: &mut Vec<(usize, Schema<'a>)>,
    ) -> Option<()> {
        let Value::Object(keywords) = schema.node else { return schema.node.is_boolean().then_some(()) };
        for (keyword, value) in keywords {
            let role = role(keyword, value)?;
            let standing = match (keyword.as_str(), &role) {
                (_, Role::Defines) => Standing::Idle,
                ("propertyNames", _) if standing == Standing::Applied => Standing::OnNames,
                _ => standing,
            };
            match (keyword.as_str(), value) {
                ("pattern", Value::String(pattern)) => self.try_pattern(pattern, part),
                ("patternProperties", Value::Object(all)) => all.keys().for_each(|it| self.try_pattern(it, part)),
                _ => {}
            }
            let mut inner = |node| self.read(schema.at(node), standing, part, unread);
            match role {
                Role::Applies => inner(value)?,
                Role::AppliesAll => value.as_array()?.iter().try_for_each(inner)?,
                Role::AppliesByName | Role::Defines => value.as_object()?.values().try_for_each(inner)?,
                Role::Refers if standing == Standing::OnNames => return None,
                Role::Refers if standing == Standing::Applied => {
                    part.links.push(self.link(schema.target()?, value.as_str(), unread));
                }
                Role::Refers | Role::Asserts | Role::Annotates => {}
            }
        }
        Some(())
    }

    fn try_pattern(&mut self, pattern: &str, part: &mut Part) {
        part.has_unknown_pattern |= !*self.compiles.entry(pattern.to_owned()).or_insert_with(|| compiles(pattern));
    }
}
