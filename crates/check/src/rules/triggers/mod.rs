//! Rule: each trigger is well formed, and what it gives fits the run's input.

mod entry;
mod keys;
mod polls;
mod routes;
mod schedules;
mod values;

use std::collections::{HashMap, HashSet};

use planwire_document::Edit;
use planwire_document::trigger::{Failure, TRIGGERS_KEY, Trigger};
use planwire_value::Path;
use planwire_value::schema::{Schema, excerpt};

use self::entry::Entry;
use super::report::{Report, error, fix};
use crate::{Code, Diagnostic};

/// Each is a timer, an address or a caller of its own.
const MOST_TRIGGERS: usize = 100;

/// `body_faults` has what was found in each workflow tool that is in use.
pub(super) fn check(report: &mut Report<'_>, body_faults: &HashMap<String, Vec<Diagnostic>>) {
    let document = report.document;
    let Some(written) = document.field(TRIGGERS_KEY) else { return };
    let of_list = |message| Diagnostic { at: Some(Path::key(TRIGGERS_KEY)), ..error(Code::InvalidTrigger, message) };
    let set = |value| Edit::SetField { key: TRIGGERS_KEY.to_owned(), value };
    let Some(entries) = written.as_array() else {
        let listing = Trigger::parse(written).0.map(|_| fix("Make it a list", set(Some(vec![written.clone()].into()))));
        let found = of_list(format!("`triggers` should be a list, but is {}.", excerpt(written)));
        return report.add(found.fixes(listing).fixes([fix("Remove `triggers`", set(None))]));
    };
    if entries.len() > MOST_TRIGGERS {
        let count = entries.len();
        return report.add(of_list(format!("This workflow has {count} triggers; the limit is {MOST_TRIGGERS}.")));
    }
    let mut routes = HashSet::new();
    for (index, json) in entries.iter().enumerate() {
        let (entry, (trigger, faults)) = (Entry { document, index }, Trigger::parse(json));
        keys::check(report, entry, &faults);
        let Some(trigger) = trigger else { continue };
        if let Some(route) = trigger.route().filter(|route| !routes.insert(route.clone())) {
            report.add(
                entry.fault(
                    "path",
                    format!("has the address `{route}`, as an earlier one has. Give it another `path`."),
                ),
            );
        }
        match &trigger {
            Trigger::Schedule(schedule) => schedules::check(report, entry, schedule),
            Trigger::Webhook(webhook) => routes::check_webhook(report, entry, webhook),
            Trigger::Form(form) => routes::check_form(report, entry, form),
            Trigger::Poll(poll) => polls::check(report, entry, poll, body_faults),
            Trigger::Failure(failure) => check_failure(report, entry, failure),
        }
    }
}

fn check_failure(report: &mut Report<'_>, entry: Entry<'_>, failure: &Failure) {
    if failure.workflows.is_some() && entry.json()["workflows"].as_array().is_some_and(Vec::is_empty) {
        let predicate = "names no workflow, so it would never start. Name one, or leave `workflows` out to follow all.";
        report.add(entry.fault("workflows", predicate).fixes([entry.removing_key(&Path::key("workflows"))]));
    }
    values::check_type(report, entry, Schema::new(&Failure::input_schema(), None));
}
