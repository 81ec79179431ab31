//! Rule: a literal does not look like a reference in another syntax, or hold a secret's placeholder.

use std::ops::Range;

use planwire_document::{Document, INPUT_ID, ITEM_ID, Step, types::source_schema};
use planwire_language::{Reference, Template};
use planwire_value::Path;
use planwire_value::path::{is_word_char, visit_strings};
use planwire_value::schema::shape::follow;

use super::report::{Report, error, fix, set_value, warning};
use super::sources::{declares, is_input_alias};
use crate::{Code, Diagnostic, wire_type::place};

/// How other tools mark a placeholder, longest first.
const MARKS: [(&str, &str); 7] =
    [("${{", "}}"), ("{{", "}}"), ("${", "}"), ("{", "}"), ("<", ">"), ("$", "$"), ("$", "")];
/// `input.csv` is a file's name.
const EXTENSIONS: [&str; 16] = [
    "csv", "json", "txt", "pdf", "png", "jpg", "xml", "html", "md", "wav", "mp3", "mp4", "xlsx", "docx", "yaml", "zip",
];

pub(super) fn find(report: &mut Report<'_>, key: &str, step: &Step) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut visit = |at: &Path, text: &str| {
        if let Some(start) = text.find("{secret:") {
            let secret = text[start..].split_inclusive('}').next().unwrap_or_default();
            let message = format!(
                "{} holds `{secret}`, but a secret can be used only in a tool's binding, such as its URL or headers.",
                place(key, at)
            );
            found.push(error(Code::SecretOutsideBinding, message).at(key, at));
        } else if let Some((span, meant)) = first_botch(report.document, step, text) {
            let advice = meant.as_ref().map_or("source: STEP.output.field".to_owned(), Reference::source);
            let message = format!(
                "{} holds `{}`, which is {} as plain text. A reference is written `{advice}`.",
                place(key, at),
                &text[span.clone()],
                if at.is_under("args") { "sent" } else { "read" },
            );
            report.meant.extend(meant.as_ref().map(|meant| meant.step.clone()));
            let rewrite = meant.filter(|meant| meant.step != key).map(|meant| {
                let (before, after) = (&text[..span.start], &text[span.end..]);
                let written = if before.is_empty() && after.is_empty() {
                    meant.source()
                } else {
                    format!("{before}{{{}}}{after}", meant.source())
                };
                fix(format!("Read `{meant}`"), set_value(key, at, Some(written.into())))
            });
            found.push(warning(Code::BotchedReference, message).at(key, at).fixes(rewrite));
        }
    };
    for name in ["args", "when", "unless", "for_each"] {
        visit_strings(&step.json()[name], &mut Path::key(name), &mut visit);
    }
    found
}

/// Where a condition or a loop is faulty because of a botched reference, that takes the fault's place and severity.
/// The step's diagnostics begin at `first`.
pub(super) fn explain_control(report: &mut Report<'_>, first: usize, botched: &mut [Diagnostic]) {
    if botched.is_empty() {
        return;
    }
    for fault in report.diagnostics.split_off(first) {
        let place = fault.at.as_ref().filter(|at| fault.wire.is_none() && !at.is_under("args"));
        let is_cause = |slip: &&mut Diagnostic| slip.at.as_ref().zip(place).is_some_and(|(at, to)| at.starts_with(to));
        match place.and_then(|_| botched.iter_mut().find(is_cause)) {
            Some(slip) => slip.severity = slip.severity.max(fault.severity),
            None => report.add(fault),
        }
    }
}

/// The runs of characters that could be a dotted name, less a closing full stop.
fn names_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    text.split_inclusive(|character| !is_name_char(character)).filter_map(move |piece| {
        let name =
            start..start + piece.trim_end_matches(|character| character == '.' || !is_name_char(character)).len();
        start += piece.len();
        (!name.is_empty()).then_some(name)
    })
}

fn is_name_char(character: char) -> bool {
    is_word_char(character) || matches!(character, '.' | '-' | '[' | ']')
}

