//! Takes credentials out of a command's texts, and leaves `{secret:NAME}` in their place.

use indexmap::IndexMap;
use planwire_document::fresh_id;

use super::credentials::{
    is_credential, is_known_token, leading_placeholder, names_credential, placeholder, plain_name,
};

/// Each text is searched for each value, so their number is bounded.
pub(super) const MOST_SECRETS: usize = 100;
/// A shorter value could be part of another text by chance.
const TELLING_LENGTH: usize = 8;
/// What stands between a name and its value in XML, a URL, GraphQL or broken JSON.
const JOINTS: [&str; 7] = [">", "=", "=\"", ":\"", ": \"", "\":\"", "\": \""];

#[derive(Default)]
pub(super) struct Lifter {
    /// By name. A placeholder has no value.
    pub secrets: IndexMap<String, Option<String>>,
    pub is_over_limit: bool,
}

impl Lifter {
    /// What to write for `value`, which is a credential or stands for one.
    pub fn lift(&mut self, name: &str, value: &str) -> String {
        let is_elided = value.ends_with("...") || value.contains('…') || value.chars().all(|next| "xX*".contains(next));
        let (name, value) = match placeholder(value) {
            Some(own) if plain_name(own) != "value" => (own, None),
            Some(_) => (name, None),
            None => (name, Some(value.to_owned()).filter(|_| !is_elided)),
        };
        let wanted = plain_name(name).to_ascii_uppercase();
        let same = self.secrets.iter().find(|(name, held)| **held == value && (value.is_some() || **name == wanted));
        let name =
            same.map_or_else(|| fresh_id(&wanted, |name| self.secrets.contains_key(name)), |(name, _)| name.clone());
        self.is_over_limit |= same.is_none() && self.secrets.len() == MOST_SECRETS;
        if !self.is_over_limit {
            self.secrets.insert(name.clone(), value);
        }
        format!("{{secret:{name}}}")
    }

    /// What to write for the field `name`, if its value is a credential or has one inside.
    pub fn field(&mut self, name: &str, value: &str) -> Option<String> {
        if is_credential(name, value) || placeholder(value).is_some_and(names_credential) {
            return Some(self.lift(name, value));
        }
        Some(self.within(value)).filter(|lifted| lifted != value)
    }

    /// `text` without the credentials that can be recognised inside it.
    pub fn within(&mut self, text: &str) -> String {
        let is_in_token = |next: char| next.is_ascii_alphanumeric() || "-_.".contains(next);
        let (mut lifted, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            if let Some((name, after)) =
                leading_placeholder(rest).filter(|(name, _)| first == '$' && names_credential(name))
            {
                lifted += &self.lift(name, "");
                rest = after;
                continue;
            }
            let (word, after) =
                rest.split_at(rest.find(|next| !is_in_token(next)).unwrap_or(rest.len()).max(first.len_utf8()));
            let is_closing_tag = lifted.ends_with("</");
            lifted += &if is_known_token(word) { self.lift("token", word) } else { word.to_owned() };
            rest = after;
            let joint = JOINTS.iter().rev().find(|joint| after.starts_with(**joint));
            if let Some(joint) = joint.filter(|_| !is_closing_tag && names_credential(word)) {
                let after = &after[joint.len()..];
                let ends = if joint.ends_with('"') {
                    "\""
                } else if *joint == ">" {
                    "<\n"
                } else {
                    "&\"'<; \n"
                };
                let (value, after) = after.split_at(after.find(|next| ends.contains(next)).unwrap_or(after.len()));
                lifted += joint;
                lifted += &if is_credential(word, value.trim()) { self.lift(word, value) } else { value.to_owned() };
                rest = after;
            }
        }
        self.without_known_values(lifted)
    }

    fn without_known_values(&self, mut text: String) -> String {
        for (name, value) in &self.secrets {
            if let Some(value) = value.as_ref().filter(|value| value.len() >= TELLING_LENGTH && !name.contains(*value))
            {
                text = text.replace(value, &format!("{{secret:{name}}}"));
            }
        }
        text
    }

    /// What to write for `user:password`. Some APIs take their key as the user, with a dummy password or none.
    pub fn login(&mut self, login: &str) -> String {
        let (user, password) = login.split_once(':').unwrap_or((login, "${PASSWORD}"));
        let is_dummy = matches!(password, "" | "x" | "X" | "api_token" | "x-oauth-basic");
        let is_key = is_dummy || placeholder(user).is_some() || user.len() >= 16 && !user.contains('@');
        let user = if is_key && !user.is_empty() { self.lift("api_key", user) } else { self.within(user) };
        format!("{user}:{}", if is_dummy { password.to_owned() } else { self.lift("password", password) })
    }
}
