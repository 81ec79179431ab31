//! The checker's diagnostics with their fixes: all of them in the dock, and a few beside what they concern.

use leptos::{ev, prelude::*};
use planwire_check::{Code, Diagnostic, Fix, Vetter};
use planwire_document::trigger::{TRIGGERS_KEY, place};

use crate::state::{Editor, Panel, use_editor, use_shown};
use crate::ui::{Empty, Icon, Prose, Tone, counted, icons, node_name};

/// How many problems are drawn at first, and how many more on request. There may be tens of thousands.
const PAGE: usize = 50;
const MOST_NOTES: usize = 5;

fn tone(problem: &Diagnostic) -> (Tone, &'static str) {
    if problem.is_error() { (Tone::Danger, "Error: ") } else { (Tone::Warning, "Warning: ") }
}

pub fn is_about_limits(problem: &Diagnostic) -> bool {
    problem.step.is_none() && problem.at.as_ref().is_some_and(|at| at.is_under("limits"))
}

pub fn is_about_guidance(problem: &Diagnostic) -> bool {
    problem.step.is_none() && problem.at.as_ref().is_some_and(|at| at.is_under("guidance"))
}

/// Each fix costs a check, so only those that are about to be shown are tried. Tracked.
fn vetted(editor: Editor, mut shown: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if shown.iter().any(|problem| !problem.fixes.is_empty()) {
        let (document, all) = (editor.content.get(), editor.diagnostics.get());
        let mut vetter = Vetter::new(&document, &all);
        shown.iter_mut().for_each(|problem| vetter.vet(problem));
    }
    shown
}

fn take_fix(editor: Editor, fix: &Fix, click: &ev::MouseEvent) {
    // By the second click of a double one, the next problem's fix has slid under the pointer.
    if click.detail() > 1 {
        return;
    }
    // In a large workflow not every fix has been tried.
    if Vetter::new(&editor.document_untracked(), &editor.diagnostics.get_untracked()).is_sound(fix) {
        editor.apply(fix.edit.clone());
    } else {
        editor.notices.show(Tone::Warning, "That fix would make another error, so nothing has been changed.");
    }
}

#[component]
pub fn ProblemsPanel() -> impl IntoView {
    let editor = use_editor();
    let limit = RwSignal::new(PAGE);
    let shown = Memo::new(move |_| {
        let all = editor.diagnostics.get();
        let of_kind = |is_error: bool| all.iter().filter(move |problem| problem.is_error() == is_error);
        vetted(editor, of_kind(true).chain(of_kind(false)).take(limit.get()).cloned().collect())
    });
    let hidden = move || editor.diagnostics.read().len().saturating_sub(limit.get());
    view! {
        <Show
            when=move || !shown.read().is_empty()
            fallback=|| view! { <Empty icon=icons::LuCircleCheck title="No problems">"Every step, value and wire is checked as you edit."</Empty> }
        >
            <ul class="problems">{move || shown.get().into_iter().map(row).collect_view()}</ul>
            <Show when=move || hidden() != 0>
                <button type="button" class="button quiet" on:click=move |_| *limit.write() += PAGE>
                    {move || counted(hidden(), "more problem")}
                </button>
            </Show>
        </Show>
    }
}

fn row(problem: Diagnostic) -> impl IntoView {
    let editor = use_editor();
    let (tone, severity) = tone(&problem);
    let inner = problem.inner_step().map(|(tool, key)| (tool.to_owned(), key.to_owned()));
    let (is_limit, is_guidance) = (is_about_limits(&problem), is_about_guidance(&problem));
    let trigger = problem.trigger().map(place::key);
    let is_trigger = problem.step.is_none() && problem.at.as_ref().is_some_and(|at| at.is_under(TRIGGERS_KEY));
    let Diagnostic { step, code, message, fixes, .. } = problem;
    let is_case = code == Code::InvalidTest.word();
    let part = if is_limit {
        "Limits"
    } else if is_guidance {
        "Guidance"
    } else if is_trigger {
        "Triggers"
    } else if is_case {
        "Tests"
    } else {
        "Tools"
    };
    let node = step.as_deref().map(node_name);
    // A problem of the whole workflow has no node to go to.
    let go = move |_| match (&inner, step.as_ref().or(trigger.as_ref())) {
        (Some((tool, key)), _) => {
            editor.enter(tool);
            editor.shown().reveal(key);
        }
        (None, Some(key)) => editor.reveal(key),
        (None, None) if is_limit || is_guidance => {
            editor.leave_to(0);
            editor.selection.write().clear();
            editor.shows_inspector.set(true);
        }
        (None, None) if is_case => editor.panel.set(Some(Panel::Tests)),
        (None, None) => editor.shows_tools.set(true),
    };
    view! {
        <li class=format!("problem {}", tone.class())>
            <button type="button" class="problem-text" on:click=go>
                <Icon icon=tone.icon() />
                <span class="visually-hidden">{severity}</span>
                <span class="problem-node truncate">{node.unwrap_or_else(|| part.to_owned())}</span>
                <span class="grow"><Prose text=message /></span>
            </button>
            <Fixes editor fixes />
        </li>
    }
}

#[component]
fn Fixes(editor: Editor, fixes: Vec<Fix>) -> impl IntoView {
    let button = move |fix: Fix| {
        let label = fix.label.clone();
        view! {
            <button type="button" class="button small" on:click=move |click| take_fix(editor, &fix, &click)>
                <span class="truncate"><Prose text=label /></span>
            </button>
        }
    };
    view! { <div class="fixes">{fixes.into_iter().map(button).collect_view()}</div> }
}

/// The first few of `problems`, which concern what the canvas shows, that `concerns` picks.
#[component]
pub fn Notes(
    problems: Memo<Vec<Diagnostic>>,
    concerns: impl Fn(&Diagnostic) -> bool + Send + Sync + 'static,
) -> impl IntoView {
    let editor = use_shown();
    let shown = Memo::new(move |_| {
        vetted(editor, problems.read().iter().filter(|problem| concerns(problem)).take(MOST_NOTES).cloned().collect())
    });
    let note = move |problem: Diagnostic| {
        let (tone, severity) = tone(&problem);
        view! {
            <div class=format!("callout problem-note {}", tone.class())>
                <Icon icon=tone.icon() />
                <div class="grow">
                    <p><span class="visually-hidden">{severity}</span><Prose text=problem.message /></p>
                    <Fixes editor fixes=problem.fixes />
                </div>
            </div>
        }
    };
    view! { <div class="problem-notes" aria-live="polite">{move || shown.get().into_iter().map(note).collect_view()}</div> }
}
