//! A poll calls a tool that only reads, with arguments that it takes, and finds a list of items that have its key.

use std::collections::HashMap;

use planwire_document::Tool;
use planwire_document::trigger::{Poll, path_in};
use planwire_value::Path;
use planwire_value::schema::shape::{Shape, follow, phrase, shapes_of};
use planwire_value::schema::{Kind, Schema};

use super::entry::Entry;
use super::values::{self, Given};
use crate::rules::report::{Report, did_you_mean, names};
use crate::{Code, Diagnostic, Severity};

/// A shorter one suits an API on the same machine, but is more often a slip.
const SHORTEST_USUAL_MS: u64 = 1000;

pub(super) fn check(
    report: &mut Report<'_>,
    entry: Entry<'_>,
    poll: &Poll,
    body_faults: &HashMap<String, Vec<Diagnostic>>,
) {
    let (document, name) = (entry.document, poll.tool.as_str());
    if poll.interval_ms() < SHORTEST_USUAL_MS {
        let predicate = format!("would call its tool every {} ms. `every_ms` is in milliseconds.", poll.interval_ms());
        let in_seconds = entry.setting(&Path::key("every_ms"), (poll.interval_ms() * 1000).into());
        report
            .add(Diagnostic { severity: Severity::Warning, ..entry.fault("every_ms", predicate) }.fixes([in_seconds]));
    }
    let Some(tool) = document.tool(name) else {
        let readers = document.tools().iter().filter(|tool| !document.writes(tool)).map(|tool| tool.name());
        let guess = report.suggester.closest(name, readers);
        let predicate = match name {
            "" => "has no tool yet. Choose one that gives a list.".to_owned(),
            _ => format!("calls `{name}`, but the workflow has no such tool.{}", did_you_mean(guess)),
        };
        return report
            .add(entry.fault("tool", predicate).fixes(guess.map(|it| entry.setting(&Path::key("tool"), it.into()))));
    };
    if document.writes(tool) {
        let predicate = format!(
            "would call `{name}` again and again, but that may change something. Choose a tool that only reads."
        );
        return report.add(entry.fault("tool", predicate));
    }
    let behind = document.tools_behind([name].into_iter());
    if let Some(fault) = behind.iter().filter_map(|it| body_faults.get(it.name())).flatten().find(|it| it.is_error()) {
        report.add(entry.fault("tool", format!("cannot call `{name}`. {}", fault.message)));
    }
    check_arguments(report, entry, poll, tool);
    if let Some(item) = item_of(report, entry, poll, tool) {
        check_key(report, entry, poll, item);
        values::check_type(report, entry, item);
    }
}

fn check_arguments(report: &mut Report<'_>, entry: Entry<'_>, poll: &Poll, tool: &Tool) {
    let Some(schema) = tool.input_schema() else { return };
    let given = Given { key: "args", taker: format!("`{}`", poll.tool), code: Code::InvalidTrigger };
    values::check_fields(report, entry, &given, schema, poll.args.clone().unwrap_or_default());
    let arguments = entry.document.schema(Some(schema));
    if let Some(since) = poll.since.as_deref().filter(|since| follow(arguments, &Path::key(since)).is_err()) {
        report.add(
            entry.fault("since", format!("has `{since}` as its `since`, but `{}` has no such argument.", poll.tool)),
        );
    }
}

/// `None` if there is no one list, or the tool does not say.
fn item_of<'a>(report: &mut Report<'_>, entry: Entry<'a>, poll: &Poll, tool: &'a Tool) -> Option<Schema<'a>> {
    let (document, name) = (entry.document, tool.name());
    let output = document.schema(tool.output_schema());
    let likely =
        Vec::from_iter(Poll { items: None, ..poll.clone() }.lists(document).into_iter().map(|(at, _)| at.to_string()));
    let is_list = |shape: &Shape<'_>| shape.kind.is_none_or(|kind| kind == Kind::Array);
    let may_hold_lists = |shape: &Shape<'_>| is_list(shape) || shape.member(&"*".into()).is_some();
    let predicate = match &poll.items {
        Some(items) if follow(output, &path_in(output, items)).is_ok_and(|it| it.shapes.iter().any(is_list)) => None,
        Some(items) => Some(format!("looks for its items at `{items}`, but the output of `{name}` has no list there.")),
        None if likely.len() > 1 => Some(format!(
            "has several lists to choose from in the output of `{name}`: {}. Name one as its `items`.",
            names(likely.iter().map(String::as_str))
        )),
        None if likely.is_empty() && !shapes_of(&[output]).iter().any(may_hold_lists) => {
            Some(format!("needs a list, but `{name}` gives {} with none.", phrase(&shapes_of(&[output]))))
        }
        None => None,
    };
    let Some(predicate) = predicate else { return poll.item_schema(document) };
    let at = Path::key("items");
    let choose = |list: &String| {
        if list.is_empty() { entry.removing_key(&at) } else { entry.setting(&at, list.as_str().into()) }
    };
    report.add(entry.fault("items", predicate).fixes(likely.iter().map(choose)));
    None
}

fn check_key(report: &mut Report<'_>, entry: Entry<'_>, poll: &Poll, item: Schema<'_>) {
    if follow(item, &path_in(item, &poll.key)).is_ok() {
        return;
    }
    let fields = item.fields();
    let guess = report.suggester.closest(&poll.key, fields.iter().map(|field| field.name));
    let advice = match guess {
        None if fields.is_empty() => " Leave `key` empty to tell them apart by their whole value.".to_owned(),
        None => format!(" They have {}.", names(fields.iter().map(|field| field.name))),
        guess => did_you_mean(guess),
    };
    let predicate = format!("tells items apart by `{}`, which those of `{}` do not have.{advice}", poll.key, poll.tool);
    report.add(entry.fault("key", predicate).fixes(guess.map(|it| entry.setting(&Path::key("key"), it.into()))));
}
