//! Puts tool calls together from the pieces of a stream.
//!
//! Servers number every call 0, or none, or every piece anew, and repeat or renew ids and names. So the pieces are kept
//! until the reply ends, and then read in the first way that gives every call whole arguments.

use planwire_language::json::received;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::attached::{self, Fields};
use super::turn::MOST_CALLS;

/// Which call a piece belongs to, if it bears no known id.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// The latest that began with the same index.
    ByIndex,
    /// Its index counts the calls, whatever index they began with.
    ByPosition,
    Latest,
    /// The calls of one index all begin bare, and then get their arguments one after another.
    InTurn,
}

#[derive(Default)]
struct Call {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    /// Where the last piece of the arguments begins, and the one before it.
    last_starts: [usize; 2],
    /// The call that this one may be no more than a repeat of.
    echo_of: Option<usize>,
    attached: Fields,
}

struct Piece<'a> {
    index: Option<u64>,
    id: &'a str,
    name: &'a str,
    arguments: String,
}

/// Each call as `{id, name, arguments}`, with what was attached to it. Arguments that are not JSON stay text, for the
/// caller to refuse, and an id that is missing or taken is empty.
pub(super) fn calls_from(pieces: &[Value]) -> (Vec<Value>, Vec<Fields>) {
    let first_where = |holds: fn(&Call) -> bool| {
        let readings = [Reading::ByIndex, Reading::ByPosition, Reading::Latest, Reading::InTurn];
        readings.into_iter().filter_map(|reading| gather(pieces, reading)).find(|calls| calls.iter().all(holds))
    };
    let calls = first_where(|call| call.is_blank() || is_json(&call.arguments))
        .or_else(|| first_where(|call| call.parsed().is_some()))
        .or_else(|| first_where(|_| true))
        .unwrap_or_default();
    let arguments = Vec::from_iter(calls.iter().map(|call| {
        // The arguments of a blank call may be among the broken ones of its index.
        let is_mixed = |other: &&Call| call.is_blank() && other.index == call.index && other.parsed().is_none();
        let call = calls.iter().find(is_mixed).unwrap_or(call);
        call.parsed().unwrap_or_else(|| json!(call.arguments))
    }));
    let is_echo = |at: usize| {
        let repeats = |first: usize| !calls[first].id.is_empty() && arguments[first] == arguments[at];
        calls[at].echo_of.is_some_and(|first| calls[at].is_blank() || repeats(first))
    };
    let is_real = |at: &usize| !(is_echo(*at) || calls[*at].name.is_empty() && calls[*at].is_blank());
    let written = |at: usize| {
        let Call { id, name, attached, .. } = &calls[at];
        let id = if calls[..at].iter().any(|earlier| earlier.id == *id) { "" } else { id };
        (json!({"id": id, "name": name, "arguments": arguments[at]}), attached.clone())
    };
    (0..calls.len()).filter(is_real).map(written).unzip()
}

/// `None` if some arguments belong to no call in this reading.
fn gather(pieces: &[Value], reading: Reading) -> Option<Vec<Call>> {
    let mut calls: Vec<Call> = Vec::new();
    for json in pieces.iter().filter(|piece| piece.is_object()) {
        // More than the limit is enough for the caller to refuse the reply.
        if calls.len() > MOST_CALLS {
            return Some(Vec::from_iter(calls.iter().map(|_| Call { arguments: "{}".into(), ..Call::default() })));
        }
        let piece = Piece::of(json);
        let by_id = calls.iter().rposition(|call| !piece.id.is_empty() && call.id == piece.id);
        let by_index = calls.iter().rposition(|call| call.index == piece.index);
        let same_id_and_index = by_index.filter(|at| by_id.is_some() && calls[*at].id == piece.id);
        let latest = calls.len().checked_sub(1);
        let known = same_id_and_index.or(by_id).or(match (reading, piece.index) {
            (Reading::ByIndex, Some(_)) => by_index,
            (Reading::ByPosition, Some(index)) if piece.name.is_empty() => {
                usize::try_from(index).ok().filter(|at| *at < calls.len())
            }
            (Reading::ByPosition, Some(_)) => by_index,
            (Reading::InTurn, _) if piece.name.is_empty() => {
                calls.iter().position(|call| call.index == piece.index && !call.is_closed())
            }
            _ => latest,
        });
        let is_bare = piece.id.is_empty() && piece.name.is_empty() && piece.arguments.is_empty();
        let at = match known.or(latest.filter(|_| is_bare)) {
            Some(at) if !piece.begins_after(&calls[at]) => at,
            None if latest.is_some() && piece.name.is_empty() && !piece.arguments.is_empty() => return None,
            _ if reading == Reading::InTurn && !piece.arguments.is_empty() => return None,
            _ => {
                let is_alike = |at: &usize| calls[*at].name == piece.name && (piece.id.is_empty() || by_id.is_some());
                calls.push(Call { index: piece.index, echo_of: known.filter(is_alike), ..Call::default() });
                calls.len() - 1
            }
        };
        calls[at].take_in(&piece, json);
    }
    Some(calls)
}

