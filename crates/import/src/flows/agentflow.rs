//! An Agentflow flow as a chain of `llm` steps that share one conversation.

use planwire_document::{INPUT_ID, OUTPUT_ID};
use planwire_value::text::{as_text, shortened};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Piece, argument, document, listed, reference, texts};

const SETTINGS: [&str; 6] = ["model", "temperature", "top_p", "max_tokens", "presence_penalty", "frequency_penalty"];
const FUNCTION_CALL: &str = "function_call";

/// Each function, with the arguments that the model writes for it.
const FUNCTIONS: [(&str, &[&str]); 4] = [
    ("get_url", &["url", "format"]),
    ("save_file", &["file_name", "file_contents"]),
    ("create_image", &["prompt"]),
    (SUMMARIZE, &["text_to_summarize", "instructions"]),
];
const SUMMARIZE: &str = "summarize_text";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum AgentflowError {
    #[error("This Agentflow flow has no `tasks`. Add one with an `action`.")]
    NoTasks,
    #[error("In this Agentflow flow, `system_message` {0}")]
    System(PartError),
    #[error("In this Agentflow flow, task {0} {1}")]
    Task(usize, PartError),
}

/// Each message follows the name of a part of the flow.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum PartError {
    #[error("needs an `action`: the text to send to the model.")]
    NoAction,
    #[error(
        "has a brace that is no part of a variable such as `{{name}}`, at “{start}”. \
                     For the brace itself, write `{brace}{brace}`."
    )]
    Brace { start: String, brace: String },
    #[error("should have an object in `settings`.")]
    Settings,
    #[error("has the unknown setting `{key}`. The settings are {known}.")]
    Setting { key: String, known: String },
    #[error("should be text.")]
    NotText,
    #[error("calls the unknown function `{0}`. The functions are {known}.", known = listed(FUNCTIONS.map(|(known, _)| known)))]
    Function(String),
}

pub(crate) fn import(flow: &Value) -> Result<Value, AgentflowError> {
    let tasks = flow["tasks"].as_array().filter(|tasks| !tasks.is_empty());
    let tasks = tasks.ok_or(AgentflowError::NoTasks)?;
    let mut chain = Chain::default();
    let system = match &flow["system_message"] {
        Value::Null => String::new(),
        Value::String(message) => chain.message(message).map_err(AgentflowError::System)?,
        _ => return Err(AgentflowError::System(PartError::NotText)),
    };
    let mut last = Turn { conversation: json!([]), reply: String::new() };
    for (index, task) in tasks.iter().enumerate() {
        let system = Some(system.as_str()).filter(|system| index == 0 && !system.is_empty());
        let turn = chain.add(&format!("task_{}", index + 1), task, system, last.conversation);
        last = turn.map_err(|fault| AgentflowError::Task(index + 1, fault))?;
    }
    let Turn { conversation, reply } = last;
    let saved = json!({"file_name": "messages.json", "file_contents": conversation});
    chain.steps.push(json!({"id": "save_messages", "name": "save_file", "args": saved}));
    chain.steps.push(json!({"name": OUTPUT_ID, "args": {"reply": reply, "conversation": conversation}}));
    let first_line = tasks.first().and_then(|task| task["action"].as_str()?.lines().next()).unwrap_or_default();
    Ok(document(json!({
        "planwire": 1,
        "name": shortened(first_line.trim().trim_end_matches('.'), 60, "…"),
        "import_notes": chain.notes(tasks),
        "input_schema": texts(chain.variables.iter().map(String::as_str)),
        "output_schema": {
            "type": "object",
            "properties": {"reply": {"type": "string"}, "conversation": {"type": "array"}},
            "required": ["reply", "conversation"],
        },
        "tools": Vec::from_iter(chain.functions.contains(&SUMMARIZE).then(summarize_text)),
        "steps": chain.steps,
    })))
}

#[derive(Default)]
struct Chain {
    steps: Vec<Value>,
    variables: Vec<String>,
    functions: Vec<&'static str>,
}

/// How later steps read what a task leaves.
struct Turn {
    conversation: Value,
    reply: String,
}

