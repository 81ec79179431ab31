//! Answers the editor's questions: what can be written at the caret, and what a name stands for.

use leptos::prelude::*;
use planwire_builtin::Construct;
use planwire_document::{Document, Tool, trigger};
use planwire_language::Reference;
use planwire_program::{Declaration, Detail, INPUT_FIELDS, read_python, variables, write};
use planwire_python_syntax::names::identifier_for;
use planwire_python_syntax::tree::Form;
use planwire_python_syntax::vocabulary::{DICT_METHODS, GLOBALS, LIST_METHODS, STR_METHODS, members_of};
use planwire_value::schema::{Field, Kind, Schema};
use planwire_value::{Path, Segment, text::start_of};
use serde_json::{Value, json};

use super::values::{last_text, type_of};
use crate::browser::code_editor::{PROBE, Question};
use crate::state::{Editor, Runs, use_catalog};

const LONGEST_ABOUT: usize = 240;

/// Where an editor's text stands in the plan.
#[derive(Clone, Copy)]
pub enum Setting {
    /// It is the whole plan, whose steps start on these lines.
    Plan(RwSignal<Vec<usize>>),
    /// It is the code of the step with this key, or one of its arguments.
    Step(Signal<String>),
}

#[derive(Clone, Copy)]
pub struct Assistant {
    pub editor: Editor,
    pub runs: Runs,
    pub setting: Setting,
}

fn suggestion(kind: &str, label: &str, detail: &str, about: &str) -> Value {
    json!({"kind": kind, "label": label, "detail": detail, "about": start_of(about, LONGEST_ABOUT)})
}

fn pythons(names: &[&str], detail: &str) -> Vec<Value> {
    names.iter().map(|name| suggestion("python", name, detail, "")).collect()
}

fn of_field(kind: &str, field: &Field<'_>) -> Value {
    let need = if kind == "argument" && field.required { ", required" } else { "" };
    suggestion(kind, field.name, &(field.schema.label() + need), field.schema.description().unwrap_or_default())
}

fn members(schema: Schema<'_>) -> Vec<Value> {
    let methods = |kind| match kind {
        Kind::String => STR_METHODS,
        Kind::Array => LIST_METHODS,
        Kind::Object => DICT_METHODS,
        _ => &[],
    };
    let fields = Vec::from_iter(schema.fields().iter().map(|field| of_field("field", field)));
    fields.into_iter().chain(schema.kinds().into_iter().flat_map(|kind| pythons(methods(kind), "method"))).collect()
}

impl Assistant {
    pub fn answer(self, question: Question) -> Value {
        let document = self.editor.content.get();
        match question {
            Question::Surroundings => json!(self.surroundings(&document)),
            Question::Names => [names(&document), self.declarations(&document)].concat().into(),
            Question::Members(probe) => probed(&document, &probe).unwrap_or_default().into(),
            Question::Arguments(callee) => arguments(&document, &callee).into(),
            Question::Value { line, name, path } => json!(self.value(&document, line, &name, path)),
        }
    }

    /// They stand only in the whole text of a main workflow.
    fn declarations(self, document: &Document) -> Vec<Value> {
        if matches!(self.setting, Setting::Step(_)) || self.editor.open_tool().is_some() {
            return Vec::new();
        }
        let trigger = |kind| {
            let about = trigger::schema(kind)["description"].as_str().unwrap_or_default().to_owned();
            (Declaration::Trigger(kind).name(), "trigger", about)
        };
        let about = r#"The fields of the run's input, as in {"name": str, "age?": int}."#.to_owned();
        let all = trigger::Kind::ALL.map(trigger).into_iter().chain([(INPUT_FIELDS, "input", about)]);
        let free = all.filter(|(name, ..)| Declaration::named(name, document).is_some());
        free.map(|(name, detail, about)| suggestion("tool", name, detail, &about)).collect()
    }

