//! Free text, such as the body of a message, made of earlier results.

use planwire_check::wiring::{profile::Port, terms::has_any, wires::Source};
use planwire_language::{Reference, escape};
use planwire_value::Path;
use planwire_value::schema::{Kind, Schema};
use planwire_value::text::words;
use serde_json::{Value, json};

const PROSE: &str = "body message text content summary";
const MOST_FIELDS: usize = 4;

/// A value for `port` that tells the results of the steps at `told`, if it takes prose or a list of pieces of prose.
pub(super) fn compose(port: &Port<'_>, sources: &mut [Source<'_, '_>], told: &[usize]) -> Option<Value> {
    let element = (port.kind == Some(Kind::Array)).then(|| port.schema.items()).flatten();
    let piece = match element {
        Some(element) => Some(piece_fields(element)?),
        None if is_prose(port) => None,
        None => return None,
    };
    let (mut lines, mut pieces) = (Vec::new(), Vec::new());
    for &index in told {
        let source = &mut sources[index];
        let Some(text) = tell(source) else { continue };
        match piece {
            Some((content, Some(title))) => pieces.push(json!({title: heading(&source.id), content: text})),
            Some((content, None)) => pieces.push(json!({content: text})),
            None => lines.push(text),
        }
    }
    if pieces.is_empty() { (!lines.is_empty()).then(|| lines.join("\n").into()) } else { Some(pieces.into()) }
}

pub(super) fn is_prose(port: &Port<'_>) -> bool {
    let head = &port.name[port.name.len().saturating_sub(1)..];
    port.kind == Some(Kind::String) && has_any(head, PROSE) && !port.has_choices
}

/// The names of an object's prose and of its title, if it needs nothing else.
fn piece_fields(element: Schema<'_>) -> Option<(&str, Option<&str>)> {
    let (mut content, mut title) = (None, None);
    for field in element.fields() {
        let port = Port::new(Path::key(field.name), field.schema, field.required);
        if content.is_none() && is_prose(&port) {
            content = Some(field.name);
        } else if title.is_none() && port.kind == Some(Kind::String) && has_any(&port.name, "title heading label") {
            title = Some(field.name);
        } else if field.required {
            return None;
        }
    }
    Some((content?, title))
}

/// The fields that a step is sure to give, each with its name unless there is only one.
fn tell(source: &mut Source<'_, '_>) -> Option<String> {
    let outputs = &source.profile.outputs;
    let is_told =
        |output: &usize| outputs[*output].is_required && !outputs[*output].is_id && outputs[*output].path.0.len() <= 1;
    let told: Vec<usize> = (0..outputs.len()).filter(is_told).take(MOST_FIELDS).collect();
    source.read.fill(true);
    let labelled = |output: &usize| {
        format!(
            "{}: {{{}}}",
            escape(&words(&outputs[*output].path.label()).join(" ")),
            source.reference(*output).source()
        )
    };
    match told[..] {
        [] => source
            .profile
            .tool
            .map(|_| format!("Result: {{{}}}", Reference::output(&source.id, Path::default()).source())),
        [only] if outputs[only].kind == Some(Kind::String) => Some(source.reference(only).source()),
        _ => Some(Vec::from_iter(told.iter().map(labelled)).join(", ")),
    }
}

/// `get_weather` as "Weather".
fn heading(id: &str) -> String {
    let words = words(id);
    let text = words[usize::from(words.len() > 1)..].join(" ");
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
