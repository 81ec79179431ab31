//! The built-in `llm`.

use planwire_language::literal;
use planwire_value::schema::Schema;
use planwire_value::schema::compose::{list_of, record};
use serde_json::{Value, json};

use crate::entry::{a, one_of};
use crate::typing::Type;
use crate::{Builtin, LLM, Typing, Work};

pub(crate) fn entries() -> Vec<Builtin> {
    let conversation = "An earlier step's conversation to go on with, or [] to start one.";
    vec![
        Builtin::new(LLM, "Ask a language model, for text or for the fields of a schema.", Work::AskModel)
            .hinting(
                "{text}, or the schema's fields. Only to write, summarise or judge, never for what other tools can do",
            )
            .takes("prompt", a("string"), "What to ask.")
            .takes("system", a("string"), "Who the model is and how it should answer.")
            .takes("output_schema", a("object"), "The JSON Schema of an object. Its fields become the output.")
            .takes("conversation", list_of(message()), conversation)
            .takes("remember", a("boolean"), "In a chat, go on from the session's earlier messages.")
            .takes("arguments_for", a("string"), "A tool whose arguments the model is to write.")
            .takes(
                "may_answer",
                a("boolean"),
                "Accept words instead of arguments, from a server that cannot force a call.",
            )
            .takes("tool_result", json!({}), "The result of the call that the conversation ends with.")
            .takes("model", a("string"), "By default, the model that you have chosen.")
            .takes("temperature", json!({"type": "number", "minimum": 0}), "")
            .takes("top_p", json!({"type": "number", "minimum": 0, "maximum": 1}), "")
            .takes("max_tokens", json!({"type": "integer", "minimum": 1}), "")
            .takes("presence_penalty", a("number"), "")
            .takes("frequency_penalty", a("number"), "")
            .gives(words())
            .typed(|typing| Type::Made(answer_type(typing))),
    ]
}

fn words() -> Value {
    record([("text", a("string"), true)])
}

fn message() -> Value {
    let mut message =
        record([("role", one_of(&["system", "user", "assistant", "tool"]), true), ("content", a("string"), true)]);
    message["additionalProperties"] = true.into();
    message
}

/// The fields that the step adds to those that the model writes.
pub fn added_fields(args: &Value) -> Vec<(&'static str, Value, bool)> {
    let mut fields = Vec::new();
    if args["may_answer"] == true && args.get("arguments_for").is_some() {
        fields.extend([("called", json!({"type": "boolean"}), true), ("reply", json!({"type": "string"}), false)]);
    }
    if args.get("conversation").is_some() {
        fields.push(("conversation", list_of(message()), true));
    }
    fields
}

fn answer_type(typing: &mut Typing<'_>) -> Value {
    let (scope, args, words) = (typing.scope, typing.args, words());
    let written: Schema<'_> = match (args.get("arguments_for"), args.get("output_schema")) {
        (Some(name), _) => typing.schema(literal(name).and_then(|name| scope.input_schema_of(name))),
        (None, Some(schema)) => typing.schema(Some(schema).filter(|schema| schema.is_object())),
        (None, None) => typing.schema(Some(&words)),
    };
    let added = added_fields(args);
    if added.is_empty() && written.node.is_object() {
        return typing.copy(&[vec![written]]);
    }
    let is_sure = added.iter().all(|(name, ..)| *name != "called");
    let fields = written.fields().into_iter();
    let fields = fields.map(|field| (field.name, typing.copy(&[vec![field.schema]]), field.required && is_sure));
    let mut output = record(fields.chain(added));
    if written.keyword("properties").is_none()
        || written.keyword("additionalProperties").is_some_and(|more| *more != false)
    {
        output["additionalProperties"] = true.into();
    }
    output
}
