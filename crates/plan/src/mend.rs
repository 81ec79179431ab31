//! The checker's fixes that leave no doubt about what a model meant, applied without asking it.
//!
//! They only respell. A fix that chooses for the model, such as one element of a list or a value that it never named,
//! could pass the checker and do another job than the one asked for.

use planwire_check::{Checker, Diagnostic, Fix, error_count};
use planwire_document::{Document, Edit};
use planwire_value::text::{as_text, words};
use planwire_value::{Path, Segment};
use serde_json::Value;

use crate::Plan;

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
            let diagnostics = checker.check_unvetted(&document);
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
    let is_certain = match (found.code, first_edit(&fix.edit)) {
        // `delete_post` is one letter from `delete_host`, so a tool that writes must have been named in full.
        ("unknown_tool", Edit::SetTool { tool, .. }) if document.writes(document.tool(tool)?) => {
            words(step?.name()).concat() == words(tool).concat()
        }
        ("unknown_tool", Edit::SetTool { tool, .. }) => is_slip(step?.name(), tool),
        ("unknown_argument", Edit::MoveValue { at, to, .. }) => is_slip(last_key(at)?, last_key(to)?),
        ("stray_key", Edit::MoveValue { .. }) | ("botched_reference", Edit::SetValue { .. }) => true,
        ("unknown_field", Edit::Retarget { from, to, .. }) => is_respelling(&from.path, &to.path),
        ("unknown_step", Edit::Retarget { from, to, .. }) => {
            let meant = document.step(&to.step);
            meant.is_none_or(|meant| meant.name() == from.step) || is_slip(&from.step, &to.step)
        }
        // The whole output was passed, and its field of the argument's name is what fits.
        ("type_mismatch", Edit::Retarget { from, to, at, .. }) => {
            from.path.0.is_empty() && words(last_key(at)?).ends_with(&words(last_key(&to.path)?))
        }
        ("invalid_value", Edit::SetValue { at, value: Some(new), .. }) => is_same_value(at.get(step?.json())?, new),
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

/// The same way down, as `.0` is for `[0]`.
fn is_respelling(written: &Path, meant: &Path) -> bool {
    let is_same = |pair: (&Segment, &Segment)| match pair {
        (Segment::Key(written), Segment::Key(meant)) => is_slip(written, meant),
        (Segment::Key(written), Segment::Index(meant)) => *written == meant.to_string(),
        (written, meant) => written == meant,
    };
    written.0.len() == meant.0.len() && written.0.iter().zip(&meant.0).all(is_same)
}

/// The two differ in case and separators or, if they are long, by one letter. `line1` is no slip for `line2`, nor is
/// `order` for `orders`: one thing is never taken for all of them.
fn is_slip(written: &str, meant: &str) -> bool {
    let [written, meant] = [written, meant].map(words);
    let is_made_plural = written.iter().zip(&meant).any(|(one, many)| many.strip_suffix('s') == Some(one));
    let [written, meant] = [written.concat(), meant.concat()];
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    let is_near = meant.len() >= 6 && digits(&written) == digits(&meant) && strsim::osa_distance(&written, &meant) == 1;
    written == meant || (is_near && !is_made_plural)
}

/// `"3"` for `3`, `"Celsius"` for `"celsius"`, or `"a"` for `["a"]`. `false` says "none", and never names anything.
fn is_same_value(written: &Value, meant: &Value) -> bool {
    let is_listed = meant.as_array().is_some_and(|list| list.as_slice() == std::slice::from_ref(written));
    !written.is_boolean()
        && !written.is_null()
        && (as_text(written).eq_ignore_ascii_case(&as_text(meant)) || (is_listed && !as_text(written).contains(',')))
}
