//! What starts a workflow by itself. Each kind is a module, and a variant of [`Trigger`].

pub mod event;
mod failure;
mod form;
mod input;
mod label;
pub mod place;
mod poll;
mod schedule;
pub mod starter;
mod webhook;

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::failure::Failure;
pub use self::form::Form;
pub use self::input::{adding, path_in};
pub use self::poll::{ItemsError, Poll};
pub use self::schedule::Schedule;
pub use self::webhook::{Reply, Scheme, Verify, Webhook};
use crate::Document;
use crate::keys::{KeyFault, Place, Read, plain};
pub use crate::tool::Offer;

/// The field of a document that lists them.
pub const TRIGGERS_KEY: &str = "triggers";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Schedule,
    Webhook,
    Form,
    Poll,
    Failure,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Schedule, Self::Webhook, Self::Form, Self::Poll, Self::Failure];

    /// Its entries' `type`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Schedule => "schedule",
            Self::Webhook => "webhook",
            Self::Form => "form",
            Self::Poll => "poll",
            Self::Failure => "failure",
        }
    }
}

plain! { Kind: "`schedule`, `webhook`, `form`, `poll` or `failure`", }

/// What starts the workflow by itself.
#[derive(Debug, Clone, PartialEq, JsonSchema)]
#[schemars(tag = "type", rename_all = "snake_case")]
pub enum Trigger {
    Schedule(Schedule),
    Webhook(Webhook),
    Form(Form),
    Poll(Poll),
    Failure(Failure),
}

impl Trigger {
    /// One entry of `triggers`, unless it lacks what its kind needs, and its faults as seen from that entry.
    pub fn parse(entry: &Value) -> (Option<Self>, Vec<KeyFault>) {
        let mut faults = Vec::new();
        let mut rest = entry.clone();
        rest.as_object_mut().map(|keys| keys.shift_remove("type"));
        let place = Place::of(&rest);
        let trigger = Kind::read_key(&Place::of(entry), "type", None, &mut faults).and_then(|kind| match kind {
            Kind::Schedule => Read::read(&place, &mut faults).map(Self::Schedule),
            Kind::Webhook => Read::read(&place, &mut faults).map(Self::Webhook),
            Kind::Form => Read::read(&place, &mut faults).map(Self::Form),
            Kind::Poll => Read::read(&place, &mut faults).map(Self::Poll),
            Kind::Failure => Read::read(&place, &mut faults).map(Self::Failure),
        });
        (trigger, faults)
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Schedule(_) => Kind::Schedule,
            Self::Webhook(_) => Kind::Webhook,
            Self::Form(_) => Kind::Form,
            Self::Poll(_) => Kind::Poll,
            Self::Failure(_) => Kind::Failure,
        }
    }

    /// Where a server takes its events, such as `/hooks/lead`.
    pub fn route(&self) -> Option<String> {
        match self {
            Self::Webhook(webhook) => Some(format!("/hooks/{}", webhook.path)),
            Self::Form(form) => Some(format!("/forms/{}", form.path)),
            Self::Schedule(_) | Self::Poll(_) | Self::Failure(_) => None,
        }
    }
}

/// The JSON Schema of the keys of one kind, with their descriptions.
pub fn schema(kind: Kind) -> Value {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let schema = match kind {
        Kind::Schedule => generator.into_root_schema_for::<Schedule>(),
        Kind::Webhook => generator.into_root_schema_for::<Webhook>(),
        Kind::Form => generator.into_root_schema_for::<Form>(),
        Kind::Poll => generator.into_root_schema_for::<Poll>(),
        Kind::Failure => generator.into_root_schema_for::<Failure>(),
    };
    schema.to_value()
}

impl Document {
    /// The entries of `triggers` as they are written, however faulty.
    pub fn trigger_entries(&self) -> &[Value] {
        self.field(TRIGGERS_KEY).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// Those that can be read, which in a workflow without errors is all of them.
    pub fn triggers(&self) -> Vec<Trigger> {
        self.trigger_entries().iter().filter_map(|entry| Trigger::parse(entry).0).collect()
    }

    /// The names of the tools that its polls call, those of faulty ones too.
    pub fn polled_tools(&self) -> impl Iterator<Item = &str> {
        self.entries_of(Kind::Poll).filter_map(|entry| entry["tool"].as_str())
    }

    /// Whether a page needs its second module to check it: for its Python, or for a cron line.
    pub fn is_checked_on_demand(&self) -> bool {
        self.entries_of(Kind::Schedule).next().is_some() || self.uses_python()
    }

    fn entries_of(&self, kind: Kind) -> impl Iterator<Item = &Value> {
        self.trigger_entries().iter().filter(move |entry| entry["type"] == kind.word())
    }
}
