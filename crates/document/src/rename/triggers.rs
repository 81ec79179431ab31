//! Follows a field or an option into the triggers, and from a poll's item to the run's input.

use planwire_value::Path;
use serde_json::Value;

use super::change::{Change, rename_key};
use super::holder::{Holder, Side};
use super::reach::Reach;
use super::spots::Spots;
use crate::trigger::{Poll, Trigger, path_in};

/// Hands the spots of each poll's item on to the input.
pub(super) fn give_items(reach: &mut Reach<'_>) {
    for trigger in reach.document.triggers() {
        if let Trigger::Poll(poll) = trigger {
            let item = item_spots(&poll, reach);
            reach.give(Holder::Workflow(Side::Input), &item);
        }
    }
}

fn item_spots(poll: &Poll, reach: &Reach<'_>) -> Spots {
    let output = reach.of(&Holder::Tool(poll.tool.clone(), Side::Output));
    poll.lists(reach.document).iter().map(|(at, _)| output.descend(&at.0).elements()).collect()
}

pub(super) fn follow(entry: &mut Value, reach: &Reach<'_>) {
    let (document, change, input) = (reach.document, reach.change, reach.of(&Holder::Workflow(Side::Input)));
    match Trigger::parse(entry).0 {
        Some(Trigger::Schedule(_)) => entry.get_mut("input").into_iter().for_each(|it| change.in_value(it, &input)),
        Some(Trigger::Webhook(webhook)) => {
            let Some(only) = entry.get_mut("only").and_then(Value::as_object_mut) else { return };
            for written in webhook.only.iter().flat_map(|only| only.keys()) {
                let path = path_in(document.schema(document.input_schema()), written);
                only.get_mut(written).into_iter().for_each(|value| change.in_value(value, &input.descend(&path.0)));
                respelt(&path, &input, change).into_iter().for_each(|new| rename_key(only, written, &new));
            }
        }
        Some(Trigger::Poll(poll)) => {
            let [args, output] =
                [Side::Input, Side::Output].map(|side| reach.of(&Holder::Tool(poll.tool.clone(), side)));
            entry.get_mut("args").into_iter().for_each(|given| change.in_value(given, &args));
            entry.get_mut("since").into_iter().for_each(|name| change.in_name(name, &args));
            let list = poll.lists(document).pop().filter(|_| poll.items.is_some());
            if let Some(new) = list.and_then(|(at, _)| respelt(&at, &output, change)) {
                entry["items"] = new.into();
            }
            let key = path_in(poll.item_schema(document).unwrap_or(document.schema(None)), &poll.key);
            if let Some(new) = respelt(&key, &item_spots(&poll, reach), change) {
                entry["key"] = new.into();
            }
        }
        Some(Trigger::Form(_) | Trigger::Failure(_)) | None => {}
    }
}

/// The path as a trigger writes it, if it changes.
fn respelt(path: &Path, spots: &Spots, change: &Change) -> Option<String> {
    let new = Some(change.in_path(path, spots)).filter(|new| new != path)?;
    Some(match &new.0[..] {
        [planwire_value::Segment::Key(only)] => only.clone(),
        _ => new.to_string(),
    })
}
