//! The ways to authenticate that a description offers, of which the user may choose.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What joins the names of schemes that are sent together.
pub const AND: char = '+';

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AuthWay {
    /// Its scheme's name, those of several joined by [`AND`], or `none` where the API may be called without any.
    pub name: String,
    pub credentials: Vec<Credential>,
    /// Whether some operation offers another way in its place.
    pub is_alternative: bool,
    /// How many of the imported operations use it.
    pub uses: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Credential {
    pub secret: String,
    /// What the secret's value is, as a phrase.
    pub meaning: String,
    /// The description's own words on the scheme.
    pub advice: Option<String>,
}

impl Credential {
    /// What an import's notes say about it.
    pub fn note(&self) -> String {
        format!("The secret `{}` is {}.", self.secret, self.meaning)
    }

    /// What to enter for the secret, in sentences.
    pub fn instructions(&self) -> String {
        let mut letters = self.meaning.chars();
        let meaning: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        match &self.advice {
            Some(advice) => format!("{meaning}. The API says: {advice}"),
            None => format!("{meaning}."),
        }
    }
}

impl AuthWay {
    /// What it takes, in sentences.
    pub fn instructions(&self) -> String {
        match self.credentials.as_slice() {
            [] => "No credentials are sent.".to_owned(),
            all => Vec::from_iter(all.iter().map(Credential::instructions)).join(" "),
        }
    }
}

impl fmt::Display for AuthWay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.name, self.instructions())
    }
}
