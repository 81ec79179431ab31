//! When and how the selected step runs: its conditions, its loop or repeat, and what a failure leads to.

use leptos::prelude::*;
use planwire_document::{Document, Edit, step::Pages};
use planwire_value::Path;
use serde_json::{Value, json};

use super::arguments::{change_step, wiring};
use super::control_keys::{ADDITIONS, Addition, form_keys, form_schema, takes_reference};
use super::pages::AllPages;
use super::sources;
use crate::form::{Change, FormSchema, Picker, ValueForm, checkbox};
use crate::state::use_shown;
use crate::ui::{Icon, icons};

#[component]
pub fn WhenAndHow(step: RwSignal<String>) -> impl IntoView {
    let editor = use_shown();
    let schema = Memo::new(move |_| {
        let document = editor.content.get();
        FormSchema::new(&document, document.step(&step.read()).map(|step| form_schema(&document, step)).as_ref())
    });
    let tool = Memo::new(move |_| editor.content.with(|it| it.tool(it.step(&step.read())?.name()).cloned()));
    let written = move |key: &str| {
        editor.content.read().step(&step.read()).map(|step| step.json()[key].clone()).unwrap_or_default()
    };
    let value = Memo::new(move |_| {
        let cap = Some((Pages::KEY, written(Pages::KEY))).filter(|(_, pages)| pages.is_object());
        form_keys().map(|key| (key, written(key))).filter(|(_, value)| !value.is_null()).chain(cap).collect::<Value>()
    });
    let reads_all = Memo::new(move |_| {
        matches!(editor.content.with(|it| it.step(&step.read())?.keys().pages), Some(Pages::All { .. }))
    });
    let on_change = move |change| change_step(editor, step.get_untracked(), Path::default(), change);
    let set = move |key: &str, value| on_change(Change { at: Path::key(key), value, is_typed: false });

    let spot = editor.step_spot(step.into(), Path::default());
    let switch = move |label: &'static str, key: &'static str, on: Value| {
        let on = StoredValue::new(on);
        let is_on = Signal::derive(move || written(key) == on.get_value());
        checkbox(label, is_on, move |is_on| set(key, is_on.then(|| on.get_value())))
    };
    let adder = move |addition: &'static Addition| {
        let is_picking = RwSignal::new(false);
        let add = move |source: String| {
            let start = |document: &Document| addition.start(document, document.step(&step.read_untracked())?, &source);
            let set = |key, value| Edit::SetValue { step: step.get_untracked(), at: Path::key(key), value };
            // `repeat` says for itself how many calls there are.
            let outdated =
                (addition.key == "repeat" && !untrack(|| written(Pages::KEY)).is_null()).then(|| set(Pages::KEY, None));
            let added = set(addition.key, start(&editor.document_untracked()));
            editor.apply(Edit::Batch { edits: outdated.into_iter().chain([added]).collect() });
        };
        let search = move |query: String| sources::to_start(&editor.content.read(), &step.read(), addition, &query);
        let press = move |_| if addition.question.is_some() { is_picking.set(true) } else { add(String::new()) };
        view! {
            <Show when=move || addition.can_join(&value.read(), tool.read().as_deref()) && !(addition.pages() && reads_all.get())>
                <button type="button" class="button small quiet" on:click=press>
                    <Icon icon=icons::LuPlus />
                    {addition.label}
                </button>
            </Show>
            <Show when=move || is_picking.get()>
                <Picker
                    title=addition.question.unwrap_or_default()
                    nothing="No result that fits is at hand. Add a step that gives one, or give the tool an output schema."
                    search
                    on_pick=add
                    is_open=is_picking
                />
            </Show>
        }
    };
    view! {
        <AllPages step />
        <Show when=move || value.read().as_object().is_some_and(|keys| !keys.is_empty())>
            <ValueForm schema value on_change wiring=wiring(editor, step.into(), Path::default(), takes_reference) spot />
        </Show>
        <div class="order-chips">{ADDITIONS.iter().map(adder).collect_view()}</div>
        {switch("Ask for approval before each call", "approve", json!(true))}
        {switch("Go on with the run if this step fails", "on_error", json!("continue"))}
        <Show when=move || !written("for_each").is_null() || !written("paired").is_null()>
            {switch("Pair each item with its result or error", "paired", json!(true))}
        </Show>
    }
}
