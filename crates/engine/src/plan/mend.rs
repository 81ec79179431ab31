//! The checker's fixes that leave no doubt about what a model meant, applied without asking it.

use serde_json::Value;

use super::Plan;
use crate::{
    check::Checker,
    diagnostic::{Diagnostic, Fix, error_count},
    document::Document,
    edit::Edit,
    http::as_text,
    path::{Path, Segment},
    words::words,
};

/// Each fix costs a check of the whole plan.
const MOST_TRIED: usize = 60;

/// Mends `plan`, and gives a line for each fix.
pub(super) fn mend(plan: &mut Plan, checker: &mut Checker) -> Vec<String> {
    let (mut applied, mut tried) = (Vec::new(), Vec::new());
    while tried.len() < MOST_TRIED {
        let untried = plan.diagnostics.iter().filter(|found| !tried.contains(*found));
        let mut fixable =
            untried.filter_map(|found| Some((found.clone(), certain_fix(found, &plan.document)?.clone())));
        let Some((found, fix)) = fixable.next() else { break };
        let mut document = plan.document.clone();
        if document.apply(&fix.edit).is_ok() {
            let diagnostics = checker.check(&document);
            // A tool's right name brings its arguments under the checker, so that fix may well uncover errors.
            if found.code == "unknown_tool" || error_count(&diagnostics) <= error_count(&plan.diagnostics) {
                applied.push(format!(
                    "{}: {}",
                    found.message.split(". ").next().unwrap_or_default().trim_end_matches('.'),
                    fix.label
                ));
                *plan = Plan { document, diagnostics };
            }
        }
        tried.push(found);
    }
    applied
}

fn certain_fix<'a>(found: &'a Diagnostic, document: &Document) -> Option<&'a Fix> {
    let step = document.step(found.step.as_deref()?);
    let fix = found.fixes.first()?;
    let alike = |kind: fn(&Edit) -> bool| found.fixes.iter().filter(|other| kind(&other.edit)).count();
    let is_certain = match (found.code, first_edit(&fix.edit)) {
        ("unknown_tool", Edit::SetTool { tool, .. }) => is_slip(step?.name(), tool),
        ("unknown_argument", Edit::MoveValue { at, to, .. }) => is_slip(last_key(at)?, last_key(to)?),
        ("stray_key", Edit::MoveValue { .. }) | ("botched_reference", Edit::SetValue { .. }) => true,
        ("unknown_field", Edit::Retarget { from, to, .. }) => is_slip(last_key(&from.path)?, last_key(&to.path)?),
        ("unknown_step", Edit::Retarget { from, to, .. }) => {
            let meant = document.step(&to.step);
            meant.is_none_or(|meant| meant.name() == from.step) || is_slip(&from.step, &to.step)
        }
        // The whole output was passed, and just one of its fields fits.
        ("type_mismatch", Edit::Retarget { from, .. }) => {
            from.path.0.is_empty() && alike(|edit| matches!(edit, Edit::Retarget { .. })) == 1
        }
        ("invalid_value", Edit::SetValue { at, value: Some(new), .. }) => is_same_value(at.get(step?.json())?, new),
        // Just one earlier value has the argument's very name.
        ("missing_argument", Edit::Connect { at, .. }) => {
            let is_namesake = |other: &&Fix| matches!(&other.edit, Edit::Connect { from, .. } if last_key(&from.path) == last_key(at));
            is_namesake(&fix) && found.fixes.iter().filter(is_namesake).count() == 1
        }
        _ => false,
    };
    is_certain.then_some(fix)
}

fn first_edit(edit: &Edit) -> &Edit {
    match edit {
        Edit::Batch { edits } => edits.first().unwrap_or(edit),
        _ => edit,
    }
}

fn last_key(path: &Path) -> Option<&str> {
    match path.0.last()? {
        Segment::Key(key) => Some(key),
        Segment::Index(_) => None,
    }
}

/// The two differ in case and separators or, if they are long, by one letter. `line1` is no slip for `line2`.
fn is_slip(written: &str, meant: &str) -> bool {
    let [written, meant] = [written, meant].map(|name| words(name).concat());
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    written == meant
        || (meant.len() >= 6 && digits(&written) == digits(&meant) && strsim::osa_distance(&written, &meant) == 1)
}

/// `"3"` for `3`, `"Celsius"` for `"celsius"`, or `"a"` for `["a"]`.
fn is_same_value(written: &Value, meant: &Value) -> bool {
    as_text(written).eq_ignore_ascii_case(&as_text(meant))
        || (meant.as_array().is_some_and(|list| list.as_slice() == std::slice::from_ref(written))
            && !as_text(written).contains(','))
}
