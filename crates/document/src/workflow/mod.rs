//! The workflow document. A clone shares nearly all its memory with the original, which makes undo cheap.

mod blocks;
mod body;
mod calls;
mod inferred;
mod read;
mod team;
mod write;

pub use self::blocks::{Blocks, MAX_FRAMES};
pub use self::inferred::Inferred;
use std::{collections::HashMap, sync::Arc};

use indexmap::{IndexMap, IndexSet};
use planwire_builtin as builtin;
use planwire_value::Path;
use planwire_value::schema::{Schema, Validator, Violation};
use serde_json::Value;

pub(crate) use self::inferred::Types;
pub use self::{body::MAX_NESTING, read::DocumentError, write::used_definitions};
use crate::tool::{builtin_named, builtins};
use crate::{OUTPUT_ID, RESERVED_IDS, Step, Tool, fresh_id};

/// The format of a workflow without Python or triggers, which every release reads.
pub const FORMAT_VERSION: u64 = 1;
pub const NEWEST_FORMAT: u64 = 2;

/// The field that holds, by id, the deleted steps that something still names.
pub const DELETED_KEY: &str = "deleted";

/// A node's top left corner on the canvas.
pub type Position = [f64; 2];

/// Steps are addressed by *key*. A step's key is its id, unless an earlier step or the format has taken that id: then
/// it is `id#2`, `id#3` and so on. So even a document with duplicate ids can be drawn and mended.
#[derive(Debug, Clone, PartialEq)]
pub struct Document {
    /// Top-level fields in their written order. `steps`, `tools` and `layout` only hold their places here.
    pub(crate) fields: IndexMap<String, Arc<Value>>,
    pub(crate) steps: Vec<Arc<Step>>,
    keys: Arc<IndexSet<Arc<str>>>,
    tools: Arc<Vec<Arc<Tool>>>,
    tool_index: Arc<HashMap<String, usize>>,
    writers: calls::Writers,
    pub(crate) layout: Arc<IndexMap<Arc<str>, Position>>,
    pub(crate) types: Types,
    validator: Validator,
}

impl Default for Document {
    fn default() -> Self {
        Self {
            fields: IndexMap::from([
                ("planwire".to_owned(), Arc::new(FORMAT_VERSION.into())),
                ("steps".to_owned(), Arc::default()),
            ]),
            steps: Vec::new(),
            keys: Arc::default(),
            tools: Arc::default(),
            tool_index: Arc::default(),
            writers: calls::Writers::default(),
            layout: Arc::default(),
            types: Types::default(),
            validator: Validator::default(),
        }
    }
}

impl Document {
    /// A top-level field other than `steps`, `tools` and `layout`. `null` counts as absent.
    pub fn field(&self, key: &str) -> Option<&Value> {
        self.shared_field(key).map(Arc::as_ref)
    }

    /// As [`Self::field`]. The pointer stays the same until an edit changes the field, so it can key a cache.
    pub fn shared_field(&self, key: &str) -> Option<&Arc<Value>> {
        self.fields.get(key).filter(|value| !value.is_null())
    }

    pub fn name(&self) -> Option<&str> {
        self.field("name")?.as_str()
    }

    pub fn task(&self) -> Option<&str> {
        self.field("task")?.as_str()
    }

    pub fn steps(&self) -> &[Arc<Step>] {
        &self.steps
    }

    pub fn keyed_steps(&self) -> impl Iterator<Item = (&Arc<str>, &Arc<Step>)> {
        self.keys.iter().zip(&self.steps)
    }

    pub fn step_index(&self, key: &str) -> Option<usize> {
        self.keys.get_index_of(key)
    }

    pub fn step(&self, key: &str) -> Option<&Arc<Step>> {
        self.steps.get(self.step_index(key)?)
    }

    pub fn tools(&self) -> &[Arc<Tool>] {
        &self.tools
    }

    /// The tool that a step of this name calls: the declared one, or else a built-in.
    pub fn tool(&self, name: &str) -> Option<&Arc<Tool>> {
        self.declared_tool(name).or_else(|| builtin_named(name))
    }

    /// The built-ins whose names no declared tool has taken.
    pub fn builtins(&self) -> impl Iterator<Item = &Arc<Tool>> {
        builtins().iter().filter(|tool| self.declared_tool(tool.name()).is_none())
    }

    pub fn declared_tool(&self, name: &str) -> Option<&Arc<Tool>> {
        self.tools.get(*self.tool_index.get(name)?)
    }

    pub fn position(&self, key: &str) -> Option<Position> {
        self.layout.get(key).copied()
    }

    pub fn positions(&self) -> impl Iterator<Item = (&str, Position)> {
        self.layout.iter().map(|(key, position)| (&**key, *position))
    }

    /// The schemas that the tools share.
    pub fn definitions(&self) -> Option<&Arc<Value>> {
        self.shared_field("definitions")
    }

    /// Shared with its clones, edits and bodies, so that the checker and all runs compile each schema once.
    pub fn validator(&self) -> &Validator {
        &self.validator
    }

    /// How `value` departs from a schema that may use the shared definitions.
    pub fn violations(&self, schema: &Value, value: &Value) -> Vec<Violation> {
        self.violations_beside(schema, value, &[])
    }

    /// As [`Self::violations`], whatever may come to stand in the `unknown` places.
    pub fn violations_beside(&self, schema: &Value, value: &Value, unknown: &[Path]) -> Vec<Violation> {
        self.validator.compile(self.definitions(), schema).violations(self.schema(Some(schema)), value, unknown)
    }

