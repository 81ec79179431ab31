//! A call that waits for the user: one to approve, a write whose outcome an earlier run never learnt, or a step that asks.

mod answer;

use std::sync::Arc;

use leptos::{ev, html, prelude::*};
use planwire_run::{CallId, Decision, ItemDecision, Question, QuestionKind};
use serde_json::Value;

use self::answer::{AnswerForm, FileForm};
use super::{call::request_view, items::item_view};
use crate::form::{Change, FormSchema, ValueForm, submit_once, submitting, write_guard};
use crate::state::trace::{Record, is_conversation, request_for};
use crate::state::{Runs, use_runs};
use crate::ui::{Callout, Icon, JsonTree, Prose, Tone, icons, once, problem_callout};

/// The oldest open question. The others follow one by one.
#[component]
pub fn NextQuestion() -> impl IntoView {
    let runs = use_runs();
    let next = Memo::new_with_compare(
        move |_| runs.next_question(),
        |old, new| old.map(|old| old.as_ref().map(Arc::as_ptr)) != new.map(|new| new.as_ref().map(Arc::as_ptr)),
    );
    // Rebuilt in place, a form would keep the focus on Approve, and a held key would approve the next call unseen.
    let key = |question: &Arc<Question>| Arc::as_ptr(question) as usize;
    let form = move |question: Arc<Question>| {
        let (asked, offers_skip) = (question.clone(), runs.offers_skip(&question));
        let settle = Callback::new(move |decision| runs.settle(&asked, decision));
        question_view(question, Reply::new(String::new(), offers_skip, settle), None)
    };
    view! { <For each=move || next.get() key children=form /> }
}

/// Where the answer to a question goes.
#[derive(Clone, Copy)]
pub struct Reply {
    /// Tells the question's run from others that wait at the same call.
    run: StoredValue<String>,
    offers_skip: bool,
    settle: Callback<ItemDecision>,
}

impl Reply {
    pub fn new(run: String, offers_skip: bool, settle: Callback<ItemDecision>) -> Self {
        Self { run: StoredValue::new(run), offers_skip, settle }
    }

    /// The form may have gone while its file was read.
    fn decide(self, decision: Decision) {
        self.settle.try_run(ItemDecision::Call(decision));
    }

    /// The second click of a double click would answer the next question unseen.
    fn deciding(self, decision: Decision) -> impl Fn(ev::MouseEvent) {
        once(move || self.decide(decision.clone()))
    }
}

/// The form for a question of the run on show. `item` is the one that the call is for, where the run's notes may lack it.
pub fn question_view(question: Arc<Question>, reply: Reply, item: Option<Value>) -> AnyView {
    match question.kind {
        QuestionKind::Answer => view! { <AnswerForm question reply /> }.into_any(),
        QuestionKind::File => view! { <FileForm question reply /> }.into_any(),
        QuestionKind::Approval | QuestionKind::OutcomeUnknown => {
            view! { <QuestionForm question reply item /> }.into_any()
        }
    }
}

/// Where a call is, in words: `each #2/send` is "each, item 2 of 3 › send".
fn call_name(runs: Runs, call: &CallId) -> String {
    let total = |id: &str| untrack(|| runs.with_record(|record| record.step(id)?.items.total)).flatten();
    let path = call.to_string();
    let level = |(depth, level): (usize, &str)| match level.split_once(" #") {
        Some((id, number)) => match total(id).filter(|_| depth == 0) {
            Some(total) => format!("{id}, item {number} of {total}"),
            None => format!("{id}, call {number}"),
        },
        None => level.to_owned(),
    };
    Vec::from_iter(path.split('/').enumerate().map(level)).join(" › ")
}

/// Who wants the call, if a model has asked for it.
fn asking_agent(runs: Runs, call: &CallId) -> Option<String> {
    let (around, id) = call.step.rsplit_once('/')?;
    let agent = |record: &Record| {
        let step = record.step(around).filter(|step| is_conversation(step))?;
        Some(request_for(step, id)?.0["agent"].as_str()?.to_owned())
    };
    untrack(|| runs.with_record(agent))?
}

