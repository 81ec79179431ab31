//! A trigger has a known `type`, and only the keys of that, each with a value of the right form.

use planwire_document::keys::{KeyFault, Problem};
use planwire_document::trigger::{Kind, Trigger};
use planwire_value::{Path, Segment, schema::excerpt};
use serde_json::{Value, json};

use super::entry::Entry;
use crate::rules::report::{Report, did_you_mean, names};
use crate::{Code, Diagnostic};

/// What other schedulers and automation tools call these keys.
const ALIASES: [(&str, &str); 4] = [("timezone", "zone"), ("time_zone", "zone"), ("tz", "zone"), ("arguments", "args")];

pub(super) fn check(report: &mut Report<'_>, entry: Entry<'_>, faults: &[KeyFault]) {
    if !entry.json().is_object() {
        let message =
            format!("{} should be an object with a `type`, but is {}.", entry.subject(), excerpt(entry.json()));
        return report.add(entry.error(Code::InvalidTrigger, &Path::default(), message));
    }
    // A key that is missing beside its misspelling is the same mistake. Strays come first.
    let mut explained = Vec::new();
    for fault in faults {
        let found = match &fault.problem {
            Problem::Stray { takes } => stray(report, entry, &fault.at, takes, &mut explained),
            _ if explained.contains(&fault.at) => continue,
            _ => {
                let message = format!("{} has a fault: `{}` {}.", entry.subject(), fault.at, fault.predicate());
                let mend = meant_value(report, entry, &fault.at).map(|meant| entry.setting(&fault.at, meant));
                entry.error(Code::InvalidTrigger, &fault.at, message).fixes(mend)
            }
        };
        report.add(found);
    }
}

fn stray(
    report: &mut Report<'_>,
    entry: Entry<'_>,
    at: &Path,
    takes: &[&str],
    explained: &mut Vec<Path>,
) -> Diagnostic {
    let (owner, name) = (at.parent().unwrap_or_default(), at.0.last());
    let name = if let Some(Segment::Key(name)) = name { name.as_str() } else { "" };
    let written = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, ours)| ours);
    let free = takes.iter().copied().filter(|key| owner.join(*key).get(entry.json()).is_none());
    // `every` is as often in seconds as in milliseconds.
    let guess = report
        .suggester
        .closest(written, free)
        .filter(|guess| *guess != "every_ms" || name.to_lowercase().ends_with("ms"));
    explained.extend(guess.map(|guess| owner.join(guess)));
    let advice = guess.map_or_else(|| format!(" It takes {}.", names(takes.iter().copied())), |_| did_you_mean(guess));
    let message = format!("{} has the key `{at}`, which means nothing.{advice}", entry.subject());
    // Without a misspelt `verify` or `only`, a webhook would take what it should not.
    let mend = guess.map_or_else(|| entry.removing_key(at), |guess| entry.renaming_key(at, guess));
    entry.error(Code::InvalidTrigger, at, message).fixes([mend])
}

/// A misspelt kind, a word in capitals, JSON in quotes, or a list of one without its brackets.
fn meant_value(report: &mut Report<'_>, entry: Entry<'_>, at: &Path) -> Option<Value> {
    let text = at.get(entry.json())?.as_str()?;
    if *at == Path::key("type") {
        let text = if text == "cron" { Kind::Schedule.word() } else { text };
        return report.suggester.closest(text, Kind::ALL.into_iter().map(Kind::word)).map(Value::from);
    }
    let is_sound = |meant: &Value| {
        let mut mended = entry.json().clone();
        at.set(&mut mended, meant.clone());
        !meant.is_null() && Trigger::parse(&mended).1.iter().all(|fault| !fault.at.starts_with(at))
    };
    serde_json::from_str(text).ok().into_iter().chain([json!(text.to_lowercase()), json!([text])]).find(is_sound)
}