    /// Compiles the schemas of the tools in use, which a run would otherwise do while other calls' clocks run.
    pub fn compile_schemas(&self) {
        for tool in self.called_tools() {
            self.validator.prepare(self.definitions(), tool, Tool::input_schema);
            self.validator.prepare(self.definitions(), tool, Tool::output_schema);
        }
        for own in ["input_schema", "output_schema"].into_iter().filter_map(|key| self.shared_field(key)) {
            self.validator.prepare(self.definitions(), own, |schema| Some(schema));
        }
    }

    /// `wanted` made into a valid id that no step has, and that the readers of a deleted one would not take for it.
    pub fn fresh_id(&self, wanted: &str) -> String {
        let deleted = self.deleted_ids();
        fresh_id(wanted, |id| self.keys.contains(id) || deleted.contains(id))
    }

    /// The ids of the steps that were deleted while something named them, and have not come back.
    pub fn deleted_ids(&self) -> IndexSet<&str> {
        let listed = self.field(DELETED_KEY).and_then(Value::as_object).into_iter().flatten();
        listed.map(|(id, _)| id.as_str()).filter(|id| !self.keys.contains(*id)).collect()
    }

    /// A schema of this document, with its shared definitions at hand. `None` means any value.
    pub fn schema<'a>(&'a self, root: Option<&'a Value>) -> Schema<'a> {
        root.map_or(Schema::ANY, |root| Schema::new(root, self.field("definitions")))
    }

    /// Whether the step is the built-in `end`, or an early `return`.
    pub fn is_end(&self, step: &Step) -> bool {
        self.calls_builtin(step, builtin::END) || step.is(builtin::Construct::Return)
    }

    /// What a step's `args` must fit.
    pub fn args_schema(&self, step: &Step) -> Schema<'_> {
        if step.is_whole() {
            return Schema::ANY;
        }
        if self.gives_result(step) {
            return self.schema(self.field("output_schema"));
        }
        self.schema(self.tool(step.name()).and_then(|tool| tool.input_schema()))
    }

    /// Whether the two differ in their layout at most. It compares pointers first, so it is quick after a move.
    pub fn same_but_for_layout(&self, other: &Self) -> bool {
        fn same<T: PartialEq>(left: &Arc<T>, right: &Arc<T>) -> bool {
            Arc::ptr_eq(left, right) || left == right
        }
        let covers = |one: &Self, another: &Self| {
            one.fields.iter().all(|(key, value)| {
                key == "layout"
                    || key == "planwire"
                    || another.fields.get(key).is_some_and(|theirs| same(value, theirs))
            })
        };
        let same_tools = || {
            let mut pairs = self.tools.iter().zip(other.tools.iter());
            self.tools.len() == other.tools.len()
                && pairs.all(|(left, right)| Arc::ptr_eq(left, right) || left.same_but_for_layout(right))
        };
        self.steps.len() == other.steps.len()
            && self.steps.iter().zip(&other.steps).all(|(left, right)| same(left, right))
            && (Arc::ptr_eq(&self.tools, &other.tools) || same_tools())
            && covers(self, other)
            && covers(other, self)
    }

    /// Whether its steps, or those of its tools, have Python in them.
    pub fn uses_python(&self) -> bool {
        // A look at the JSON spares the tools of a large catalog their parsing.
        let with_bodies = self.tools.iter().filter(|tool| tool.json().get("workflow").is_some());
        self.steps
            .iter()
            .map(AsRef::as_ref)
            .chain(with_bodies.flat_map(|tool| tool.body_steps()))
            .any(Step::uses_python)
    }

    /// Whether no step has been added, removed or renamed between the two. It compares pointers alone.
    pub fn has_same_keys(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.keys, &other.keys)
    }

    /// Past the edits, for a document that is still being put together.
    pub fn set_steps(&mut self, steps: Vec<Arc<Step>>) {
        let mut keys: IndexSet<Arc<str>> = IndexSet::with_capacity(steps.len());
        let mut repeats: HashMap<&str, usize> = HashMap::new();
        for step in &steps {
            let id = step.id();
            let is_reserved = RESERVED_IDS.contains(&id) && !(id == OUTPUT_ID && step.is_output());
            let mut is_placed = !is_reserved && keys.insert(id.into());
            while !is_placed {
                let repeat = repeats.entry(id).or_insert(1);
                *repeat += 1;
                is_placed = keys.insert(format!("{id}#{repeat}").into());
            }
        }
        self.keys = Arc::new(keys);
        self.steps = steps;
        self.types = Types::default();
    }

    /// As [`Self::set_steps`]. A new field goes ahead of the steps.
    pub fn put_before_steps(&mut self, key: &str, value: Arc<Value>) {
        let place = self.fields.get_index_of(key).or(self.fields.get_index_of("steps")).unwrap_or_default();
        self.fields.insert_before(place, key.to_owned(), value);
        self.types = Types::default();
    }

    /// As [`Self::set_steps`].
    pub fn remove_field(&mut self, key: &str) {
        self.fields.shift_remove(key);
        self.types = Types::default();
    }

    /// As [`Self::set_steps`].
    pub fn set_tools(&mut self, tools: Vec<Arc<Tool>>) {
        // Reversed, so that the first of two tools with one name is the one found.
        let index = tools.iter().enumerate().rev().map(|(index, tool)| (tool.name().to_owned(), index));
        self.tool_index = Arc::new(index.collect());
        self.tools = Arc::new(tools);
        self.writers = calls::Writers::default();
        self.types = Types::default();
    }
}
