//! One command as a tool.

use planwire_document::http::METHODS;
use planwire_value::text::words;
use serde_json::{Map, Value, json};

use super::address::Address;
use super::arguments::Arguments;
use super::body::{Body, WHOLE};
use super::command::Command;
use super::lift::Lifter;

pub(super) struct Builder<'a, 'l> {
    pub command: &'a Command,
    pub address: &'a Address,
    pub lifter: &'a mut Lifter<'l>,
    pub arguments: Arguments,
    pub login: Option<String>,
    pub notes: Vec<String>,
}

impl<'a, 'l> Builder<'a, 'l> {
    pub fn new(command: &'a Command, address: &'a Address, lifter: &'a mut Lifter<'l>) -> Self {
        lifter.origin = address.root.as_ref().map(|root| root.origin().ascii_serialization());
        let login = command.login.clone().or_else(|| address.login.clone());
        let login = login.filter(|_| !command.settles("authorization"));
        Self { command, address, lifter, arguments: Arguments::default(), login, notes: Vec::new() }
    }

    /// The tool, and what the user should know about it.
    pub fn build(mut self) -> (Value, Vec<String>) {
        let body = Body::of(self.command);
        let method = self.method(&body);
        // The body's fields have the first claim on their names, but are listed to the user last.
        let listed = self.lifter.values.len();
        body.declare(&mut self.arguments, self.lifter);
        let in_body = self.lifter.values.split_off(listed);
        let path = self.path();
        let query = self.query(!matches!(body, Body::None));
        let headers = self.headers(&body);
        let login = self.login.map(|login| self.lifter.login(&login));
        self.lifter.values.extend(in_body);
        let root = self.address.root.as_ref().map_or("", |root| root.as_str().trim_end_matches('/'));
        let url = format!("{root}{path}{query}");

        let mut http = json!({"method": method, "url": url});
        let usual_format = if matches!(method.as_str(), "GET" | "HEAD" | "DELETE") { "none" } else { "json" };
        let (input_schema, defaults) = (self.arguments.schema(), self.arguments.defaults(&url));
        let filled = |fields: Map<String, Value>| (!fields.is_empty()).then(|| fields.into());
        for (key, setting) in [
            ("headers", filled(headers)),
            ("basic_auth", login.map(Value::from)),
            ("body", (body.format() != usual_format).then(|| body.format().into())),
            ("body_argument", body.is_whole().then(|| WHOLE.into())),
            ("parameters", filled(self.arguments.parameters)),
            ("defaults", filled(defaults)),
            ("fixed", filled(self.arguments.fixed)),
        ] {
            if let Some(setting) = setting {
                http[key] = setting;
            }
        }
        let host = self.address.root.as_ref().and_then(|root| root.host_str()).unwrap_or_default();
        let description = format!("{method} {host}{}", path.replace("{secret:", "{"));
        let tool = json!({"name": name(&method, &path), "description": description, "input_schema": input_schema, "http": http});
        (tool, [self.notes, self.arguments.notes].concat())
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
            Some(method) => {
                let fault = || format!("A tool cannot use the method `{method}`. Choose another in the tool's form.");
                self.notes.extend((!METHODS.contains(&method)).then(fault));
                method
            }
            None if has_body || self.command.data.is_some() => "POST",
            None => "GET",
        }
        .to_owned()
    }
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