impl Chain {
    /// A fault is worded to follow the task's name.
    fn add(&mut self, id: &str, task: &Value, system: Option<&str>, conversation: Value) -> Result<Turn, PartError> {
        let action = task["action"].as_str().ok_or(PartError::NoAction)?;
        let settings = settings(&task["settings"])?;
        let step = |id: &str, args: Value| {
            let args = args.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()).chain(&settings);
            let args: Map<_, _> = args.map(|(key, value)| (key.clone(), value.clone())).collect();
            json!({"id": id, "name": "llm", "args": args})
        };
        let mut asking = json!({"system": system, "prompt": self.message(action)?, "conversation": conversation});
        let read = |step: &str, field: &str| reference(step, &[field]);
        let Some((function, arguments)) = function(&task["settings"][FUNCTION_CALL])? else {
            self.steps.push(step(id, asking));
            return Ok(Turn { conversation: read(id, "conversation").into(), reply: read(id, "text") });
        };
        (asking["arguments_for"], asking["may_answer"]) = (function.into(), true.into());
        let (call_id, reply_id) = (format!("{id}_{function}"), format!("{id}_reply"));
        let wired = |name: &&str| match *name {
            // Agentflow's default, and not that of the built-in step.
            "format" => (name.to_string(), json!(format!("{{{} ?? \"html\"}}", read(id, name)))),
            _ => (name.to_string(), json!(read(id, name))),
        };
        let args: Map<_, _> = arguments.iter().map(wired).collect();
        let result = reference(&call_id, if function == SUMMARIZE { &["summary"] } else { &[] });
        self.functions.push(function);
        self.steps.extend([
            step(id, asking),
            json!({"id": call_id, "name": function, "args": args, "when": read(id, "called")}),
            step(&reply_id, json!({"tool_result": result, "conversation": read(id, "conversation")})),
        ]);
        let either = |after_call, without| format!("{{{} ?? {}}}", read(&reply_id, after_call), read(id, without));
        Ok(Turn { conversation: either("conversation", "conversation").into(), reply: either("text", "reply") })
    }

    /// Reads braces as Python's `str.format` does. Agentflow then halves the doubled ones once more.
    fn message(&mut self, message: &str) -> Result<String, PartError> {
        let (mut pieces, mut text, mut rest) = (Vec::new(), String::new(), message);
        let halved = |text: String| Piece::Text(text.replace("{{", "{").replace("}}", "}"));
        while let Some(at) = rest.find(['{', '}']) {
            let (before, from_brace) = rest.split_at(at);
            let (brace, after) = from_brace.split_at(1);
            text.push_str(before);
            if let Some(after_both) = after.strip_prefix(brace) {
                text.push_str(brace);
                rest = after_both;
                continue;
            }
            let Some((name, after)) = after.split_once('}').filter(|(name, _)| brace == "{" && is_variable(name))
            else {
                let start = shortened(from_brace.lines().next().unwrap_or_default(), 30, "…");
                return Err(PartError::Brace { start: start.to_string(), brace: brace.to_string() });
            };
            pieces.extend((!text.is_empty()).then(|| halved(std::mem::take(&mut text))));
            pieces.push(Piece::Reference(reference(INPUT_ID, &[name])));
            self.variables.push(name.to_owned());
            rest = after;
        }
        text.push_str(rest);
        pieces.extend((!text.is_empty()).then(|| halved(text)));
        Ok(argument(&pieces))
    }

    fn notes(&self, tasks: &[Value]) -> Vec<String> {
        let models = || tasks.iter().map(|task| task["settings"]["model"].as_str());
        let calls = |function| self.functions.contains(&function);
        let named = format!(
            "The flow names {} as its model. If your server has no such model, clear `model` in those steps.",
            listed(models().flatten())
        );
        let notes = [
            (
                models().any(|model| model.is_none()) || calls(SUMMARIZE),
                "Steps that name no model use yours, where Agentflow would choose one of OpenAI's.",
            ),
            (models().any(|model| model.is_some()), named.as_str()),
            (true, "A model that keeps failing ends the run, which you can resume. Agentflow would retry for ever."),
            (
                !self.variables.is_empty(),
                "Variables are the run's inputs. Doubled braces in a value stay as they are; Agentflow would halve them.",
            ),
            (
                !self.functions.is_empty(),
                "A function that the model calls is run even if words come with the call. Agentflow would skip it.",
            ),
            (
                calls("save_file"),
                "`save_file` takes a name with no folder, and the binary saves each name once in a run.",
            ),
            (
                calls("create_image"),
                "`create_image` asks your model server, which must be able to make images. Set the step's `model` to \
                 choose an image model.",
            ),
        ];
        notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned()).collect()
    }
}

/// Python would read any other text in braces as a position, an attribute, an index or a format.
fn is_variable(name: &str) -> bool {
    !name.chars().all(|character| character.is_ascii_digit()) && !name.contains(['{', '.', '[', '!', ':'])
}

/// A task's settings as arguments of `llm`.
fn settings(written: &Value) -> Result<Map<String, Value>, PartError> {
    if !written.is_object() && !written.is_null() {
        return Err(PartError::Settings);
    }
    let mut settings = Map::from_iter([("temperature".to_owned(), json!(1))]);
    for (key, value) in written.as_object().into_iter().flatten().filter(|(key, _)| *key != FUNCTION_CALL) {
        if !SETTINGS.contains(&key.as_str()) {
            let known = listed(SETTINGS.into_iter().chain([FUNCTION_CALL]));
            return Err(PartError::Setting { key: key.to_string(), known: known.to_string() });
        }
        settings.insert(key.clone(), value.clone());
    }
    settings.retain(|_, value| !value.is_null());
    Ok(settings)
}

fn function(name: &Value) -> Result<Option<(&'static str, &'static [&'static str])>, PartError> {
    match FUNCTIONS.into_iter().find(|(known, _)| name == known) {
        None if !name.is_null() => Err(PartError::Function(as_text(name))),
        found => Ok(found),
    }
}

fn summarize_text() -> Value {
    json!({
        "name": SUMMARIZE,
        "description": "Summarize a text.",
        "input_schema": {
            "type": "object",
            "properties": {
                "text_to_summarize": {"type": "string", "description": "The whole text."},
                "instructions": {"type": "string", "description": "What the summary should be like."},
            },
            "required": ["text_to_summarize"],
        },
        "output_schema": {"type": "object", "properties": {"summary": {"type": "string"}}, "required": ["summary"]},
        "workflow": {"steps": [
            {"id": "start", "name": "cut_text", "args": {
                "text": "source: input_model.output.text_to_summarize",
                "length": 56_000,
            }},
            {"id": "summarize", "name": "llm", "args": {
                "system": "Summarize the user's text. {source: input_model.output.instructions ?? \"\"}",
                "prompt": "source: start.output",
                "temperature": 0,
            }},
            {"name": OUTPUT_ID, "args": {"summary": "source: summarize.output.text"}},
        ]},
    })
}
