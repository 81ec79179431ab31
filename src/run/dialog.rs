//! The dialog on the way to a run: the review of a workflow from outside, the run's input, and secret values.

use leptos::{ev, prelude::*};
use planwire_engine::{Document, document::INPUT_ID, http::Secrets, run::Review};
use serde_json::{Value, json};

use super::runs::use_runs;
use crate::{
    editor::use_editor,
    form::{Change, FormSchema, ValueForm},
    secrets::{SecretAnswers, SecretFields},
    storage::tab,
    ui::{Callout, Dialog, Icon, Prose, Tone, counted, icons},
};

#[derive(Clone)]
pub struct Questions {
    pub review: Review,
    needs_review: bool,
    needs_input: bool,
    /// Those of an unfinished run, which starting over would send again.
    earlier_writes: usize,
}

impl Questions {
    pub fn new(document: &Document, review: Review, is_trusted: bool, earlier_writes: usize) -> Self {
        let reads_input = document.steps().iter().any(|step| step.dependencies().any(|id| id == INPUT_ID));
        let needs_input = reads_input || !document.schema(document.field("input_schema")).fields().is_empty();
        Self { needs_review: !is_trusted && !review.hosts.is_empty(), needs_input, earlier_writes, review }
    }

    pub fn is_any_open(&self, held: &Secrets) -> bool {
        self.needs_review
            || self.needs_input
            || self.earlier_writes > 0
            || !self.review.secrets.iter().all(|secret| held.contains(secret))
    }
}

#[component]
pub fn RunDialog(asked: Questions, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let (editor, runs) = (use_editor(), use_runs());
    let Questions { review, needs_review, needs_input, earlier_writes } = asked;
    let (workflow_id, document) = (editor.workflow_id.get_untracked(), editor.document_untracked());
    let input = RwSignal::new(remembered_input(&workflow_id, &document));
    let (secrets, answers) = (review.secrets.clone(), SecretAnswers::new(review.secrets.clone()));
    let problem = RwSignal::new(None::<String>);

    let start = move || -> Result<(), String> {
        answers.keep()?;
        runs.start(input.get_untracked(), secrets.clone()).map_err(|refusal| refusal.to_string())?;
        if needs_input {
            tab::set_last_input(&workflow_id, Some(&input.read_untracked()));
        }
        if needs_review {
            editor.trusted.set(true);
        }
        Ok(())
    };
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        match check_fields(&event).and_then(|()| start()) {
            Ok(()) => on_close.run(()),
            Err(message) => problem.set(Some(message)),
        }
    };
    // Ready for typing, unless there is a review to read first.
    let form = NodeRef::<leptos::html::Form>::new();
    form.on_load(move |form| {
        let first = form.query_selector("textarea, input, select").ok().flatten().filter(|_| !needs_review);
        let first = first.map(wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>);
        request_animation_frame(move || _ = first.map(|first| first.focus()));
    });
    view! {
        <Dialog title=if needs_review { "Review before running" } else { "Run this workflow" } on_close>
            <form node_ref=form class="stack" on:submit=on_submit>
                {(earlier_writes > 0).then(|| view! {
                    <Callout tone=Tone::Warning>
                        {format!("The last run is unfinished, and has sent {}. ", counted(earlier_writes, "write"))}
                        "Running starts over, and may repeat what it did. To go on instead, press Resume in the Run panel."
                    </Callout>
                })}
                {needs_review.then(|| view! { <Reviewed review /> })}
                {needs_input.then(|| view! {
                    <ValueForm
                        title="Input"
                        schema=FormSchema::new(&document, document.field("input_schema"))
                        value=input
                        on_change=move |change: Change| input.update(|input| change.apply(input))
                    />
                })}
                <SecretFields answers />
                {move || problem.get().map(|text| view! { <Callout tone=Tone::Danger><Prose text /></Callout> })}
                <div class="dialog-actions">
                    <button type="button" class="button" on:click=move |_| on_close.run(())>"Cancel"</button>
                    <button type="submit" class="button primary"><Icon icon=icons::LuPlay />"Run"</button>
                </div>
            </form>
        </Dialog>
    }
}

/// A field that cannot be read leaves its last good value in place, which is not what the user sees.
pub fn check_fields(submit: &ev::SubmitEvent) -> Result<(), String> {
    match event_target::<web_sys::Element>(submit).query_selector("[aria-invalid=true]") {
        Ok(Some(_)) => Err("Correct the marked field first.".to_owned()),
        _ => Ok(()),
    }
}

/// For a submit button's clicks. On a quick server, the second of a double click would send another write.
pub fn submit_once(click: ev::MouseEvent) {
    if click.detail() > 1 {
        click.prevent_default();
    }
}

/// The last input, less any field that the workflow has since dropped and the form could not show.
fn remembered_input(workflow_id: &str, document: &Document) -> Value {
    let mut input = tab::last_input(workflow_id).unwrap_or_else(|| json!({}));
    let fields = document.schema(document.field("input_schema")).fields();
    if let Some(given) = input.as_object_mut().filter(|_| !fields.is_empty()) {
        given.retain(|name, _| fields.iter().any(|field| field.name == name));
    }
    input
}

#[component]
pub fn Reviewed(review: Review) -> impl IntoView {
    let Review { hosts, writes, secrets } = review;
    let hosts = hosts.into_iter().map(|host| view! { <span class="mono">{host}</span> }.into_any());
    let writes = writes.into_iter().map(|write| {
        view! {
            <strong>{write.step}</strong>
            <div class="mono"><span class="tag warning">{write.method}</span>" "{write.url}</div>
        }
        .into_any()
    });
    let secrets = secrets.into_iter().map(|secret| {
        view! { <strong>{secret.name}</strong>", sent to "<span class="mono">{secret.origin}</span> }.into_any()
    });
    let list = |title: &'static str, none: &'static str, items: Vec<AnyView>| {
        let none = items.is_empty().then(|| view! { <li class="muted">{none}</li> });
        view! {
            <dt>{title}</dt>
            <dd>
                <ul class="run-review-list" aria-label=title>
                    {none}
                    {items.into_iter().map(|item| view! { <li>{item}</li> }).collect_view()}
                </ul>
            </dd>
        }
    };
    view! {
        <p class="muted">"This workflow came from a file or link. It has sent nothing yet. Run it only if you expect all of this."</p>
        <dl class="run-review">
            {list("Hosts", "None", hosts.collect())}
            {list("Writes", "None: every step uses GET or HEAD", writes.collect())}
            {list("Secrets", "None", secrets.collect())}
        </dl>
    }
}
