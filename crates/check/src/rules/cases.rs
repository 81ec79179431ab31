//! Malformed test cases. They are warnings, since the workflow itself can still run.

use planwire_document::cases;

use super::report::{Report, warning};
use crate::Code;

pub(super) fn check(report: &mut Report<'_>) {
    for fault in cases::all(report.document).into_iter().filter_map(cases::Case::fault) {
        report.add(warning(Code::InvalidTest, fault));
    }
}
