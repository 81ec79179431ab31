//! The steps that need no declaration and send nothing: the glue between APIs.

mod args;
mod lists;
mod numbers;
mod text;

use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value};

pub(crate) use self::args::dotted;
use self::args::{Args, Room};
use crate::{document::Tool, limits::MAX_DEPTH, path::depth};

/// The one built-in that takes time. The runner sleeps for its `ms`.
pub const WAIT: &str = "wait";

/// Its arguments are the run's result.
pub const END: &str = "end";
/// The supervisor answers these two.
pub const ASK: &str = "ask";
pub const READ_FILE: &str = "read_file";

static TOOLS: LazyLock<Vec<Arc<Tool>>> = LazyLock::new(|| {
    let read = |text| serde_json::from_str::<Vec<Map<String, Value>>>(text).unwrap_or_default();
    let declared = [include_str!("tools.json"), include_str!("control_tools.json")].into_iter().flat_map(read);
    declared.map(|fields| Arc::new(Tool::builtin(fields))).collect()
});

pub fn tools() -> &'static [Arc<Tool>] {
    &TOOLS
}

pub fn tool(name: &str) -> Option<&'static Arc<Tool>> {
    TOOLS.iter().find(|tool| tool.name() == name)
}

/// False for a declared tool, even one with a built-in's name.
pub fn is_builtin(tool: &Tool) -> bool {
    tool.is_builtin
}

pub(crate) fn is_wait(tool: &Tool) -> bool {
    is_builtin(tool) && tool.name() == WAIT
}

/// The output of a built-in for resolved arguments that fit its input schema, or why there is none.
pub fn call(name: &str, args: &Value) -> Result<Value, String> {
    let args = Args(args);
    let output = match name {
        "set" | END => Ok(args.0.clone()),
        "filter" => lists::filter(args),
        "pick" => lists::pick(args),
        "sort" => lists::sort(args),
        "unique" => lists::unique(args),
        "flatten" => lists::flatten(args),
        "group" => lists::group(args),
        "join" => lists::join(args),
        "count" => Ok(args.elements("list")?.len().into()),
        "sum" => numbers::total(&args.column()?),
        "calculate" => numbers::calculate(args),
        "to_number" => numbers::to_number(args),
        "list_to_text" => text::list_to_text(args),
        "parse_json" => text::parse_json(args),
        "parse_csv" => text::parse_csv(args),
        "to_csv" => text::to_csv(args),
        WAIT => Ok(Value::Null),
        _ => Err(format!("There is no built-in step `{name}`.")),
    }?;
    // Each of a chain of steps can wrap or double what it is given.
    if depth(&output) > MAX_DEPTH {
        return Err(format!("The output would be nested deeper than the limit of {MAX_DEPTH} levels."));
    }
    Room::default().hold(&output)?;
    Ok(output)
}
