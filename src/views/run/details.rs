//! A run in the Run panel: its steps, and beside them its result, its timeline or one step's calls.

use leptos::prelude::*;
use planwire_run::{Outcome, debug::Aim};

use super::cause::StepInSight;
use super::follow::follow_end;
use super::result::RunResult;
use super::step_call::step_view;
use super::timeline::Timeline;
use super::writes::Writes;
use crate::state::runs::{Seen, use_runs};
use crate::state::trace::{Record, is_conversation};
use crate::state::use_editor;
use crate::ui::{Icon, JsonTree, ShowMore, StateTag, Tone, callout, counted, named};

const STEPS_PER_PAGE: usize = 100;

/// What the right half of the panel shows.
#[derive(Clone, PartialEq)]
enum Subject {
    Question,
    Result,
    Writes,
    Input,
    Timeline,
    /// By id or path.
    Step(String),
}

/// What the run was for. A partial or dry run has no result.
fn purpose(record: &Record) -> Subject {
    match &record.scope.aim {
        Aim::Whole => Subject::Result,
        Aim::Dry => Subject::Writes,
        Aim::UpTo(step) | Aim::Only(step) => Subject::Step(step.clone()),
    }
}

/// Until the user picks something: the step that went wrong or in which a model is at work, or else what the run was for.
fn default_subject(record: &Record) -> Subject {
    let step = match &record.end {
        Some((Outcome::Failed { step, .. }, _)) => record.step(step).map(|_| step),
        Some((Outcome::Cancelled, _)) => record.steps.0.iter().find(|(_, seen)| seen.has_failed()).map(|(id, _)| id),
        Some(_) => None,
        None => record
            .streamed
            .last()
            .and_then(|(path, _)| Some(record.steps.0.get_key_value(path.split([' ', '/']).next()?)?.0)),
    };
    step.map_or_else(|| purpose(record), |id| Subject::Step(record.legend.shown_as(id).to_owned()))
}

/// The steps that get a row, with those in loops.
fn listed_steps(record: &Record) -> Vec<String> {
    let (legend, top) = (&record.legend, record.steps.0.keys());
    let is_listed = |id: &&str| !legend.is_minor(id) && !record.scope.unneeded.contains(*id);
    top.flat_map(|id| legend.with_members(id)).filter(is_listed).map(str::to_owned).collect()
}

/// What stood in for real calls, and what else keeps the result from being the usual one.
fn caveats(record: &Record) -> Vec<AnyView> {
    let (scope, mut caveats) = (&record.scope, Vec::new());
    if !scope.pinned.is_empty() {
        caveats
            .push((Tone::Warning, format!("This run used pinned outputs, and did not call {}.", named(&scope.pinned))));
    }
    if !scope.stale.is_empty() {
        caveats.push((Tone::Warning, format!("This run reused stale results: {}.", named(&scope.stale))));
    }
    if let Some(step) = &record.ended_by {
        caveats.push((
            Tone::Info,
            format!("`{}` ended the run early. Steps that had not begun were skipped.", record.legend.title(step)),
        ));
    }
    caveats.into_iter().map(|(tone, text)| callout(tone, text)).collect()
}

