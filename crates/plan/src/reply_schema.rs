//! The JSON Schema that a plan is written to.
//!
//! Local servers compile it into a grammar, and crash on some keywords and on large grammars. So it is built afresh
//! from a few safe keywords, never copied from a tool, and it says less when there is too much to say.

use planwire_connect::model::{GRAMMAR_BYTES, MOST_NAMES, grammar_bytes, is_plain};
use planwire_document::{Document, OUTPUT_ID, Tool, pin::PIN};
use planwire_program::Declaration;
use planwire_value::schema::{Kind, Schema};
use serde_json::{Map, Value, json};

use crate::difference::KEYS as STEP_KEYS;

const DEEPEST: usize = 4;

/// `verdicts` are the calls that are words to the planner.
pub(super) fn for_tools(tools: &[&Tool], catalog: &Document, verdicts: &[&str], is_revision: bool) -> Value {
    let words = verdicts.iter().copied().chain(Declaration::all().map(|declaration| -> &str { declaration.name() }));
    let others: Vec<&str> = catalog.builtins().map(|tool| tool.name()).chain(words).collect();
    let tools = tools.iter().map(|tool| (tool.name(), catalog.schema(tool.input_schema())));
    let output = catalog.field("output_schema").map(|schema| (OUTPUT_ID, catalog.schema(Some(schema))));
    let calls: Vec<(&str, Schema<'_>)> = tools.chain(output).collect();

    // A revision has to be able to say again whatever its steps say now.
    let held = |key: &&str| is_revision && catalog.steps().iter().any(|step| step.json().get(key).is_some());
    let keys = STEP_KEYS.into_iter().filter(|key| !["name", "args", "id", "after", PIN].contains(key)).filter(held);
    let mut grammar = Grammar { room: GRAMMAR_BYTES, keys: keys.collect() };
    let typed: Option<Vec<Value>> = calls.iter().map(|(name, args)| grammar.call(name, *args)).collect();
    let step = typed.map_or_else(
        || {
            let names: Vec<&str> = calls.iter().map(|(name, _)| *name).chain(others.iter().copied()).collect();
            let can_list = names.len() <= MOST_NAMES && names.iter().all(|name| is_plain(name));
            let name = if can_list { json!({"type": "string", "enum": names}) } else { json!({"type": "string"}) };
            grammar.step(name, json!({"type": "object"}))
        },
        |mut branches| {
            branches.push(grammar.step(json!({"type": "string", "enum": others}), json!({"type": "object"})));
            json!({"anyOf": branches})
        },
    );
    json!({
        "type": "object",
        "properties": {"steps": {"type": "array", "minItems": 1, "items": step}},
        "required": ["steps"],
        "additionalProperties": false,
        "$defs": {"any": {"anyOf": [
            {"type": ["string", "number", "boolean", "null"]},
            {"type": "object"},
            {"type": "array", "items": any()},
        ]}},
    })
}

/// `{}` would do in JSON Schema, but grammar compilers read it as "any object".
fn any() -> Value {
    json!({"$ref": "#/$defs/any"})
}

/// Each method gives `None` once the grammar would be too large.
struct Grammar {
    room: usize,
    /// What a step may have beyond the usual.
    keys: Vec<&'static str>,
}

impl Grammar {
    /// The name comes first, so that the model has chosen the tool before it writes arguments.
    fn step(&self, name: Value, args: Value) -> Value {
        let mut properties = json!({"name": name, "args": args, "id": {"type": "string"}, "when": any(), "for_each": {"type": "string"}});
        self.keys.iter().for_each(|key| properties[key] = any());
        json!({"type": "object", "properties": properties, "required": ["name", "args"], "additionalProperties": false})
    }

    fn spend(&mut self, path_bytes: usize) -> Option<()> {
        self.room = self.room.checked_sub(grammar_bytes(path_bytes))?;
        Some(())
    }

    fn call(&mut self, name: &str, args: Schema<'_>) -> Option<Value> {
        is_plain(name).then_some(())?;
        self.spend(name.len() + "name args id when for_each".len())?;
        self.spend(0)?;
        (0..self.keys.len()).try_for_each(|_| self.spend(0))?;
        let args = self.object(args, 0, 0)?;
        Some(self.step(json!({"type": "string", "enum": [name]}), args))
    }

    fn object(&mut self, schema: Schema<'_>, path_bytes: usize, depth: usize) -> Option<Value> {
        let fields = schema.fields();
        let allows_more = ["additionalProperties", "patternProperties"]
            .iter()
            .any(|keyword| schema.keyword(keyword).is_some_and(|more| *more != false));
        if allows_more || schema.keyword("properties").is_none() || !fields.iter().all(|field| is_plain(field.name)) {
            return Some(json!({"type": "object"}));
        }
        let mut properties = Map::new();
        for field in &fields {
            properties.insert(field.name.to_owned(), self.value(field.schema, path_bytes + field.name.len(), depth)?);
        }
        let required: Vec<&str> = fields.iter().filter(|field| field.required).map(|field| field.name).collect();
        Some(json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}))
    }

    /// A string is allowed everywhere, since any value may be a reference. Finer rules are left to the checker.
    fn value(&mut self, schema: Schema<'_>, path_bytes: usize, depth: usize) -> Option<Value> {
        self.spend(path_bytes)?;
        let or_reference = |literal: Value| json!({"anyOf": [literal, {"type": "string"}]});
        let (below, deeper) = (path_bytes + "-0-item".len(), depth + 1);
        Some(match schema.kind().filter(|_| depth < DEEPEST) {
            Some(Kind::String) => json!({"type": "string"}),
            Some(kind @ (Kind::Integer | Kind::Number | Kind::Boolean)) => json!({"type": [kind.word(), "string"]}),
            Some(Kind::Object) => or_reference(self.object(schema, below, deeper)?),
            Some(Kind::Array) => {
                let items = schema.items().filter(|_| schema.keyword("prefixItems").is_none()).unwrap_or(Schema::ANY);
                or_reference(json!({"type": "array", "items": self.value(items, below, deeper)?}))
            }
            Some(Kind::Null) | None => any(),
        })
    }
}
