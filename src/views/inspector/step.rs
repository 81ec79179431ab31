//! The selected step.

use leptos::prelude::*;
use planwire_builtin::{ASK, LLM};
use planwire_document::{Edit, Tool, deletion::deleting};
use planwire_value::Path;
use serde_json::{Value, json};

use super::agent::team;
use super::arguments::{Arguments, OtherProblems, change_step};
use super::ask::Ask;
use super::auto_wire::AutoWireButton;
use super::construct;
use super::control::WhenAndHow;
use super::control_keys::makes_requests;
use super::llm::Llm;
use super::name_field::NameField;
use super::sources::steps_to_wait_for;
use crate::form::{FormSchema, Picker, ValueForm};
use crate::state::{use_shown, use_stage};
use crate::ui::{Icon, IconButton, icons};
use crate::views::run::{PinnedOutput, StepButtons, StepCall};

#[component]
pub fn StepPanel(shared_key: ArcRwSignal<String>) -> impl IntoView {
    let editor = use_shown();
    let key = RwSignal::from(shared_key.clone());
    let step = Memo::new(move |_| editor.content.read().step(&key.read()).cloned());
    let tool = Memo::new(move |_| editor.content.read().tool(step.get()?.name()).cloned());
    let id = Signal::derive(move || step.get().map(|step| step.id().to_owned()).unwrap_or_default());
    let rename = move |_: &str, id: &str| {
        let edit = Edit::RenameStep { step: shared_key.get_untracked(), id: id.to_owned() };
        editor.try_apply(edit, None)?;
        shared_key.set(id.to_owned());
        Ok(())
    };
    let stage = use_stage();
    let has_body = Memo::new(move |_| tool.get().is_some_and(|tool| tool.has_body()));
    let agent = Memo::new(move |_| tool.get().filter(|tool| tool.is_agent()));
    let own_form = Memo::new(move |_| {
        let step = step.get()?;
        [ASK, LLM].into_iter().find(|name| editor.content.read().calls_builtin(&step, name))
    });
    let arguments = move || match own_form.get() {
        Some(ASK) => view! { <Ask step=key /> }.into_any(),
        Some(_) => view! { <Llm step=key /> }.into_any(),
        None => view! { <Arguments title="Arguments" step=key /> }.into_any(),
    };
    // A key that is there all the same stays in sight, so that it can be taken out.
    let has_timeout = Memo::new(move |_| {
        tool.get().is_none_or(|tool| makes_requests(&tool)) || step.get().is_some_and(|step| step.has("timeout_ms"))
    });
    let delete = move |_| _ = editor.apply(deleting(&editor.document_untracked(), vec![key.get_untracked()]));
    let construct = Memo::new(move |_| step.get()?.construct());
    let sections = move || match construct.get() {
        Some(construct) => construct::sections(construct, key),
        None => view! {
            <section class="inspector-section">
                {arguments}
                <AutoWireButton />
            </section>
            <section class="inspector-section">
                <h2 class="section-title">"When and how"</h2>
                <WhenAndHow step=key />
                <Order step=key />
                <Show when=move || has_timeout.get()><Timeout step=key /></Show>
            </section>
        }
        .into_any(),
    };
    let about = move || match construct.get() {
        Some(construct) => Some(view! { <p class="muted">{construct::about(construct)}</p> }.into_any()),
        None => tool.get().map(|tool| about(&tool, &id.read()).into_any()),
    };
    view! {
        <section class="inspector-section">
            <div class="inspector-title">
                <NameField label="Step id" name=id spot=editor.step_spot(key.into(), Path::key("id")) rename />
                <IconButton icon=icons::LuTrash2 label="Delete step" on_click=delete />
            </div>
            {about}
            <button type="button" class="button" hidden=move || !has_body.get() on:click=move |_| stage.open_selection()>
                <Icon icon=icons::LuFolderOpen />
                "Open its steps"
            </button>
            {team(editor, agent)}
            <Show when=move || construct.get().is_none()><OtherProblems step=key /></Show>
            <Show when=move || editor.open_tool().is_none()><StepButtons step=key /></Show>
        </section>
        {sections}
        // A run's record goes by the ids of the main workflow.
        <Show when=move || editor.open_tool().is_none()><StepCall step=key /><PinnedOutput step=key /></Show>
    }
}

fn about(tool: &Tool, id: &str) -> impl IntoView + use<> {
    let binding = tool.binding();
    let address = binding.and_then(|(_, settings)| settings["url"].as_str().or(settings["server"].as_str()));
    let method = tool.http_method().or(binding.map(|(kind, _)| kind.to_uppercase()));
    let name = (tool.name() != id).then(|| view! { <code>{tool.name().to_owned()}</code>" " });
    let call = method.zip(address.map(str::to_owned)).map(|(method, address)| {
        view! { <p class="row"><span class="tag">{method}</span><span class="mono muted truncate" title=address.clone()>{address.clone()}</span></p> }
    });
    view! {
        <p class="muted inspector-about">{name}{tool.description().to_owned()}</p>
        {call}
    }
}

#[component]
fn Order(step: RwSignal<String>) -> impl IntoView {
    let editor = use_shown();
    let waited = Memo::new(move |_| {
        editor
            .content
            .read()
            .step(&step.read())
            .map(|step| Vec::from_iter(step.after().map(str::to_owned)))
            .unwrap_or_default()
    });
    let set = move |after: String, waits| _ = editor.apply(Edit::SetOrder { step: step.get_untracked(), after, waits });
    let is_picking = RwSignal::new(false);
    let chip = move |id: String| {
        let (text, label) = (id.clone(), format!("Stop waiting for {id}"));
        view! {
            <li class="order-chip">
                <span class="truncate">{text}</span>
                <IconButton icon=icons::LuX label on_click=move |_| set(id.clone(), false) />
            </li>
        }
    };
    view! {
        <div class="form-field">
            <span class="field-label">"after"</span>
            <p class="hint">"Steps to wait for, besides those that this one reads."</p>
            <ul class="order-chips">
                {move || waited.get().into_iter().map(chip).collect_view()}
                <li>
                    <button type="button" class="button small quiet" on:click=move |_| is_picking.set(true)>
                        <Icon icon=icons::LuPlus />
                        "Wait for a step"
                    </button>
                </li>
            </ul>
        </div>
        <Show when=move || is_picking.get()>
            <Picker
                title="Wait for"
                nothing="There is no other step that this one could wait for."
                search=move |query: String| steps_to_wait_for(&editor.content.read(), &step.read(), &query)
                on_pick=move |id| set(id, true)
                is_open=is_picking
            />
        </Show>
    }
}

#[component]
fn Timeout(step: RwSignal<String>) -> impl IntoView {
    let editor = use_shown();
    let field =
        json!({"type": "integer", "default": 60_000, "description": "How long the call may take, in milliseconds."});
    let schema = FormSchema::new(&editor.document_untracked(), Some(&json!({"properties": {"timeout_ms": field}})));
    let value = Memo::new(move |_| {
        let timeout = editor.content.read().step(&step.read()).and_then(|step| step.json().get("timeout_ms").cloned());
        Value::from_iter(timeout.map(|timeout| ("timeout_ms", timeout)))
    });
    let on_change = move |change| change_step(editor, step.get_untracked(), Path::default(), change);
    view! { <ValueForm schema value on_change spot=editor.step_spot(step.into(), Path::default()) /> }
}
