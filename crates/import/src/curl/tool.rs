//! One command as a tool.

use base64::{Engine, engine::general_purpose::STANDARD};
use indexmap::{IndexMap, IndexSet};
use planwire_connect::http::percent_encoded;
use planwire_document::http::is_open_header;
use planwire_value::text::words;
use serde_json::{Map, Value, json};

use super::address::Address;
use super::arguments::{Arguments, decoded_pair, typed};
use super::body::{Body, FORM, JSON, WHOLE};
use super::command::Command;
use super::credentials::{is_opaque, leading_placeholder, names_credential, placeholder, plain_name};
use super::lift::Lifter;

/// What a browser adds by itself. Sent from a page, these only make the server's CORS rules harder to meet.
const BROWSERS_OWN: [&str; 6] =
    ["accept-language", "cache-control", "pragma", "priority", "if-none-match", "if-modified-since"];

pub(super) struct Builder<'a> {
    command: &'a Command,
    address: &'a Address,
    lifter: &'a mut Lifter,
    arguments: Arguments,
    login: Option<String>,
    notes: Vec<String>,
}

impl<'a> Builder<'a> {
    pub fn new(command: &'a Command, address: &'a Address, lifter: &'a mut Lifter) -> Self {
        let login = command.login.clone().or_else(|| address.login.clone());
        Self { command, address, lifter, arguments: Arguments::default(), login, notes: Vec::new() }
    }

    /// The tool, and what the user should know about it.
    pub fn build(mut self) -> (Value, Vec<String>) {
        let body = Body::of(self.command);
        let method = self.method(&body);
        let headers = self.headers(&body);
        body.declare(&mut self.arguments, self.lifter);
        let path = self.path();
        let query = self.query(!matches!(body, Body::None));
        let root = self.address.root.as_ref().map_or("", |root| root.as_str().trim_end_matches('/'));

        let mut http = json!({"method": method, "url": format!("{root}{path}{query}")});
        let usual_format = if matches!(method.as_str(), "GET" | "HEAD" | "DELETE") { "none" } else { "json" };
        let input_schema = self.arguments.schema();
        let filled = |fields: Map<String, Value>| (!fields.is_empty()).then(|| fields.into());
        for (key, setting) in [
            ("headers", filled(headers)),
            ("basic_auth", self.login.map(|login| self.lifter.login(&login).into())),
            ("body", (body.format() != usual_format).then(|| body.format().into())),
            ("body_argument", body.is_whole().then(|| WHOLE.into())),
            ("parameters", filled(self.arguments.parameters)),
            ("fixed", filled(self.arguments.fixed)),
        ] {
            if let Some(setting) = setting {
                http[key] = setting;
            }
        }
        let host = self.address.root.as_ref().and_then(|root| root.host_str()).unwrap_or_default();
        let description = format!("{method} {host}{}", path.replace("{secret:", "{"));
        let tool = json!({"name": name(&method, &path), "description": description, "input_schema": input_schema, "http": http});
        (tool, self.notes)
    }

    fn method(&mut self, body: &Body) -> String {
        let has_body = !matches!(body, Body::None);
        match self.command.method.as_deref() {
            Some(method @ ("GET" | "HEAD")) if has_body => {
                self.notes.push(format!(
                    "A browser cannot send a body with {method}, so the tool uses POST. Check that the API allows it."
                ));
                "POST"
            }
            Some(method) => method,
            None if has_body || !self.command.data.is_empty() => "POST",
            None => "GET",
        }
        .to_owned()
    }

    fn headers(&mut self, body: &Body) -> Map<String, Value> {
        let is_from_browser = self.command.header("user-agent").is_some_and(|agent| agent.starts_with("Mozilla/"));
        let (mut kept, mut dropped) = (IndexMap::<String, (&str, String)>::new(), IndexSet::new());
        for (name, value) in &self.command.headers {
            let lower = name.to_ascii_lowercase();
            let is_implied = match body {
                Body::Fields(_) | Body::Json(_) => value == JSON,
                Body::Form(_) => value == FORM,
                Body::Multipart(_) | Body::None => true,
                Body::Raw(_) => false,
            };
            if !is_open_header(name)
                || lower == "user-agent"
                || is_from_browser && BROWSERS_OWN.contains(&lower.as_str())
            {
                dropped.insert(format!("`{}`", self.lifter.within(&lower)));
            } else if !(lower == "content-type" && is_implied)
                && let Some(value) = self.header_value(name, value)
            {
                let repeat = |(_, earlier): &mut (&str, String)| *earlier += &format!(", {value}");
                kept.entry(lower).and_modify(repeat).or_insert((name, value));
            }
        }
        if matches!(body, Body::Raw(Some(_))) {
            kept.entry("content-type".into()).or_insert(("Content-Type", FORM.into()));
        }
        if dropped.contains("`cookie`") {
            self.notes.push(
                "A page cannot send cookies. If the API signs you in by cookie, it needs a token instead.".into(),
            );
        }
        if !dropped.is_empty() {
            let names = Vec::from_iter(dropped).join(", ");
            self.notes.push(format!("Left out the headers that a browser sets itself or forbids: {names}."));
        }
        kept.into_values().map(|(name, value)| (name.to_owned(), value.into())).collect()
    }

