//! What a model step or an agent said and did, turn by turn. All of it is set as plain text.

use leptos::prelude::*;
use planwire_run::{
    Ruling, StepState,
    debug::{Notes, StepRecord},
};
use planwire_value::text::start_of;
use serde_json::Value;

use super::{Call, Fold, changes::changes_view, folded_call, with_notes};
use crate::form::plain;
use crate::state::trace::{action, badge, is_turn, output, prompt, reply, request_for, response, tokens, with_rulings};
use crate::state::use_runs;
use crate::ui::{Icon, StateTag, Tone, callout, counted, icons};

const LONGEST_LINE: usize = 240;

fn token_words((input, output): (u64, u64)) -> String {
    format!("{input} tokens in, {output} out")
}

fn totals(step: &StepRecord) -> String {
    let turns = Vec::from_iter(step.inside.0.iter().filter(|(id, step)| is_turn(id, step)));
    let counts = turns.iter().filter_map(|(_, turn)| tokens(turn));
    let sum = counts.reduce(|sum, turn| (sum.0.saturating_add(turn.0), sum.1.saturating_add(turn.1)));
    Vec::from_iter([counted(turns.len(), "turn")].into_iter().chain(sum.map(token_words))).join(" · ")
}

/// One entry: who, a few words on it, what was said, and what unfolds below.
fn entry(class: &'static str, icon: icondata_core::Icon, who: String, aside: AnyView, said: AnyView) -> AnyView {
    view! {
        <div class=format!("turn {class}")>
            <span class="node-icon"><Icon icon /></span>
            <div class="grow"><div class="row"><b class="truncate">{who}</b>{aside}</div>{said}</div>
        </div>
    }
    .into_any()
}

fn words(class: &'static str, text: String) -> AnyView {
    (!text.is_empty()).then(|| view! { <p class=class>{text}</p> }).into_any()
}

pub fn transcript(parent: Call, path: Signal<String>) -> AnyView {
    let runs = use_runs();
    let ids =
        Memo::new(move |_| parent.get().map(|step| Vec::from_iter(step.inside.0.keys().cloned())).unwrap_or_default());
    let asked = Memo::new(move |_| prompt(&*parent.get()?));
    let asked = move || {
        asked.get().map(|text| entry("asked", icons::LuUser, "Prompt".into(), ().into_any(), words("turn-text", text)))
    };
    let item = move |id: String| {
        let id = StoredValue::new(id);
        let call = Memo::new(move |_| parent.get()?.inside.0.get(&*id.read_value()).cloned());
        let path = Signal::derive(move || format!("{}/{}", path.read(), id.read_value()));
        let shown = move || {
            let (step, id) = (call.get()?, id.get_value());
            if is_turn(&id, &step) {
                return Some(turn(&step, path));
            }
            let (parent, path) = (parent.get_untracked()?, path.get());
            Some(with_notes(runs, &path, &step, |notes| act(&parent, &id, &step, (notes, &path))))
        };
        view! { <li>{shown}{folded_call(call, path, "Details".to_owned(), Fold::Details)}</li> }
    };
    view! {
        <section class="transcript" aria-label="Transcript">
            {asked}
            <ol class="transcript"><For each=move || ids.get() key=String::clone children=item /></ol>
            <p class="hint">{move || parent.get().map(|step| totals(&step))}</p>
        </section>
    }
    .into_any()
}

fn failure(step: &StepRecord) -> Option<AnyView> {
    let StepState::Failed(failure) = &step.state else { return None };
    Some(callout(Tone::Warning, failure.message.clone()))
}

fn state_tag(step: &StepRecord) -> AnyView {
    view! { <StateTag badge=badge(step, false) /> }.into_any()
}

fn turn(step: &StepRecord, path: Signal<String>) -> AnyView {
    let runs = use_runs();
    let Some(reply) = reply(step) else {
        // Until it has ended, and if it never does, there is only what was streamed.
        let so_far = move || runs.with_record(|record| record.streamed.get(&*path.read()).cloned()).flatten();
        let said = view! { <p class="turn-text">{so_far}</p> };
        return entry("model", icons::LuSparkles, "Model".into(), state_tag(step), said.into_any());
    };
    let (icon, who) = reply["agent"].as_str().map_or((icons::LuSparkles, "Model"), |agent| (icons::LuBot, agent));
    let text = reply["text"].as_str().or(reply.as_str()).unwrap_or_default().trim().to_owned();
    let names = Vec::from_iter(reply["tool_calls"].as_array().into_iter().flatten().map(|call| plain(&call["name"])));
    let said = match text.is_empty() && !names.is_empty() {
        true => words("muted", format!("Calls {}.", names.join(", "))),
        false => words("turn-text", text),
    };
    let aside = view! { {step.has_failed().then(|| state_tag(step))}{words("hint", tokens(step).map(token_words).unwrap_or_default())} };
    entry("model", icon, who.to_owned(), aside.into_any(), said)
}

fn act(parent: &StepRecord, id: &str, step: &StepRecord, (notes, path): (&Notes, &str)) -> AnyView {
    let (reply, call) = request_for(parent, id).unzip();
    let call = call.flatten();
    // A reply may go on with calls after its handoff, so their place does not tell whose they are.
    let by = words(
        "hint",
        reply.and_then(|reply| reply["agent"].as_str()).map(|agent| format!("by {agent}")).unwrap_or_default(),
    );
    let (name, args) =
        (call.and_then(|call| call["name"].as_str()).unwrap_or(action(id)), call.map(|call| &call["arguments"]));
    if let Some((args, to)) = args.and_then(|args| Some((args, args["to"].as_str()?)))
        && name == "handoff"
        && output(step).is_some()
    {
        let reason = words("muted", args["reason"].as_str().unwrap_or_default().to_owned());
        return entry("act", icons::LuArrowRightLeft, format!("Handed off to {to}"), by, reason);
    }
    // The history keeps the response in place of the output.
    let result = output(step).map(|output| response(step).filter(|_| output.is_null()).unwrap_or(output));
    // A change to the shared state gives back its arguments.
    let result = result.filter(|result| args != Some(result));
    let line = |label: &'static str, value: &Value| view! { <dt>{label}</dt><dd class="mono">{start_of(&plain(value), LONGEST_LINE)}</dd> };
    let sent = args.map(|args| line("Arguments", &notes.sent(path, args)));
    let said = view! {
        <dl class="turn-call">{sent}{result.map(|result| line("Result", result))}</dl>
        {changes_view(notes, path)}
        {failure(step).filter(|_| notes.ruling(path) != Some(&Ruling::Rejected))}
    };
    let aside = view! { <StateTag badge=with_rulings(badge(step, false), step, notes, path) />{by} };
    entry("act", icons::LuWrench, name.to_owned(), aside.into_any(), said.into_any())
}