impl<'a> Piece<'a> {
    fn of(json: &'a Value) -> Self {
        let function = &json["function"];
        let [id, name] = [&json["id"], &function["name"]].map(|text| text.as_str().unwrap_or_default());
        let arguments = match &function["arguments"] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            whole => whole.to_string(),
        };
        let number = |index: &Value| index.as_u64().or_else(|| index.as_str()?.parse().ok());
        Self { index: number(&json["index"]).or(number(&function["index"])), id, name, arguments }
    }

    /// Whether it begins another call, and does not go on with this one.
    fn begins_after(&self, call: &Call) -> bool {
        if self.name.is_empty() || call.name.is_empty() {
            return false;
        }
        let opens = self.arguments.trim_start().starts_with('{');
        let is_same = call.name == self.name;
        let goes_on = is_same && !opens && !self.arguments.is_empty();
        if goes_on && self.index == call.index && self.index.is_some() && [call.id.as_str(), ""].contains(&self.id) {
            false
        } else if call.is_closed() {
            // Some servers open a call with `{}`, and send its arguments afterwards.
            !(is_same
                && call.arguments == "{}"
                && !call.id.is_empty()
                && self.index == call.index
                && [call.id.as_str(), ""].contains(&self.id))
        } else if !self.id.is_empty() && self.id != call.id {
            !goes_on
        } else if self.index != call.index {
            !is_same || self.arguments.is_empty() || (opens && self.id.is_empty() && !call.is_blank())
        } else {
            self.index.is_none() && self.id.is_empty() && (!is_same || (opens && !call.is_blank()))
        }
    }
}

impl Call {
    fn take_in(&mut self, piece: &Piece<'_>, json: &Value) {
        if self.id.is_empty() {
            piece.id.clone_into(&mut self.id);
        }
        if self.name != piece.name {
            self.name.push_str(piece.name);
        }
        if !piece.arguments.is_empty() {
            self.last_starts = [self.arguments.len(), self.last_starts[0]];
            self.arguments.push_str(&piece.arguments);
        }
        attached::take_in_call(&mut self.attached, json);
    }

    fn is_blank(&self) -> bool {
        self.arguments.trim().is_empty()
    }

    fn is_closed(&self) -> bool {
        self.arguments.trim_end().ends_with('}') && is_json(&self.arguments)
    }

    /// Past an empty object at either end, and past a last piece that only says all of it again.
    fn parsed(&self) -> Option<Value> {
        let (all, read) = (self.arguments.trim(), |text: &str| received(text).ok());
        let (before, last) = self.arguments.split_at(self.last_starts[0]);
        let is_resent = |whole: &Value| {
            read(before).as_ref() == Some(whole)
                || last.starts_with(&before[self.last_starts[1]..]) && whole.is_object()
        };
        (self.is_blank().then(|| json!({})))
            .or_else(|| read(all))
            .or_else(|| read(all.strip_prefix("{}").or(all.strip_suffix("{}"))?))
            .or_else(|| read(last).filter(is_resent))
            .map(|whole| match &whole {
                Value::Null => json!({}),
                Value::String(encoded_twice) => read(encoded_twice).filter(Value::is_object).unwrap_or(whole),
                _ => whole,
            })
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}