    fn surroundings(self, document: &Document) -> (String, &'static str) {
        let Setting::Step(key) = self.setting else { return (String::new(), "") };
        let (written, index) = (write(document, Detail::Plan), document.step_index(&key.read()));
        let count = index.map_or(usize::MAX, |index| written.lines[index].saturating_sub(1));
        let above: String = written.text.split_inclusive('\n').take(count).collect();
        let margin: String = written.text[above.len()..].chars().take_while(|it| *it == ' ').collect();
        let (opening, closing) = match index.and_then(|index| document.steps()[index].form()) {
            Some(Form::Lines) => ("", ""),
            Some(Form::Loop) => ("for ", ": pass"),
            _ => ("(", ")"),
        };
        (above + &margin + opening, closing)
    }

    /// The type and the last value of a way into a variable, as the latest assignment up to `line` leaves it.
    fn value(
        self,
        document: &Document,
        line: usize,
        name: &str,
        path: Vec<Segment>,
    ) -> Option<(String, Option<String>)> {
        let is_above = |index: usize| match self.setting {
            Setting::Plan(lines) => lines.read().get(index).is_some_and(|start| *start <= line),
            Setting::Step(key) => document.step_index(&key.read()).is_none_or(|own| index <= own),
        };
        // What a loop leaves is not yet there on its own lines.
        let is_at_hand = |wire: &Reference| {
            let has_ended = |end: usize| match self.setting {
                Setting::Plan(lines) => {
                    end + 1 < document.steps().len() && lines.read().get(end + 1).is_some_and(|next| *next <= line)
                }
                Setting::Step(_) => true,
            };
            let index = document.step_index(&wire.step);
            index.is_none_or(|it| is_above(it) && (!document.steps()[it].is(Construct::EndFor) || has_ended(it)))
        };
        let (_, mut wire) = variables(document).into_iter().rfind(|(it, wire)| it == name && is_at_hand(wire))?;
        wire.path.0.extend(path);
        let (schema, value) = (type_of(document, &wire), last_text(self.editor, self.runs, &wire, true));
        (value.is_some() || !schema.kinds().is_empty()).then(|| (schema.label(), value))
    }
}

fn names(document: &Document) -> Vec<Value> {
    let sources = use_catalog().sources.get();
    let tools = sources.iter().flat_map(Document::tools).chain(document.builtins()).chain(document.tools());
    let tool = |tool: &Tool| {
        let detail = if tool.is_builtin() { "built-in step" } else { "tool" };
        suggestion("tool", &identifier_for(tool.name()), detail, tool.description())
    };
    let tools = tools.filter(|tool| Construct::named(tool.name()).is_none()).map(|it| tool(it));
    let variable =
        |(name, wire): (String, Reference)| suggestion("variable", &name, &type_of(document, &wire).label(), "");
    tools.chain(pythons(GLOBALS, "Python")).chain(variables(document).into_iter().map(variable)).collect()
}

fn arguments(document: &Document, callee: &str) -> Vec<Value> {
    let wide = use_catalog().widened_for(document, callee);
    if let Some(Declaration::Trigger(kind)) = Declaration::named(callee, &wide) {
        let schema = trigger::schema(kind);
        return Schema::new(&schema, None).fields().iter().map(|field| of_field("argument", field)).collect();
    }
    let respelt = || wide.tools().iter().find(|tool| identifier_for(tool.name()) == callee);
    // `sum(xs)` is Python's.
    let tool = wide.tool(callee).filter(|tool| !tool.is_builtin() || !GLOBALS.contains(&callee)).or_else(respelt);
    let fields = tool.map(|tool| wide.schema(tool.input_schema()).fields()).unwrap_or_default();
    fields.iter().map(|field| of_field("argument", field)).collect()
}

/// The members of the value in `probe`, whose type is inferred as that of any plan's variable is.
fn probed(document: &Document, probe: &str) -> Option<Vec<Value>> {
    let mut trial = use_catalog().widened_for(document, probe);
    let owner = probe.rsplit_once(PROBE)?.1.trim_start_matches([' ', '=', '[']).split([' ', ']']).next()?;
    if let Some(members) = members_of(owner) {
        return Some(pythons(members, owner));
    }
    let reading = read_python(probe, &trial).ok()?;
    trial.apply(&reading.edit_for(&trial)).ok()?;
    let (_, list) = variables(&trial).into_iter().rfind(|(name, _)| name == PROBE)?;
    Some(members(type_of(&trial, &list).descend(&Path(vec![Segment::Index(0)]))))
}
