//! Which ports a node shows: its schemas' fields, unfolded down to each wire, the important ones first.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;
use planwire_document::Step;
use planwire_language::{Channel, Part, Template};
use planwire_value::schema::{Kind, Schema};
use planwire_value::{Path, Segment};
use serde_json::Value;

use crate::node::{Folds, Place, Port};

/// With more fields than this at one level, the rest wait behind "more".
const FIELDS_SHOWN: usize = 8;
const DEEPEST: u8 = 6;
const LONGEST_PREVIEW: usize = 20;

/// The places in a node's results that other steps read.
pub(crate) type Reads = BTreeSet<(Channel, Path)>;

/// How many fields of a long list get a row though they are neither wired, required nor set.
#[derive(Clone, Copy)]
pub(crate) enum Fill {
    /// As many as it takes to have this many rows.
    UpTo(usize),
    /// All at the top, and few below.
    Variables,
}

impl Fill {
    pub const USUAL: Self = Self::UpTo(FIELDS_SHOWN - 2);
    /// A plan with frames has to fit more on the screen.
    pub const SPARSE: Self = Self::UpTo(3);
}

struct Child<'a> {
    segment: Segment,
    schema: Schema<'a>,
    required: bool,
}

/// Collects the rows of one side of a node.
pub(crate) struct Side<'a> {
    folds: &'a Folds,
    /// The step whose arguments are listed, or `None` when results of `channel` are.
    step: Option<&'a Step>,
    channel: Channel,
    fill: Fill,
    wired: BTreeSet<&'a Path>,
    pub ports: Vec<Port>,
    pub hidden: usize,
}

impl<'a> Side<'a> {
    pub fn arguments(step: &'a Step, schema: Schema<'a>, folds: &'a Folds) -> Self {
        Self::some_arguments(step, schema, folds, &|_| true, Fill::USUAL)
    }

    /// The arguments that are `wanted`, and those that are wired.
    pub fn some_arguments(
        step: &'a Step,
        schema: Schema<'a>,
        folds: &'a Folds,
        wanted: &dyn Fn(&Path) -> bool,
        fill: Fill,
    ) -> Self {
        let wired = step.references().map(|(at, _)| at).collect();
        let mut side =
            Self { folds, step: Some(step), channel: Channel::Output, fill, wired, ports: Vec::new(), hidden: 0 };
        let mut children = side.children(&Path::args(), schema);
        children.retain(|child| {
            let at = Path::args().join(child.segment.clone());
            wanted(&at) || side.wired_within(&at).next().is_some()
        });
        side.add_children(&Path::args(), children, 0);
        side
    }

    /// `extra_channels` are offered when the node shows everything; any channel that is read has a port anyway.
    pub fn results(
        schema: Schema<'a>,
        reads: &'a Reads,
        folds: &'a Folds,
        extra_channels: &[Channel],
        fill: Fill,
    ) -> Self {
        let mut side = Self {
            folds,
            step: None,
            channel: Channel::Output,
            fill,
            wired: BTreeSet::new(),
            ports: Vec::new(),
            hidden: 0,
        };
        let whole = Path::default();
        for channel in Channel::ALL {
            side.channel = channel;
            side.wired = reads.iter().filter(|(read, _)| *read == channel).map(|(_, path)| path).collect();
            let is_offered = folds.shows_all && extra_channels.contains(&channel);
            if channel != Channel::Output {
                if is_offered || !side.wired.is_empty() {
                    side.add(&whole, channel.word().to_owned(), Schema::ANY, true, 0);
                }
            } else if schema.fields().is_empty() && !extra_channels.is_empty() {
                side.add(&whole, channel.word().to_owned(), schema, true, 0);
            } else {
                side.add_children(&whole, side.children(&whole, schema), 0);
                if is_offered || side.wired.contains(&whole) {
                    let port = side.port(&whole, "whole output".to_owned(), schema, true, 0);
                    side.ports.push(port);
                }
            }
        }
        side
    }

    fn place(&self, path: &Path) -> Place {
        if self.step.is_some() { Place::Argument(path.clone()) } else { Place::Result(self.channel, path.clone()) }
    }

