//! The event that was caught, and what can be done with it.

use leptos::prelude::*;
use planwire_document::trigger::{Kind, Trigger, event};
use planwire_graph::triggers;
use planwire_run::input_violations;
use serde_json::Value;

use super::entry::Entry;
use crate::state::listening::Caught;
use crate::state::{Editor, Listening, Panel, Runs, use_runs};
use crate::storage::tab;
use crate::ui::{IconButton, JsonTree, Tone, callout, icons, local_time, small_button};

pub fn section(entry: Entry, kind: Kind) -> AnyView {
    let (editor, runs, listening) = (entry.editor, use_runs(), expect_context::<Listening>());
    let caught = Memo::new(move |_| listening.caught().filter(|caught| caught.kind == kind));
    let shown = move |Caught { input, at_ms, .. }| {
        let event = StoredValue::new(input.clone());
        let using = move |icon, label, act: Box<dyn Fn(&Value)>| {
            small_button(icon, label, false.into(), move || {
                // So that Run offers it too, and in any tab.
                tab::set_last_input(&editor.workflow_id.read_untracked(), Some(&event.read_value()));
                untrack(|| act(&event.get_value()));
            })
        };
        // A form is made from the input's type.
        let typing = (kind != Kind::Form)
            .then(|| using(icons::LuLogIn, "Type the input by it", Box::new(move |it| type_input(editor, it))));
        view! {
            <section class="inspector-section" aria-label="Event">
                <div class="form-heading">
                    <h2 class="section-title">"Event"</h2>
                    <span class="hint grow truncate" role="status">{format!("Taken {}", local_time(at_ms))}</span>
                    <IconButton icon=icons::LuX label="Forget this event" on_click=move |_| listening.keep(None) />
                </div>
                <div class="trigger-event"><JsonTree value=input /></div>
                {move || misfit(entry, &event.get_value()).map(|text| callout(Tone::Warning, text))}
                <div class="trigger-buttons">
                    {typing}
                    {using(icons::LuPlay, "Run with it", Box::new(move |it| runs.request_with(it.clone())))}
                    {using(icons::LuCircleCheck, "Keep as a test case", Box::new(move |it| keep_as_case(editor, runs, kind, it)))}
                </div>
            </section>
        }
    };
    // Keyed, since buttons that were patched would go on using the last event.
    view! { <For each=move || caught.get() key=|caught| caught.at_ms children=shown /> }.into_any()
}

/// Why the published workflow would start no run for it. Tracked.
fn misfit(entry: Entry, event: &Value) -> Option<String> {
    if let Some(Trigger::Poll(poll)) = Trigger::parse(&entry.json.read()).0
        && poll.key_of(0, event).is_err()
    {
        return Some(format!("It has no `{}`. Choose another key below.", poll.key));
    }
    let document = entry.editor.content.read();
    let first = document.enforced_input_schema().and(input_violations(&document, event).into_iter().next())?;
    Some(format!("It does not fit the input, so it would be refused: {}", first.message))
}

fn type_input(editor: Editor, event: &Value) {
    let had_fields = editor.content.with(|it| !it.schema(it.input_schema()).fields().is_empty());
    let Some(edit) = event::typing(event) else {
        return editor.notices.show(Tone::Warning, "This event has no fields, so it says nothing of the input.");
    };
    if editor.apply(edit) {
        let before = if had_fields { " They replace its earlier ones, which Undo brings back." } else { "" };
        editor.notices.show(Tone::Success, format!("The event's fields are now the ports of Input.{before}"));
    }
}

fn keep_as_case(editor: Editor, runs: Runs, kind: Kind, event: &Value) {
    let result =
        runs.with_record(|record| record.real_result().filter(|_| record.scope.input == *event).cloned()).flatten();
    let name = format!("{} event", triggers::name(Some(kind)));
    let (edit, name) = event::keeping(&editor.document(), event, &name, result.as_ref());
    if editor.apply(edit) {
        editor.panel.set(Some(Panel::Tests));
        let next = match result {
            Some(_) => "It expects the result of the last run.",
            None => "To have it expect a result, run with the event and keep it again.",
        };
        editor.notices.show(Tone::Success, format!("Kept as the test case “{name}”. {next}"));
    }
}
