//! A tool, and its four bindings.

use std::{collections::BTreeMap, num::NonZeroU64};

use planwire_engine::{check::METHODS, document::BINDING_KEYS, paging::By};
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value};

use super::{
    document::{Layout, Note, Type},
    exclude_each_other,
    step::{Step, ToolName},
};

/// Something that steps can call. It has one binding at most: `http`, `mcp`, `workflow` or `agent`.
#[derive(JsonSchema)]
#[schemars(transform = |tool: &mut Schema| exclude_each_other(tool, &BINDING_KEYS))]
pub struct Tool {
    /// What steps call it. It wins over a built-in of the same name.
    #[schemars(length(min = 1))]
    name: String,
    /// What the planner and agents read.
    description: Option<String>,
    /// The JSON Schema of its arguments.
    input_schema: Option<Type>,
    /// The JSON Schema of its result. Without one, wires from it are not checked.
    output_schema: Option<Type>,
    /// Whether calling it changes nothing. By default true for GET and HEAD, and false otherwise.
    read_only: Option<bool>,
    /// Binds it to an HTTP request.
    http: Option<Http>,
    /// Binds it to a tool of an MCP server.
    mcp: Option<Mcp>,
    /// Binds it to steps of its own.
    workflow: Option<Body>,
    /// Binds it to a model with tools of its own.
    agent: Option<Agent>,
    /// How its list is paged, or `false` if it is not, whatever its arguments suggest.
    paging: Option<PagingOrNot>,
    /// Where an imported tool came from, so that importing again can update it.
    catalog: Option<Value>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
enum PagingOrNot {
    Paged(Box<Paging>),
    Not(#[schemars(extend("const" = false))] bool),
}

#[derive(JsonSchema)]
struct Paging {
    /// How the next page is asked for.
    #[schemars(extend("enum" = By::ALL.map(By::word)))]
    by: String,
    /// The argument that says which page. Only `link` and `next_url` can do without.
    arg: Option<FieldPath>,
    /// The number of the first page, or the offset of the first item.
    first: Option<i64>,
    /// The argument that says how many items a page has.
    size: Option<FieldPath>,
    /// The reply's list: `[]` if that is the reply itself. By default it is looked for.
    items: Option<FieldPath>,
    /// The reply's cursor or address for the next page. By default it is looked for.
    next: Option<FieldPath>,
    /// For `last_item`, the field of an item that the argument takes. By default `id`.
    key: Option<FieldPath>,
    /// For `last_item`, the argument to use where the keys are numbers that count down.
    descending_arg: Option<FieldPath>,
}

/// A field's name, or the names that lead to it.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum FieldPath {
    Name(String),
    Names(Vec<String>),
}

#[derive(JsonSchema)]
struct Http {
    /// The request's method.
    #[schemars(extend("pattern" = in_any_case(&METHODS), "examples" = METHODS))]
    method: String,
    /// `{name}` takes that argument, and `{secret:NAME}` a secret. A relative URL resolves against the base URL.
    #[schemars(length(min = 1))]
    url: String,
    /// Headers by name. A value may hold `{secret:NAME}`.
    headers: Option<BTreeMap<String, String>>,
    /// By argument, where it goes and how it is written.
    parameters: Option<BTreeMap<String, Parameter>>,
    /// The form of the body. By default none for GET, HEAD and DELETE, and JSON otherwise.
    body: Option<BodyFormat>,
    /// The argument that is the whole body.
    body_argument: Option<String>,
    /// As in `user:{secret:PASSWORD}`.
    basic_auth: Option<String>,
    /// Arguments that the binding gives itself. They may hold `{secret:NAME}`.
    fixed: Option<Map<String, Value>>,
    /// Whether every response is a success, with its status and body as the output.
    any_status: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "snake_case")]
