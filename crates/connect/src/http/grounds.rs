//! The grounds that a server gives for a refusal: its message, and what it says of each field. Every framework has
//! its own body for that, so they are known by their shape.

use indexmap::IndexSet;
use planwire_document::pagination::names::{is_in, plain};
use planwire_value::text::as_text;
use serde_json::{Map, Value};

use super::quote::{harmless, quote};

const MOST_LISTED: usize = 10;

/// Where APIs put the text of an error, most specific first.
const MESSAGE_PLACES: [&str; 9] =
    ["/error/message", "/error_description", "/message", "/Message", "/detail", "/reason", "/error", "/title", "/msg"];
/// Where a text may say more than the message.
const DETAIL_PLACES: [&str; 4] = ["/details", "/detail", "/error/details", "/error/detail"];

// The names of keys, in lower case and without separators.
const TEXT: &str = "message msg defaultmessage errormessage detail description reason issue title error code";
const FIELD: &str = "field fieldname fieldpath fields param parameter parametername pointer property propertyname \
    propertypath instancepath datapath attribute target";
/// These name a field in a list of errors. Elsewhere they are about the request, or the error itself.
const FIELD_IN_LIST: &str = "path loc location name key member header source";
/// Parts of the name of a key that holds errors.
const HOLDER: &str = "error violation detail invalid issue validation message problem modelstate fields params";

/// `body` is masked. Where nothing in it is recognised, it is quoted as it is.
pub fn grounds(body: &Value) -> String {
    let is_said = |said: &&Value| said.as_str().is_some_and(|text| !text.trim().is_empty());
    let message = MESSAGE_PLACES.iter().find_map(|place| body.pointer(place).filter(is_said));
    let mut found = Remarks::default();
    match body {
        Value::Array(_) => found.among_errors(body, ""),
        _ => found.in_envelope(body, true),
    }
    if message.is_some() && found.0.is_empty() {
        found.0.extend(DETAIL_PLACES.iter().filter_map(|place| Some((String::new(), body.pointer(place)?.as_str()?))));
    }
    let is_message = |text: &str| message.is_some_and(|message| message == text);
    let remarks =
        found.0.iter().filter_map(|(field, text)| match (field.is_empty(), text.is_empty() || is_message(text)) {
            (true, true) => None,
            (true, false) => Some(quote(&(*text).into())),
            (false, true) => Some(format!("`{}`", harmless(field))),
            (false, false) => Some(format!("`{}`: {}", harmless(field), quote(&(*text).into()))),
        });
    let mut listed: Vec<String> = remarks.clone().take(MOST_LISTED).collect();
    listed.extend(
        Some(remarks.skip(MOST_LISTED).count()).filter(|more| *more > 0).map(|more| format!("and {more} more")),
    );
    // The message may be under a name that is not known.
    let has_text = body.as_object().is_some_and(|keys| keys.values().any(Value::is_string));
    match message.or((has_text || listed.is_empty()).then_some(body)) {
        Some(message) if listed.is_empty() => quote(message),
        Some(message) => format!("{} ({})", quote(message), listed.join("; ")),
        None => listed.join("; "),
    }
}

/// Each is a field, which may be unnamed, and what is said of it.
#[derive(Default)]
struct Remarks<'a>(IndexSet<(String, &'a str)>);