/// `question` draws what the run waits for, while it `is_asking`.
#[component]
pub fn Details(in_sight: StepInSight, is_asking: Memo<bool>, question: Callback<(), AnyView>) -> impl IntoView {
    let (editor, runs) = (use_editor(), use_runs());
    let (picked, shown) = (RwSignal::new(None), RwSignal::new(STEPS_PER_PAGE));
    // A question comes to the front. While it is open, the steps can still be looked at.
    Effect::watch(move || is_asking.get(), move |_, _, _| picked.set(None), false);
    let subject = Memo::new(move |_| {
        let chosen = picked.get().or_else(|| is_asking.get().then_some(Subject::Question));
        chosen.or_else(|| runs.with_record(default_subject)).unwrap_or(Subject::Result)
    });
    let all = untrack(|| runs.with_record(listed_steps)).unwrap_or_default();
    let count = all.len();
    let listed = Memo::new(move |_| Vec::from_iter(all.iter().take(shown.get()).cloned()));
    let title_of = move |id: &str| untrack(|| runs.with_record(|record| record.legend.title(id).to_owned()));
    let row = move |id: String| {
        let (title, depth) = (title_of(&id), untrack(|| runs.with_record(|record| record.legend.depth(&id))));
        let id = StoredValue::new(id);
        let seen = Memo::new(move |_| {
            runs.with_record(|record| Seen::in_run(record, &id.read_value()))?
                .map(|seen| (seen.badge, seen.step.warnings.len()))
        });
        let marks = move || {
            let (badge, warnings) = seen.get()?;
            let warning = view! { <span class="tag warning" role="img" aria-label=counted(warnings, "warning")><Icon icon=Tone::Warning.icon() /></span> };
            Some(view! { {(warnings > 0).then_some(warning)} <StateTag badge /> })
        };
        let on_click = move |_| {
            picked.set(Some(Subject::Step(id.get_value())));
            if editor.content.read_untracked().step(&id.read_value()).is_some() {
                editor.reveal(&id.get_value());
            }
        };
        let is_current = move || (subject.get() == Subject::Step(id.get_value())).to_string();
        view! {
            <button type="button" class="run-row" aria-current=is_current on:click=on_click>
                <span class="grow truncate run-name" style=("--depth", depth.unwrap_or_default().to_string())>{title}</span>" "{marks}
            </button>
        }
    };
    let overview = move |own: Subject, title: &'static str| {
        let (pick, own) = (Some(own.clone()).filter(|own| *own != Subject::Question), StoredValue::new(own));
        let is_current = move || (subject.get() == own.get_value()).to_string();
        view! { <button type="button" class="run-row run-row-result" aria-current=is_current on:click=move |_| picked.set(pick.clone())>{title}</button> }
    };
    let (purpose, input) = untrack(|| runs.with_record(|record| (purpose(record), record.scope.input.clone()))).unzip();
    let input = input.filter(|input| input.as_object().is_none_or(|fields| !fields.is_empty()) && !input.is_null());
    let input = input.map(std::sync::Arc::new);
    let outcome = match purpose {
        Some(Subject::Result) => Some(overview(Subject::Result, "Result")),
        Some(Subject::Writes) => Some(overview(Subject::Writes, "Writes")),
        _ => None,
    };
    let input_row = input.is_some().then(|| overview(Subject::Input, "Input"));
    let has_ended = Memo::new(move |_| runs.with_record(|record| record.end.is_some()));
    let caveats = move || {
        has_ended.track();
        (Some(subject.get()) == purpose).then(|| untrack(|| runs.with_record(caveats)))
    };
    let content = move || match subject.get() {
        Subject::Question => question.run(()),
        Subject::Result => RunResult().into_any(),
        Subject::Writes => Writes().into_any(),
        Subject::Input => input.clone().map(|value| view! { <JsonTree value /> }).into_any(),
        Subject::Timeline => {
            view! { <Timeline on_pick=move |path| picked.set(Some(Subject::Step(path))) /> }.into_any()
        }
        Subject::Step(path) => {
            let name = title_of(&path).unwrap_or_default();
            let title = if untrack(|| runs.shows_past()) || runs.are_the_servers() {
                name
            } else {
                format!("Last run of {name}")
            };
            step_view(
                title.into(),
                path.clone().into(),
                Memo::new(move |_| runs.with_record(|record| Seen::in_run(record, &path))?),
                !runs.are_the_servers(),
            )
        }
    };
    let pane = NodeRef::new();
    in_sight.follow(pane, Memo::new(move |_| if let Subject::Step(path) = subject.get() { Some(path) } else { None }));
    let on_scroll = follow_end(pane, move || {
        let Subject::Step(path) = subject.get() else { return false };
        runs.with_record(|record| {
            record.step(&path).is_some_and(|step| !step.state.has_ended() && is_conversation(step))
        }) == Some(true)
    });
    view! {
        <div class="run-details">
            <div class="run-steps" role="group" aria-label="Steps">
                <div class="run-overviews">
                    {move || is_asking.get().then(|| overview(Subject::Question, "Your answer"))}
                    {outcome}
                    {overview(Subject::Timeline, "Timeline")}
                    {input_row}
                </div>
                <For each=move || listed.get() key=String::clone children=row />
                <ShowMore shown count step=STEPS_PER_PAGE />
            </div>
            <div node_ref=pane class="run-subject" tabindex="0" on:scroll=on_scroll>{caveats}{content}</div>
        </div>
    }
}
