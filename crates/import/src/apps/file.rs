//! An app's file as tools. A body is left as the text of its Python, which `bodies` reads.

use planwire_document::http::{Piece, pieces};
use planwire_value::Path;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::AppError;
use super::head::{self, Head};
use super::notation::{Side, schema};
use crate::{Imported, Options, overlay::lay_over};

/// The key that holds a tool's body until it is read into steps.
pub(super) const PYTHON: &str = "python";

#[derive(Deserialize)]
struct File {
    #[serde(flatten)]
    head: Head,
    /// The arguments that paths name, by name.
    #[serde(default)]
    in_paths: Map<String, Value>,
    tools: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    description: String,
    /// A method and a path, as in `GET /user`.
    call: Option<String>,
    python: Option<String>,
    #[serde(default)]
    scopes: Vec<String>,
    #[serde(default)]
    input: Map<String, Value>,
    output: Option<Value>,
    #[serde(default)]
    http: Map<String, Value>,
    paging: Option<Value>,
    read_only: Option<bool>,
    helper: Option<bool>,
    #[serde(default)]
    starts: Vec<Start>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Start {
    title: String,
    trigger: Map<String, Value>,
    /// What a webhook is sent.
    event: Option<Value>,
}

pub(crate) fn read(text: &str, options: &Options) -> Result<Imported, AppError> {
    let File { head, in_paths, tools } = head::read(text)?;
    let server = head.server_for(options)?;
    let tool = |entry: &Entry| {
        entry.tool(&head, &in_paths, &server).map_err(|cause| AppError::Tool { tool: entry.name.clone(), cause })
    };
    Ok(Imported {
        tools: tools.iter().map(tool).collect::<Result<_, _>>()?,
        needs_base_url: server.is_empty(),
        title: head.title,
        ..Imported::default()
    })
}

impl Entry {
    fn tool(&self, head: &Head, in_paths: &Map<String, Value>, server: &str) -> Result<Value, String> {
        let typed = |notation: &Value, side| schema(notation, side).map_err(|kind| format!("`{kind}` is not a type."));
        let mut tool = json!({"name": self.name, "description": self.description});
        let call = pieces(self.call.as_deref().unwrap_or_default(), true);
        let declared = |name: &str| in_paths.iter().find(|(key, _)| key.trim_end_matches('?') == name);
        let in_path = call.iter().filter_map(Piece::argument).filter_map(declared);
        let input = in_path.chain(&self.input).map(|(name, notation)| (name, notation.clone()));
        tool["input_schema"] = typed(&input.collect(), Side::Input)?;
        if let Some(output) = &self.output {
            tool["output_schema"] = typed(output, Side::Output)?;
        }
        for (key, flag) in [("read_only", self.read_only), ("helper", self.helper)] {
            if let Some(flag) = flag {
                tool[key] = flag.into();
            }
        }
        match (self.call.as_ref().and_then(|call| call.split_once(' ')), &self.python) {
            (None, Some(code)) => tool[PYTHON] = code.as_str().into(),
            (Some((method, path)), None) => {
                tool["http"] = json!({"method": method, "url": format!("{server}{}{path}", head.path)});
                lay_over(&mut tool["http"], &head.http);
                lay_over(&mut tool["http"], &self.http);
                // The file knows, so nothing is left to be guessed from the arguments' names.
                tool["paging"] = self.paging.clone().unwrap_or(false.into());
                tool["sign_in"] = head.sign_in_at(server, &self.scopes);
            }
            _ => return Err("It needs either a `call`, such as `GET /user`, or `python`.".into()),
        }
        for (index, Start { title, trigger, event }) in self.starts.iter().enumerate() {
            let mut offer = json!({"title": title, "trigger": trigger});
            if let Some(event) = event {
                offer["input_schema"] = typed(event, Side::Output)?;
            }
            Path::key("starts").join(index).set(&mut tool, offer);
        }
        Ok(tool)
    }
}
