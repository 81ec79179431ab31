//! A tool's declaration.

mod agent;
mod endpoint;
mod keys;
mod offer;

pub use self::agent::{DEFAULT_HANDOFFS, DEFAULT_ITERATIONS};
use std::sync::{Arc, LazyLock, OnceLock};

use planwire_builtin::{self as builtin, Builtin, Effect, Work};
use serde_json::{Map, Value};

pub use self::agent::{Agent, Allowed, ToolCalls};
pub(crate) use self::keys::Steps;
pub use self::keys::{BINDING_KEYS, Binding, Body, ToolKeys};
pub use self::offer::Offer;
use crate::Step;
use crate::keys::Parsed;
use crate::pagination::{Paged, Pagination};

fn as_tools(entries: &'static [Builtin]) -> Vec<Arc<Tool>> {
    entries.iter().map(|entry| Arc::new(Tool { builtin: Some(entry), ..Tool::new(entry.declaration()) })).collect()
}

static BUILTINS: LazyLock<Vec<Arc<Tool>>> = LazyLock::new(|| as_tools(builtin::all()));
static CONSTRUCTS: LazyLock<Vec<Arc<Tool>>> = LazyLock::new(|| as_tools(builtin::constructs()));

/// The built-ins, as the tools that steps call.
pub fn builtins() -> &'static [Arc<Tool>] {
    &BUILTINS
}

pub fn builtin_named(name: &str) -> Option<&'static Arc<Tool>> {
    BUILTINS.iter().chain(&*CONSTRUCTS).find(|tool| tool.name() == name)
}

/// A tool as it was written, however faulty.
#[derive(Debug, Clone)]
pub struct Tool {
    json: Value,
    name: String,
    /// Parsed on first use, since most tools of a catalog are only listed.
    keys: OnceLock<Parsed<ToolKeys>>,
    builtin: Option<&'static Builtin>,
}

impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        self.json == other.json && self.is_builtin() == other.is_builtin()
    }
}

impl Tool {
    pub fn new(fields: Map<String, Value>) -> Self {
        let name = fields.get("name").and_then(Value::as_str).unwrap_or_default().to_owned();
        Self { json: Value::Object(fields), name, keys: OnceLock::new(), builtin: None }
    }

    pub fn keys(&self) -> &Parsed<ToolKeys> {
        self.keys.get_or_init(|| Parsed::of(&self.json))
    }

    /// `None` for a declared tool, even one with a built-in's name.
    pub fn builtin(&self) -> Option<&'static Builtin> {
        self.builtin
    }

    pub fn is_builtin(&self) -> bool {
        self.builtin.is_some()
    }

    /// How a built-in does its work.
    pub fn work(&self) -> Option<Work> {
        self.builtin.map(|entry| entry.work)
    }

    pub fn effect(&self) -> Option<Effect> {
        self.builtin?.effect()
    }

    pub fn is_wait(&self) -> bool {
        matches!(self.work(), Some(Work::Wait))
    }

    /// The tool as it is exported. Always an object.
    pub fn json(&self) -> &Value {
        &self.json
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn description(&self) -> &str {
        self.json["description"].as_str().unwrap_or_default()
    }

    pub fn input_schema(&self) -> Option<&Value> {
        self.field("input_schema")
    }

    pub fn output_schema(&self) -> Option<&Value> {
        self.field("output_schema")
    }

    /// The binding's key, and its settings as they are written.
    pub fn binding(&self) -> Option<(&'static str, &Value)> {
        BINDING_KEYS.into_iter().find_map(|key| Some((key, self.field(key)?)))
    }

    /// Whether its binding is `workflow`.
    pub fn has_body(&self) -> bool {
        self.body().is_some()
    }

    pub fn body(&self) -> Option<&Parsed<Body>> {
        if let Some(Binding::Workflow(body)) = self.keys().binding() { Some(body) } else { None }
    }

    pub fn agent(&self) -> Option<&Parsed<Agent>> {
        if let Some(Binding::Agent(agent)) = self.keys().binding() { Some(agent) } else { None }
    }

    pub fn is_agent(&self) -> bool {
        self.agent().is_some()
    }

    /// Whether it is an agent or the built-in `llm`.
    pub fn talks_to_model(&self) -> bool {
        self.is_agent() || matches!(self.work(), Some(Work::AskModel))
    }

    #[deprecated = "use `talks_to_model`"]
    pub fn thinks(&self) -> bool {
        self.talks_to_model()
    }

    pub fn needs_model(&self) -> bool {
        self.talks_to_model() || self.effect() == Some(Effect::MakeImage)
    }

    /// Whether it does its work through other tools, as a workflow or an agent does.
    pub fn calls_others(&self) -> bool {
        self.has_body() || self.is_agent()
    }

    /// The `name` of each step of its body, or an agent's tools and those that it hands off to.
    pub fn callees(&self) -> impl Iterator<Item = &str> {
        let allowed = self.agent().into_iter().flat_map(|agent| agent.allowed()).map(|allowed| allowed.name.as_str());
        self.body_steps().map(Step::name).filter(|name| !name.is_empty()).chain(allowed).chain(self.handoff_targets())
    }

    pub fn body_steps(&self) -> impl Iterator<Item = &Step> {
        self.body().into_iter().flat_map(|body| &body.steps.0).map(AsRef::as_ref)
    }

    pub fn handoff_targets(&self) -> impl Iterator<Item = &str> {
        self.agent().into_iter().flat_map(|agent| agent.handoff()).map(String::as_str)
    }

    /// How its list is paged, if its `paging` says so.
    pub fn paging(&self) -> Option<Pagination> {
        if let Some(Paged::By(paging)) = &self.keys().paging { Some((**paging).clone()) } else { None }
    }

    /// Whether its `paging` says that its list is not paged, whatever its arguments suggest.
    pub fn is_unpaged(&self) -> bool {
        matches!(self.keys().paging, Some(Paged::Not))
    }

    /// Whether the two differ at most in where the nodes of their bodies stand.
    pub(crate) fn same_but_for_layout(&self, other: &Self) -> bool {
        fn but<'a>(value: &'a Value, left_out: &'a str) -> impl Iterator<Item = (&'a String, &'a Value)> {
            value.as_object().into_iter().flatten().filter(move |(key, _)| *key != left_out)
        }
        let (one, another) = (self.json(), other.json());
        if !one["workflow"].is_object() || !another["workflow"].is_object() {
            return self == other;
        }
        but(one, "workflow").eq(but(another, "workflow"))
            && but(&one["workflow"], "layout").eq(but(&another["workflow"], "layout"))
    }

    /// The method of an `http` binding, in upper case.
    pub fn http_method(&self) -> Option<String> {
        self.keys().http.as_ref()?.method.as_deref().map(str::to_ascii_uppercase)
    }

    /// The address of an `http` binding, as it is written.
    pub fn http_url(&self) -> Option<&str> {
        self.keys().http.as_ref()?.url.as_deref()
    }

    /// Whether the method is one that only reads, whatever the document claims in `read_only`.
    pub fn has_safe_method(&self) -> bool {
        matches!(self.http_method().as_deref(), Some("GET" | "HEAD"))
    }

    pub fn is_read_only(&self) -> bool {
        self.keys().read_only.unwrap_or_else(|| self.has_safe_method())
    }

    /// Read from the JSON, since most tools of a catalog are only listed.
    pub fn is_helper(&self) -> bool {
        self.json["helper"] == true
    }

    fn field(&self, key: &str) -> Option<&Value> {
        self.json.get(key).filter(|value| !value.is_null())
    }
}
