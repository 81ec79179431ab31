//! One call of a tool.

mod condition;
mod hints;
mod keys;
mod python;
mod repeat;

use std::sync::LazyLock;

use planwire_language::{Reference, Template, default_id};
use planwire_value::{Path, path::visit_strings, schema::excerpt};
use serde_json::{Map, Value};

pub use self::condition::{Condition, Operand, Wire};
pub(crate) use self::hints::ToolName;
use self::keys::OnError;
pub use self::keys::{DEFAULT_CONCURRENCY, StepKeys};
pub use self::python::ParsedCode;
pub use self::repeat::{DEFAULT_MAX_PAGES, DEFAULT_RETRY_DELAY_MS, Pages, Paging, Repeat, Retry};
use crate::keys::{KeyFault, Parsed, Problem};
use crate::{ITEM_ID, OUTPUT_ID};

/// The keys of a step whose strings are scanned for references.
pub const TEMPLATE_KEYS: [&str; 5] = ["args", "when", "unless", "for_each", "repeat"];

static NO_ARGS: LazyLock<Value> = LazyLock::new(|| Value::Object(Map::new()));
static NO_KEYS: LazyLock<Parsed<StepKeys>> = LazyLock::new(Parsed::default);

/// A step as it was written, however faulty, with its keys and references parsed once.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    json: Value,
    id: String,
    name: String,
    /// `None` for the many steps that have only an id, a name and arguments.
    keys: Option<Box<Parsed<StepKeys>>>,
    templates: Vec<(Path, Template)>,
    tree: python::Tree,
}

impl Step {
    pub fn new(fields: Map<String, Value>) -> Self {
        let mut templates = Vec::new();
        for (key, value) in fields.iter().filter(|(key, _)| TEMPLATE_KEYS.contains(&key.as_str())) {
            visit_strings(value, &mut Path::key(key), &mut |path, text| {
                templates.extend(Template::parse(text).map(|template| (path.clone(), template)));
            });
        }
        let text = |key: &str| fields.get(key).and_then(Value::as_str);
        let name = text("name").unwrap_or_default().to_owned();
        let id = text("id").map_or_else(|| default_id(&name), str::to_owned);
        let is_plain = fields.iter().all(|(key, value)| match key.as_str() {
            "id" | "name" => value.is_string(),
            other => other == "args" && value.is_object(),
        });
        let json = Value::Object(fields);
        let keys = (!is_plain).then(|| read_keys(&json)).filter(|keys| *keys != *NO_KEYS).map(Box::new);
        Self { json, id, name, keys, templates, tree: python::Tree::default() }
    }

    /// A call of `tool` under this id, with no arguments yet.
    pub fn call(tool: &str, id: &str) -> Self {
        let mut fields = Map::new();
        if id != default_id(tool) {
            fields.insert("id".into(), id.into());
        }
        fields.insert("name".into(), tool.into());
        fields.insert("args".into(), NO_ARGS.clone());
        Self::new(fields)
    }

    /// The step as it is exported. Always an object.
    pub fn json(&self) -> &Value {
        &self.json
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The tool's name, or `""` when the step gives none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether this is the step that maps the run's result.
    pub fn is_output(&self) -> bool {
        self.name() == OUTPUT_ID
    }

    /// The arguments as written: `{}` when absent, and not always an object.
    pub fn args(&self) -> &Value {
        self.json.get("args").unwrap_or(&NO_ARGS)
    }

    pub fn after(&self) -> impl Iterator<Item = &str> {
        self.keys().after.iter().flat_map(|ids| &ids.0).map(String::as_str)
    }

    /// Whether the step has `for_each`, well formed or not.
    pub fn is_loop(&self) -> bool {
        self.has("for_each")
    }

    /// Whether its output has each item of its `for_each` beside that item's result.
    pub fn is_paired(&self) -> bool {
        self.is_loop() && self.keys().paired == Some(true)
    }

    /// Whether the step has `repeat`, well formed or not.
    pub fn repeats(&self) -> bool {
        self.has("repeat")
    }

    /// Whether the key is there, well formed or not. As everywhere in a document, `null` counts as absent.
    pub fn has(&self, key: &str) -> bool {
        !self.json[key].is_null()
    }

    pub fn keys(&self) -> &Parsed<StepKeys> {
        self.keys.as_deref().unwrap_or(&NO_KEYS)
    }

    /// The id as it is written, where it is not left to follow from the tool's name.
    pub fn written_id(&self) -> Option<&str> {
        self.json["id"].as_str()
    }

    /// The tool whose arguments this `llm` step writes.
    pub fn described_tool(&self) -> Option<&str> {
        self.args()["arguments_for"].as_str()
    }

    pub fn continues_on_error(&self) -> bool {
        self.keys().on_error == Some(OnError::Continue)
    }

    /// Every string that holds a reference or an escape, with its place in the step, such as `args.city`.
    pub fn templates(&self) -> &[(Path, Template)] {
        &self.templates
    }

    pub fn references(&self) -> impl Iterator<Item = (&Path, &Reference)> {
        self.templates.iter().flat_map(|(path, template)| template.references().map(move |found| (path, found)))
    }

    /// The ids that this step reads, waits for, or belongs to. One may come more than once.
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        let awaited = self.references().filter(|(at, reference)| !self.is_own_reply(at, reference));
        awaited.map(|(_, reference)| reference.step.as_str()).chain(self.after()).chain(self.frames())
    }

