//! A command's headers: which a tool keeps, which become arguments or its login, and which it cannot send.

use base64::{Engine, engine::general_purpose::STANDARD};
use indexmap::{IndexMap, IndexSet};
use planwire_document::http::is_open_header;
use planwire_value::text::words;
use serde_json::{Map, Value, json};

use super::body::{Body, FORM, JSON, MULTIPART, essence};
use super::credentials::{holds_variable, is_credential, is_opaque, is_random, placeholder};
use super::tool::Builder;
use super::values::{Spot, ValuePlace};

/// What a browser adds by itself. Sent from a page, these only make the server's CORS rules harder to meet.
const BROWSERS_OWN: [&str; 6] =
    ["accept-language", "cache-control", "pragma", "priority", "if-none-match", "if-modified-since"];

impl Builder<'_, '_> {
    pub(super) fn headers(&mut self, body: &Body) -> Map<String, Value> {
        let is_from_browser = self.command.header("user-agent").is_some_and(|agent| agent.starts_with("Mozilla/"));
        let (mut kept, mut dropped) = (IndexMap::<String, (&str, String)>::new(), IndexSet::new());
        for (name, value) in &self.command.headers {
            let lower = name.to_ascii_lowercase();
            if lower == "cookie" {
                self.list_cookies(value);
            }
            if !is_open_header(name)
                || lower == "user-agent"
                || is_from_browser && BROWSERS_OWN.contains(&lower.as_str())
            {
                // What is no header's name may be a value that has lost its name.
                dropped.insert(format!("`{}`", lower.split([' ', '=']).next().unwrap_or_default()));
            } else if value.contains(char::is_control) {
                self.notes.push(format!("Left out the header `{name}`, which is not one line of text."));
            } else if !(lower == "content-type" && self.is_implied(value, body))
                && let Some(value) = self.header_value(name, value)
            {
                let repeat = |(_, earlier): &mut (&str, String)| *earlier += &format!(", {value}");
                kept.entry(lower).and_modify(repeat).or_insert((name, value));
            }
        }
        if let Some(usual) = self.unwritten_type(body) {
            kept.insert("content-type".into(), ("Content-Type", usual.into()));
        }
        for name in self.command.removed_headers.iter().filter(|name| self.command.header(name).is_none()) {
            if matches!(name.as_str(), "accept" | "user-agent" | "host")
                || name == "content-type" && !matches!(body, Body::None)
            {
                self.notes.push(format!("The command takes away the header `{name}`, which a tool always sends."));
            }
        }
        if !dropped.is_empty() {
            let names = Vec::from_iter(dropped).join(", ");
            self.notes.push(format!("Left out the headers that a browser sets itself or forbids: {names}."));
        }
        kept.into_values().map(|(name, value)| (name.to_owned(), value.into())).collect()
    }

    fn list_cookies(&mut self, header: &str) {
        for (name, value) in header.split(';').filter_map(|cookie| cookie.trim().split_once('=')) {
            self.lifter.leave_out(Spot::new(ValuePlace::Cookie, name, value));
        }
        self.notes
            .push("A page cannot send cookies. If the API signs you in by cookie, it needs a token instead.".into());
    }

    /// Whether the body brings its own type in place of the one that is `stated`.
    fn is_implied(&mut self, stated: &str, body: &Body) -> bool {
        match body {
            Body::Fields(_) | Body::Json(_) => stated == JSON,
            Body::Form(_) => stated == FORM,
            Body::Multipart(_) => {
                let other =
                    || format!("The parts are sent as `{MULTIPART}`, in place of the command's `Content-Type`.");
                self.notes.extend((essence(stated) != MULTIPART).then(other));
                true
            }
            Body::None | Body::Raw(_) => false,
        }
    }

    /// The type that curl gives the body by itself, where the tool would not.
    fn unwritten_type(&mut self, body: &Body) -> Option<&'static str> {
        if self.command.settles("content-type") {
            return None;
        }
        let (sent, curls) = match body {
            Body::Raw(_) if self.command.upload.is_some() => ("the file's type", "none"),
            Body::Fields(_) | Body::Json(_) => ("`application/json`", "that of a form"),
            Body::Raw(_) => return Some(FORM),
            Body::None => return self.command.data.as_ref().map(|_| FORM),
            Body::Form(_) | Body::Multipart(_) => return None,
        };
        self.notes.push(format!("The command has no `Content-Type`. The tool sends {sent}, where curl sends {curls}."));
        None
    }

    /// `None` where the header has become the login, or an argument.
    fn header_value(&mut self, name: &str, value: &str) -> Option<String> {
        let spot = |value| Spot::new(ValuePlace::Header, name, value);
        let is_authorization = name.eq_ignore_ascii_case("authorization");
        let is_scheme = |word: &str| {
            is_authorization
                && !is_random(word)
                && !is_opaque(word)
                && word.chars().all(|next| next.is_ascii_alphanumeric() || next == '-')
        };
        if let Some((scheme, token)) = value.split_once(' ').filter(|(word, _)| is_scheme(word) || *word == "Bearer") {
            let decoded = STANDARD.decode(token.trim()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            if let Some(login) = decoded.filter(|login| scheme.eq_ignore_ascii_case("basic") && login.contains(':')) {
                self.login = Some(login);
                return None;
            }
            return Some(format!("{scheme} {}", self.lifter.value(spot(token), "token", true)));
        }
        // A request's own id, as in `Idempotency-Key`, is opaque too, and must not be the same for every call.
        let has_word = |among: &[&str]| words(name).iter().any(|word| among.contains(&word.as_str()));
        let is_per_request = !is_credential(name, value)
            && (has_word(&["idempotency"]) || is_opaque(value) && has_word(&["request", "correlation"]));
        let written = match is_per_request || is_opaque(value) {
            true => self.lifter.value(spot(value), name, !is_per_request),
            false => self.lifter.field(spot(value), name),
        };
        if written != value {
            return Some(written);
        }
        if placeholder(value).is_some() || holds_variable(value) {
            self.arguments.add(name, &value.into(), json!({"in": "header"}));
        } else if is_per_request {
            self.notes
                .push(format!("The header `{name}` belongs to one request, so it is sent only if a step gives it."));
            self.arguments.offer(name, value, json!({"in": "header"}));
        } else {
            return Some(written);
        }
        None
    }
}