impl<'a> Remarks<'a> {
    /// Looks through what is not known to be errors.
    fn in_envelope(&mut self, value: &'a Value, is_body: bool) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.in_envelope(item, false)),
            Value::Object(keys) => {
                let field = field_of(keys, FIELD);
                let is_map = is_body && is_map_of_lists(keys);
                self.0.extend(field.clone().zip(text_of(keys)));
                for (key, held) in keys.iter().filter(|(key, _)| field.is_none() || !is_in(FIELD, &plain(key))) {
                    match held {
                        Value::Object(inner) if plain(key) == "error" && is_envelope(inner) => {
                            self.in_envelope(held, false)
                        }
                        Value::Object(_) | Value::Array(_) if is_holder(key) => self.in_holder(key, held),
                        // The body itself may be the map from fields to their messages.
                        Value::Array(texts) if is_body && texts.iter().all(Value::is_string) => {
                            self.among_errors(held, &harmless(key))
                        }
                        Value::Object(_) | Value::Array(_) if is_map => self.among_errors(held, &harmless(key)),
                        _ => self.in_envelope(held, false),
                    }
                }
            }
            _ => {}
        }
    }

    /// A map straight under `errors` may have fields that are called `description` or `title`.
    fn in_holder(&mut self, key: &str, held: &'a Value) {
        match held.as_object() {
            Some(keys) if field_of(keys, FIELD).is_none() || text_of(keys).is_none() => self.in_map(keys, ""),
            // A list of fields names them, and says nothing of them.
            None if is_in("fields params", &plain(key)) => self.in_envelope(held, false),
            _ => self.among_errors(held, ""),
        }
    }

    fn in_map(&mut self, keys: &'a Map<String, Value>, owner: &str) {
        for (key, held) in keys {
            let is_no_field = !held.is_string() && plain(key).ends_with("errors");
            self.among_errors(held, &if is_no_field { owner.to_owned() } else { joined(owner, key) });
        }
    }

    /// `owner` is the field that the errors stand under, if any.
    fn among_errors(&mut self, value: &'a Value, owner: &str) {
        match value {
            Value::String(text) if !text.trim().is_empty() => _ = self.0.insert((owner.to_owned(), text)),
            Value::Array(items) => items.iter().for_each(|item| self.among_errors(item, owner)),
            Value::Object(keys) => {
                let field = field_of(keys, FIELD).or_else(|| field_of(keys, FIELD_IN_LIST));
                let is_typed = keys.keys().any(|key| key.starts_with('@'));
                if text_of(keys).is_none() && field.is_none() && !is_typed {
                    return self.in_map(keys, owner);
                }
                let name = field.as_ref().map_or_else(|| owner.to_owned(), |field| joined(owner, field));
                let count = self.0.len();
                self.0.extend(text_of(keys).map(|text| (name.clone(), text)));
                for (key, held) in keys.iter().filter(|(key, _)| !is_in(FIELD, &plain(key))) {
                    match held {
                        Value::Array(_) if is_holder(key) || key == "children" => self.among_errors(held, &name),
                        Value::Object(rules) if key == "constraints" => {
                            rules.values().for_each(|text| self.among_errors(text, &name));
                        }
                        _ => {}
                    }
                }
                self.0.extend(
                    (field.is_some() && self.0.len() == count && text_of(keys).is_none()).then_some((name, "")),
                );
            }
            _ => {}
        }
    }
}

fn is_holder(key: &str) -> bool {
    let key = plain(key);
    HOLDER.split(' ').any(|part| key.contains(part))
}

fn is_envelope(keys: &Map<String, Value>) -> bool {
    text_of(keys).is_some() || keys.keys().any(|key| is_holder(key))
}

fn is_map_of_lists(keys: &Map<String, Value>) -> bool {
    keys.iter().all(|(key, held)| !is_holder(key) && (held.is_array() || held.is_object()))
        && keys.values().all(|held| text_in(held).is_none())
}

/// The values under these names, best first.
fn under<'k>(keys: &'k Map<String, Value>, names: &str) -> impl Iterator<Item = &'k Value> {
    let named: Vec<_> = keys.iter().map(|(key, held)| (plain(key), held)).collect();
    names.split_whitespace().filter_map(move |name| Some(named.iter().find(|(key, _)| key == name)?.1))
}

fn text_of(keys: &Map<String, Value>) -> Option<&str> {
    under(keys, TEXT).find_map(|held| held.as_str().filter(|text| !text.trim().is_empty()))
}

fn text_in(value: &Value) -> Option<&str> {
    text_of(value.as_object()?)
}

/// A name, a pointer, or the parts of a path.
fn field_of(keys: &Map<String, Value>, names: &str) -> Option<String> {
    under(keys, names).find_map(|held| {
        let name = match held {
            Value::String(name) => name.trim_start_matches(['#', '/', '.']).to_owned(),
            Value::Array(parts) if parts.iter().all(|part| part.is_string() || part.is_number()) => {
                Vec::from_iter(parts.iter().map(as_text)).join(".")
            }
            Value::Object(source) if names == FIELD_IN_LIST => {
                field_of(source, FIELD).or_else(|| field_of(source, "header"))?
            }
            _ => return None,
        };
        (!name.is_empty()).then_some(name)
    })
}

/// The owner is cut short, as a long one would be copied for each of its fields.
fn joined(owner: &str, field: &str) -> String {
    match owner {
        "" => harmless(field),
        _ if owner == field => owner.to_owned(),
        _ => harmless(&format!("{owner}.{field}")),
    }
}
