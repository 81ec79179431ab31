//! The form that adds an HTTP tool, or changes a tool.

use std::sync::Arc;

use leptos::{ev, html, prelude::*};
use planwire_document::{Edit, Tool, address::Owner, http::Endpoint, keys::Parsed};
use planwire_value::Path;
use serde_json::{Value, json};

use super::draft::{Draft, DraftError, Row};
use crate::browser::page_url;
use crate::form::{JsonEditor, JsonSwitch, LeftForm, SubmitError, json_mode, select_options, types};
use crate::state::use_editor;
use crate::ui::{Dialog, Icon, IconButton, focus_last_row, icons, problem_callout};
use crate::views::run::{Inferred, TryTool};

const METHODS: [&str; 6] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];

#[component]
pub fn ToolForm(tool: Option<Arc<Tool>>, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let editor = use_editor();
    let old_name = StoredValue::new(tool.as_ref().map(|tool| tool.name().to_owned()));
    // A trial has the one tool alone, without those that a body calls.
    let (is_new, has_body) = (tool.is_none(), tool.as_ref().is_some_and(|tool| tool.has_body()));
    let draft =
        RwSignal::new(Draft::new(&editor.document_untracked(), tool.map_or(json!({}), |tool| tool.json().clone())));
    let spot = editor.spot(move || Owner::Tool(old_name.get_value()));
    let (problem, shows_json) = (RwSignal::new(None::<String>), json_mode(Some(spot)));
    let (left_form, left) = LeftForm::open(spot, draft.read_untracked().to_json());
    let left_note = left.map(|json| {
        draft.write().reread(&editor.document_untracked(), json);
        left_form.note(on_close)
    });
    let leave = move |()| {
        left_form.keep(draft.read_untracked().to_json());
        on_close.run(());
    };

    let save = move || {
        draft.update(Draft::declare_url_arguments);
        let edit = draft.read().saving(&editor.document_untracked(), old_name.read_value().as_deref())?;
        let binding =
            draft.read().to_json().get("http").map(|http| Endpoint::new(&Parsed::of(http), page_url().as_ref()));
        binding.transpose().map_err(DraftError::Binding)?;
        editor.try_apply(edit, None)?;
        draft.read().renames().for_each(|(old, new)| _ = editor.warn_of_leftovers(old, new));
        Ok::<_, DraftError>(())
    };
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        if spot.typed_untracked().is_some() {
            shows_json.set(true);
            return problem.set(Some(SubmitError::MarkedField.to_string()));
        }
        match untrack(save) {
            Ok(()) => on_close.run(()),
            Err(reason) => problem.set(Some(reason.to_string())),
        }
    };
    let remove = move |_| {
        editor.apply(Edit::RemoveTool { name: old_name.get_value().unwrap_or_default() });
        on_close.run(());
    };
    let as_json = move || {
        let written = RwSignal::new(Some(draft.read_untracked().to_json()));
        let on_input = move |json: Option<Value>| {
            draft.write().reread(&editor.document_untracked(), json.clone().unwrap_or_default());
            written.set(json);
        };
        view! { <JsonEditor label="Tool" value=written on_input spot /> }
    };
    // The schema that a trial inferred. A later trial may improve on it, unless the user has changed it since.
    let (is_trying, inferred) = (RwSignal::new(false), RwSignal::new(None::<Value>));
    let trial = move || {
        draft.update(Draft::declare_url_arguments);
        let (document, mut tool) = (editor.document_untracked(), draft.read_untracked().to_json());
        if inferred.read_untracked().as_ref() == Some(&tool["output_schema"]) {
            Path::key("output_schema").remove(&mut tool);
        }
        let definitions = document.shared_field("definitions").cloned();
        let on_inferred = move |schema: Value| {
            let mut tool = draft.read_untracked().to_json();
            Path::key("output_schema").set(&mut tool, schema.clone());
            draft.write().reread(&document, tool);
            inferred.set(Some(schema));
        };
        view! {
            <TryTool tool definitions on_inferred />
            {move || inferred.read().as_ref().map(|schema| view! { <Inferred schema=schema.clone() /> })}
        }
    };
    view! {
        <Dialog title=if is_new { "Add an HTTP tool" } else { "Edit the tool" } on_close=leave class:tool-form=true>
            {left_note}
            {move || is_trying.get().then(|| untrack(trial))}
            <form class="stack" class:try-actions=is_trying on:submit=on_submit>
                <Show when=move || !is_trying.get()>
                    <Show when=move || !shows_json.get() fallback=as_json>
                        <Fields draft />
                    </Show>
                </Show>
                {problem_callout(problem)}
                <div class="dialog-actions">
                    <Show when=move || !is_trying.get()>
                        <JsonSwitch name="the tool" is_on=shows_json spot />
                    </Show>
                    <button type="button" class="button" hidden=has_body on:click=move |_| is_trying.update(|is_on| *is_on = !*is_on)>
                        {move || if is_trying.get() { "Back to the form" } else { "Try" }}
                    </button>
                    <span class="grow" />
                    {move || (!is_new && !is_trying.get()).then(|| view! { <button type="button" class="button danger" on:click=remove>"Remove"</button> })}
                    <button type="submit" class="button primary">{if is_new { "Add tool" } else { "Save" }}</button>
                </div>
            </form>
        </Dialog>
    }
}

