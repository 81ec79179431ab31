//! When, how often and in what order a step runs, as sentences.

use planwire_document::Step;
use planwire_document::step::{Condition, DEFAULT_RETRY_DELAY_MS, Pages, Paging, Repeat};
use planwire_language::{Alternative, Template};
use planwire_value::{compare::Op, text::start_of};
use serde_json::Value;

use super::LONGEST_VALUE;

/// The keys that a plan's text says in clauses of their own.
pub(crate) const KEYS: [&str; 7] = ["when", "unless", "for_each", "repeat", Pages::KEY, "approve", "after"];
const OTHER_KEYS: [&str; 5] = ["retry", "timeout_ms", "on_error", "concurrency", "pin"];

/// How to finish "It runs …" for a step, and for one that does not say.
type Manner = (fn(&Step) -> Option<String>, &'static str);

const COURSE: [Manner; 2] = [(guard, "always"), (rounds, "once")];
const SETTINGS: [Manner; 6] = [
    (approval, "unasked"),
    (retries, "with no retry"),
    (time_limit, "with the usual time limit"),
    (tolerance, "with a failure ending the run"),
    (concurrency, "with the usual number of calls at once"),
    (pin, "with no pin"),
];

/// The keys that [`sentences`] tells of. One that is faulty has no meaning to tell.
pub(super) fn told_keys(old: Option<&Step>, new: Option<&Step>) -> Vec<&'static str> {
    let is_sound = |key: &&str| old.iter().chain(&new).all(|step| step.keys().fault_in(key).is_none());
    KEYS.into_iter().chain(OTHER_KEYS).filter(is_sound).collect()
}

/// A wire as the place that it reads, also within a list or an object, and any other value as JSON.
pub(super) fn value(whole: &Value) -> String {
    match whole {
        Value::Array(items) => return format!("[{}]", Vec::from_iter(items.iter().map(value)).join(", ")),
        Value::Object(fields) => {
            let fields = Vec::from_iter(fields.iter().map(|(name, field)| format!("{name}: {}", value(field))));
            return format!("{{{}}}", fields.join(", "));
        }
        _ => {}
    }
    let template = whole.as_str().and_then(Template::parse);
    let Some(slot) = template.as_ref().and_then(Template::whole) else { return whole.to_string() };
    let alternatives = slot.alternatives.iter().map(|alternative| match alternative {
        Alternative::Reference { reference, .. } => reference.to_string(),
        Alternative::Literal { value, .. } => value.to_string(),
    });
    Vec::from_iter(alternatives).join(" or else ")
}

fn compared(manners: &[Manner], old: Option<&Step>, new: Option<&Step>) -> Vec<String> {
    let sentence = |(tell, usual): &Manner| {
        let [before, now] = [old, new].map(|step| step.and_then(tell));
        let [before_told, now_told] =
            [&before, &now].map(|told| start_of(told.as_deref().unwrap_or(usual), 2 * LONGEST_VALUE));
        (before != now).then(|| match (old, new) {
            (None, _) => format!("Runs {now_told}."),
            (_, None) => format!("Ran {before_told}."),
            _ => format!("Now runs {now_told}. Before, it ran {before_told}."),
        })
    };
    manners.iter().filter_map(sentence).collect()
}

/// What differs in how each call is made, leaving aside whether, how often and in what order.
pub(super) fn settings(old: Option<&Step>, new: Option<&Step>) -> Vec<String> {
    compared(&SETTINGS, old, new)
}

/// What differs between the two. Of a step that comes or goes, what is not the default.
pub(super) fn sentences(old: Option<&Step>, new: Option<&Step>) -> Vec<String> {
    let mut lines = [compared(&COURSE, old, new), settings(old, new)].concat();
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

fn guard(step: &Step) -> Option<String> {
    let control = step.keys();
    let when = control.when.iter().map(|it| format!("only when {}", condition(it)));
    let parts = Vec::from_iter(when.chain(control.unless.iter().map(|it| format!("except when {}", condition(it)))));
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn rounds(step: &Step) -> Option<String> {
    let control = step.keys();
    let each = control.for_each.as_ref().map(|each| format!("for each item of {}", value(&each.0.value)));
    each.into_iter().chain(control.repeat.as_ref().map(repetition)).reduce(|each, again| format!("{each}, and {again}"))
}

fn repetition(repeat @ Repeat { max, until, delay_ms, .. }: &Repeat) -> String {
    let way = match repeat.paging() {
        None => "again and again".to_owned(),
        Some(Paging::Link) => "for each page that the Link header leads to".to_owned(),
        Some(Paging::Cursor { arg, from }) => format!("for each page, taking {arg} from {}", value(&from.value)),
        Some(Paging::Page { arg, items, is_offset }) => {
            let by = if is_offset { "its length" } else { "one" };
            format!("for each page of {}, raising {arg} by {by}", value(&items.value))
        }
    };
    let end = until.as_ref().map(|until| format!(" until {}", condition(until))).unwrap_or_default();
    let pause = delay_ms.filter(|ms| *ms > 0).map(|ms| format!(", {} apart", time(ms))).unwrap_or_default();
    format!("{way}{end}, up to {max} times{pause}")
}

fn approval(step: &Step) -> Option<String> {
    (step.keys().approve == Some(true)).then(|| "only with your approval".to_owned())
}

fn retries(step: &Step) -> Option<String> {
    let retry = step.keys().retry.as_ref().filter(|retry| retry.attempts.get() > 1)?;
    let pause = time(retry.delay_ms.unwrap_or(DEFAULT_RETRY_DELAY_MS));
    Some(format!("with up to {} tries, the second after {pause}", retry.attempts))
}

fn time_limit(step: &Step) -> Option<String> {
    Some(format!("with a time limit of {}", time(step.keys().timeout_ms?.get())))
}

fn tolerance(step: &Step) -> Option<String> {
    step.continues_on_error().then(|| "with the run going on if it fails".to_owned())
}

fn concurrency(step: &Step) -> Option<String> {
    Some(match step.keys().concurrency?.get() {
        1 => "with one call at a time".to_owned(),
        count => format!("with up to {count} calls at once"),
    })
}

fn pin(step: &Step) -> Option<String> {
    Some(format!("with {} pinned in place of its call", value(step.json().get("pin")?)))
}

fn time(ms: u64) -> String {
    if ms.is_multiple_of(1000) { format!("{} s", ms / 1000) } else { format!("{ms} ms") }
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
    let [left, right] = [left, right].map(|side| value(&side.value));
    format!("{left} {verb} {right}")
}