/// The first part of `text` that looks like a reference and is none, with the reference that was evidently meant.
fn first_botch(document: &Document, step: &Step, text: &str) -> Option<(Range<usize>, Option<Reference>)> {
    let template = Template::parse(text);
    let slots: Vec<Range<usize>> = template.iter().flat_map(Template::slots).map(|slot| slot.span.clone()).collect();
    let is_in_slot =
        |at: usize| slots.get(slots.partition_point(|slot| slot.end <= at)).is_some_and(|slot| slot.contains(&at));
    names_in(text).filter(|name| !is_in_slot(name.start)).find_map(|name| judge(document, step, text, name))
}

fn judge(
    document: &Document,
    step: &Step,
    text: &str,
    mut span: Range<usize>,
) -> Option<(Range<usize>, Option<Reference>)> {
    let name = &text[span.clone()];
    let before = text[..span.start].trim_end_matches(' ');
    let keyword = before.len().checked_sub("source:".len());
    let keyword = keyword.filter(|start| before.get(*start..).is_some_and(|word| word.eq_ignore_ascii_case("source:")));
    let keyword = keyword.filter(|start| !text[..*start].ends_with(is_word_char));
    if keyword.is_some_and(|start| text[..start].ends_with('\\')) {
        return None;
    }
    span.start = keyword.unwrap_or(span.start);
    let mark = MARKS.into_iter().find_map(|(open, close)| {
        let spaces: &[char] = if open == "$" { &[] } else { &[' '] };
        let start = text[..span.start].trim_end_matches(spaces).strip_suffix(open)?.len();
        let rest = if close.is_empty() {
            &text[span.end..]
        } else {
            text[span.end..].trim_start_matches(spaces).strip_prefix(close)?
        };
        Some((open, start..text.len() - rest.len()))
    });
    let is_dotted = name.contains('.');
    if !is_dotted && mark.is_none() && keyword.is_none() {
        return None;
    }
    let is_template = mark.as_ref().is_some_and(|(open, _)| open.len() > 1);
    let is_marked = mark.is_some() || keyword.is_some();
    let span = mark.map_or(span, |(_, span)| span);
    let is_whole = span.len() == text.len();

    let unprefixed = ["steps.", "nodes."].into_iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let (head, rest) = unprefixed.split_at(unprefixed.find(['.', '[']).unwrap_or(unprefixed.len()));
    let id = match document.step(head) {
        Some(_) => head,
        None if head == ITEM_ID && (keyword.is_some() || document.item_schema(step).is_some()) => head,
        None if is_input_alias(document, head) => INPUT_ID,
        // `{{city}}`, where the run's input has a `city`.
        None if keyword.is_none() && is_marked && declares(document, INPUT_ID, head) => {
            return Some((span, existing(document, step, INPUT_ID, &format!(".{unprefixed}"))));
        }
        None => {
            let says_output = rest.starts_with(".output.") && (is_whole || is_marked);
            return ((is_template && is_dotted) || says_output).then_some((span, None));
        }
    };
    let past = |word: &str| rest.strip_prefix(word).filter(|path| !path.starts_with(is_word_char));
    let field = rest.split(['.', '[']).nth(1).unwrap_or_default();
    let is_field = declares(document, id, field);
    let past_output = past(".output").or_else(|| past(".outputs").or_else(|| past(".result")).filter(|_| !is_field));
    let is_evident = is_field || past_output.is_some() || is_template;
    let is_likely = is_whole && (is_marked || (id == INPUT_ID && !EXTENSIONS.contains(&field)));
    (is_evident || is_likely || (is_marked && is_dotted))
        .then(|| (span, existing(document, step, id, past_output.unwrap_or(rest))))
}

/// The reference to this path in a step's output, if there is such a place.
fn existing(document: &Document, step: &Step, id: &str, path: &str) -> Option<Reference> {
    let template = Template::parse(&format!("source: {id}.output{path}"))?;
    let reference = template.whole()?.references().next()?;
    let schema = if id == ITEM_ID { document.item_schema(step) } else { source_schema(document, reference) };
    follow(schema?, &reference.path).is_ok().then(|| reference.clone())
}
