//! Malformed test cases, slips in their input, and steps that they name in vain. They are warnings, since the workflow
//! itself can still run.

use planwire_document::{cases, step_path::hops};

use super::input_keys::unknown_input_keys;
use super::report::{Report, warning};
use crate::Code;

pub(super) fn check(report: &mut Report<'_>) {
    let (document, deleted) = (report.document, report.document.deleted_ids());
    for case in cases::all(document) {
        if let Some(fault) = case.fault() {
            report.add(warning(Code::InvalidTest, fault));
            continue;
        }
        let answered = case.answers().into_iter().flat_map(|answers| answers.keys());
        let unasked = answered.filter(|path| hops(document, path).iter().any(|hop| hop.step.is_none()));
        let unasked = unasked.map(|path| format!("has an answer for `{path}`, but there is no such step"));
        let expected = case.expected_steps(document).filter(|id| deleted.contains(id));
        for fault in unasked.chain(expected.map(|id| format!("expects a result of `{id}`, which has been deleted"))) {
            report.add(warning(Code::InvalidTest, format!("The test case “{}” {fault}.", case.name())));
        }
        for slip in unknown_input_keys(document, &case.input()) {
            report.add(warning(Code::UnknownInput, format!("In the test case “{}”: {slip}", case.name())));
        }
    }
}
