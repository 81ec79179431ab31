//! The editor for Python, with what it knows of the open workflow. The Text tab and the inspector both use it.

mod assist;
mod values;

use leptos::{html, prelude::*, task::spawn_local};
use planwire_check::Diagnostic;
use planwire_document::Document;
use planwire_program::Fault;

pub use self::assist::Setting;
pub use self::values::{last_text, type_of};
use crate::browser::code_editor::{self, Happening, Look, Mark, Mounted, Shape};
use crate::state::{use_editor, use_runs, use_shown};
use crate::ui::{Callout, Tone};

/// How long after the last keystroke a text is applied.
pub const PAUSE_MS: u32 = 600;

/// Shows `children` once the editor and the parser have been fetched.
#[component]
pub fn WhenFetched(children: ChildrenFn) -> impl IntoView {
    let (editor, has_come) = (use_editor(), RwSignal::new(None::<bool>));
    let fetch = move || {
        has_come.set(None);
        spawn_local(async move {
            let (parser, bundle) = futures::join!(editor.fetch_parser(), code_editor::fetch());
            has_come.try_set(Some(parser.is_ok() && bundle.is_ok()));
        });
    };
    fetch();
    move || match has_come.get() {
        Some(true) => untrack(|| children()),
        None => view! { <p class="text-wait hint" role="status">"Loading the editor…"</p> }.into_any(),
        Some(false) => view! {
            <div class="text-wait">
                <Callout tone=Tone::Danger>
                    <p>"The editor could not be downloaded. Check your connection, and try again."</p>
                    <button type="button" class="button small" on:click=move |_| fetch()>"Try again"</button>
                </Callout>
            </div>
        }
        .into_any(),
    }
}

/// It belongs inside [`WhenFetched`].
#[component]
pub fn CodeEditor(
    look: Look,
    setting: Setting,
    #[prop(into)] text: Signal<String>,
    #[prop(into)] marks: Signal<Vec<Mark>>,
    #[prop(into)] hear: Callback<Happening>,
    #[prop(optional)] takes_focus: bool,
) -> impl IntoView {
    let (host, is_sheet) = (NodeRef::<html::Div>::new(), look.shape == Shape::Sheet);
    let assistant = assist::Assistant { editor: use_shown(), runs: use_runs(), setting };
    let mounted = StoredValue::new_local(None::<Mounted>);
    // The workflow may change under the editor's feet, and take it away while it is still telling of a change.
    let answer = Callback::new(move |question| untrack(|| assistant.answer(question)));
    Effect::new(move || {
        let Some(host) = host.get() else { return };
        if mounted.read_value().is_none() {
            let hear = Box::new(move |happening| _ = hear.try_run(happening));
            let answer = Box::new(move |question| answer.try_run(question).unwrap_or_default());
            let new = Mounted::new(&host, &look, &text.read_untracked(), hear, answer);
            if takes_focus {
                new.focus();
            }
            mounted.set_value(Some(new));
        }
        let (text, marks) = (text.get(), marks.get());
        if let Some(mounted) = &*mounted.read_value() {
            mounted.set_text(&text);
            mounted.set_marks(&marks);
        }
    });
    view! { <div node_ref=host class="code-editor" class:code-sheet=is_sheet /> }
}

/// A refusal that is about no line in particular.
pub fn refused(cause: &dyn ToString) -> Vec<Fault> {
    vec![Fault { line: 1, column: 1, message: cause.to_string() }]
}

pub fn fault_mark(fault: &Fault) -> Mark {
    let from = Some(fault.column.saturating_sub(1));
    Mark { line: fault.line, is_error: true, message: fault.message.clone(), from, code: None }
}

pub fn problem_mark(document: &Document, problem: &Diagnostic, line: usize) -> Mark {
    let faulty_code = || {
        let key = problem.step.as_deref()?;
        let finding = document.inferred(key)?.findings.iter().find(|it| it.message == problem.message)?;
        Some(document.step(key)?.code().get(finding.span.clone())?.lines().next()?.to_owned())
    };
    Mark { line, is_error: problem.is_error(), message: problem.message.clone(), from: None, code: faulty_code() }
}

/// The worst of each line.
pub fn one_to_a_line(mut marks: Vec<Mark>) -> Vec<Mark> {
    marks.sort_by_key(|mark| (mark.line, !mark.is_error));
    marks.dedup_by_key(|mark| mark.line);
    marks
}
