//! Filling a step's references with values. Only the document's text is scanned; what is filled in stays data.

mod input;
mod lending;
mod variables;

use planwire_value::schema::shape::{Place, follow};
use std::{borrow::Cow, cell::Cell, collections::HashMap};

use planwire_connect::call::Output;
use planwire_document::{Document, INPUT_ID, ITEM_ID, Step, step::Operand};
use planwire_language::{Alternative, Channel, Part, Reference, Slot, Template};
use planwire_value::schema::{Field, Schema};
use planwire_value::text::as_text;
use planwire_value::{Path, Segment};
use serde_json::{Map, Value};

pub(crate) use self::input::Input;
use self::lending::Lending;
use crate::{Failure, RunState, StepState, holdings::Holdings, over_limit::OverLimit, value_size::Copied};

/// Why a step cannot be called.
pub(super) enum Unresolved {
    Skipped(String),
    /// A reference has no value.
    Missing(String),
    Failed(String),
}

impl From<Unresolved> for StepState {
    fn from(unresolved: Unresolved) -> Self {
        match unresolved {
            Unresolved::Skipped(reason) => Self::Skipped { reason },
            Unresolved::Missing(message) | Unresolved::Failed(message) => Self::Failed(Failure::new(message)),
        }
    }
}

/// Why a place has no value.
enum Gap {
    OverLimit(OverLimit),
    Skipped(String),
    /// `is_optional`: nothing promised that the value would be there.
    Absent {
        place: Path,
        references: String,
        is_optional: bool,
    },
}

pub(super) struct Resolver<'a> {
    document: &'a Document,
    state: &'a RunState,
    step: &'a Step,
    templates: HashMap<&'a Path, &'a Template>,
    item: Option<&'a Value>,
    own_reply: Option<&'a StepState>,
    /// Without it, the input is the state's.
    level: Option<(&'a Input, &'a Holdings)>,
    copied: Cell<Copied>,
    lending: Lending<'a>,
}

/// What one reference finds.
enum Found<'a> {
    Value(Cow<'a, Value>),
    Absent { is_optional: bool },
    Skipped(String),
}

impl<'a> Resolver<'a> {
    pub fn new(document: &'a Document, state: &'a RunState, step: &'a Step) -> Self {
        let templates = step.templates().iter().map(|(place, template)| (place, template)).collect();
        let (item, own_reply, level, copied, lending) = Default::default();
        Self { document, state, step, templates, item, own_reply, level, copied, lending }
    }

    pub fn in_level(self, input: &'a Input, holdings: &'a Holdings) -> Self {
        Self { level: Some((input, holdings)), ..self }
    }

    pub fn with_item(self, item: Option<&'a Value>) -> Self {
        Self { item, ..self }
    }

    /// `reply` is what the step's own id then means.
    pub fn with_own_reply(self, reply: &'a StepState) -> Self {
        Self { own_reply: Some(reply), ..self }
    }

    pub fn args(&self) -> Result<Value, Unresolved> {
        self.copy(self.resolve(self.step.args(), Path::args())?).map_err(|gap| self.explain(gap))
    }

