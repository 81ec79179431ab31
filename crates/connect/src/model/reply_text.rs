//! Finding the answer in what a model wrote, past its reasoning, fences and courtesies.

use planwire_language::json::received;
use serde_json::Value;

const REASONING_TAGS: [(&str, &str); 4] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<thought>", "</thought>"), ("[THINK]", "[/THINK]")];
/// Each closing tag costs a look at all the text before it.
const MOST_TAGS: usize = 16;

/// For a reply that is to hold JSON or code. Some chat templates open `<think>` themselves, so only the closing tag is
/// certain.
pub fn without_reasoning(text: &str) -> &str {
    past_all_reasoning(text, &|_, _, _| true).trim()
}

/// For a reply in words, which may well speak of the tags. One with no reasoning stays as it is.
pub(super) fn prose_without_reasoning(text: &str) -> &str {
    past_all_reasoning(text, &|opening, before, after| !before.contains(opening) && !is_in_sentence(before, after))
}

pub(super) fn opens_with_reasoning(text: &str) -> bool {
    REASONING_TAGS.iter().any(|(opening, _)| text.trim_start().starts_with(opening))
}

/// A model may think several times in a row.
fn past_all_reasoning<'t>(text: &'t str, ends_it: &dyn Fn(&str, &str, &str) -> bool) -> &'t str {
    let mut rest = past_reasoning(text, ends_it);
    for _ in 0..MOST_TAGS {
        if opens_with_reasoning(rest) {
            rest = past_reasoning(rest, ends_it);
        }
    }
    rest
}

/// `ends_it` judges a closing tag of a reply that does not open with the other, by that other and the text around it.
fn past_reasoning<'t>(text: &'t str, ends_it: &dyn Fn(&str, &str, &str) -> bool) -> &'t str {
    let around = |closing: &'static str| {
        let places = text.match_indices(closing).take(MOST_TAGS);
        places.map(move |(at, _)| (&text[..at], &text[at + closing.len()..]))
    };
    if let Some((_, closing)) = REASONING_TAGS.iter().find(|(opening, _)| text.trim_start().starts_with(opening)) {
        let end = around(closing).find(|(before, after)| !is_quoted(before, after)).or_else(|| around(closing).next());
        return end.map_or("", |(_, answer)| answer.trim());
    }
    let ends = REASONING_TAGS.iter().filter_map(|(opening, closing)| {
        around(closing).find(|(before, after)| !is_quoted(before, after) && ends_it(opening, before, after))
    });
    ends.min_by_key(|(before, _)| before.len()).map_or(text, |(_, answer)| answer.trim())
}

/// Whether what stands between these is in a fence, or in a string or a code span on its line.
fn is_quoted(before: &str, after: &str) -> bool {
    let (start, rest) = (before.rsplit('\n').next().unwrap_or(before), after.lines().next().unwrap_or_default());
    let is_open = |mark: &str| (start.matches(mark).count() - start.matches(&format!("\\{mark}")).count()) % 2 == 1;
    (before.matches("```").count() % 2 == 1 && after.contains("```"))
        || ["\"", "`"].into_iter().any(|mark| is_open(mark) && rest.contains(mark))
        || (start.ends_with(['\'', '‘', '“', '(']) && rest.starts_with(['\'', '’', '”', ')']))
}

/// Whether what stands between these is one of a sentence's words.
fn is_in_sentence(before: &str, after: &str) -> bool {
    let start = before.rsplit('\n').next().unwrap_or(before);
    let follows_word = start.ends_with(' ') && start.trim_end().ends_with(|last| !".!?。".contains(last));
    let is_first_word =
        before.trim().is_empty() && after.strip_prefix(' ').is_some_and(|it| it.starts_with(char::is_lowercase));
    (follows_word && !after.starts_with("\n\n")) || is_first_word
}

/// The next bracketed stretch that opens as JSON does, and the text after it. A broken one is taken whole, so that a
/// list inside it is never mistaken for the plan.
pub fn next_json(text: &str) -> Option<(&str, &str)> {
    let opens_json = |(at, bracket): &(usize, &str)| {
        let inside = text[at + 1..].trim_start();
        inside.starts_with(if *bracket == "[" { ['{', '/'] } else { ['"', '\''] })
    };
    let text = &text[text.match_indices(['{', '[']).find(opens_json)?.0..];
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' if text[at..].starts_with("\n```") => return Some(text.split_at(at)),
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = in_string,
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string && depth == 1 => return Some(text.split_at(at + 1)),
            b'}' | b']' if !in_string => depth -= 1,
            _ => {}
        }
    }
    Some((text, ""))
}

/// The JSON object that a reply is, or else the first that it holds.
pub fn json_object(reply: &str) -> Option<Value> {
    let answer = without_reasoning(reply);
    let read = |text| received(text).ok().filter(Value::is_object);
    read(answer).or_else(|| read(next_json(answer)?.0))
}
