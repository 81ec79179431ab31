//! What a new trigger starts as, and what its form can offer.

use planwire_value::schema::{Kind as Type, Schema};
use planwire_value::text::words;
use serde_json::{Value, json};

use super::{Kind, Trigger};
use crate::{Document, Tool};

const LONGEST_PATH: usize = 40;
/// How far into an object lists and keys are looked for.
const DEEPEST: usize = 2;

/// An entry that works as it is. Only a poll lacks its tool, which is for the user to choose.
pub fn entry(document: &Document, kind: Kind, zone: &str) -> Value {
    let path = path_from(document.name().unwrap_or_default());
    let entry = match kind {
        Kind::Schedule => json!({"type": kind, "cron": "0 8 * * MON-FRI", "zone": zone}),
        Kind::Webhook | Kind::Form => json!({"type": kind, "path": path}),
        Kind::Poll => json!({"type": kind, "every_ms": 60_000, "tool": "", "key": "id"}),
        Kind::Failure => json!({"type": kind}),
    };
    with_free_path(document, entry)
}

fn path_from(name: &str) -> String {
    let plain = words(name).into_iter().map(|word| word.replace(|letter: char| !letter.is_ascii(), ""));
    let mut path = Vec::from_iter(plain.filter(|word| !word.is_empty())).join("-");
    path.truncate(LONGEST_PATH);
    if path.is_empty() { "workflow" } else { path.trim_end_matches('-') }.to_owned()
}

/// `entry`, with a number after its path if a trigger of its kind has that already.
pub fn with_free_path(document: &Document, mut entry: Value) -> Value {
    let Some(wanted) = entry["path"].as_str().map(str::to_owned) else { return entry };
    let is_free =
        |path: &String| !document.trigger_entries().iter().any(|it| it["type"] == entry["type"] && it["path"] == *path);
    let numbered = (2..).map(|number| format!("{wanted}-{number}"));
    entry["path"] = [wanted.clone()].into_iter().chain(numbered).find(is_free).into();
    entry
}

/// A poll's `entry` as it is to be for another tool: the tool's own ready-made poll, or else a guess at the key.
pub fn polling(document: &Document, entry: &Value, tool: &Tool) -> Value {
    let offered = tool.offers().iter().map(|offer| offer.entry(tool)).find(|offered| offered["type"] == "poll");
    let mut new = offered.unwrap_or_else(|| {
        let mut guess = json!({"type": Kind::Poll, "tool": tool.name(), "key": "id"});
        if let Some(key) = keys(item_schema(document, &guess)).into_iter().next() {
            guess["key"] = key.into();
        }
        guess
    });
    if let Some(interval) = entry.get("every_ms") {
        new["every_ms"] = interval.clone();
    }
    new
}

/// Each field with its dotted path, the shallow ones first.
fn fields_within(schema: Schema<'_>) -> Vec<(String, Schema<'_>)> {
    let (mut found, mut level) = (Vec::new(), vec![(String::new(), schema)]);
    for _ in 0..DEEPEST {
        let inner = level.iter().flat_map(|(start, schema)| {
            schema.fields().into_iter().map(move |field| (format!("{start}{}", field.name), field.schema))
        });
        let inner = Vec::from_iter(inner);
        level = inner.iter().map(|(path, schema)| (format!("{path}."), *schema)).collect();
        found.extend(inner);
    }
    found
}

/// The paths that a poll's `items` could have, in a tool's output.
pub fn lists(output: Schema<'_>) -> Vec<String> {
    let lists = fields_within(output).into_iter().filter(|(_, schema)| schema.kinds().contains(&Type::Array));
    lists.map(|(path, _)| path).collect()
}

/// That of the items of a poll's `entry`, as far as its tool declares it.
pub fn item_schema<'a>(document: &'a Document, entry: &Value) -> Schema<'a> {
    let Some(Trigger::Poll(poll)) = Trigger::parse(entry).0 else { return Schema::ANY };
    poll.item_schema(document).unwrap_or(Schema::ANY)
}

/// The paths that a poll's `key` could have, those that are named like an id first.
pub fn keys(item: Schema<'_>) -> Vec<String> {
    let is_plain =
        |schema: &Schema<'_>| schema.kinds().iter().any(|it| matches!(it, Type::String | Type::Integer | Type::Number));
    let mut paths =
        Vec::from_iter(fields_within(item).into_iter().filter(|(_, it)| is_plain(it)).map(|(path, _)| path));
    paths.sort_by_cached_key(|path| {
        let words = words(path);
        let is_id = words.last().is_some_and(|word| ["id", "uuid", "guid", "key"].contains(&word.as_str()));
        (path.contains('.'), !is_id, is_id && words.len() > 1)
    });
    paths
}
