//! A webhook or a form has an address that needs no escapes, and takes what the run's input is.

use planwire_document::trigger::{Form, Webhook, path_in};
use planwire_value::schema::fit::{Doubt, misfit};
use planwire_value::schema::shape::{Shape, follow, phrase, shapes_of};
use planwire_value::schema::{Kind, excerpt};
use planwire_value::{Path, Segment};
use serde_json::Value;

use super::entry::Entry;
use crate::rules::report::{Report, did_you_mean};
use crate::{Code, Diagnostic, Severity};

const LONGEST_PATH: usize = 200;

pub(super) fn check_webhook(report: &mut Report<'_>, entry: Entry<'_>, webhook: &Webhook) {
    check_path(report, entry, "hooks", &webhook.path);
    if let Some(verify) = webhook.verify.as_ref().filter(|it| it.secret.trim().is_empty() || it.secret.contains('{')) {
        let at = Path::key("verify").join("secret");
        let message = format!("{} needs the name of a secret in `{at}`, such as `HOOK_SECRET`.", entry.subject());
        let name = verify.secret.strip_prefix("{secret:").and_then(|rest| rest.strip_suffix('}'));
        report.add(entry.error(Code::InvalidTrigger, &at, message).fixes(name.map(|it| entry.setting(&at, it.into()))));
    }
    for (path, wanted) in webhook.only.iter().flatten() {
        let found = ruled_out(report, entry, path, wanted);
        report.diagnostics.extend(found);
    }
}

pub(super) fn check_form(report: &mut Report<'_>, entry: Entry<'_>, form: &Form) {
    check_path(report, entry, "forms", &form.path);
    let input = entry.document.schema(entry.document.input_schema());
    if !input.kinds().is_empty() && !input.kinds().contains(&Kind::Object) {
        let (subject, is) = (entry.subject(), phrase(&shapes_of(&[input])));
        let message = format!("{subject} is made from the fields of the run's input, but that is {is}.");
        report.add(entry.error(Code::TriggerMisfit, &Path::default(), message));
    } else if let Some(key) = entry.reader_of_input().filter(|_| input.fields().is_empty()) {
        let advice = "Declare the input's fields, of which the form is made.";
        let message = format!("{} has no fields, but `{key}` reads the run's input. {advice}", entry.subject());
        report.add(Diagnostic {
            severity: Severity::Warning,
            ..entry.error(Code::TriggerMisfit, &Path::default(), message)
        });
    }
}

fn is_plain(path: &str) -> bool {
    let is_part = |part: &str| part.chars().all(is_allowed) && !part.trim_matches('.').is_empty();
    path.len() <= LONGEST_PATH && path.split('/').all(is_part)
}

fn is_allowed(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_.".contains(character)
}

fn check_path(report: &mut Report<'_>, entry: Entry<'_>, root: &str, path: &str) {
    if is_plain(path) {
        return;
    }
    let bare = path.trim().trim_matches('/');
    let meant = Vec::from_iter(bare.strip_prefix(&format!("{root}/")).unwrap_or(bare).split_whitespace()).join("-");
    let predicate = format!(
        "has the path {}, which cannot follow `/{root}/`. Use letters, digits, `-`, `_` and `.`, as in `new-lead`.",
        excerpt(&path.into())
    );
    let mend = is_plain(&meant).then(|| entry.setting(&Path::key("path"), meant.into()));
    report.add(entry.fault("path", predicate).fixes(mend));
}

/// A body may well have fields that the input does not declare, so the lack of one is only worth a guess.
fn ruled_out(report: &mut Report<'_>, entry: Entry<'_>, written: &str, wanted: &Value) -> Option<Diagnostic> {
    let (input, at) = (entry.document.schema(entry.document.input_schema()), Path::key("only").join(written));
    let never = |reason: String| {
        let message = format!("{} would start no run: its `only` asks for `{written}`{reason}", entry.subject());
        entry.error(Code::TriggerMisfit, &at, message)
    };
    let path = path_in(input, written);
    let end = match follow(input, &path) {
        Ok(place) => {
            let found = misfit(&[Shape::of_value(wanted)], &place.shapes).filter(|it| it.doubt == Doubt::Never)?;
            return Some(never(format!(" to be {}, but the input takes {} there.", excerpt(wanted), found.wanted)));
        }
        Err(end) => end,
    };
    let Some(Segment::Key(name)) = path.0.get(end.depth) else { return None };
    let guess = report.suggester.closest(name, end.shapes.iter().flat_map(Shape::field_names)).map(|guess| {
        let mut meant = path.clone();
        meant.0[end.depth] = guess.into();
        meant.to_string()
    });
    let (advice, mend) = (did_you_mean(guess.as_deref()), guess.as_ref().map(|meant| entry.renaming_key(&at, meant)));
    if end.shapes.iter().all(|shape| shape.kind != Some(Kind::Object) || shape.forbids_other_fields()) {
        return Some(never(format!(", which the input cannot have.{advice}")).fixes(mend));
    }
    let message = format!("{} asks for `{written}`, which the input does not declare.{advice}", entry.subject());
    guess.map(|_| {
        Diagnostic { severity: Severity::Warning, ..entry.error(Code::TriggerMisfit, &at, message) }.fixes(mend)
    })
}
