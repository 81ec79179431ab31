//! A command's path and query, as the tool's URL and arguments.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use planwire_connect::http::percent_encoded;
use planwire_value::text::words;
use serde_json::{Value, json};

use super::address::Address;
use super::arguments::{decoded_pair, spelt, typed};
use super::credentials::{
    ends_as_credential, is_credential, is_opaque, is_random, leading_placeholder, names_credential, placeholder,
    plain_name,
};
use super::lift::around_secrets;
use super::tool::Builder;
use super::values::{Spot, ValuePlace};

/// What a tool's URL, or a URL's parser, would take for syntax where curl does not.
const MISREAD: &AsciiSet = &CONTROLS.add(b'{').add(b'}').add(b'\\').add(b'#');
/// The same for text that has been decoded.
const MISREAD_DECODED: &AsciiSet = &MISREAD.add(b'%').add(b'/').add(b'?').add(b'&').add(b' ');

enum Field {
    Open(String, String),
    /// A secret, or what is no pair, as the URL has it.
    Written(String),
}

impl Builder<'_, '_> {
    pub(super) fn path(&mut self) -> String {
        let Address { root, path, has_pattern, .. } = self.address;
        if *has_pattern && !self.command.takes_url_literally {
            self.notes
                .push("curl makes several URLs of `{a,b}` or `[1-9]`. The tool sends one, as it is written.".into());
        }
        // A webhook's address is its credential.
        let is_hook = path.contains("hook") || root.as_ref().is_some_and(|root| root.as_str().contains("hook"));
        let segments = Vec::from_iter(path.split('/'));
        let written = (1..segments.len()).map(|at| self.segment(at, segments[at], segments[at - 1], is_hook));
        let path = format!("/{}", Vec::from_iter(written).join("/"));
        // curl puts the name of an uploaded file after a URL that ends in a slash.
        let file = self.command.upload.as_deref().filter(|file| path.ends_with('/') && !matches!(*file, "-" | "."));
        path + &percent_encoded(file.unwrap_or_default())
    }

    fn segment(&mut self, number: usize, segment: &str, previous: &str, is_hook: bool) -> String {
        if let Some(name) = segment.strip_prefix(':').or(placeholder(segment)).filter(|name| is_plain_name(name)) {
            return self.blank(name);
        }
        let spot = |text: &str| Spot::new(ValuePlace::Path, &number.to_string(), text);
        // Telegram's token follows the word `bot`.
        if let Some(token) = segment.strip_prefix("bot").filter(|token| is_opaque(token)) {
            return format!("bot{}", self.as_written(token, spot, "token", true));
        }
        let is_named =
            ends_as_credential(&words(previous), segment) && segment.contains(|next: char| next.is_ascii_digit());
        // What follows a plural, as in `/users/…`, is an id.
        let is_key = is_named && segment.len() >= 6 || is_random(segment) && !previous.ends_with('s');
        let (name, is_likely) =
            if is_hook { ("webhook_key", is_key || is_opaque(segment)) } else { ("path_key", is_key) };

        let (mut written, mut plain, mut rest) = (String::new(), String::new(), segment.chars());
        loop {
            if let Some((blank, after)) = leading_placeholder(rest.as_str()) {
                written += &self.as_written(&std::mem::take(&mut plain), spot, name, false);
                written += &self.blank(blank);
                rest = after.chars();
            } else if let Some(next) = rest.next() {
                plain.push(next);
            } else {
                return written + &self.as_written(&plain, spot, name, is_likely);
            }
        }
    }

    /// A stretch of the URL, which keeps its spelling unless a secret is taken out of it.
    fn as_written(&mut self, text: &str, spot: impl Fn(&str) -> Spot, name: &str, is_likely: bool) -> String {
        let decoded = percent_decode_str(text).decode_utf8().unwrap_or(text.into());
        let lifted = self.lifter.value(spot(&decoded), name, is_likely);
        let (text, misread) = if lifted == decoded { (text, MISREAD) } else { (lifted.as_str(), MISREAD_DECODED) };
        around_secrets(text, |plain| utf8_percent_encode(plain, misread).to_string())
    }

    /// What to write in the path for the placeholder `name`.
    fn blank(&mut self, name: &str) -> String {
        if names_credential(name) {
            return self.lifter.lift(name, "");
        }
        format!("{{{}}}", self.arguments.require(&plain_name(name), json!({"type": "string"}), Value::Null))
    }

    /// Declares the query's fields, and gives what stays in the URL. To keep the order, that is all up to the last
    /// field that is no argument.
    pub(super) fn query(&mut self, has_body: bool) -> String {
        let texts = [&self.address.query].into_iter().chain(&self.command.query).flat_map(|pairs| pairs.split('&'));
        let fields = Vec::from_iter(texts.filter(|text| !text.is_empty()).map(|text| self.field(text)));
        let in_url = fields.iter().rposition(|field| matches!(field, Field::Written(_))).map_or(0, |last| last + 1);
        let (mut kept, mut open) = (Vec::new(), Vec::new());
        for (at, field) in fields.into_iter().enumerate() {
            match field {
                Field::Written(text) => kept.push(text),
                Field::Open(name, text) if at < in_url => {
                    let argument = name.replace(|next: char| !next.is_alphanumeric() && !"-.[]$".contains(next), "_");
                    let argument = self.arguments.add(&argument, &spelt(&text).unwrap_or(text.into()), Value::Null);
                    kept.push(format!("{}={{{argument}}}", percent_encoded(&name)));
                }
                Field::Open(name, text) => open.push((name, text)),
            }
        }
        for (name, value) in typed(&open) {
            self.arguments.add(&name, &value, if has_body { json!({"in": "query"}) } else { Value::Null });
        }
        if kept.is_empty() { String::new() } else { format!("?{}", kept.join("&")) }
    }

    fn field(&mut self, text: &str) -> Field {
        let Some((name, value)) = decoded_pair(text) else {
            let spot = |text: &str| Spot::new(ValuePlace::Query, "", text);
            return Field::Written(self.as_written(text, spot, "key", is_random(text)));
        };
        // A plus in a key that was pasted unencoded is meant as a plus.
        let with_plus = decoded_pair(&text.replace('+', "%2B")).map(|(_, value)| value);
        let as_key = with_plus
            .filter(|key| is_credential(&name, key) && is_random(&key.replace('+', "")))
            .unwrap_or_else(|| value.clone());
        match self.lifter.field(Spot::new(ValuePlace::Query, &name, &as_key), &name) {
            same if same == as_key => {
                let escaped =
                    || format!("A `,` or `;` in `{name}` is sent as `%2C` or `%3B`, where curl sends it bare.");
                self.notes.extend(text.contains([',', ';']).then(escaped));
                Field::Open(name, value)
            }
            lifted => {
                let plus =
                    || format!("The `+` in `{name}` is sent as a plus, where the server would read curl's as a space.");
                self.notes.extend((as_key != value).then(plus));
                Field::Written(format!("{}={}", percent_encoded(&name), around_secrets(&lifted, percent_encoded)))
            }
        }
    }
}

fn is_plain_name(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|next| next.is_alphanumeric() || "_- ".contains(next))
}
