//! A way to bring about each diagnostic that has a fix, in any workflow.

use planwire_check::Code;
use planwire_engine::{Document, Edit};
use serde_json::{Value, json};

use crate::running::tool;

/// `None` for a code that has no fixes. A new code does not compile until it is listed, and a first fix for an old one
/// fails the test of all fixes until it is given a case here.
pub fn causing(code: Code, document: &Document) -> Option<Edit> {
    let look = |more: Value| with(json!({"id": "seen", "name": "look", "args": {"city": "Oslo"}}), more);
    let post = |more: Value| with(json!({"id": "posted", "name": "post", "args": {"text": "Hi"}}), more);
    let posting = |args: Value| json!([look(json!({})), post(json!({"args": args}))]);
    let field = |key: &str, value: Value| Edit::SetField { key: key.into(), value: Some(value) };
    let promise = field("output_schema", json!({"type": "object", "properties": {"sky": {"type": "string"}}}));
    let unmapped = Edit::RemoveSteps { steps: document.step("output_model").iter().map(|it| it.id().into()).collect() };
    let raining = json!({"left": "source: seen.output.sky", "op": "==", "right": "rain"});
    let mut edits = vec![Edit::PutTools { tools: tools() }];
    let steps = match code {
        Code::BadLlm => json!([{"id": "said", "name": "llm", "args": {"prompt": "Hi", "arguments_for": "postt"}}]),
        Code::BotchedReference => posting(json!({"text": "{{ seen.sky }}"})),
        Code::Cycle => json!([look(json!({"after": ["posted"]})), post(json!({"when": raining}))]),
        Code::DuplicateId => json!([post(json!({})), post(json!({}))]),
        Code::EmptyOutput | Code::MissingOutput => {
            edits.extend([promise, unmapped]);
            let empty = (code == Code::EmptyOutput).then(|| json!({"name": "output_model", "args": {}}));
            [look(json!({}))].into_iter().chain(empty).collect()
        }
        Code::EndCutsOff => json!([{"id": "over", "name": "end"}, post(json!({"after": ["over"]}))]),
        Code::ErrorNeverRead => posting(json!({"text": "source: seen.error"})),
        Code::IgnoredKey => json!([post(json!({"concurrency": 2}))]),
        Code::InvalidGuidance => return Some(field("guidance", json!({"rules": [7]}))),
        Code::InvalidId => json!([post(json!({"id": "two words"}))]),
        Code::InvalidLimit => return Some(field("limits", json!({"soon": 1}))),
        Code::InvalidTrigger => {
            let triggers = json!([
                {"type": "schedule", "cron": "0 8 * * *", "zone": "Berlin", "inputt": {}},
                {"type": "webhook", "path": "/hooks/lead", "reply": "Result"},
                {"type": "poll", "tool": "list_all", "key": "id", "every_ms": 60, "args": {"limit": "5"}},
            ]);
            return Some(Edit::Batch { edits: vec![edits.remove(0), field("triggers", triggers)] });
        }
        Code::TriggerMisfit => {
            let input = json!({"type": "object", "properties": {"city": {"type": "string"}}});
            let triggers = json!([{"type": "schedule", "cron": "0 8 * * *", "input": {"cityy": "Oslo"}}]);
            return Some(Edit::Batch { edits: vec![field("input_schema", input), field("triggers", triggers)] });
        }
        Code::InvalidValue => posting(json!({"text": "Hi", "count": "3"})),
        Code::ItemOutsideLoop => posting(json!({"text": "Hi", "count": "source: item.output"})),
        Code::LinkWithoutHttp => json!([{"id": "named", "name": "set", "repeat": {"max": 2, "link": true}}]),
        Code::MalformedStep => json!([look(json!({"after": "posted"})), post(json!({"when": "soon", "retry": 3}))]),
        Code::MayBeNone => json!([
            look(json!({})),
            {"id": "loud", "name": "python:value", "code": "seen.note.upper()", "args": {"seen": "source: seen.output"}},
            post(json!({"args": {"text": "source: seen.output.note"}})),
        ]),
        Code::MisplacedStep => json!([{"id": "leave", "name": "python:break"}, post(json!({"inside": "nothing"}))]),
        Code::MissingArgument => json!([look(json!({})), post(json!({"args": {}}))]),
        Code::NotPaged => json!([{"id": "named", "name": "set", "pages": "all"}]),
        Code::NullItems => json!([
            {"id": "cities", "name": "set", "args": {"all": ["Oslo"]}},
            look(json!({"for_each": "source: cities.output.all", "on_error": "continue"})),
            {"id": "table", "name": "to_csv", "args": {"list": "source: seen.output"}},
        ]),
        Code::OnePage => json!([{"id": "listed", "name": "list_all"}]),
        Code::PageIsOffset => json!([{"id": "listed", "name": "list_all",
            "repeat": {"max": 3, "page": {"arg": "offset", "items": "source: listed.output"}}}]),
        Code::ReadsOutput => posting(json!({"text": "Hi", "count": "source: output_model.output"})),
        Code::ReservedId => json!([post(json!({"id": "item"}))]),
        Code::RetryOnWrite => json!([post(json!({"retry": {"attempts": 3}}))]),
        Code::SizeIsNoLimit => json!([{"id": "listed", "name": "list_all", "pages": "all", "args": {"limit": 5}}]),
        Code::StrayKey => json!([look(json!({})), post(json!({"whenn": raining, "count": 1}))]),
        Code::TypeMismatch => posting(json!({"text": "source: seen.output", "count": "source: seen.output.sky"})),
        Code::UnknownArgument => posting(json!({"text": "Hi", "cuont": 1})),
        Code::UnknownChannel => posting(json!({"text": "source: input_model.status"})),
        Code::UnknownField => json!([look(json!({})), post(json!({"when": "source: seen.output.wett"}))]),
        Code::UnknownStep => posting(json!({"text": "source: seeen.output.sky"})),
        Code::UnknownTool => json!([post(json!({"name": "postt"}))]),
        Code::UnusedResult => posting(json!({"text": "Hi"})),
        Code::WriteRacesEnd => {
            json!([look(json!({})), {"id": "over", "name": "end", "when": raining}, post(json!({}))])
        }
        Code::BadAgent
        | Code::BadPython
        | Code::BrokenFallback
        | Code::DuplicateTool
        | Code::EmptyWorkflow
        | Code::InvalidKnowledge
        | Code::InvalidSchema
        | Code::InvalidTest
        | Code::InvalidTool
        | Code::MayNotFit
        | Code::NestedTooDeeply
        | Code::OptionalIntoRequired
        | Code::OutputMayBeSkipped
        | Code::RecursiveWorkflow
        | Code::RepeatNeverChanges
        | Code::SecretOutsideBinding
        | Code::TooManyProblems
        | Code::TooManySteps
        | Code::UnknownInput => return None,
        Code::NeverEqual => json!([
            look(json!({})),
            {"id": "test", "name": "python:value", "code": "seen.sky == 'rainn'", "args": {"seen": "source: seen.output"}},
        ]),
    };
    let mut after = document.clone();
    after.apply(&Edit::Batch { edits: edits.clone() }).unwrap();
    let kept = after.steps().iter().map(|step| step.json());
    edits.push(Edit::ReplaceSteps { steps: kept.chain(steps.as_array().unwrap()).cloned().collect() });
    Some(Edit::Batch { edits })
}

fn with(mut step: Value, more: Value) -> Value {
    step.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    step
}

fn tools() -> Vec<Value> {
    let object =
        |fields: Value, required: &[&str]| json!({"type": "object", "properties": fields, "required": required});
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    let weather = json!({
        "sky": {"type": "string", "enum": ["rain", "sun"]}, "text": text, "wet": {"type": "boolean"},
        "note": {"type": ["string", "null"]},
    });
    let looking = json!({
        "input_schema": object(json!({"city": text}), &["city"]),
        "output_schema": object(weather, &["sky", "text", "wet", "note"]),
    });
    let listing = json!({
        "input_schema": object(json!({"offset": integer, "limit": integer}), &[]),
        "output_schema": {"type": "array"},
        "paging": {"by": "offset", "arg": "offset", "size": "limit"},
    });
    vec![
        tool("look", "GET", looking),
        tool("post", "POST", json!({"input_schema": object(json!({"text": text, "count": integer}), &["text"])})),
        tool("list_all", "GET", listing),
    ]
}
