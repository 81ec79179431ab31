//! One workflow as the MCP tool that a client sees.

use std::path::Path;

use planwire_check::{Checked, review::Review};
use planwire_document::{Document, fresh_id};
use planwire_run::cases::{Attended, Need};
use planwire_run::{Run, RunOptions};
use planwire_value::schema::{drop_default_nulls, some_of};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::Value;

use super::result_schema::result_schema;
use super::server_args::ServerArgs;
use super::standalone::{WRAPPER, input_schema, is_wrapped};
use crate::commands::{check::report_and_refuse_errors, run::answers::Answers, run::disk::Disk};
use crate::terminal::{Failure, note};
use crate::tools::name_hosts;

/// Model APIs take names of 64 characters, and this leaves room for a number.
const LONGEST_STEM: usize = 56;

pub struct Offer {
    pub disk: Disk,
    pub checked: Checked<'static>,
    pub tool: Tool,
    /// Why every call is refused.
    pub refusal: Option<String>,
}

impl Offer {
    /// Fails for a workflow that `run` would refuse whatever its input.
    pub fn new(
        path: &Path,
        document: &'static Document,
        args: &ServerArgs,
        options: &RunOptions,
        others: &[Self],
    ) -> Result<Self, Failure> {
        if document.steps().is_empty() {
            return Err(Failure::usage("It has no steps. A file of tools goes with --tools."));
        }
        let checked = report_and_refuse_errors(document, &[])?;
        document.compile_schemas();
        let review = Run::preview(document, options, &args.tools.programs())
            .map_err(|refusal| args.tools.failure(refusal, document))?;
        name_hosts(&review, &args.model);
        let name = fresh_id(&stem(path), |name| others.iter().any(|other| other.tool.name == name));
        let refusal = refusal(document, args.yes);
        if let Some(refusal) = &refusal {
            note(&format!("Calls of `{name}` will be refused. {refusal}"));
        }
        let description = description(document, &name, &review, refusal.as_deref());
        let annotations =
            ToolAnnotations::new().read_only(review.writes.is_empty()).open_world(!review.hosts.is_empty());
        let mut tool = Tool::new(name, description, input_schema(document)).with_annotations(annotations);
        tool.title = document.name().map(str::to_owned);
        tool.output_schema = result_schema(document).map(Into::into);
        Ok(Self { disk: Disk::new(args.disk.clone(), Some(path)), checked, tool, refusal })
    }

    /// The run's input for a call's arguments, unless they lack the one that wraps it.
    pub fn input(&self, mut arguments: JsonObject) -> Option<Value> {
        if is_wrapped(self.checked.document()) { arguments.remove(WRAPPER) } else { Some(arguments.into()) }
    }

    /// Without the nulls that count as absent to Planwire, but would not fit the schema for a client.
    pub fn result(&self, result: &Value) -> Value {
        let (document, mut result) = (self.checked.document(), result.clone());
        drop_default_nulls(document.schema(document.field("output_schema")), &mut result);
        result
    }
}

/// The file's name, in the letters that every client takes.
fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let words = stem.split(|next: char| !next.is_ascii_alphanumeric() && !"_-".contains(next));
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    name.truncate(LONGEST_STEM);
    if name.is_empty() { "workflow".to_owned() } else { name }
}

fn refusal(document: &Document, yes: bool) -> Option<String> {
    // What `--yes` cannot settle comes first, so that it is not advised in vain.
    let first_open = |yes| Answers::only_yes(yes, document).open_steps(document).next();
    let Attended { path, step, need } = first_open(true).or_else(|| first_open(yes))?;
    let (what, advice) = match need {
        Need::Approval => ("approval", "Start the server with --yes to approve every call"),
        Need::Answer if !step.args()["default"].is_null() => {
            ("a person's answer", "Start the server with --yes to take its default")
        }
        Need::Answer => ("a person's answer", "Make the answer a field of the workflow's input"),
        Need::File => ("a person to pick a file", "Make the file's text a field of the workflow's input"),
    };
    Some(format!("The step `{path}` needs {what}, and this server has nobody to ask. {advice}."))
}

fn description(document: &Document, name: &str, review: &Review, refusal: Option<&str>) -> String {
    let task = document.task().map(str::trim).filter(|task| !task.is_empty());
    let purpose = || format!("Runs the workflow “{}”.", document.name().unwrap_or(name));
    let mut lines = vec![task.map_or_else(purpose, str::to_owned)];
    if !review.hosts.is_empty() {
        lines.push(format!("Calls: {}", review.hosts.join(", ")));
    }
    if !review.writes.is_empty() {
        lines.push(format!("Steps that write: {}", some_of(review.writes.iter().map(|write| write.step.clone()))));
    }
    lines.extend(refusal.map(|refusal| format!("Every call is refused. {refusal}")));
    lines.join("\n")
}
