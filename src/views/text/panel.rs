//! The editor, with the problems of the caret's line and the state of the text below it.

use leptos::prelude::*;
use planwire_builtin::Construct;
use planwire_check::Diagnostic;
use planwire_document::Document;
use planwire_program::{Renaming, unfinished_renaming};
use planwire_value::Segment;

use super::conflicts;
use super::sheet::{CONFLICT, Sheet, refusal};
use crate::browser::code_editor::{Happening, Look, Shape};
use crate::form::{discard_button, leading_to_field};
use crate::ui::{Prose, counted};
use crate::views::code::{CodeEditor, Setting, fault_mark, one_to_a_line, problem_mark};
use crate::views::problems::Notes;

/// The checker's findings are for the workflow, so they wait while the text says something else.
fn problems_by_line(sheet: Sheet) -> Vec<(usize, Diagnostic)> {
    if !sheet.faults.read().is_empty() || sheet.is_behind() {
        return Vec::new();
    }
    let (document, lines) = (sheet.editor.content.read(), sheet.lines.read());
    let text = sheet.text.read_untracked();
    let place = |problem: &Diagnostic| {
        let first = problem.line(&document, &lines)?;
        Some((line_within_call(&document, problem, &text, first).unwrap_or(first), problem.clone()))
    };
    sheet.editor.diagnostics.read().iter().filter_map(place).collect()
}

/// The line of the argument at fault, in a call that starts on line `first` and has a line for each.
fn line_within_call(document: &Document, problem: &Diagnostic, text: &str, first: usize) -> Option<usize> {
    let key = problem.step.as_deref()?;
    let at = match document.is_value(key) {
        true => document.steps().iter().flat_map(|step| step.references()).find(|(_, wire)| wire.step == key)?.0,
        false => problem.at.as_ref()?,
    };
    let Some(Segment::Key(name)) = at.within_args()?.0.into_iter().next() else { return None };
    let mut rows = text.lines().skip(first.checked_sub(1)?);
    rows.next().filter(|head| head.ends_with('('))?;
    let mut arguments = rows.map(str::trim_start).take_while(|row| !row.starts_with(')'));
    Some(first + 1 + arguments.position(|row| row.strip_prefix(&name).is_some_and(|rest| rest.starts_with('=')))?)
}

fn rename_button(sheet: Sheet, Renaming { old, new, .. }: Renaming) -> AnyView {
    // The text may have been typed in since this was offered.
    let rename = move |_| {
        let renaming = untrack(|| unfinished_renaming(&sheet.text.read(), &sheet.editor.content.read()));
        renaming.into_iter().for_each(|renaming| sheet.type_in(renaming.text, false));
        sheet.settle(None);
    };
    view! {
        <button type="button" class="button small" on:mousedown=|event| event.prevent_default() on:click=rename>
            <span class="truncate"><Prose text=format!("Rename `{old}` to `{new}` where it is read") /></span>
        </button>
    }
    .into_any()
}

pub fn view(sheet: Sheet) -> impl IntoView {
    let problems = Memo::new(move |_| problems_by_line(sheet));
    let marks = Memo::new(move |_| {
        let (document, problems, faults) = (sheet.editor.content.read(), problems.read(), sheet.faults.read());
        let found = problems.iter().map(|(line, problem)| problem_mark(&document, problem, *line));
        one_to_a_line(faults.iter().map(fault_mark).chain(found).collect())
    });
    let current = RwSignal::new(0);
    let hear = move |happening| match happening {
        Happening::Edited { text, is_pasted } => sheet.type_in(text, is_pasted),
        Happening::MovedTo(line) => current.set(line),
        Happening::Done => sheet.settle(None),
    };
    let here = Memo::new(move |_| {
        Vec::from_iter(
            problems.read().iter().filter(|(line, _)| *line == current.get()).map(|(_, found)| found.clone()),
        )
    });
    let is_behind = Memo::new(move |_| sheet.is_behind());
    let is_refused = Memo::new(move |_| !sheet.faults.read().is_empty() || !sheet.conflicts.read().is_empty());
    let status = Memo::new(move |_| {
        let faults = sheet.faults.read();
        match faults.iter().find(|fault| fault.line == current.get()).or(faults.first()) {
            Some(fault) if is_behind.get() => {
                format!("{} Once this is mended, the changes made elsewhere are merged in.", refusal(fault))
            }
            Some(fault) => refusal(fault),
            None if is_refused.get() => CONFLICT.to_owned(),
            None => {
                let document = sheet.editor.content.read();
                let drawn = document.steps().iter().filter(|it| !it.is(Construct::Value) && !it.is(Construct::EndFor));
                let steps = counted(drawn.count(), "step");
                match marks.read().first().map(|mark| mark.line) {
                    Some(line) => {
                        format!("{steps}. {}, the first on line {line}.", counted(problems.read().len(), "problem"))
                    }
                    None => format!("{steps}. Changes apply when you pause. Ctrl+Space completes, and Ctrl+] indents."),
                }
            }
        }
    });
    let renaming = Memo::new(move |_| {
        let is_broken = !sheet.faults.read().is_empty();
        is_broken.then(|| unfinished_renaming(&sheet.text.read_untracked(), &sheet.editor.content.read())).flatten()
    });
    let look = Look {
        label: "Steps as text".to_owned(),
        placeholder: "w = get_weather(city=\"Berlin\")",
        shape: Shape::Sheet,
    };
    view! {
        <CodeEditor look setting=Setting::Plan(sheet.lines) text=sheet.text marks hear />
        <div class="text-footer">
            <Notes problems=here concerns=|_: &Diagnostic| true />
            <div class="row">
                <p node_ref=leading_to_field(sheet.spot) id="text-status" class="grow" role="status">
                    {move || view! { <Prose text=status.get() /> }}
                </p>
                {move || renaming.get().map(|renaming| rename_button(sheet, renaming))}
                <Show when=move || is_refused.get()>{discard_button(sheet.spot)}</Show>
            </div>
            {conflicts::view(sheet)}
        </div>
    }
    .into_any()
}
