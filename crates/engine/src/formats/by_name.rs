//! Each released name, with the JSON that it took and gave, over the typed function that does its work.

use std::error::Error;

use planwire_builtin::{Errand, Local, Objection, Work};
use planwire_formats::{self as formats, search::Content, yaml::YamlError};
use serde_json::{Value, json};

type Outcome = Result<Value, Box<dyn Error>>;

pub(super) fn call(function: &str, args: &Value) -> Outcome {
    Ok(match function {
        "html_to_text" => formats::html_to_text(text(args))?.into(),
        "markdown" => formats::markdown_elements(text(args))?,
        "yaml" => formats::parse_yaml(text(&args["text"]), count(&args["max_depth"]), count(&args["max_bytes"]))?
            .map_err(yaml_fault)?,
        "agentflow" => planwire_import::import_agentflow(&serde_json::from_str(text(&args["text"]))?)??,
        "aglet" => planwire_import::import_aglet(text(&args["text"]), &args["supplied"])??,
        "find_pattern" => regex::Regex::new(text(&args[0]))?.find(text(&args[1])).map(|found| found.start()).into(),
        "knowledge" => knowledge(args)?,
        "check_zone" => accepted_by_format_date("zone", args)?,
        "check_date" => accepted_by_format_date("date", args)?,
        "check_date_format" => accepted_by_format_date("format", args)?,
        "now" => now(args)?,
        "cut_text" | "to_text" | "parse_date" | "format_date" | "convert_zone" | "add_to_date" | "date_difference" => {
            planwire_builtin::compute(function, args)?
        }
        _ => return Err(format!("This version has no function `{function}`. Reload the page.").into()),
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn count(value: &Value) -> usize {
    value.as_u64().unwrap_or_default() as usize
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn yaml_fault(fault: YamlError) -> String {
    match fault {
        YamlError::TooDeep => json!({"limit": "depth"}),
        YamlError::EndlessAliases => json!({"limit": "aliases"}),
        YamlError::Syntax { line, column, cause } => json!({"line": line, "column": column, "cause": cause}),
    }
    .to_string()
}

fn accepted_by_format_date(argument: &str, value: &Value) -> Outcome {
    let objections = planwire_builtin::named("format_date").map(|entry| (entry.objections)(&json!({argument: value})));
    match objections.unwrap_or_default().pop() {
        Some(Objection::Refused { cause, .. }) => Err(cause.into()),
        _ => Ok(Value::Null),
    }
}

/// `ms` stands for the host's clock.
fn now(args: &Value) -> Outcome {
    if let Some(Work::Errand(_, errand)) = planwire_builtin::named("now").map(|entry| entry.work)
        && let Errand::Local(Local::ReadClock(tell)) = errand(args.into())?
    {
        return Ok(tell(args["ms"].as_u64().unwrap_or_default())?);
    }
    Err("`now` does not read the clock.".into())
}

fn knowledge(args: &Value) -> Outcome {
    let owned = |value| text(value).to_owned();
    Ok(match text(&args["do"]) {
        "open" => formats::open_sources(&Vec::from_iter(list(&args["keys"]).iter().map(owned)))?.into(),
        "add" => {
            let content = match (args["html"].as_str(), args["rows"].as_array()) {
                (Some(markup), _) => Content::Html(markup.to_owned()),
                (_, Some(rows)) => Content::Rows(rows.iter().map(|row| (owned(&row[0]), owned(&row[1]))).collect()),
                _ => Content::Text(owned(&args["text"])),
            };
            formats::add_source(count(&args["at"]), text(&args["name"]), &content)??.into()
        }
        "index" => (!formats::index_more()?).into(),
        "batch" => json!(formats::next_batch(text(&args["model"]), count(&args["dimensions"]))?),
        "restore" => formats::restore_batch(&args["record"])?.into(),
        "embed" => formats::embed_batch(list(&args["vectors"]))??,
        "search" => {
            let (passages, among) =
                formats::best_passages(text(&args["query"]), &args["vector"], count(&args["count"]))??;
            json!({"passages": passages, "among": among})
        }
        other => return Err(format!("This version cannot `{other}` knowledge. Reload the page.").into()),
    })
}
