//! The Planner panel: every attempt, with what was asked, what was answered and what the checker found.

use leptos::prelude::*;
use planwire_check::{Diagnostic, error_count};
use planwire_connect::provider::{Message, Role};
use planwire_plan::Attempt;

use crate::state::planning::{Planning, Search};
use crate::ui::{Callout, Empty, Icon, Prose, Tone, counted, icons};

#[component]
pub fn PlannerPanel() -> impl IntoView {
    let planning: Planning = expect_context();
    let count = Memo::new(move |_| planning.attempts.read().len());
    // The latest attempt is shown until the user picks another.
    let picked = RwSignal::new(None::<usize>);
    let shown =
        Memo::new(move |_| picked.get().filter(|index| *index < count.get()).unwrap_or(count.get().saturating_sub(1)));
    Effect::watch(move || count.get(), move |now, before, _| (Some(now) < before).then(|| picked.set(None)), false);
    let attempt = move |index: usize| planning.attempts.read().get(index).cloned().unwrap_or_default();

    let row = move |index: usize| {
        let verdict = Memo::new(move |_| {
            let question = planning.notes.read().question_of(index);
            planning.attempts.read().get(index).map(|attempt| verdict(attempt, question))
        });
        let tag = move || {
            let (tone, words) = verdict.get()?;
            Some(view! { <span class=format!("tag {}", tone.class())><Icon icon=tone.icon() />{words}</span> })
        };
        view! {
            <button
                type="button"
                class="menu-item"
                aria-pressed=move || (shown.get() == index).to_string()
                on:click=move |_| picked.set(Some(index))
            >
                <span class="grow">{format!("Attempt {}", index + 1)}</span>
                {tag}
            </button>
        }
    };
    let empty = || {
        view! {
            <Empty icon=icons::LuSparkles title="No model has been asked yet">
                "With a model connected, describe a task on the canvas and press Plan. Each exchange appears here."
            </Empty>
        }
    };
    view! {
        <Show when=move || count.get() != 0 fallback=empty>
            <div class="attempts">
                <div class="attempt-list">
                    <For each=move || 0..count.get() key=|index| *index children=row />
                </div>
                <AttemptView
                    attempt=Memo::new(move |_| attempt(shown.get()))
                    searches=Memo::new(move |_| planning.notes.read().searches_of(shown.get()))
                    notes=Memo::new(move |_| planning.notes.read().of(shown.get()))
                />
            </div>
        </Show>
    }
}

fn verdict(attempt: &Attempt, question: Option<&str>) -> (Tone, String) {
    match (error_count(&attempt.diagnostics), question) {
        _ if attempt.failure.is_some() => (Tone::Danger, "no plan".to_owned()),
        _ if attempt.duration_ms.is_none() => (Tone::Info, "under way".to_owned()),
        (_, Some(question)) => (Tone::Info, question.to_owned()),
        (0, _) => (Tone::Success, "passed".to_owned()),
        (errors, _) => (Tone::Danger, counted(errors, "error")),
    }
}

fn cost(attempt: &Attempt) -> String {
    let tokens = attempt.usage.map(|usage| format!("{} tokens in, {} out", usage.input, usage.output));
    let time = attempt.duration_ms.map(|ms| format!("{}.{} s", ms / 1000, ms % 1000 / 100));
    tokens.into_iter().chain(time).collect::<Vec<_>>().join(" · ")
}

/// Each part wakes on its own, so that a streaming reply does not close or scroll what the user is reading.
#[component]
fn AttemptView(attempt: Memo<Attempt>, searches: Memo<Vec<Search>>, notes: Memo<Vec<String>>) -> impl IntoView {
    let findings = Memo::new(move |_| attempt.with(findings));
    let prompt = Memo::new(move |_| attempt.read().prompt.clone());
    let finding = |(tone, text): (Tone, String)| view! { <Callout tone><Prose text /></Callout> };
    view! {
        <div class="attempt stack" tabindex="0" role="group" aria-label="Chosen attempt">
            {move || searches.get().into_iter().map(search).collect_view()}
            {move || findings.get().into_iter().chain(notes.get().into_iter().map(|note| (Tone::Info, note))).map(finding).collect_view()}
            <details hidden=move || attempt.read().thinking.is_empty()>
                <summary class="section-title">"Reasoning"</summary>
                <pre>{move || attempt.read().thinking.clone()}</pre>
            </details>
            <div class="field" hidden=move || attempt.read().reply.is_empty()>
                <div class="row">
                    <span class="section-title grow">"Reply"</span>
                    <span class="hint">{move || attempt.with(cost)}</span>
                </div>
                <pre>{move || attempt.read().reply.clone()}</pre>
            </div>
            <details>
                <summary class="section-title">"Prompt"</summary>
                {move || prompt.get().into_iter().map(message).collect_view()}
            </details>
        </div>
    }
}

fn search(Search { title, found }: Search) -> impl IntoView {
    view! {
        <details class="tool-search">
            <summary>
                <Icon icon=icons::LuSearch />
                <span><Prose text=title /></span>
                <span class="hint truncate">{if found.is_empty() { "Nothing found".to_owned() } else { found.clone() }}</span>
            </summary>
            <p class="hint">{found.clone()}</p>
        </details>
    }
}

fn findings(attempt: &Attempt) -> Vec<(Tone, String)> {
    let retries = attempt.retries.iter().map(|reason| (Tone::Info, reason.clone()));
    let problem =
        |found: &Diagnostic| (if found.is_error() { Tone::Danger } else { Tone::Warning }, found.message.clone());
    let failure = attempt.failure.clone().map(|failure| (Tone::Danger, failure));
    retries.chain(failure).chain(attempt.diagnostics.iter().map(problem)).collect()
}

fn message(Message { role, content }: Message) -> impl IntoView {
    let speaker = match role {
        Role::System => "Instructions",
        Role::User => "Request",
        Role::Assistant => "The model's last reply",
    };
    view! {
        <p class="hint">{speaker}</p>
        <pre>{content}</pre>
    }
}
