//! Malformed test cases, and slips in their input. They are warnings, since the workflow itself can still run.

use planwire_document::cases;

use super::input_keys::unknown_input_keys;
use super::report::{Report, warning};
use crate::Code;

pub(super) fn check(report: &mut Report<'_>) {
    for case in cases::all(report.document) {
        if let Some(fault) = case.fault() {
            report.add(warning(Code::InvalidTest, fault));
            continue;
        }
        for slip in unknown_input_keys(report.document, &case.input()) {
            report.add(warning(Code::UnknownInput, format!("In the test case “{}”: {slip}", case.name())));
        }
    }
}