    pub fn operand(&self, operand: &Operand) -> Result<Cow<'a, Value>, Unresolved> {
        self.resolve(&operand.value, operand.at.clone())
    }

    fn resolve(&self, written: &Value, mut place: Path) -> Result<Cow<'a, Value>, Unresolved> {
        self.value(written, &mut place).map_err(|gap| self.explain(gap))
    }

    fn explain(&self, gap: Gap) -> Unresolved {
        match gap {
            Gap::OverLimit(limit) => Unresolved::Failed(limit.to_string()),
            Gap::Skipped(reason) if self.step.is_output() => {
                Unresolved::Failed(format!("A required part of the result has no value. {reason}"))
            }
            Gap::Skipped(reason) => Unresolved::Skipped(reason),
            Gap::Absent { place, references, .. } => Unresolved::Missing(format!(
                "`{}` needs {references}, which has no value. Wire another field, or give a fallback with `??`.",
                place.label()
            )),
        }
    }

    /// What is owned was counted when it was made.
    fn copy(&self, value: Cow<'_, Value>) -> Result<Value, Gap> {
        if let Cow::Borrowed(borrowed) = value {
            self.count(borrowed)?;
        }
        Ok(value.into_owned())
    }

    fn count(&self, value: &Value) -> Result<(), Gap> {
        self.copied.set(self.copied.get().and(value).map_err(Gap::OverLimit)?);
        self.level
            .map_or(Ok(()), |(_, holdings)| holdings.has_room_for(self.copied.get().memory).map_err(Gap::OverLimit))
    }

    fn value(&self, written: &Value, place: &mut Path) -> Result<Cow<'a, Value>, Gap> {
        let mut child = |segment: Segment, written: &Value| {
            place.0.push(segment);
            let value = match self.value(written, place) {
                Err(gap) if self.leaves_out(place, &gap) => None,
                Ok(value) if value.is_null() && self.none_means_absent(place) => None,
                other => Some(other.and_then(|value| self.lend_or_copy(place, value))),
            };
            place.0.pop();
            value
        };
        match written {
            Value::Array(items) => all(items.iter().enumerate().filter_map(|(index, item)| child(index.into(), item)))
                .map(|items| Cow::Owned(items.into())),
            Value::Object(fields) => {
                let filled = fields.iter().filter_map(|(key, field)| {
                    Some(child(key.as_str().into(), field)?.map(|value| (key.clone(), value)))
                });
                all(filled).map(|fields| Cow::Owned(fields.into_iter().collect()))
            }
            _ => self
                .templates
                .get(place)
                .map_or_else(|| Ok(Cow::Owned(written.clone())), |template| self.fill(template, place)),
        }
    }

    /// As in a Python function, `None` for an optional argument that takes no `null` is the same as not giving it.
    fn none_means_absent(&self, place: &Path) -> bool {
        let is_python =
            |wire: &Reference| self.document.step(&wire.step).is_some_and(|step| step.construct().is_some());
        let refuses_null = |target: Place<'_>| {
            target.is_optional && target.shapes.iter().all(|shape| shape.kind.is_some() && !shape.is_null())
        };
        let target = || follow(self.document.args_schema(self.step), &place.within_args()?).ok();
        self.templates.get(place).is_some_and(|text| text.references().any(is_python))
            && target().is_some_and(refuses_null)
    }

    fn leaves_out(&self, place: &Path, gap: &Gap) -> bool {
        let Some(Path(within)) = place.within_args() else { return false };
        let Some((Segment::Key(key), parent)) = within.split_last() else { return false };
        let field = declared(parent.iter().fold(self.document.args_schema(self.step), Schema::child), key);
        match gap {
            Gap::OverLimit(_) => false,
            Gap::Skipped(_) => self.step.is_output() && !field.is_some_and(|field| field.required),
            Gap::Absent { place: wired, is_optional, .. } => {
                *is_optional && wired == place && field.is_some_and(|field| !field.required)
            }
        }
    }

    fn fill(&self, template: &Template, place: &Path) -> Result<Cow<'a, Value>, Gap> {
        if let Some(slot) = template.whole() {
            return self.slot(slot, place, true);
        }
        let parts = template.parts.iter().map(|part| match part {
            Part::Text(text) => Ok(text.clone()),
            Part::Slot(slot) => self.slot(slot, place, false).map(|value| as_text(&value)),
        });
        all(parts).map(|parts| Cow::Owned(parts.concat().into()))
    }

    fn slot(&self, slot: &Slot, place: &Path, is_whole: bool) -> Result<Cow<'a, Value>, Gap> {
        let (mut skip, mut ran, mut is_null, mut is_optional) = (None, Vec::new(), false, is_whole);
        for alternative in &slot.alternatives {
            let reference = match alternative {
                Alternative::Literal { value, .. } if is_whole || !value.is_null() => {
                    return Ok(Cow::Owned(value.clone()));
                }
                Alternative::Literal { .. } => continue,
                Alternative::Reference { reference, .. } => reference,
            };
            match self.find(reference) {
                Found::Value(value) if !value.is_null() => {
                    // What is borrowed whole may never be copied.
                    if !is_whole || matches!(value, Cow::Owned(_)) {
                        self.count(&value)?;
                    }
                    return Ok(value);
                }
                Found::Value(_) => is_null = true,
                Found::Absent { is_optional: may_be_absent } => is_optional &= may_be_absent,
                Found::Skipped(reason) => {
                    skip.get_or_insert(reason);
                    continue;
                }
            }
            ran.push(format!("`{reference}`"));
        }
        match skip {
            Some(reason) if ran.is_empty() => Err(Gap::Skipped(reason)),
            _ if is_null && is_whole => Ok(Cow::Owned(Value::Null)),
            _ => Err(Gap::Absent { place: place.clone(), references: ran.join(" or "), is_optional }),
        }
    }

    fn find(&self, reference: &Reference) -> Found<'a> {
        let Reference { step, channel, path } = reference;
        let schema = || match self.document.tool(self.step.name()).filter(|_| step == self.step.id()) {
            Some(own) => self.document.schema(own.output_schema()),
            None => self.document.output_schema_of(step).unwrap_or(Schema::ANY),
        };
        if step == INPUT_ID && *channel == Channel::Output {
            let Some((input, _)) = self.level else { return descend((&self.state.input, 0), path, schema()) };
            return match descend(input.root_of(path), path, schema()) {
                Found::Value(value) => Found::Value(input.completed(path, value)),
                other => other,
            };
        }
        if let Some(item) = self.item.filter(|_| step == ITEM_ID && *channel == Channel::Output) {
            return descend((item, 0), path, self.document.item_schema(self.step).unwrap_or(Schema::ANY));
        }
        let own_reply = self.own_reply.filter(|_| step == self.step.id());
        let state = own_reply.or_else(|| self.state.steps.get(self.document.step_index(step)?));
        let skipped = |what: &str| Found::Skipped(format!("It reads `{reference}`, and `{step}` {what}."));
        let within = |value: Value, path: &Path| match path.get(&value) {
            Some(found) => Found::Value(Cow::Owned(found.clone())),
            None => Found::Absent { is_optional: true },
        };
        match (state, channel) {
            (Some(StepState::Done(output)), Channel::Output) => descend((&output.value, 0), path, schema()),
            (Some(StepState::Done(output)), Channel::Status) => within(output.status.into(), path),
            (Some(StepState::Done(output)), Channel::Headers) => within(headers(output), &lower_case(path)),
            (Some(StepState::Done(_)), Channel::Error) => skipped("succeeded"),
            (Some(StepState::Failed(failure)), Channel::Error) => within(failure.message.as_str().into(), path),
            (Some(StepState::Failed(_)), _) => skipped("failed"),
            (Some(StepState::Skipped { .. }), _) => skipped("was skipped"),
            _ => Found::Absent { is_optional: false },
        }
    }
}

