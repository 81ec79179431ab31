//! Holds what a trigger gives, as values or as a type, against the schema that takes it.

use planwire_value::Path;
use planwire_value::schema::fit::{Doubt, misfit};
use planwire_value::schema::shape::{Shape, follow, shapes_of};
use planwire_value::schema::{Breach, Schema};
use serde_json::{Map, Value};

use super::entry::Entry;
use crate::Code;
use crate::rules::arguments::meant_value;
use crate::rules::report::{Report, did_you_mean, names};

/// An object of plain values in an entry.
pub(super) struct Given {
    pub key: &'static str,
    /// What takes it, as a message names that.
    pub taker: String,
    pub code: Code,
}

pub(super) fn check_fields(
    report: &mut Report<'_>,
    entry: Entry<'_>,
    Given { key, taker, code }: &Given,
    schema: &Value,
    fields: Map<String, Value>,
) {
    let (document, subject) = (entry.document, entry.subject());
    // Both have had their message.
    let is_malformed = !matches!(entry.json()[key], Value::Null | Value::Object(_));
    if is_malformed || document.validator().compile(document.definitions(), schema).fault().is_some() {
        return;
    }
    let shapes = shapes_of(&[document.schema(Some(schema))]);
    let declared = || shapes.iter().flat_map(Shape::field_names);
    let mut explained = Vec::new();
    for name in fields.keys().filter(|name| shapes.iter().all(|shape| shape.member(&name.as_str().into()).is_none())) {
        let at = Path::key(key).join(name.as_str());
        let guess = report.suggester.closest(name, declared().filter(|field| entry.json()[key].get(field).is_none()));
        let advice = match guess {
            None if declared().next().is_some() => format!(" It takes {}.", names(declared())),
            guess => did_you_mean(guess),
        };
        let found = entry.error(*code, &at, format!("{subject} gives `{name}`, which {taker} does not take.{advice}"));
        report.add(found.fixes(guess.map(|guess| entry.renaming_key(&at, guess))).fixes([entry.removing_key(&at)]));
        explained.extend(guess.into_iter().chain([name.as_str()]).map(Path::key));
    }
    let given = Value::from(fields);
    for violation in document.violations(schema, &given).iter().filter(|it| !explained.contains(&it.at)) {
        let at = Path([Path::key(key).0, violation.at.0.clone()].concat());
        let message = match violation.breach {
            Breach::Missing => format!("{subject} lacks `{}` in its `{key}`, which {taker} requires.", violation.at),
            _ => format!("{subject} gives what {taker} does not take: `{at}` {}.", violation.problem),
        };
        let wanted = follow(document.schema(Some(schema)), &violation.at).map(|it| it.shapes).unwrap_or_default();
        let meant = violation.at.get(&given).and_then(|value| meant_value(report, violation.breach, value, &wanted));
        report.add(entry.error(*code, &at, message).fixes(meant.map(|meant| entry.setting(&at, meant))));
    }
}

/// For a trigger whose events are of the type `gives`.
pub(super) fn check_type(report: &mut Report<'_>, entry: Entry<'_>, gives: Schema<'_>) {
    let document = entry.document;
    let Some(mut wanted) = document.input_schema().cloned() else { return };
    // A run fills these in.
    let has_default = |name: &Value| {
        name.as_str().is_some_and(|name| {
            let field = document.schema(document.input_schema()).child(&name.into());
            field.keyword("default").is_some_and(|default| !default.is_null())
        })
    };
    if let Some(Value::Array(required)) = wanted.get_mut("required") {
        required.retain(|name| !has_default(name));
    }
    let found = misfit(&shapes_of(&[gives]), &shapes_of(&[document.schema(Some(&wanted))]));
    let Some(found) = found.filter(|found| found.doubt == Doubt::Never) else { return };
    let what = if found.at.is_empty() { "each".to_owned() } else { format!("`{}`", found.at) };
    let message = format!(
        "{} gives events that do not fit the run's input: {what} is {}, but the input takes {}.",
        entry.subject(),
        found.given,
        found.wanted
    );
    report.add(entry.error(Code::TriggerMisfit, &Path::default(), message));
}
