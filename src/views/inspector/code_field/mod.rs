//! A field for a step's Python, or for the expression of one of its arguments.

mod revise;

use std::time::Duration;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use planwire_check::Diagnostic;
use planwire_language::Reference;
use planwire_program::{Fault, argument_text};
use planwire_value::Path;

pub use self::revise::{expression_at, replacing};
use self::revise::{revised, stays_in_place};
use crate::browser::code_editor::{Happening, Look};
use crate::state::{Editor, editor::Places, use_catalog, use_runs, use_shown};
use crate::ui::{Prose, Tone};
use crate::views::code::{
    CodeEditor, PAUSE_MS, Setting, WhenFetched, fault_mark, last_text, one_to_a_line, problem_mark,
};
use crate::views::problems::Notes;

/// What has been typed, and where. It outlives its field, which selecting another node removes unannounced.
#[derive(Clone)]
struct Draft {
    text: String,
    key: String,
    argument: Option<Path>,
    visit: u32,
    is_pasted: bool,
    is_applied: bool,
}

impl Draft {
    /// Says whether the workflow now has it. While the typing goes on, only what stays in the field is applied.
    fn apply(&self, editor: Editor, is_done: bool) -> Result<bool, Vec<Fault>> {
        let (document, Self { text, key, argument, .. }) = (editor.document_untracked(), self);
        let refused = |refusal: &dyn ToString| vec![Fault { line: 1, column: 1, message: refusal.to_string() }];
        if self.is_applied || editor.visit.get_untracked() != self.visit {
            return Ok(true);
        }
        if text.trim().is_empty() && !is_done {
            return Ok(false);
        }
        if let Some(at) = argument.clone().filter(|_| text.trim().is_empty()) {
            let removal = replacing(&document, key.clone(), at, None);
            return editor.try_apply(removal, Some("inspector")).map(|()| true).map_err(|it| refused(&it));
        }
        let wide = use_catalog().widened_for(&document, text);
        let reading = revised(&wide, key, argument.as_ref(), text)?;
        if !is_done && !stays_in_place(&document, &reading, key, argument.as_ref(), text) {
            return Ok(false);
        }
        let applied = editor.apply_reading(&reading, &wide, &mut Places::default(), Some("inspector"));
        if applied.map_err(|it| refused(&it))? && self.is_pasted {
            editor.distrust();
        }
        Ok(true)
    }
}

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
    let stored = Memo::new(move |_| {
        let (document, key) = (editor.content.read(), step.read());
        match &*argument.read_value() {
            Some(at) => argument_text(&document, &key, at),
            None => document.step(&key).map(|step| step.code().to_owned()),
        }
    });
    let shared_draft = ArcRwSignal::new(None::<Draft>);
    let (draft, faults) = (RwSignal::from(shared_draft.clone()), RwSignal::<Vec<Fault>>::default());
    let discard = move || {
        draft.set(None);
        faults.set(Vec::new());
    };
    let settle = move |is_done: bool| {
        let Some(typed) = draft.try_get_untracked().flatten() else { return };
        match typed.apply(editor, is_done) {
            Ok(true) if is_done => discard(),
            Ok(is_applied) => {
                draft.set(Some(Draft { is_applied, ..typed }));
                faults.set(Vec::new());
            }
            Err(found) => faults.set(found),
        }
    };
    let pause = StoredValue::new_local(None::<Timeout>);
    let hear = move |happening| match happening {
        Happening::Edited { text, is_pasted } => {
            let is_pasted =
                is_pasted || draft.read_untracked().as_ref().is_some_and(|it| it.is_pasted && !it.is_applied);
            let (key, argument, visit) = (step.get_untracked(), argument.get_value(), editor.visit.get_untracked());
            draft.set(Some(Draft { text, key, argument, visit, is_pasted, is_applied: false }));
            pause.set_value(Some(Timeout::new(PAUSE_MS, move || settle(false))));
        }
        Happening::Left => settle(true),
        Happening::MovedTo(_) => {}
    };
    on_cleanup(move || {
        let apply_late = move || {
            let faults = shared_draft.get_untracked().and_then(|typed| typed.apply(editor, true).err());
            if let Some(fault) = faults.iter().flatten().next() {
                editor.notices.show(Tone::Warning, format!("What you typed was not applied. {}", fault.message));
            }
        };
        set_timeout(apply_late, Duration::ZERO);
    });
    // A wire or an undo has given the field something else.
    Effect::watch(
        move || stored.track(),
        move |(), _, _| _ = (!faults.read_untracked().is_empty()).then(discard),
        false,
    );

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
    let text = Memo::new(move |_| draft.get().map(|typed| typed.text).or_else(|| stored.get()).unwrap_or_default());
    let refusal = move || {
        let text = format!("Not applied. {}", faults.read().first()?.message);
        Some(view! {
            <p class="form-fault" role="status"><Prose text /></p>
            <div><button type="button" class="button small" on:click=move |_| discard()>"Discard the changes"</button></div>
        })
    };
    let last = Memo::new(move |_| {
        let id = holder.get().filter(|id| editor.content.read().is_value(id) && runs.stale.read().get(id).is_none())?;
        last_text(editor, runs, &Reference::output(&id, Path::default()), false)
    });
    let look = StoredValue::new(Look { label, placeholder: "Python", is_sheet: false });
    view! {
        <div class="code-field">
            <WhenFetched>
                <CodeEditor look=look.get_value() setting=Setting::Step(step) text marks hear takes_focus />
            </WhenFetched>
            {refusal}
            <Notes problems concerns=|_: &Diagnostic| true />
            {move || last.get().map(|value| view! { <p class="code-value truncate" title=value.clone()>"Last run: "<span class="mono">{value.clone()}</span></p> })}
        </div>
    }
    .into_any()
}
