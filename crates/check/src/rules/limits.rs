//! Rule: the run's `limits` are well formed.

use planwire_document::{Edit, Limits};
use planwire_value::Path;

use super::report::{Report, error, fix};
use crate::{Code, Diagnostic};

pub(super) fn check(report: &mut Report<'_>) {
    let Some(written) = report.document.field("limits") else { return };
    for (key, message) in Limits::read(report.document).1 {
        let mut rest = written.clone();
        let at = Path::key(&key).remove(&mut rest).map_or(Path::key("limits"), |_| Path::key("limits").join(&*key));
        let value = (rest != *written).then_some(rest);
        let remove = fix(format!("Remove `{at}`"), Edit::SetField { key: "limits".to_owned(), value });
        report.add(Diagnostic { at: Some(at), ..error(Code::InvalidLimit, message) }.fixes([remove]));
    }
}
