//! The built-ins that write values as text, cut text, and read JSON.

use base64::{Engine, prelude::BASE64_STANDARD};
use planwire_language::json::read_value;
use planwire_value::text::{as_text, shortened};
use serde_json::{Value, json};

use crate::Work::Compute;
use crate::args::Room;
use crate::entry::{a, one_of};
use crate::error::Outcome;
use crate::lists::FIELD;
use crate::python::dump;
use crate::typing::Type;
use crate::{Args, Builtin};

pub(crate) fn entries() -> Vec<Builtin> {
    vec![
        Builtin::new("list_to_text", "Write a list as one text.", Compute(list_to_text))
            .needs("list", a("array"), "")
            .takes("field", a("string"), FIELD)
            .takes("separator", a("string"), "What goes between elements. By default a comma and a space.")
            .gives(a("string"))
            .typed(|typing| {
                let list = typing.list("list");
                typing.field(&list, "field");
                Type::Declared
            }),
        Builtin::new("to_text", "Write any value as text.", Compute(to_text))
            .needs("value", json!({}), "")
            .takes("style", one_of(&["json", "python", "python_json"]), "By default compact JSON.")
            .gives(a("string")),
        Builtin::new("cut_text", "Keep the start of a text.", Compute(cut_text))
            .needs("text", a("string"), "")
            .needs("length", json!({"type": "integer", "minimum": 0}), "The most characters to give.")
            .takes("ending", a("string"), "Ends a text that was cut.")
            .gives(a("string")),
        Builtin::new("to_base64", "Encode a text as Base64.", Compute(to_base64))
            .needs("text", a("string"), "")
            .gives(a("string")),
        Builtin::new("parse_json", "Read JSON text.", Compute(parse_json)).needs(
            "text",
            json!({"type": ["string", "object", "array"]}),
            "JSON that has been read already is passed on.",
        ),
    ]
}

fn list_to_text(args: Args<'_>) -> Outcome {
    let (parts, separator) = (args.column()?, args.option("separator")?.unwrap_or(", "));
    if let Some(part) = parts.iter().find(|part| part.value.is_null()) {
        return Err(part.should_be("a value"));
    }
    Room::default().take(separator.len().saturating_mul(parts.len()))?;
    Ok(parts.iter().map(|part| as_text(part.value)).collect::<Vec<_>>().join(separator).into())
}

fn parse_json(args: Args<'_>) -> Outcome {
    match args.value("text")? {
        // A file that a tool fetched has been read already if it held JSON, which nobody can know before the run.
        read @ (Value::Object(_) | Value::Array(_)) => Ok(read.clone()),
        _ => Ok(read_value(args.text("text")?)?),
    }
}

fn to_text(args: Args<'_>) -> Outcome {
    let text = match (args.value("value")?, args.option("style")?) {
        (Value::String(text), _) => text.clone(),
        (Value::Null, Some("python")) => "None".to_owned(),
        (Value::Bool(true), Some("python")) => "True".to_owned(),
        (Value::Bool(false), Some("python")) => "False".to_owned(),
        (value, Some("python" | "python_json")) => {
            let mut text = String::new();
            dump(value, &mut text);
            text
        }
        (value, _) => value.to_string(),
    };
    Ok(text.into())
}

fn cut_text(args: Args<'_>) -> Outcome {
    let length = args.count("length").unwrap_or_default() as usize;
    Ok(shortened(args.text("text")?, length, args.option("ending")?.unwrap_or_default()).into())
}

fn to_base64(args: Args<'_>) -> Outcome {
    Ok(BASE64_STANDARD.encode(args.text("text")?).into())
}