/// Every value, or one gap. A skip outranks an absence, since a step that is skipped needs no value.
fn all<T>(results: impl Iterator<Item = Result<T, Gap>>) -> Result<Vec<T>, Gap> {
    let (mut values, mut absence) = (Vec::new(), None);
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(gap @ (Gap::Skipped(_) | Gap::OverLimit(_))) => return Err(gap),
            Err(absent) => absence = absence.or(Some(absent)),
        }
    }
    absence.map_or(Ok(values), Err)
}

fn declared<'a>(parent: Schema<'a>, key: &str) -> Option<Field<'a>> {
    parent.fields().into_iter().find(|field| field.name == key)
}

/// `value` is what the first `walked` segments of the path lead to.
fn descend<'a>((mut value, walked): (&'a Value, usize), path: &Path, schema: Schema<'_>) -> Found<'a> {
    for (depth, segment) in path.0.iter().enumerate().skip(walked) {
        let field = |key| declared(path.0[..depth].iter().fold(schema, Schema::child), key);
        value = match segment {
            _ if value.is_null() && depth > 0 => return Found::Absent { is_optional: true },
            Segment::Index(index) => match value.get(index) {
                Some(item) => item,
                None => return Found::Absent { is_optional: false },
            },
            Segment::Key(key) => match value.get(key) {
                Some(Value::Null) if field(key).is_some_and(|field| field.null_means_absent()) => {
                    return Found::Absent { is_optional: true };
                }
                Some(child) => child,
                None => {
                    let is_optional = value.is_object() && !field(key).is_some_and(|field| field.required);
                    return Found::Absent { is_optional };
                }
            },
        };
    }
    Found::Value(Cow::Borrowed(value))
}

/// A repeated header's values are joined with commas, as a browser gives them.
fn headers(output: &Output) -> Value {
    let mut joined = Map::new();
    for (name, value) in &output.headers {
        let earlier = joined.get(name).and_then(Value::as_str);
        let value = earlier.map_or_else(|| value.clone(), |earlier| format!("{earlier}, {value}"));
        joined.insert(name.clone(), value.into());
    }
    Value::Object(joined)
}

fn lower_case(path: &Path) -> Path {
    let lowered = |segment: &Segment| match segment {
        Segment::Key(key) => Segment::Key(key.to_ascii_lowercase()),
        Segment::Index(_) => segment.clone(),
    };
    Path(path.0.iter().map(lowered).collect())
}
