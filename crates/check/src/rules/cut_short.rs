//! Rule: a reference does not end before its author meant it to, leaving the rest of its path to be sent as text.

use planwire_document::{Document, types::source_schema};
use planwire_language::{Channel, Reference, Slot, Template};
use planwire_value::{Path, Segment, path::is_word_char, schema::shape::follow};

use super::report::{fix, set_value, warning};
use crate::{Code, Diagnostic, wire_type::place};

/// Bounds the search for the rest of a name, which keeps the check linear.
const LONGEST_NAME: usize = 100;

/// What is wrong with one slot: the advice, and where it is evident, the text that was meant.
type Slip = (String, Option<String>);

pub(super) fn find(document: &Document, key: &str, at: &Path, template: &Template) -> Option<Diagnostic> {
    template.slots().find_map(|slot| {
        let wire = slot.references().next()?;
        let (advice, meant) = slip(document, template.source(), slot, wire)?;
        let rewrite = meant.map(|text| fix("Rewrite the reference", set_value(key, at, Some(text.into()))));
        let message = format!("{} reads `{wire}`, and {advice}", place(key, at));
        Some(warning(Code::BotchedReference, message).at(key, at).wire(Some(wire)).fixes(rewrite))
    })
}

fn slip(document: &Document, text: &str, slot: &Slot, wire: &Reference) -> Option<Slip> {
    let (before, own, after) = (&text[..slot.span.start], &text[slot.span.clone()], &text[slot.span.end..]);
    if own.starts_with('{') {
        let (before, after) = (before.strip_suffix('{')?, after.strip_prefix('}')?);
        let advice = "sends a second pair of braces around it as text. A reference takes one pair.";
        return Some((advice.to_owned(), Some(format!("{before}{own}{after}"))));
    }
    if let Some((name, rest)) = after.strip_prefix("['").and_then(|quoted| quoted.split_once("']")) {
        let meant = Reference { path: wire.path.join(name), ..wire.clone() }.source();
        let advice = format!("sends `['{name}']` as text. A name goes in double quotes: `{meant}`.");
        return Some((advice, Some(format!("{before}{meant}{rest}"))));
    }
    if after.starts_with('[') {
        let advice = "sends the `[` after it as text. Only `[0]` and `[\"any key\"]` go on with a reference; \
                      to end it here, put it in braces.";
        return Some((advice.to_owned(), None));
    }
    let (meant, rest) = longer_name(document, wire, after)?;
    let cut = &after[..after.len() - rest.len()];
    let advice = format!("sends `{cut}` as text. Such a name goes in brackets: `{}`.", meant.source());
    Some((advice, Some(format!("{before}{}{rest}", meant.source()))))
}

/// The reference whose last name goes on into `after`, as `content-type` and `größe` do, and the text that is left.
fn longer_name<'t>(document: &Document, wire: &Reference, after: &'t str) -> Option<(Reference, &'t str)> {
    let (Segment::Key(start), parent) = wire.path.0.split_last()? else { return None };
    let is_in_name = |character: char| character.is_alphanumeric() || is_word_char(character) || character == '-';
    let tail: String = after.chars().take(LONGEST_NAME).take_while(|character| is_in_name(*character)).collect();
    let tail = Some(tail.trim_end_matches('-')).filter(|tail| !tail.is_empty())?;
    let (name, parent) = (format!("{start}{tail}"), Path(parent.to_vec()));
    let shapes = follow(source_schema(document, wire)?, &parent).ok()?.shapes;
    let is_meant = match wire.channel {
        Channel::Headers => tail.starts_with('-'),
        _ => shapes.iter().any(|shape| shape.declares(&name)),
    };
    is_meant.then(|| (Reference { path: parent.join(name.as_str()), ..wire.clone() }, &after[tail.len()..]))
}
