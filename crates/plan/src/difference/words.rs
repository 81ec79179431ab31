//! When, how often and in what order a step runs, as sentences.

use planwire_document::Step;
use planwire_document::step::{Condition, Pages, Paging, Repeat, StepKeys};
use planwire_language::{Alternative, Template};
use planwire_value::{compare::Op, text::start_of};
use serde_json::Value;

use super::LONGEST_VALUE;

/// The keys that [`sentences`] tells of.
pub(crate) const KEYS: [&str; 7] = ["when", "unless", "for_each", "repeat", Pages::KEY, "approve", "after"];

/// A wire as the place that it reads, and anything else as JSON.
pub(super) fn value(value: &Value) -> String {
    let template = value.as_str().and_then(Template::parse);
    let Some(slot) = template.as_ref().and_then(Template::whole) else { return value.to_string() };
    let alternatives = slot.alternatives.iter().map(|alternative| match alternative {
        Alternative::Reference { reference, .. } => reference.to_string(),
        Alternative::Literal { value, .. } => value.to_string(),
    });
    Vec::from_iter(alternatives).join(" or else ")
}

/// What differs between the two. Of a step that comes or goes, what is not the default.
pub(super) fn sentences(old: Option<&Step>, new: Option<&Step>) -> Vec<String> {
    let [was, is] = [old, new].map(|step| step.map(|step| &**step.keys()));
    let mut lines = Vec::new();
    for (tell, usual) in [(guard as fn(&StepKeys) -> Option<String>, "always"), (rounds, "once"), (approval, "unasked")]
    {
        let [before, now] = [&was, &is].map(|control| control.and_then(tell));
        let [before_told, now_told] = [&before, &now].map(|told| told.as_deref().unwrap_or(usual));
        match (old, new) {
            _ if before == now => {}
            (None, _) => lines.push(format!("Runs {now_told}.")),
            (_, None) => lines.push(format!("Ran {before_told}.")),
            _ => lines.push(format!("Now runs {now_told}. Before, it ran {before_told}.")),
        }
    }
    let [read, reads] = [old, new].map(|step| step.and_then(|step| step.keys().pages));
    match (new, reads) {
        (Some(_), Some(Pages::All { max })) if read != reads => lines.push(format!("Reads all pages, up to {max}.")),
        (Some(_), _) if read != reads => lines.push("Reads one page for each call.".to_owned()),
        _ => {}
    }
    let only_in = |one: Option<&Step>, other: Option<&Step>| {
        let is_new = |id: &&str| other.is_none_or(|other| other.after().all(|held| held != *id));
        let ids = Vec::from_iter(one?.after().filter(is_new));
        (!ids.is_empty()).then(|| start_of(&ids.join(", "), LONGEST_VALUE))
    };
    let opening = if old.is_some() { "Now runs" } else { "Runs" };
    lines.extend(only_in(new, old).map(|ids| format!("{opening} after {ids}.")));
    lines.extend(only_in(old, new).filter(|_| new.is_some()).map(|ids| format!("No longer waits for {ids}.")));
    lines
}

fn guard(control: &StepKeys) -> Option<String> {
    let when = control.when.iter().map(|it| format!("only when {}", condition(it)));
    let parts = Vec::from_iter(when.chain(control.unless.iter().map(|it| format!("except when {}", condition(it)))));
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn rounds(control: &StepKeys) -> Option<String> {
    let each = control.for_each.as_ref().map(|each| format!("for each item of {}", value(&each.0.value)));
    each.or_else(|| control.repeat.as_ref().map(repetition))
}

fn repetition(repeat @ Repeat { max, until, .. }: &Repeat) -> String {
    let way = match repeat.paging() {
        None => "again and again".to_owned(),
        Some(Paging::Link) => "for each page that the Link header leads to".to_owned(),
        Some(paging) => format!("for each page, by {}", paging.arg()),
    };
    let end = until.as_ref().map(|until| format!(" until {}", condition(until))).unwrap_or_default();
    format!("{way}{end}, up to {max} times")
}

fn approval(control: &StepKeys) -> Option<String> {
    (control.approve == Some(true)).then(|| "only with your approval".to_owned())
}

fn condition(condition: &Condition) -> String {
    let (left, op, right) = match condition {
        Condition::Flag(flag) => return format!("{} is true", value(&flag.value)),
        Condition::Compare { left, op, right } => (left, op, right),
    };
    let verb = match op {
        Op::Equal => "is",
        Op::NotEqual => "is not",
        Op::Less => "is less than",
        Op::LessOrEqual => "is at most",
        Op::Greater => "is more than",
        Op::GreaterOrEqual => "is at least",
        Op::Contains => "contains",
    };
    let [left, right] = [left, right].map(|side| start_of(&value(&side.value), LONGEST_VALUE));
    format!("{left} {verb} {right}")
}