enum BodyFormat {
    Json,
    Form,
    Multipart,
    Raw,
    None,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Parameter {
    /// The part of the request that the argument goes in.
    r#in: Option<Place>,
    /// What the server calls it, where that is not the argument's name.
    name: Option<String>,
    /// How a list or an object is written. By default a list repeats its name where it can, and an object is JSON.
    style: Option<Style>,
    /// Whether each element or field is written on its own.
    explode: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
enum Place {
    Path,
    Query,
    Header,
    Body,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
enum Style {
    Simple,
    Label,
    Matrix,
    Form,
    SpaceDelimited,
    PipeDelimited,
    TabDelimited,
    DeepObject,
    Json,
    File,
}

#[derive(JsonSchema)]
#[schemars(transform = |mcp: &mut Schema| exclude_each_other(mcp, &["url", "server"]))]
struct Mcp {
    /// The address of a Streamable HTTP server. Not with `server`.
    url: Option<String>,
    /// Headers by name. A value may hold `{secret:NAME}`.
    headers: Option<Map<String, Value>>,
    /// The name of a stdio server, whose command is given with `--mcp NAME=COMMAND`.
    server: Option<String>,
    /// The server's name for the tool. By default the same as here.
    tool: Option<String>,
}

#[derive(JsonSchema)]
struct Body {
    /// In them `input_model` is the call's arguments, and their result is the call's output.
    steps: Vec<Step>,
    /// Each node's place on the canvas, by step id.
    layout: Option<Layout>,
    /// Sticky notes on the canvas.
    notes: Option<Vec<Note>>,
}

#[derive(JsonSchema)]
struct Agent {
    /// The system message.
    instructions: Option<String>,
    /// All that it may call: declared tools, workflows, other agents and built-ins.
    tools: Option<Vec<AgentTool>>,
    /// How often the model is asked before it must have answered or handed off. By default 10.
    max_iterations: Option<NonZeroU64>,
    /// The agents that it may pass the conversation to.
    handoff: Option<Vec<String>>,
    /// How often the conversation may be passed on. By default 5.
    max_handoffs: Option<u64>,
    /// The keys of the state that the agents share, with their first values.
    state: Option<Map<String, Value>>,
    /// What it keeps in its prompt.
    memory: Option<Memory>,
    /// The model's name on the user's server. By default the one that the user chose.
    model: Option<String>,
    /// How freely the model samples. By default the server decides.
    temperature: Option<f64>,
    /// The share of the likeliest tokens that the model samples from.
    top_p: Option<f64>,
    /// The longest reply, in tokens.
    max_tokens: Option<NonZeroU64>,
    /// Makes the model avoid tokens that it has used.
    presence_penalty: Option<f64>,
    /// Makes the model avoid tokens the more it has used them.
    frequency_penalty: Option<f64>,
    /// `json` asks for calls as a JSON reply. By default they are native, unless the server refuses tools.
    tool_calls: Option<ToolCalls>,
}

/// A tool's name, or an object that also says how it may be called.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum AgentTool {
    Name(ToolName),
    Allowed(Allowed),
}

#[derive(JsonSchema)]
struct Allowed {
    /// The tool.
    name: ToolName,
    /// Arguments that the model neither sees nor sets. `input_model` is the agent's own arguments here.
    fixed: Option<Map<String, Value>>,
    /// Whether a person sees each call first. By default true for a tool that writes.
    approve: Option<bool>,
    /// How long a call may take, in milliseconds.
    timeout_ms: Option<NonZeroU64>,
}

#[derive(JsonSchema)]
struct Memory {
    /// Labelled texts that are always in the prompt.
    blocks: Option<Map<String, Value>>,
    /// The oldest messages are dropped to keep the conversation within this many tokens.
    max_tokens: Option<NonZeroU64>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "snake_case")]
enum ToolCalls {
    Native,
    Json,
}

/// A pattern for one of `words`. JSON Schema's patterns have no flags.
fn in_any_case(words: &[&str]) -> String {
    let either = |letter: char| format!("[{letter}{}]", letter.to_ascii_lowercase());
    let words: Vec<String> = words.iter().map(|word| word.chars().map(either).collect()).collect();
    format!("^({})$", words.join("|"))
}
