//! The lines that are no steps: a plan's triggers, as in `on_form(path="order")`, and the fields of its input.

pub(crate) mod fields;
pub(crate) mod read;

use planwire_document::trigger::{Failure, Form, Kind, Poll, Schedule, TRIGGERS_KEY, Webhook};
use planwire_document::{Document, Edit};
use serde_json::{Map, Value, json};

/// Says the fields of the run's input.
pub const INPUT_FIELDS: &str = "input_fields";
/// Says that there is no trigger, where saying nothing would keep those that there are.
const NO_TRIGGERS: &str = "no_triggers";

/// What a line that is no step calls.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Declaration {
    Trigger(Kind),
    InputFields,
    NoTriggers,
}

impl Declaration {
    pub fn all() -> impl Iterator<Item = Self> {
        Kind::ALL.into_iter().map(Self::Trigger).chain([Self::InputFields, Self::NoTriggers])
    }

    /// A tool of the same name wins.
    pub fn named(name: &str, document: &Document) -> Option<Self> {
        Self::all().find(|declaration| declaration.name() == name && document.declared_tool(name).is_none())
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Trigger(Kind::Schedule) => "on_schedule",
            Self::Trigger(Kind::Webhook) => "on_webhook",
            Self::Trigger(Kind::Form) => "on_form",
            Self::Trigger(Kind::Poll) => "on_poll",
            Self::Trigger(Kind::Failure) => "on_failure",
            Self::InputFields => INPUT_FIELDS,
            Self::NoTriggers => NO_TRIGGERS,
        }
    }

    /// Its arguments. The first may go without its name.
    fn keys(self) -> Vec<&'static str> {
        let (first, all) = match self {
            Self::Trigger(Kind::Schedule) => ("cron", Schedule::KEYS),
            Self::Trigger(Kind::Webhook) => ("path", Webhook::KEYS),
            Self::Trigger(Kind::Form) => ("path", Form::KEYS),
            Self::Trigger(Kind::Poll) => ("tool", Poll::KEYS),
            Self::Trigger(Kind::Failure) => ("workflows", Failure::KEYS),
            Self::InputFields | Self::NoTriggers => return Vec::new(),
        };
        [first].into_iter().chain(all.iter().copied().filter(|key| *key != first)).collect()
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Preface {
    /// The entries for `triggers`. `None` if the text says nothing of them.
    pub triggers: Option<Vec<Value>>,
    /// What `input_fields` was given, with each type as its name.
    pub fields: Option<Value>,
}

impl Preface {
    pub fn is_empty(&self) -> bool {
        self.triggers.is_none() && self.fields.is_none()
    }

    /// Takes the declarations out of a list in which they stand as steps, as they do in a model's JSON.
    pub fn taken_from(steps: &mut Vec<Value>, document: &Document) -> Self {
        let mut preface = Self::default();
        steps.retain(|step| {
            let declaration = step["name"].as_str().and_then(|name| Declaration::named(name, document));
            let args = || step["args"].as_object().cloned().unwrap_or_default();
            declaration.map(|declaration| preface.declare(declaration, args())).is_none()
        });
        preface
    }

    /// The triggers and fields of `document` as [`Self::taken_from`] takes them.
    pub fn as_steps(document: &Document) -> Vec<Value> {
        let trigger = |entry: &Value| {
            let kind = Kind::ALL.into_iter().find(|kind| entry["type"] == kind.word())?;
            let args = Value::from_iter(entry.as_object()?.clone().into_iter().filter(|(key, _)| key != "type"));
            Some(json!({"name": Declaration::Trigger(kind).name(), "args": args}))
        };
        let mut steps = Vec::from_iter(document.trigger_entries().iter().filter_map(trigger));
        let fields = fields::of_input(document).filter(|_| !steps.is_empty() && !fields::is_ready_made(document));
        steps.extend(fields.map(|fields| json!({"name": INPUT_FIELDS, "args": fields})));
        steps
    }

    fn declare(&mut self, declaration: Declaration, mut args: Map<String, Value>) {
        match declaration {
            Declaration::Trigger(kind) => {
                args.shift_insert(0, "type".to_owned(), kind.word().into());
                self.triggers.get_or_insert_default().push(args.into());
            }
            Declaration::InputFields => self.fields = Some(args.into()),
            Declaration::NoTriggers => _ = self.triggers.get_or_insert_default(),
        }
    }

    /// The names of the tools that its polls call.
    pub fn polled_tools(&self) -> impl Iterator<Item = &str> {
        self.triggers.iter().flatten().filter_map(|entry| entry["tool"].as_str())
    }

    /// The edits that make these the triggers and fields of `document`. None where it has them already.
    pub fn edits_for(&self, document: &Document) -> Vec<Edit> {
        let set = |key: &str, value| Edit::SetField { key: key.to_owned(), value };
        let triggers = self.triggers.as_deref().unwrap_or_default();
        let starting = (triggers != document.trigger_entries())
            .then(|| set(TRIGGERS_KEY, (!triggers.is_empty()).then(|| triggers.into())));
        let declared = document.field("input_schema");
        let schema = self.fields.as_ref().map(|fields| fields::schema_for(fields, document));
        let typing = schema.filter(|schema| schema.as_ref() != declared).map(|schema| set("input_schema", schema));
        starting.into_iter().chain(typing).collect()
    }
}
