//! A plan's triggers: which of the workflow's stay, what fills in those that are written, and the ready-made ones on offer.

use planwire_check::wiring::terms::{is_among, shared, terms};
use planwire_document::trigger::{Kind, Offer, Poll, TRIGGERS_KEY, Trigger};
use planwire_document::{Document, Edit, Tool};
use planwire_program::{Declaration, Preface};
use planwire_value::text::words;
use serde_json::{Value, json};

use crate::signature;

const INPUT_SCHEMA: &str = "input_schema";
const MOST_SHOWN: usize = 3;
/// A task with none of these is about no event.
const CUES: &str = "when whenever each every new once soon upon anytime";
/// What a model forgets, at a cost that would not show until later. They stay unless it sets them to `None`.
const KEPT: [&str; 2] = ["verify", "zone"];

/// `catalog` as a new plan for `task` finds it. Triggers that go with the steps of another task are left behind.
pub(super) fn for_task(catalog: &Document, task: &str) -> Document {
    let mut fresh = catalog.clone();
    if !catalog.steps().is_empty() && catalog.task() != Some(task) && catalog.field(TRIGGERS_KEY).is_some() {
        fresh.remove_field(TRIGGERS_KEY);
        if catalog.triggers().iter().any(|trigger| trigger.route().is_some()) {
            fresh.remove_field(INPUT_SCHEMA);
        }
    }
    fresh
}

/// Gives `target` the triggers of `source`, and the input that goes with them.
pub(super) fn copying(source: &Document, target: &Document) -> Edit {
    let has_any = [source, target].iter().any(|side| side.field(TRIGGERS_KEY).is_some());
    let keys = [TRIGGERS_KEY, INPUT_SCHEMA].into_iter().filter(|key| has_any && source.field(key) != target.field(key));
    Edit::Batch {
        edits: keys.map(|key| Edit::SetField { key: key.to_owned(), value: source.field(key).cloned() }).collect(),
    }
}

/// The edit that gives `catalog` what a plan declares. Saying nothing keeps its triggers. `zone` is the user's.
pub(super) fn declaring(preface: &Preface, catalog: &Document, zone: Option<&str>) -> Edit {
    let known = catalog.trigger_entries();
    let mut entries = preface.triggers.clone().unwrap_or_else(|| known.to_vec());
    let mut gone = Vec::from_iter(known.iter().filter(|old| !entries.contains(old)));
    let mut event = None;
    for entry in entries.iter_mut().filter(|entry| entry.is_object() && !known.contains(entry)) {
        let earlier = gone.iter().position(|old| old["type"] == entry["type"]).map(|at| gone.remove(at));
        let mut defaults = json!({});
        if let Some((tool, offer)) =
            ready_made(entry, catalog).filter(|_| earlier.is_none_or(|old| !is_same_source(old, entry)))
        {
            defaults = offer.entry(tool);
            event = event.or(offer.input_schema.clone().map(Value::from));
        } else if let Some(earlier) = earlier {
            defaults = KEPT.into_iter().filter_map(|key| Some((key, earlier.get(key)?.clone()))).collect();
        } else if entry["type"] == Kind::Schedule.word() {
            defaults["zone"] = zone.into();
        }
        fill_in(entry, &defaults);
        entry.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    }
    // The app's own word on its events is better than the model's.
    let fields = preface.fields.clone().filter(|_| event.is_none());
    let mut edits = Preface { triggers: Some(entries), fields }.edits_for(catalog);
    edits.extend(event.map(|schema| Edit::SetField { key: INPUT_SCHEMA.to_owned(), value: Some(schema) }));
    Edit::Batch { edits }
}

fn fill_in(entry: &mut Value, defaults: &Value) {
    let Some(keys) = entry.as_object_mut() else { return };
    for (key, default) in defaults.as_object().into_iter().flatten() {
        let held = keys.entry(key).or_insert_with(|| default.clone());
        if key == "args" {
            fill_in(held, default);
        }
    }
}

fn is_same_source(one: &Value, other: &Value) -> bool {
    ["type", "path", "tool"].into_iter().all(|key| one[key] == other[key])
}

fn offers(catalog: &Document) -> impl Iterator<Item = (&Tool, &Offer)> {
    catalog.tools().iter().flat_map(|tool| tool.offers().iter().map(move |offer| (&**tool, offer)))
}

fn ready_made<'a>(entry: &Value, catalog: &'a Document) -> Option<(&'a Tool, &'a Offer)> {
    let has_source = entry.get("path").or(entry.get("tool")).is_some();
    offers(catalog).find(|(tool, offer)| has_source && is_same_source(&offer.entry(tool), entry))
}

/// A line for each ready-made trigger that the task may mean. It has only what picks that one, as the rest is filled in.
pub(super) fn on_offer(catalog: &Document, task: &str) -> Vec<String> {
    if !words(task).iter().any(|word| is_among(word, CUES)) {
        return Vec::new();
    }
    let said = terms(task);
    let ranked = offers(catalog).filter_map(|(tool, offer)| {
        let title = Vec::from_iter(words(&offer.title).into_iter().filter(|word| word != "new")).join(" ");
        let by_title = shared(&terms(&title), &said);
        (by_title > 0.0).then(|| (by_title + shared(&terms(tool.name()), &said), tool, offer))
    });
    let mut ranked = Vec::from_iter(ranked);
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
    ranked.into_iter().filter_map(|(_, tool, offer)| line_of(tool, offer, catalog)).take(MOST_SHOWN).collect()
}

fn line_of(tool: &Tool, offer: &Offer, catalog: &Document) -> Option<String> {
    let (trigger, event) = (Trigger::parse(&offer.entry(tool)).0?, offer.input_schema.clone().map(Value::from));
    let (args, input) = match &trigger {
        Trigger::Webhook(webhook) => (format!("path={}", json!(webhook.path)), catalog.schema(event.as_ref())),
        Trigger::Poll(poll) => (poll_arguments(poll, catalog), poll.item_schema(catalog)?),
        Trigger::Schedule(_) | Trigger::Form(_) | Trigger::Failure(_) => return None,
    };
    let function = Declaration::Trigger(trigger.kind()).name();
    Some(format!("Ready-made trigger, {}: {function}({args}) // input is {}", offer.title, signature::outline(input)))
}

fn poll_arguments(poll: &Poll, catalog: &Document) -> String {
    let fields = catalog.schema(catalog.tool(&poll.tool).and_then(|tool| tool.input_schema())).fields();
    let is_set =
        |name: &str| poll.since.as_deref() == Some(name) || poll.args.as_ref().is_some_and(|it| it.contains_key(name));
    let open = fields.iter().filter(|field| !is_set(field.name));
    let args =
        Vec::from_iter(open.map(|field| format!("\"{}\"{}: …", field.name, if field.required { "" } else { "?" })));
    format!("tool={}, args={{{}}}", json!(poll.tool), args.join(", "))
}
