//! `repeat`: what each round sends, and whether another follows.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    condition::judge,
    resolve::{Resolver, Unresolved},
};
use crate::{
    control::{Paging, Repeat},
    host::Headers,
    http::{as_text, next_link},
    schema::{Schema, excerpt},
};

/// Where paging has got to. It follows from the replies so far.
#[derive(Default)]
pub(super) struct Pager {
    /// The paging argument of the next round. The first round of a cursor sends what the step has written.
    next: Option<Value>,
    pub link: Option<String>,
    seen: HashSet<String>,
}

impl Pager {
    /// `args` are the step's own, resolved, and `schema` is theirs.
    pub fn new(paging: &Paging, args: &Value, schema: Schema<'_>) -> Result<Self, Unresolved> {
        let written = args.get(paging.arg());
        match paging {
            Paging::Link => Ok(Self::default()),
            Paging::Cursor { .. } => Ok(Self { seen: written.map(as_text).into_iter().collect(), ..Self::default() }),
            Paging::Page { arg, .. } => {
                let default = || schema.child(&arg.as_str().into()).keyword("default").filter(|first| first.is_i64());
                match written.or_else(default).cloned().unwrap_or(1.into()) {
                    first if first.is_i64() => Ok(Self { next: Some(first), ..Self::default() }),
                    first => Err(Unresolved::Failed(format!(
                        "`{arg}` counts pages, so it should be a whole number, but is {}.",
                        excerpt(&first)
                    ))),
                }
            }
        }
    }

    pub fn steer(&self, paging: &Paging, args: &mut Value) {
        if let (Some(next), Value::Object(args)) = (&self.next, args) {
            args.insert(paging.arg().into(), next.clone());
        }
    }

    /// Takes in the reply that `resolver` holds, the last of `rounds`, and says whether another round follows.
    pub fn goes_on(
        &mut self,
        repeat: &Repeat,
        rounds: usize,
        headers: &Headers,
        resolver: &Resolver<'_>,
    ) -> Result<bool, Unresolved> {
        if let Some(until) = &repeat.until
            && judge("until", until, resolver)?.holds
        {
            return Ok(false);
        }
        match &repeat.paging {
            None => {}
            Some(Paging::Link) => match next_link(headers) {
                Some(link) if self.seen.insert(link.to_owned()) => self.link = Some(link.to_owned()),
                _ => return Ok(false),
            },
            Some(Paging::Cursor { from, .. }) => match resolver.operand(from) {
                Err(Unresolved::Missing(_)) | Ok(Value::Null) => return Ok(false),
                Err(other) => return Err(other),
                Ok(cursor) if cursor == "" || !self.seen.insert(as_text(&cursor)) => return Ok(false),
                Ok(cursor) => self.next = Some(cursor),
            },
            Some(Paging::Page { items, .. }) => match resolver.operand(items)? {
                Value::Array(items) if !items.is_empty() => {
                    self.next = self.next.as_ref().and_then(Value::as_i64).map(|page| page.saturating_add(1).into());
                }
                Value::Array(_) | Value::Null => return Ok(false),
                other => {
                    let message = format!("`{}` should be a list, but is {}.", items.at, excerpt(&other));
                    return Err(Unresolved::Failed(message));
                }
            },
        }
        if rounds < repeat.max {
            return Ok(true);
        }
        Err(Unresolved::Failed(format!(
            "It had not come to its end at call {rounds}. To go further, raise `repeat.max`."
        )))
    }
}
