//! Where in its requests a tool sends each secret, so that whoever is asked for one knows what it is for.

use std::fmt;

use planwire_value::{Path, path::visit_strings};
use serde_json::Value;

use super::{Endpoint, Piece, SecretName, pieces};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SecretPlace {
    /// `scheme` is the one word that the tool puts before the value, such as `Bearer`.
    Header {
        name: String,
        scheme: Option<String>,
    },
    Query(String),
    /// In the URL, and not as the value of a query parameter.
    Address,
    User,
    Password,
    /// A place among the `fixed` arguments.
    Argument(Path),
}

impl fmt::Display for SecretPlace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header { name, scheme: None } => write!(out, "in the header `{name}`"),
            Self::Header { name, scheme: Some(scheme) } => write!(out, "in the header `{name}` after `{scheme}`"),
            Self::Query(name) => write!(out, "in the query parameter `{name}`"),
            Self::Address => out.write_str("in the URL"),
            Self::User => out.write_str("as the login of basic authentication"),
            Self::Password => out.write_str("as the password of basic authentication"),
            Self::Argument(at) => write!(out, "in the parameter `{at}`"),
        }
    }
}

/// Each secret's name, with the text that comes before it.
fn after_text(pieces: &[Piece]) -> Vec<(&str, String)> {
    let (mut found, mut before) = (Vec::new(), String::new());
    for piece in pieces {
        match piece {
            Piece::Text(text) => before.push_str(text),
            Piece::Secret(name) => found.push((name.as_str(), before.clone())),
            Piece::Argument(_) => {}
        }
    }
    found
}

impl Endpoint {
    pub fn secret_places(&self) -> Vec<(SecretName, SecretPlace)> {
        let mut places = Vec::new();
        let mut note = |pieces: &[Piece], place: &dyn Fn(&str) -> SecretPlace| {
            places.extend(after_text(pieces).into_iter().map(|(name, before)| (self.secret(name), place(&before))));
        };
        note(&self.url, &|before| {
            let parameter = before.split_once('?').and_then(|(_, query)| query.rsplit('&').next()?.split_once('='));
            parameter.map_or(SecretPlace::Address, |(name, _)| SecretPlace::Query(name.to_owned()))
        });
        for (name, value) in &self.headers {
            note(value, &|before| {
                let scheme = before.strip_suffix(' ').filter(|word| word.chars().all(char::is_alphabetic));
                SecretPlace::Header { name: name.clone(), scheme: scheme.map(str::to_owned) }
            });
        }
        note(self.basic_auth.as_deref().unwrap_or_default(), &|before| match before.contains(':') {
            true => SecretPlace::Password,
            false => SecretPlace::User,
        });
        visit_strings(self.fixed.as_ref().unwrap_or(&Value::Null), &mut Path::default(), &mut |at, text| {
            note(&pieces(text, false), &|_| SecretPlace::Argument(at.clone()));
        });
        places
    }

    /// How much of a request's URL this endpoint spells out. `None` if the request cannot be one of its own.
    pub fn likeness_to(&self, method: &str, url: &str) -> Option<usize> {
        let address = self.address();
        let mut texts = pieces(address.split('?').next()?, true).into_iter().filter_map(|piece| match piece {
            Piece::Text(text) => Some(text),
            _ => None,
        });
        let start = texts.next().filter(|_| method == self.method)?;
        let (mut rest, mut length) = (url.strip_prefix(&start)?, start.len());
        for text in texts {
            (rest, length) = (rest.split_once(&text)?.1, length + text.len());
        }
        Some(length)
    }
}
