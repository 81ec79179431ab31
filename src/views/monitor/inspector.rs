//! The inspector of a server's run, which only shows.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_api::RunDetail;
use planwire_document::OUTPUT_ID;
use planwire_graph::code;
use planwire_run::Outcome;
use serde_json::Value;

use super::facts::facts_view;
use crate::state::{use_runs, use_shown, use_stage};
use crate::ui::{IconButton, JsonTree, icons};
use crate::views::run::StepCall;

#[component]
pub fn RunInspector(run: Memo<Arc<RunDetail>>) -> impl IntoView {
    let (editor, runs) = (use_shown(), use_runs());
    let subject = Memo::new(move |_| (editor.visit.get(), editor.selection.read().last().cloned()));
    let input = Memo::new(move |_| Some(Arc::new(run.read().input.clone())));
    let result = Memo::new(move |_| {
        runs.with_record(|record| match &record.end {
            Some((Outcome::Succeeded { result }, _)) => Some(result.clone()),
            _ => None,
        })?
    });
    let panel = move |(_, key): (u32, Option<String>)| {
        let is_in_body = untrack(|| editor.open_tool()).is_some();
        match key {
            Some(key) if key == OUTPUT_ID && !is_in_body => value_view("Result", result),
            Some(key) if editor.content.read_untracked().step(&key).is_some() => step_view(key, is_in_body),
            // The input, or the trigger that gave it.
            Some(_) if !is_in_body => value_view("Input", input),
            _ => (facts_view(run), value_view("Input", input)).into_any(),
        }
    };
    view! { <div class="inspector"><For each=move || [subject.get()] key=Clone::clone children=panel /></div> }
}

fn value_view(title: &'static str, value: Memo<Option<Arc<Value>>>) -> AnyView {
    let shown = move || match value.get() {
        Some(value) => view! { <JsonTree value /> }.into_any(),
        None => view! { <p class="muted">"The run has not finished, so it has none."</p> }.into_any(),
    };
    view! { <section class="inspector-section" aria-label=title><h2 class="section-title">{title}</h2><div>{shown}</div></section> }
        .into_any()
}

fn step_view(key: String, is_in_body: bool) -> AnyView {
    let stage = use_stage();
    let Some(step) = stage.editor.content.read_untracked().step(&key).cloned() else { return ().into_any() };
    // A run's record goes by the ids of the main workflow.
    let call = match is_in_body {
        true => view! { <p class="inspector-section muted">"Its calls are under the step that calls this tool, in the main workflow."</p> }.into_any(),
        false => view! { <StepCall step=key /> }.into_any(),
    };
    view! {
        <section class="inspector-section">
            <div class="inspector-title">
                <h2 class="grow truncate">{code::title(&step)}</h2>
                <IconButton icon=icons::LuX label="Back to the whole run" on_click=move |_| stage.select_nothing() />
            </div>
            <details class="run-fold" open=is_in_body>
                <summary>"The step, as published"</summary>
                <div><JsonTree value=Arc::new(step.json().clone()) /></div>
            </details>
        </section>
        {call}
    }
    .into_any()
}
