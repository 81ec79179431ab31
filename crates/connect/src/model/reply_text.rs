//! Finding the answer in what a model wrote, past its reasoning, fences and courtesies.

use serde_json::Value;

/// Some chat templates open `<think>` themselves, so only the closing tag is certain.
pub fn without_reasoning(text: &str) -> &str {
    let text = text.trim();
    if text.starts_with(['{', '[', '`']) {
        return text;
    }
    match text.split_once("</think>").or_else(|| text.split_once("</thinking>")) {
        Some((_, answer)) => answer.trim(),
        None if text.starts_with("<think") => "",
        None => text,
    }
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
    let read = |text| serde_json::from_str::<Value>(text).ok().filter(Value::is_object);
    read(answer).or_else(|| read(next_json(answer)?.0))
}
