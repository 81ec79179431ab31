//! YAML text to a value.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_saphyr::{Error, budget::BudgetBreach};

/// How many values and brackets all of a file's aliases may stand for.
const MOST_ALIASED: usize = 1_000_000;

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum YamlError {
    TooDeep,
    EndlessAliases,
    Syntax { line: usize, column: usize, cause: String },
}

pub fn parse(text: &str, max_depth: usize, max_bytes: usize) -> Result<Value, YamlError> {
    let mut options = serde_saphyr::options! {
        // As YAML 1.2 has it: `NO` is Norway, and `0123` and `1_000` are text.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
    };
    options.alias_limits.max_total_replayed_events = MOST_ALIASED;
    // The size of the file bounds what is written out in it, so only what aliases add needs a limit of its own.
    options.budget = serde_saphyr::budget! {
        max_depth: max_depth,
        max_total_scalar_bytes: max_bytes,
        max_events: usize::MAX,
        max_nodes: usize::MAX,
        max_aliases: usize::MAX,
        max_anchors: usize::MAX,
        max_merge_keys: usize::MAX,
        enforce_alias_anchor_ratio: false,
    };
    serde_saphyr::from_str_with_options(text, options).map(|Wide(value)| value).map_err(|error| explain(&error, text))
}

/// As `Value`, which refuses a whole number beyond 64 bits. Here it becomes a float, as it does in JSON.
struct Wide(Value);

impl<'de> Deserialize<'de> for Wide {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WideVisitor).map(Self)
    }
}

struct WideVisitor;

impl<'de> Visitor<'de> for WideVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value that JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(Wide(value)) = entries.next_element()? {
            list.push(value);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some((key, Wide(value))) = entries.next_entry()? {
            fields.insert(key, value);
        }
        Ok(fields.into())
    }
}

fn explain(error: &Error, text: &str) -> YamlError {
    let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
    match error {
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => YamlError::TooDeep,
        Error::Budget { .. }
        | Error::AliasError { .. }
        | Error::AliasReplayLimitExceeded { .. }
        | Error::AliasReplayStackDepthExceeded { .. }
        | Error::RecursiveReferencesRequireWeakTypes { .. } => YamlError::EndlessAliases,
        // The scanner looks ahead, and can meet its own limit on nesting first.
        _ if message.contains("recursion limit exceeded") => YamlError::TooDeep,
        _ => {
            let (line, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
            let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
            let (line, column, cause) = false_space(text, line, cause).unwrap_or((line, column, cause));
            YamlError::Syntax { line: line as usize, column: column as usize, cause: cause.to_owned() }
        }
    }
}

/// A character that only looks like a space, which the parser reports up to a line away: its line, column and cause.
fn false_space(text: &str, near: u64, cause: &str) -> Option<(u64, u64, &'static str)> {
    let mut lines = (1..).zip(text.lines()).skip(near.saturating_sub(2) as usize).take(3);
    lines.find_map(|(line, written)| {
        let (before, rest) = written.split_at(written.find(['\t', '\u{a0}'])?);
        let is_indent = before.trim().is_empty();
        let cause = match rest.starts_with('\t') {
            true => (is_indent && cause.contains("tab")).then_some("this is a tab. Indent with spaces"),
            false => (is_indent || before.ends_with(':')).then_some("this is a non-breaking space. Type a plain one"),
        };
        Some((line, before.chars().count() as u64 + 1, cause?))
    })
}
