//! The dialog that adds or edits one case.

use leptos::prelude::*;
use planwire_document::address::Owner;
use planwire_document::cases::{self, Case};
use planwire_run::cases::{Need, attended_steps};
use planwire_value::Path;
use serde_json::{Value, json};

use crate::form::{Change, FormSchema, JsonEditor, LeftForm, SubmitError, ValueForm, submitting};
use crate::state::{editor::Spot, use_editor};
use crate::ui::{Dialog, Prose, problem_callout};

/// Saves `case` at `index` of the cases, which for a new one is past their end.
#[component]
pub fn CaseDialog(index: usize, case: Value, on_close: Callback<()>) -> impl IntoView {
    let editor = use_editor();
    let document = editor.document_untracked();
    let written = Case { json: &case, index };
    let (name, input) = (RwSignal::new(written.name()), RwSignal::new(written.input()));
    let (expect, is_partial) = (RwSignal::new(written.expect().cloned()), RwSignal::new(written.is_partial()));
    let answers = RwSignal::new(case.get("answers").cloned());
    let asks = attended_steps(&document).into_iter().find(|step| step.need != Need::Approval);
    let asking = asks.map(|step| step.path).or_else(|| case.get("answers").map(|_| "STEP".to_owned()));
    let schema = FormSchema::new(&document, document.input_schema());
    let title = if index < cases::all(&document).len() { "Edit the test case" } else { "Add a test case" };
    let known_as = (index < cases::all(&document).len()).then(|| written.name());
    let spot = editor.spot(move || Owner::Case(known_as.clone()));
    let finish = move || {
        spot.clear_all();
        on_close.run(());
    };
    // The fields of JSON keep their own text.
    let typed = move || untrack(|| json!({"name": name.get(), "input": input.get(), "partial": is_partial.get()}));
    let (left_form, left) = LeftForm::open(spot, typed());
    let left_note = left.map(|left| {
        name.set(left["name"].as_str().unwrap_or_default().to_owned());
        input.set(left["input"].clone());
        is_partial.set(left["partial"] == true);
        left_form.note(on_close)
    });
    let leave = move |()| {
        left_form.keep(typed());
        on_close.run(());
    };
    let problem = RwSignal::new(None::<String>);

    let save = move || {
        let mut json = json!({"name": name.get().trim(), "input": input.get(), "expect": expect.get()});
        for (key, value) in [("partial", is_partial.get().then_some(true.into())), ("answers", answers.get())] {
            value.into_iter().for_each(|value| Path::key(key).set(&mut json, value));
        }
        Case { json: &json, index }.fault().map(SubmitError::Misfit).map_or(Ok(()), Err)?;
        editor.try_apply(cases::put(&editor.document(), index, Some(json)), None).map_err(SubmitError::Edit)
    };
    let on_submit = submitting(problem, move || untrack(save).map(|()| finish()));
    view! {
        <Dialog title on_close=leave>
            {left_note}
            <form class="stack" on:submit=on_submit>
                <label class="field">
                    <span class="field-label">"Name"</span>
                    <input type="text" data-name prop:value=name on:input=move |event| name.set(event_target_value(&event)) />
                </label>
                <ValueForm title="Input" schema value=input spot=spot.within(Path::key("input")) on_change=move |change: Change| input.update(|input| change.apply(input)) />
                {json_field("Expected result", "As JSON. Lists are compared in order, and 1 equals 1.0.".to_owned(), expect, spot.within(Path::key("expect")))}
                <label class="row"><input type="checkbox" bind:checked=is_partial />"Ignore the fields that it does not name"</label>
                {asking.map(|step| json_field("Answers", answers_hint(&step), answers, spot.within(Path::key("answers"))))}
                {problem_callout(problem)}
                <div class="dialog-actions">
                    <button type="button" class="button" on:click=move |_| finish()>"Cancel"</button>
                    <button type="submit" class="button primary">"Save"</button>
                </div>
            </form>
        </Dialog>
    }
}

fn answers_hint(step: &str) -> String {
    format!(r#"For the steps that ask, as `{{"{step}": …}}`. A file is `{{"name": …, "text": …}}`."#)
}

fn json_field(label: &'static str, hint: String, value: RwSignal<Option<Value>>, spot: Spot) -> AnyView {
    view! {
        <div class="field">
            <span class="field-label">{label}</span>
            <JsonEditor label value on_input=move |typed| value.set(typed) spot is_held=true />
            <span class="hint"><Prose text=hint /></span>
        </div>
    }
    .into_any()
}
