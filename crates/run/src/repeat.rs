//! `repeat`: what each round sends, and whether another follows.

use std::{borrow::Cow, collections::HashSet};

use planwire_connect::call::Output;
use planwire_connect::http::{link_from, next_link, quote};
use planwire_document::step::{Paging, Repeat};
use planwire_value::schema::{Schema, excerpt};
use planwire_value::text::as_text;
use serde_json::Value;

use crate::condition::judge;
use crate::resolve::{Resolver, Unresolved};

/// Where paging has got to. It follows from the replies so far.
#[derive(Default)]
pub(super) struct Pager {
    /// The paging argument of the next round. The first round of a cursor sends what the step has written.
    next: Option<Value>,
    pub link: Option<String>,
    seen: HashSet<String>,
    is_by_offset: bool,
    /// Why the list may not be whole, though paging has ended.
    pub doubt: Option<String>,
}

impl Pager {
    /// `args` are the step's own, resolved, and `schema` is theirs.
    pub fn new(paging: Paging<'_>, args: &Value, schema: Schema<'_>) -> Result<Self, Unresolved> {
        let written = args.get(paging.arg());
        match paging {
            Paging::Link => Ok(Self::default()),
            Paging::Cursor { .. } => Ok(Self { seen: written.map(as_text).into_iter().collect(), ..Self::default() }),
            Paging::Page { arg, is_offset: is_by_offset, .. } => {
                let default = || schema.child(&arg.into()).keyword("default").filter(|first| first.is_i64());
                match written.or_else(default).cloned().unwrap_or(i64::from(!is_by_offset).into()) {
                    first if first.is_i64() => Ok(Self { next: Some(first), is_by_offset, ..Self::default() }),
                    first => Err(Unresolved::Failed(format!(
                        "`{arg}` counts pages, so it should be a whole number, but is {}.",
                        excerpt(&first)
                    ))),
                }
            }
        }
    }

    pub fn steer(&self, paging: Paging<'_>, args: &mut Value) {
        if let (Some(next), Value::Object(args)) = (&self.next, args) {
            args.insert(paging.arg().into(), next.clone());
        }
    }

    /// No round follows.
    fn came_round(&mut self, what: &str, again: &Value) -> bool {
        self.doubt = Some(format!(
            "Paging stopped, as the {what} {} came round again. The list may not be whole.",
            quote(again)
        ));
        false
    }

    /// Takes in the `reply` that `resolver` holds, the last of `rounds`, and says whether another round follows.
    pub fn goes_on(
        &mut self,
        repeat: &Repeat,
        rounds: usize,
        reply: &Output,
        resolver: &Resolver<'_>,
    ) -> Result<bool, Unresolved> {
        if let Some(until) = &repeat.until
            && judge("until", until, resolver)?.holds
        {
            return Ok(false);
        }
        match repeat.paging() {
            None => {}
            Some(Paging::Link) => match next_link(&reply.headers).map(|link| link_from(self.link.as_deref(), link)) {
                Some(link) if self.seen.insert(link.clone()) => self.link = Some(link),
                Some(link) => return Ok(self.came_round("link", &link.into())),
                None => return Ok(false),
            },
            Some(Paging::Cursor { from, .. }) => match resolver.operand(from).map(Cow::into_owned) {
                Err(Unresolved::Missing(_)) | Ok(Value::Null) => return Ok(false),
                Err(other) => return Err(other),
                Ok(cursor) if cursor == "" => return Ok(false),
                Ok(cursor) if !self.seen.insert(as_text(&cursor)) => return Ok(self.came_round("cursor", &cursor)),
                Ok(cursor) => self.next = Some(cursor),
            },
            // Some servers answer the page after the last with no body.
            Some(Paging::Page { .. }) if reply.value.is_null() => return Ok(false),
            Some(Paging::Page { items, .. }) => match &*resolver.operand(items)? {
                Value::Array(items) if !items.is_empty() => {
                    let stride = if self.is_by_offset { items.len() as i64 } else { 1 };
                    self.next = self.next.as_ref().and_then(Value::as_i64).map(|at| at.saturating_add(stride).into());
                }
                Value::Array(_) | Value::Null => return Ok(false),
                other => {
                    let message = format!("`{}` should be a list, but is {}.", items.at, excerpt(other));
                    return Err(Unresolved::Failed(message));
                }
            },
        }
        if rounds < repeat.max.get() {
            return Ok(true);
        }
        Err(Unresolved::Failed(format!(
            "It had not come to its end at call {rounds}. To go further, raise `repeat.max`."
        )))
    }
}
