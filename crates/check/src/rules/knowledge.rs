//! Rule: the document's `knowledge` is well formed, if anything searches it.

use planwire_document::knowledge::{KEY, fault, is_searched};
use planwire_value::Path;

use super::report::{Report, error};
use crate::{Code, Diagnostic};

pub(super) fn check(report: &mut Report<'_>) {
    if let Some(message) = fault(report.document).filter(|_| is_searched(report.document)) {
        report.add(Diagnostic { at: Some(Path::key(KEY)), ..error(Code::InvalidKnowledge, message) });
    }
}