    /// `None` where the header has become the login, or an argument.
    fn header_value(&mut self, name: &str, value: &str) -> Option<String> {
        let is_authorization = name.eq_ignore_ascii_case("authorization");
        let is_scheme =
            |word: &str| is_authorization && word.chars().all(|next| next.is_ascii_alphabetic() || next == '-');
        if let Some((scheme, token)) = value.split_once(' ').filter(|(word, _)| is_scheme(word) || *word == "Bearer") {
            let decoded = STANDARD.decode(token.trim()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            if let Some(login) = decoded.filter(|login| scheme.eq_ignore_ascii_case("basic") && login.contains(':')) {
                self.login = Some(login);
                return None;
            }
            return Some(format!("{scheme} {}", self.lifter.lift("token", token.trim())));
        }
        if let Some(lifted) = self.lifter.field(name, value) {
            return Some(lifted);
        }
        // A request's own id, as in `Idempotency-Key`, is opaque too, and must not be the same for every call.
        let is_per_request =
            words(name).iter().any(|word| ["idempotency", "request", "correlation"].contains(&word.as_str()));
        if placeholder(value).is_some() || is_opaque(value) && is_per_request {
            self.arguments.add(name, &value.into(), json!({"in": "header"}));
            return None;
        }
        Some(if is_opaque(value) { self.lifter.lift(name, value) } else { value.to_owned() })
    }

    fn path(&mut self) -> String {
        let Address { root, path, .. } = self.address;
        // A webhook's address is its credential, as is the `bot…` of Telegram's.
        let is_hook = path.contains("hook") || root.as_ref().is_some_and(|root| root.as_str().contains("hook"));
        let segment =
            |segment: &str| match (segment.strip_prefix("bot"), segment.strip_prefix(':').or(placeholder(segment))) {
                (_, Some(name)) if !name.is_empty() => self.blank(name),
                (Some(token), _) if is_opaque(token) => format!("bot{}", self.lifter.lift("token", token)),
                _ if is_hook && is_opaque(segment) => self.lifter.lift("webhook_key", segment),
                _ => self.with_blanks(segment),
            };
        let path = path.split('/').map(segment).collect::<Vec<_>>().join("/");
        if path.is_empty() { "/".to_owned() } else { path }
    }

    fn with_blanks(&mut self, segment: &str) -> String {
        let (mut written, mut plain, mut rest) = (String::new(), String::new(), segment.chars());
        loop {
            if let Some((name, after)) = leading_placeholder(rest.as_str()) {
                written += &self.lifter.within(&std::mem::take(&mut plain));
                written += &self.blank(name);
                rest = after.chars();
            } else if let Some(next) = rest.next() {
                plain.push(next);
            } else {
                return written + &self.lifter.within(&plain);
            }
        }
    }

    /// What to write in the path for the placeholder `name`.
    fn blank(&mut self, name: &str) -> String {
        if names_credential(name) {
            return self.lifter.lift(name, "");
        }
        format!("{{{}}}", self.arguments.declare(&plain_name(name), json!({"type": "string"}), true, Value::Null))
    }

    /// Declares the query's fields, and gives what must stay in the URL: secrets, and what is no pair.
    fn query(&mut self, has_body: bool) -> String {
        let (mut kept, mut open) = (Vec::new(), Vec::new());
        let written = [&self.address.query].into_iter().chain(&self.command.query);
        for text in written.flat_map(|pairs| pairs.split('&')).filter(|pair| !pair.is_empty()) {
            let Some((name, value)) = decoded_pair(text) else {
                kept.push(self.lifter.within(text));
                continue;
            };
            // A plus in a key that was pasted unencoded is meant as a plus.
            let as_key =
                decoded_pair(&text.replace('+', "%2B")).map(|(_, value)| value).filter(|_| names_credential(&name));
            match self.lifter.field(&name, as_key.as_ref().unwrap_or(&value)) {
                Some(lifted) => kept.push(format!("{}={}", percent_encoded(&name), encoded_around_secrets(&lifted))),
                None => open.push((name, value)),
            }
        }
        for (name, example) in typed(open) {
            self.arguments.add(&name, &example, if has_body { json!({"in": "query"}) } else { Value::Null });
        }
        if kept.is_empty() { String::new() } else { format!("?{}", kept.join("&")) }
    }
}

fn encoded_around_secrets(text: &str) -> String {
    let mut pieces = text.split("{secret:");
    let start = percent_encoded(pieces.next().unwrap_or_default());
    let rest = pieces.map(|piece| piece.split_once('}').unwrap_or((piece, "")));
    start + &rest.map(|(name, text)| format!("{{secret:{name}}}{}", percent_encoded(text))).collect::<String>()
}

/// The method and the last two words of the path, such as `post_chat_completions`.
fn name(method: &str, path: &str) -> String {
    let is_telling = |segment: &&str| {
        !segment.is_empty() && *segment != "api" && !segment.contains(|next: char| next == '{' || next.is_ascii_digit())
    };
    let segments: Vec<&str> = path.split('/').filter(is_telling).collect();
    let last = segments.iter().skip(segments.len().saturating_sub(2));
    [method].iter().chain(last).flat_map(|text| words(text)).collect::<Vec<_>>().join("_")
}
