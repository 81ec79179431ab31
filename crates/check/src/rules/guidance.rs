//! Rule: the planner's `guidance` is well formed. A run does not read it, so a fault is only a warning.

use planwire_document::catalog::guidance::{Guidance, KEY, fault};
use planwire_value::Path;

use super::report::{Report, fix, warning};
use crate::{Code, Diagnostic};

pub(super) fn check(report: &mut Report<'_>) {
    let Some(message) = report.document.field(KEY).and_then(fault) else { return };
    let mend = fix("Keep only what is well formed".to_owned(), Guidance::of(report.document).edit());
    report.add(Diagnostic { at: Some(Path::key(KEY)), ..warning(Code::InvalidGuidance, message) }.fixes([mend]));
}