/// The answer before this one took the focus away with its form.
fn taking_focus() -> NodeRef<html::Form> {
    let form = NodeRef::<html::Form>::new();
    form.on_load(|form| {
        request_animation_frame(move || {
            if document().active_element().is_none_or(|focused| focused.tag_name() == "BODY") {
                _ = form.focus();
            }
        });
    });
    form
}

#[component]
fn QuestionForm(question: Arc<Question>, reply: Reply, item: Option<Value>) -> impl IntoView {
    let runs = use_runs();
    let Question { call, kind, args, request, problem, .. } = Question::clone(&question);
    let (schema, item) = untrack(|| {
        runs.with_record(|record| {
            let schema = record.document.tool(&question.tool).and_then(|tool| tool.input_schema());
            let item = item.as_ref().or(record.legend.notes.item_around(&call.to_string())).map(item_view);
            (Some(FormSchema::new(&record.document, schema)), item)
        })
    })
    .unwrap_or_default();
    let name = call_name(runs, &call);
    let (agent, tool) = (asking_agent(runs, &call), question.tool.clone());
    let (is_approval, offers_skip) = (kind == QuestionKind::Approval, reply.offers_skip);
    let (is_editing, problem) = (RwSignal::new(problem.is_some()), RwSignal::new(problem));
    let edited = RwSignal::new(args.clone());

    let skip = once(move || reply.settle.run(ItemDecision::Skip));
    let on_submit = submitting(problem, move || {
        reply.decide(if is_editing.get_untracked() {
            Decision::Edit(edited.get_untracked())
        } else {
            Decision::Approve
        });
        Ok(())
    });
    let call_view = move || match (schema.clone().filter(|_| is_editing.get()), request.clone()) {
        (Some(schema), _) => {
            let on_change = move |change: Change| edited.update(|args| change.apply(args));
            view! { <div><ValueForm title="Arguments" schema value=edited on_change /></div> }.into_any()
        }
        (None, Some(request)) => request_view(request).into_any(),
        (None, None) => view! { <div><JsonTree value=Arc::new(args.clone()) /></div> }.into_any(),
    };
    let form = taking_focus();
    let (title, yes, no) = match (is_approval, agent) {
        (true, Some(agent)) => (format!("Let the agent {agent} call {tool}?"), "Approve", "Reject"),
        (true, None) => (format!("Approve {name}?"), "Approve", "Reject"),
        (false, Some(agent)) => {
            (format!("Did the call of {tool} by the agent {agent} take effect?"), "Send it again", "Fail the call")
        }
        (false, None) => (format!("Did {name} take effect?"), "Send it again", "Fail the step"),
    };
    view! {
        <form node_ref=form class="run-question stack" tabindex="-1" aria-label=name on:submit=on_submit>
            <div class="row result-head">
                <h3 class="grow">{title}</h3>
                {write_guard(true.into(), yes)}
                <button type="button" class="button small danger" on:click=reply.deciding(Decision::Reject)>{no}</button>
                {offers_skip.then(|| view! {
                    <button type="button" class="button small" title="Send nothing more for this item, and go on with the others" on:click=skip>
                        <Icon icon=icons::LuSkipForward />"Skip this item"
                    </button>
                })}
                <Show when=move || !is_editing.get()>
                    <button type="button" class="button small" on:click=move |_| is_editing.set(true)>
                        <Icon icon=icons::LuPencil />"Edit"
                    </button>
                </Show>
                {(!is_approval).then(|| view! {
                    <button type="button" class="button small" on:click=reply.deciding(Decision::TakeAsDone)>"Take it as done"</button>
                })}
                <button type="submit" class="button small" class:primary=is_approval on:click=submit_once>{yes}</button>
            </div>
            {(!is_approval).then(|| view! {
                <Callout tone=Tone::Warning>
                    <Prose text="This write was under way when the run was cut short. Check the other side first: sending it again may do it twice. Taken as done, its output is `null`." />
                </Callout>
            })}
            {problem_callout(problem)}
            <div class="step-call-halves run-question-body" tabindex="0">{call_view}{item}</div>
        </form>
    }
}
