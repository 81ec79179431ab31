//! A schedule's cron line and zone exist, and its input is one that a run takes.

use planwire_document::trigger::Schedule;
use planwire_schedule::{DEFAULT_ZONE, ScheduleError};
use planwire_value::Path;

use super::entry::Entry;
use super::values::{self, Given};
use crate::rules::report::Report;
use crate::{Code, Diagnostic, Severity};

pub(super) fn check(report: &mut Report<'_>, entry: Entry<'_>, schedule: &Schedule) {
    let document = entry.document;
    // A page checks again once it has fetched what reads the line.
    let faults = planwire_schedule::faults(&schedule.cron, schedule.zone.as_deref().unwrap_or(DEFAULT_ZONE));
    for fault in faults.unwrap_or_default() {
        let (key, meant) = match &fault {
            ScheduleError::Zone { meant, .. } => ("zone", meant.as_deref()),
            _ => ("cron", None),
        };
        let mend = meant.map(|meant| entry.setting(&Path::key(key), meant.into()));
        report.add(entry.fault(key, format!("cannot start. {fault}")).fixes(mend));
    }
    let Some(schema) = document.input_schema() else {
        if let Some(key) = entry.reader_of_input().filter(|_| schedule.input.is_none()) {
            let message = format!("{} has no `input`, but `{key}` reads the run's input.", entry.subject());
            let found = entry.error(Code::TriggerMisfit, &Path::key("input"), message);
            report.add(Diagnostic { severity: Severity::Warning, ..found });
        }
        return;
    };
    let mut input = schedule.input.clone().unwrap_or_default();
    for field in document.schema(Some(schema)).fields() {
        if let Some(default) = field.schema.keyword("default").filter(|default| !default.is_null()) {
            input.entry(field.name).or_insert_with(|| default.clone());
        }
    }
    let given = Given { key: "input", taker: "the run's input".to_owned(), code: Code::TriggerMisfit };
    values::check_fields(report, entry, &given, schema, input);
}
