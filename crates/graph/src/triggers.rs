//! The node of each entry of `triggers`, however faulty.

use planwire_document::trigger::{Kind, Trigger};
use serde_json::Value;

use crate::geometry::point;
use crate::node::{HEADER_HEIGHT, Node, NodeKind};

/// The same for all, since a node that grew with its label would come to cover Input.
const WIDTH: f64 = 216.0;
/// A longer label takes the second line too.
const LONGEST_LINE: usize = 22;

/// What the palette and the inspector call a kind.
pub fn name(kind: Option<Kind>) -> &'static str {
    match kind {
        Some(Kind::Schedule) => "Schedule",
        Some(Kind::Webhook) => "Webhook",
        Some(Kind::Form) => "Form",
        Some(Kind::Poll) => "Poll",
        Some(Kind::Failure) => "When a workflow fails",
        None => "Trigger",
    }
}

/// The kind that an entry names, even if it lacks what that needs.
pub fn kind_of(entry: &Value) -> Option<Kind> {
    serde_json::from_value(entry["type"].clone()).ok()
}

pub(crate) fn node(entry: &Value) -> Node {
    let kind = kind_of(entry);
    let (title, subtitle) = match Trigger::parse(entry).0 {
        Some(ref trigger @ Trigger::Schedule(ref it)) => {
            (trigger.label(), it.zone.as_deref().unwrap_or("UTC").to_owned())
        }
        Some(Trigger::Poll(poll)) if poll.tool.is_empty() => (name(kind).to_owned(), "no tool yet".to_owned()),
        Some(trigger) => (trigger.label(), "trigger".to_owned()),
        None => (name(kind).to_owned(), "incomplete".to_owned()),
    };
    let subtitle = if title.chars().count() > LONGEST_LINE { String::new() } else { subtitle };
    Node { size: point(WIDTH, HEADER_HEIGHT), ..Node::new(NodeKind::Trigger(kind), &title, subtitle) }
}
