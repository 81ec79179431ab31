//! One message and what came of it: under way, answered, failed or cut short.

use std::sync::Arc;

use leptos::prelude::*;

use crate::state::chats::{Act, Activity, End, Reply, Turn, words_so_far};
use crate::state::use_runs;
use crate::ui::{Icon, JsonTree, Markdown, StateIcon, StepState, Tone, callout, headline_view, icons};
use crate::views::run::ResumeOffer;

#[component]
pub fn TurnView(id: String) -> impl IntoView {
    let (runs, id) = (use_runs(), StoredValue::new(id));
    let turn = Memo::new(move |_| {
        runs.chats.with_current(|session| session.turns.iter().rfind(|turn| turn.id == *id.read_value()).cloned())?
    });
    let is_live = Memo::new(move |_| runs.running_message().is_some_and(|running| running == *id.read_value()));
    let can_resume =
        Memo::new(move |_| runs.offer().and_then(|offer| offer.message_id).is_some_and(|it| it == *id.read_value()));
    let activity = Memo::new(move |_| match turn.read().as_ref()?.end.as_ref() {
        Some(end) => Some(end.activity.clone()),
        None if is_live.get() => runs.with_record(|record| Activity::of(record, &record.legend.notes)),
        None => None,
    });
    let end = Memo::new(move |_| turn.get()?.end);
    let body = move || match end.get() {
        Some(end) => ended(end),
        None if is_live.get() => Writing().into_any(),
        None => headline_view(StepState::Skipped, "Cut short, or still running in another tab".to_owned()),
    };
    let has_trace = move || is_live.get() || end.read().is_some();
    let show_trace = move |_| _ = turn.get_untracked().map(|Turn { started_ms, .. }| runs.show_trace(started_ms));
    view! {
        <article class="chat-turn">
            <p class="chat-message"><span class="visually-hidden">"You: "</span>{move || turn.get().map(|turn| turn.text)}</p>
            <div class="chat-answer">
                <div class="chat-activity">
                    {move || activity.get().map(activity_view)}
                    <button type="button" class="show-more" hidden=move || !has_trace() on:click=show_trace>"Trace"</button>
                </div>
                {body}
                {move || can_resume.get().then(ResumeOffer)}
            </div>
        </article>
    }
}

fn activity_view(Activity { earlier, agent, acts, omitted }: Activity) -> AnyView {
    let line = |class: &'static str, agent: Option<String>, acts: Vec<Act>, omitted: usize| {
        let more = (omitted > 0).then(|| view! { <li class="tag">{format!("{omitted} more")}</li> });
        let name = agent.unwrap_or_else(|| "Workflow".to_owned());
        view! {
            <div class="chat-actor" role="group" aria-label=name.clone()>
                <strong class=class>{name.clone()}</strong>
                <ul class="chat-acts" aria-label="Calls">{acts.into_iter().map(act_view).collect_view()}{more}</ul>
            </div>
        }
    };
    let earlier = earlier.into_iter().map(|(agent, acts)| line("muted", agent, acts, 0)).collect_view();
    view! { <div class="chat-actors">{earlier}{line("chat-speaker", agent, acts, omitted)}</div> }.into_any()
}

fn act_view(act: Act) -> AnyView {
    match act {
        Act::Edited(name, state) => act_view(Act::Call(format!("{name} · edited"), state)),
        Act::Handoff(to) => {
            view! { <li class="tag info"><Icon icon=icons::LuArrowRightToLine />{format!("handoff to {to}")}</li> }
                .into_any()
        }
        Act::Call(name, StepState::Done) => {
            view! { <li class="tag"><StateIcon state=StepState::Done />{name}</li> }.into_any()
        }
        Act::Call(name, state) => {
            let class = format!("tag {}", state.tone_class());
            view! { <li class=class><StateIcon state />{format!("{name} · {}", state.word())}</li> }.into_any()
        }
    }
}

/// The newest words of any model. They are plain text until they are complete.
#[component]
fn Writing() -> impl IntoView {
    let runs = use_runs();
    let words = Memo::new(move |_| {
        runs.with_record(|record| record.streamed.values().rev().find_map(|text| words_so_far(text)))?
    });
    view! {
        <p class="chat-writing">{words}</p>
        <p class="row muted" hidden=move || runs.next_question().is_some()><StateIcon state=StepState::Running />"Working…"</p>
    }
}

fn ended(End { state, headline, failure, reply, .. }: End) -> AnyView {
    let reply = reply.map(|Reply { text, fields, is_too_large }| {
        let fields = fields.map(|fields| {
            view! { <div role="group" aria-label="Result"><JsonTree value=Arc::new(fields) /></div> }
        });
        view! {
            {text.map(|text| view! { <Markdown text /> })}
            {fields}
            {is_too_large.then(|| callout(Tone::Info, "The result is too large for the chat. It is under Trace.".to_owned()))}
        }
    });
    let caveat = match failure {
        Some(cause) => Some(callout(Tone::Danger, format!("{headline}: {cause}"))),
        None => (state != StepState::Done).then(|| headline_view(state, headline)),
    };
    view! { {reply}{caveat} }.into_any()
}