    /// The ids in its `inside` and its `of`.
    pub fn frames(&self) -> impl Iterator<Item = &str> {
        self.keys().inside.iter().chain(&self.keys().of).map(String::as_str)
    }

    /// Whether the reference at this place means the step's latest reply, as its own id does inside `repeat`.
    pub fn is_own_reply(&self, at: &Path, reference: &Reference) -> bool {
        reference.step == self.id && at.is_under("repeat")
    }

    /// Whether the reference at this place means the current element, as `item` does in the arguments of a loop.
    pub fn is_own_item(&self, at: &Path, reference: &Reference) -> bool {
        reference.step == ITEM_ID && self.is_loop() && at.is_under("args")
    }

    /// A copy with `change` made to its JSON.
    #[must_use]
    pub fn edited(&self, change: impl FnOnce(&mut Value)) -> Self {
        let mut json = self.json.clone();
        change(&mut json);
        match json {
            Value::Object(fields) => Self::new(fields),
            _ => self.clone(),
        }
    }

    /// A copy under another id. The id is written out only where it is not the default.
    #[must_use]
    pub fn with_id(&self, id: &str) -> Self {
        let is_default = id == default_id(self.name());
        self.edited(|json| {
            let Value::Object(fields) = json else { return };
            if is_default {
                fields.shift_remove("id");
            } else if let Some(written) = fields.get_mut("id") {
                *written = id.into();
            } else {
                fields.shift_insert(0, "id".into(), id.into());
            }
        })
    }

    /// A copy that reads, and waits for, the new id of each step that `renamed` gives one for.
    #[must_use]
    pub fn with_dependencies_renamed(&self, renamed: impl Fn(&str) -> Option<String>) -> Self {
        self.edited(|json| {
            for (path, template) in &self.templates {
                let text = template.rewrite(|old| renamed(&old.step).map(|step| Reference { step, ..old.clone() }));
                path.set(json, text.into());
            }
            for waited in json.get_mut("after").and_then(Value::as_array_mut).into_iter().flatten() {
                if let Some(id) = waited.as_str().and_then(&renamed) {
                    *waited = id.into();
                }
            }
            for key in ["inside", "of"] {
                if let Some(id) = json[key].as_str().and_then(&renamed) {
                    json[key] = id.into();
                }
            }
        })
    }
}

/// Beside the fields' own faults, those of the keys that are read in place, and of two that exclude each other.
fn read_keys(json: &Value) -> Parsed<StepKeys> {
    let mut keys = Parsed::<StepKeys>::of(json);
    let should_be = |key: &str, wanted: &str| KeyFault {
        at: Path::key(key),
        problem: Problem::ShouldBe { wanted: wanted.to_owned(), given: excerpt(&json[key]) },
    };
    keys.faults.extend(json.get("id").filter(|id| !id.is_null() && !id.is_string()).map(|_| should_be("id", "text")));
    keys.faults.extend(json.get("args").filter(|args| !args.is_object()).map(|_| should_be("args", "an object")));
    if keys.for_each.is_some() && keys.repeat.is_some() {
        let problem = Problem::Other("cannot be used together with `for_each`. Keep one of the two".into());
        keys.faults.push(KeyFault { at: Path::key("repeat"), problem });
    }
    keys
}
