//! A field for a step's Python, or for the expression of one of its arguments.

mod apply;
mod revise;

use std::time::Duration;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use planwire_builtin::Construct;
use planwire_check::Diagnostic;
use planwire_document::address::Control;
use planwire_language::Reference;
use planwire_program::Fault;
use planwire_value::Path;

pub use self::apply::take_out;
use self::apply::{code_in, settle, take_back};
pub use self::revise::{expression_at, replacing};
use crate::browser::code_editor::{Happening, Look, Shape};
use crate::form::unapplied_note;
use crate::state::{editor::Typed, use_runs, use_shown};
use crate::views::code::{
    CodeEditor, PAUSE_MS, Setting, WhenFetched, fault_mark, last_text, one_to_a_line, problem_mark,
};
use crate::views::problems::Notes;

/// Text that is refused stays in the field, with the reason, and changes nothing.
#[component]
pub fn CodeField(
    #[prop(into)] label: String,
    #[prop(into)] step: Signal<String>,
    /// The argument's place in the step. Without one it is the step's own code.
    #[prop(optional)]
    argument: Option<Path>,
    #[prop(optional)] takes_focus: bool,
) -> impl IntoView {
    let (editor, runs, argument) = (use_shown(), use_runs(), StoredValue::new(argument));
    let spot = editor.step_spot(step, argument.get_value().unwrap_or_default()).of(Control::Code);
    let stored = Memo::new(move |_| code_in(&editor.content.read(), &step.read(), argument.read_value().as_ref()));
    // The code as it was typed, from when it is applied until the field is left.
    let (echo, found) = (RwSignal::new(None::<String>), RwSignal::<Vec<Fault>>::default());
    let typed = Memo::new(move |_| spot.typed());
    let faults = Memo::new(move |_| if typed.read().is_some() { found.get() } else { Vec::new() });
    // Selecting another node removes the field unannounced. This names the record that is then applied.
    let (in_hand, visit) = (ArcRwSignal::new(None::<String>), editor.visit.get_untracked());
    let typing = RwSignal::from(in_hand.clone());
    let settle_here = move |is_done: bool| {
        if let Some(typed) = spot.typed_untracked() {
            let outcome = settle(editor, typed, is_done);
            echo.try_set(outcome.clone().ok().flatten());
            found.try_set(outcome.err().unwrap_or_default());
        }
        if is_done {
            _ = (echo.try_set(None), typing.try_set(None));
        }
    };
    let pause = StoredValue::new_local(None::<Timeout>);
    let await_pause = move || {
        typing.set(spot.typed_untracked().map(|typed| typed.name));
        pause.set_value(Some(Timeout::new(PAUSE_MS, move || settle_here(false))));
    };
    let hear = move |happening| match happening {
        Happening::Edited { text, is_pasted } => {
            let typed = spot.with_text(text, &|| stored.get().unwrap_or_default());
            // The reason stays until there is a new one, so that what is below does not move with each key.
            let reason = spot.typed_untracked().and_then(|before| before.reason);
            spot.unapplied.put(Typed { is_own: typed.is_own && !is_pasted, reason, ..typed });
            await_pause();
        }
        Happening::Done => settle_here(true),
        Happening::MovedTo(_) => {}
    };
    if takes_focus && stored.read_untracked().is_none() && spot.typed_untracked().is_none() {
        take_back(spot);
        await_pause();
    }
    on_cleanup(move || {
        let apply_late = move || {
            let record = in_hand.get_untracked().filter(|_| editor.visit.get_untracked() == visit);
            _ = record.and_then(|name| editor.unapplied.named(&name)).map(|typed| settle(editor, typed, true));
        };
        set_timeout(apply_late, Duration::ZERO);
    });

    // The step that has the code.
    let holder = Memo::new(move |_| match &*argument.read_value() {
        Some(at) => expression_at(&editor.content.read(), &step.read(), at),
        None => Some(step.get()),
    });
    let problems = Memo::new(move |_| {
        let (holder, all) = (holder.get().filter(|_| faults.read().is_empty()), editor.diagnostics.get());
        Vec::from_iter(all.iter().filter(|it| holder.is_some() && it.step == holder).cloned())
    });
    let marks = Memo::new(move |_| {
        let (document, problems) = (editor.content.read(), problems.read());
        let found = problems.iter().filter_map(|it| Some(problem_mark(&document, it, 1 + it.line_in_code()?)));
        // A fault's column counts in the plan's line, of which this is only a part.
        one_to_a_line(faults.get().into_iter().map(|it| fault_mark(&Fault { column: 1, ..it })).chain(found).collect())
    });
    let text = Memo::new(move |_| {
        typed.get().map(|typed| typed.text).or_else(|| echo.get()).or_else(|| stored.get()).unwrap_or_default()
    });
    let last = Memo::new(move |_| {
        let id = holder.get().filter(|id| editor.content.read().is_value(id) && runs.stale.read().get(id).is_none())?;
        last_text(editor, runs, &Reference::output(&id, Path::default()), false)
    });
    let has_lines =
        editor.content.read_untracked().step(&step.read_untracked()).is_some_and(|it| it.is(Construct::Lines));
    let look = StoredValue::new(Look {
        label,
        placeholder: "Python",
        shape: if has_lines { Shape::Block } else { Shape::Line },
    });
    view! {
        <div class="code-field">
            <WhenFetched>
                <CodeEditor look=look.get_value() setting=Setting::Step(step) text marks hear takes_focus />
            </WhenFetched>
            {unapplied_note(spot, Signal::derive(move || typing.read().is_some()))}
            <Notes problems concerns=|_: &Diagnostic| true />
            {move || last.get().map(|value| view! { <p class="code-value truncate" title=value.clone()>"Last run: "<span class="mono">{value.clone()}</span></p> })}
        </div>
    }
    .into_any()
}