#[component]
fn Fields(draft: RwSignal<Draft>) -> impl IntoView {
    let text = move |label: &'static str, placeholder: &'static str, field: fn(&mut Draft) -> &mut String| {
        view! {
            <label class="field grow">
                <span class="field-label">{label}</span>
                <input
                    data-name
                    placeholder=placeholder
                    spellcheck="false"
                    prop:value=field(&mut draft.get_untracked()).clone()
                    on:input=move |event| {
                        let mut draft = draft.write();
                        *field(&mut draft) = event_target_value(&event);
                        draft.declare_url_arguments();
                    }
                />
            </label>
        }
    };
    let is_http = !draft.read_untracked().has_other_binding();
    view! {
        <div class="stack">
            {text("Name", "get_forecast", |draft| &mut draft.name)}
            {text("Description", "What it does. The planner reads this.", |draft| &mut draft.description)}
            <Show when=move || is_http>
                <div class="row">
                    <label class="field">
                        <span class="field-label">"Method"</span>
                        <select on:change=move |event| draft.write().method = event_target_value(&event)>
                            {select_options(METHODS.to_vec(), draft.read_untracked().method.clone())}
                        </select>
                    </label>
                    {text("URL", "https://api.example.com/forecast/{city}", |draft| &mut draft.url)}
                </div>
                <Rows draft noun="Header" is_header=true hint="For a key, write {secret:NAME}. Its value is asked for at the run, and never shared." rows=|draft| &mut draft.headers />
            </Show>
            <Rows draft noun="Argument" hint="Those not in the URL go in the query, or for a write in a JSON body." rows=|draft| &mut draft.inputs />
            <Rows draft noun="Result field" hint="Fields of the JSON reply, which become ports." rows=|draft| &mut draft.outputs />
        </div>
    }
}

#[component]
fn Rows(
    draft: RwSignal<Draft>,
    noun: &'static str,
    #[prop(optional)] is_header: bool,
    hint: &'static str,
    rows: fn(&mut Draft) -> &mut Vec<Row>,
) -> impl IntoView {
    let shown = Memo::new(move |_| std::mem::take(rows(&mut draft.get())));
    let list = NodeRef::<html::Div>::new();
    let row_view = move |index: usize| {
        let row = Memo::new(move |_| shown.read().get(index).cloned().unwrap_or_default());
        let change = move |change: &dyn Fn(&mut Row)| {
            if let Some(row) = rows(&mut draft.write()).get_mut(index) {
                row.is_from_url = false;
                change(row);
            }
        };
        let set_value = move |event: ev::Event| change(&|row| row.value = event_target_value(&event));
        let value = if is_header {
            view! { <input class="grow" aria-label="Header value" placeholder="Value" prop:value=move || row.get().value on:input=set_value /> }.into_any()
        } else {
            view! {
                <select class="grow" aria-label=format!("{noun} type") on:change=set_value>
                    {move || select_options(types().map(|(label, _)| label).to_vec(), row.get().value)}
                </select>
                <label class="row">
                    <input
                        type="checkbox"
                        prop:checked=move || row.read().required
                        on:change=move |event| change(&|row| row.required = event_target_checked(&event))
                    />
                    "Required"
                </label>
            }
            .into_any()
        };
        view! {
            <div class="row">
                <input
                    class="grow"
                    aria-label=format!("{noun} name")
                    data-name
                    placeholder="Name"
                    spellcheck="false"
                    prop:value=move || row.get().name
                    on:input=move |event| change(&|row| row.name = event_target_value(&event))
                />
                {value}
                <IconButton icon=icons::LuX label=format!("Remove this {}", noun.to_lowercase()) on_click=move |_| _ = rows(&mut draft.write()).remove(index) />
            </div>
        }
    };
    let add = move |_| {
        rows(&mut draft.write()).push(Row::new(if is_header { "" } else { "text" }));
        focus_last_row(list);
    };
    view! {
        <div class="field">
            <div class="row">
                <span class="field-label grow">{noun}"s"</span>
                <button type="button" class="button small quiet" aria-label=format!("Add {}", noun.to_lowercase()) on:click=add>
                    <Icon icon=icons::LuPlus />
                    "Add"
                </button>
            </div>
            <div node_ref=list class="field">
                <For each=move || 0..shown.read().len() key=|index| *index children=row_view />
            </div>
            <p class="hint">{hint}</p>
        </div>
    }
}