    fn value(&self, path: &Path) -> Option<&'a Value> {
        path.get(self.step?.json())
    }

    /// The wired places at or below `path`. They are neighbours in the set's order.
    fn wired_within<'s>(&'s self, path: &'s Path) -> impl Iterator<Item = &'s Path> {
        let wired: &BTreeSet<&Path> = &self.wired;
        wired.range::<&Path, _>(path..).copied().take_while(move |wired| wired.starts_with(path))
    }

    fn children(&self, path: &Path, schema: Schema<'a>) -> Vec<Child<'a>> {
        let value = self.value(path);
        if value.is_some_and(|value| !value.is_array() && !value.is_object() && !value.is_null()) {
            return Vec::new();
        }
        let declared = schema.fields().into_iter();
        let mut children: IndexMap<Segment, (Schema<'a>, bool)> =
            declared.map(|field| (field.name.into(), (field.schema, field.required))).collect();
        let mut more: Vec<Segment> = match value {
            Some(Value::Object(fields)) => fields.keys().map(|key| key.as_str().into()).collect(),
            Some(Value::Array(items)) => (0..items.len()).map(Segment::Index).collect(),
            _ => Vec::new(),
        };
        // A list of arguments offers its next element only on request; a list of results offers its first.
        let length = value.and_then(Value::as_array).map_or(0, Vec::len);
        if schema.kind() == Some(Kind::Array) && (length == 0 || self.folds.shows_all) {
            more.push(Segment::Index(length));
        }
        more.extend(self.wired_within(path).filter_map(|wired| wired.0.get(path.0.len()).cloned()));
        for segment in more {
            children.entry(segment).or_insert_with_key(|segment| (schema.child(segment), false));
        }
        children.into_iter().map(|(segment, (schema, required))| Child { segment, schema, required }).collect()
    }

    fn add_children(&mut self, parent: &Path, mut children: Vec<Child<'a>>, depth: u8) {
        if children.len() > FIELDS_SHOWN {
            let wired: HashSet<&Segment> =
                self.wired_within(parent).filter_map(|wired| wired.0.get(parent.0.len())).collect();
            let must_show = |child: &Child| wired.contains(&child.segment) || (child.required && self.step.is_some());
            let is_set = |child: &Child| self.value(&parent.join(child.segment.clone())).is_some();
            children.sort_by_cached_key(|child| (!must_show(child), !child.required && !is_set(child)));
            let fewest = match self.fill {
                Fill::Variables if depth == 0 => children.len(),
                _ if self.folds.unfolded.get(&self.place(parent)) == Some(&true) => FIELDS_SHOWN - 2,
                Fill::Variables => 0,
                Fill::UpTo(rows) => rows,
            };
            let in_use = children.iter().filter(|child| must_show(child) || is_set(child)).count();
            let needed = children.iter().filter(|child| must_show(child)).count();
            let shown = needed.max(in_use.min(FIELDS_SHOWN - 2)).max(fewest);
            if !self.folds.shows_all {
                self.hidden += children.len() - shown;
                children.truncate(shown);
            }
        }
        for Child { segment, schema, required } in children {
            let name = match &segment {
                Segment::Key(key) => key.clone(),
                Segment::Index(_) => segment.to_string(),
            };
            self.add(&parent.join(segment), name, schema, required, depth);
        }
    }

    fn port(&self, path: &Path, name: String, schema: Schema<'a>, required: bool, depth: u8) -> Port {
        let type_label = match self.channel {
            Channel::Status => "integer".to_owned(),
            Channel::Headers if path.is_empty() => "object".to_owned(),
            Channel::Headers => "text".to_owned(),
            Channel::Output | Channel::Error => schema.label(),
        };
        let item = self.item(path);
        let (is_item, wired) = (item.is_some(), self.wired.contains(path));
        let value = item.or_else(|| self.value(path).and_then(preview));
        Port { place: self.place(path), name, type_label, value, is_item, depth, required, wired, unfolded: None }
    }

    /// Such as `item.title`, where that is all of the value at `path`.
    fn item(&self, path: &Path) -> Option<String> {
        let step = self.step.filter(|step| step.is_loop())?;
        let template = Template::parse(self.value(path)?.as_str()?)?;
        let wire = template.whole()?.references().find(|wire| step.is_own_item(path, wire))?;
        Some(Path([Path::key(&wire.step).0, wire.path.0.clone()].concat()).to_string())
    }

    fn add(&mut self, path: &Path, name: String, schema: Schema<'a>, required: bool, depth: u8) {
        let mut port = self.port(path, name, schema, required, depth);
        let children = if depth < DEEPEST { self.children(path, schema) } else { Vec::new() };
        let is_wired_below = self.wired_within(path).any(|wired| wired != path);
        let unfolded = !children.is_empty() && *self.folds.unfolded.get(&port.place).unwrap_or(&is_wired_below);
        port.unfolded = (!children.is_empty()).then_some(unfolded);
        port.wired |= is_wired_below && !unfolded;
        if unfolded {
            port.value = None;
        }
        self.ports.push(port);
        if unfolded {
            self.add_children(path, children, depth + 1);
        }
    }
}

/// A literal as its node shows it. A plain wire shows none, and a reference inside text shows as its last word.
pub(crate) fn preview(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => {
            let part = |part: &Part| match part {
                Part::Text(text) => text.clone(),
                Part::Slot(slot) => {
                    let last = slot.references().next().map(ToString::to_string).unwrap_or_default();
                    format!("{{{}}}", last.rsplit('.').next().unwrap_or_default())
                }
            };
            match Template::parse(text) {
                Some(template) if template.whole().is_some() => return None,
                Some(template) => template.parts.iter().map(part).collect(),
                None => text.chars().take(LONGEST_PREVIEW + 1).collect::<String>(),
            }
        }
        Value::Array(items) => return Some(format!("[{}]", if items.is_empty() { "" } else { "…" })),
        Value::Object(fields) => return Some(format!("{{{}}}", if fields.is_empty() { "" } else { "…" })),
        other => return Some(other.to_string()),
    };
    let start: String = text.chars().take(LONGEST_PREVIEW).collect();
    Some(format!("“{start}{}”", if start.len() < text.len() { "…" } else { "" }))
}
