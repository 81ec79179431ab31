//! `${VAR}` and its forms with a default. Aglet fills them from the environment, which an import never reads.

use planwire_value::path::is_word_char;
use serde_json::Value;

/// Stands on both sides of the name of a variable that has no value. Unlike a brace, it means nothing to YAML.
pub(super) const MARK: char = '\u{fdd1}';

/// The file's text with each variable marked, or replaced by its default if it has one and `takes_defaults`.
pub(super) fn expand(text: &str, takes_defaults: bool) -> String {
    let mut parts = text.split("${");
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let variable = part.split_once('}').and_then(|(inside, rest)| {
            let (name, default) = inside.split_once(':').map_or((inside, None), |(name, it)| (name, Some(it)));
            let is_name = name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_word_char);
            is_name.then_some((name, default.filter(|_| takes_defaults), rest))
        });
        match variable {
            Some((_, Some(default), rest)) => expanded.extend([default.strip_prefix('-').unwrap_or(default), rest]),
            Some((name, None, rest)) => expanded.push_str(&format!("{MARK}{name}{MARK}{rest}")),
            None => expanded.extend(["${", part]),
        }
    }
    expanded
}

/// The parts of `text`, each with whether it is a variable's name.
pub(super) fn parts(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split(MARK).enumerate().map(|(index, part)| (part, index % 2 == 1))
}

/// The variables that are marked anywhere in `value`.
pub(super) fn names(value: &Value) -> Vec<String> {
    parts(&value.to_string()).filter(|(_, is_name)| *is_name).map(|(name, _)| name.to_owned()).collect()
}
