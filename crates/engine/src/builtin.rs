//! The built-ins by name.

pub use planwire_builtin::{ASK, END, LLM, READ_FILE, WAIT};
pub use planwire_document::tool::{builtin_named as tool, builtins as tools};
use planwire_document::{Document, Step, Tool};
use serde_json::Value;

pub const NOW: &str = "now";
pub const GET_URL: &str = "get_url";
pub const HTTP_GET: &str = "http_get";
pub const SAVE_FILE: &str = "save_file";
pub const CREATE_IMAGE: &str = "create_image";
pub const GET_STATE: &str = "get_state";
pub const SET_STATE: &str = "set_state";
pub const SEARCH_KNOWLEDGE: &str = "search_knowledge";

#[deprecated = "use `Tool::is_builtin`"]
pub fn is_builtin(tool: &Tool) -> bool {
    tool.is_builtin()
}

#[deprecated = "use `Document::needs_module`"]
pub fn needs_formats(document: &Document, step: &Step) -> bool {
    document.needs_module(step)
}

#[deprecated = "use `planwire_builtin::compute`"]
pub fn call(name: &str, args: &Value) -> Result<Value, String> {
    if name == WAIT {
        Ok(Value::Null)
    } else {
        planwire_builtin::compute(name, args).map_err(|error| error.to_string())
    }
}
