//! A step, with the keys that say when and how it runs.

use std::num::{NonZeroU32, NonZeroU64};

use planwire_engine::{Tool, builtin, control::Op, document::OUTPUT_ID};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::exclude_each_other;

/// One call of a tool.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, transform = add_step_rules)]
pub struct Step {
    /// What references call this step. By default the tool's name.
    #[schemars(pattern(r"^[A-Za-z_][A-Za-z0-9_-]*$"))]
    id: Option<String>,
    /// The tool to call: one of `tools`, or a built-in.
    name: ToolName,
    /// Its arguments: literals, and references such as `source: STEP.output.field`.
    #[schemars(default, skip_serializing)]
    args: Map<String, Value>,
    /// Ids of steps to wait for, though nothing of theirs is read.
    after: Option<Vec<String>>,
    /// How long the call may take, in milliseconds.
    timeout_ms: Option<NonZeroU64>,
    /// An output that stands in for the call while debugging.
    pin: Option<Value>,
    /// The step is skipped if this does not hold.
    when: Option<Condition>,
    /// The step is skipped if this holds.
    unless: Option<Condition>,
    /// A reference to a list. The tool is called for each element, which `args` read as `source: item.output`.
    for_each: Option<Wire>,
    /// How many of a loop's calls are under way at once. By default 6.
    concurrency: Option<NonZeroU64>,
    /// Call again, to poll or to fetch pages. Not with `for_each`.
    repeat: Option<Repeat>,
    /// How much of a paged tool's list each call reads. All pages come in the shape of one reply.
    pages: Option<Pages>,
    /// Try again after a network error, a timeout, 408, 429 or 5xx.
    retry: Option<Retry>,
    /// With `continue`, the run goes on if this step fails.
    on_error: Option<OnError>,
    /// Show each call to a person before it is sent.
    approve: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(schema_with = "tool_name")]
pub struct ToolName;

/// One whole reference, such as `source: STEP.output.field`.
#[derive(JsonSchema)]
#[schemars(extend("pattern" = "source:"))]
struct Wire(String);

/// A reference to a boolean, or a comparison.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum Condition {
    Flag(Wire),
    Compare(Comparison),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Comparison {
    /// A value or a reference.
    left: Value,
    /// How the two are compared.
    #[schemars(extend("enum" = Op::ALL.map(Op::word)))]
    op: String,
    /// A value or a reference.
    right: Value,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Repeat {
    /// The most calls. Reaching it before the end fails the step.
    max: NonZeroU64,
    /// Ends when this holds. Here the step's own id means its latest reply.
    until: Option<Condition>,
    /// Passes each reply's cursor on, until one is absent, empty or seen before.
    cursor: Option<Cursor>,
    /// Counts an argument up by one, until a reply's list is empty.
    page: Option<Page>,
    /// Follows the `Link` header for as long as it has `rel="next"`.
    link: Option<bool>,
    /// The pause between calls, in milliseconds.
    delay_ms: Option<u64>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Cursor {
    /// The argument that takes the cursor.
    arg: String,
    /// A reference to the reply's next cursor.
    from: Wire,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Page {
    /// The argument that counts.
    arg: String,
    /// A reference to the reply's list.
    items: Wire,
    /// Whether the argument is an offset, which goes up by the length of each list.
    offset: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
enum Pages {
    Named(Extent),
    Capped(PageCap),
}

#[derive(JsonSchema)]
#[schemars(rename_all = "snake_case")]
enum Extent {
    All,
    One,
}

/// All pages, with another cap.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct PageCap {
    /// The most pages. Reaching it before the end fails the step. By default 1,000.
    max: NonZeroU64,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Retry {
    /// How many calls at most, the first among them.
    attempts: NonZeroU32,
    /// The wait before the second call, in milliseconds, which doubles each time. By default 500.
    delay_ms: Option<u64>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "snake_case")]
enum OnError {
    Fail,
    Continue,
}

/// Any text, with the names that need no declaration on offer.
fn tool_name(_: &mut SchemaGenerator) -> Schema {
    let builtins = builtin::tools().iter().map(|tool| (tool.name(), tool.description()));
    let known = builtins.chain([(OUTPUT_ID, "Calls nothing: its arguments are the run's result.")]);
    let offers = known.map(|(name, description)| json!({"const": name, "description": description}));
    json_schema!({"type": "string", "anyOf": Vec::from_iter(offers.chain([json!({"minLength": 1})]))})
}

fn add_step_rules(step: &mut Schema) {
    exclude_each_other(step, &["for_each", "repeat"]);
    step.insert("allOf".to_owned(), builtin::tools().iter().filter_map(|tool| argument_hints(tool)).collect());
}

/// They constrain nothing: any argument may be a reference, and a declared tool may have taken the name.
fn argument_hints(tool: &Tool) -> Option<Value> {
    let hint = |(name, schema): (&String, &Value)| {
        let hints = [("description", "description"), ("examples", "enum")].into_iter();
        (name.clone(), hints.filter_map(|(hint, keyword)| Some((hint, schema.get(keyword)?.clone()))).collect())
    };
    let arguments: Map<String, Value> = tool.input_schema()?["properties"].as_object()?.iter().map(hint).collect();
    Some(json!({
        "if": {"properties": {"name": {"const": tool.name()}}, "required": ["name"]},
        "then": {"properties": {"args": {"properties": arguments}}},
    }))
}
