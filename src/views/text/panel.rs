//! The text field. Behind it lies an unseen copy of its lines, which wraps alike and carries numbers and problems.

use std::collections::BTreeMap;

use leptos::{ev, prelude::*};
use planwire_check::Diagnostic;
use wasm_bindgen::JsCast;
use web_sys::HtmlTextAreaElement;

use super::sheet::Sheet;
use crate::ui::{Icon, Prose, Tone, counted};
use crate::views::problems::Notes;

/// Lines are drawn in blocks, so that a keystroke redraws one block and not the whole text.
const BLOCK_LINES: usize = 50;

fn blocks_of(text: &str) -> Vec<String> {
    text.split('\n').collect::<Vec<_>>().chunks(BLOCK_LINES).map(|lines| lines.join("\n")).collect()
}

/// The worst problem of a line.
#[derive(Clone, PartialEq)]
struct Mark {
    tone: Tone,
    /// Where the underline starts, in characters from 0.
    from: Option<usize>,
    message: String,
}

/// The checker's findings are for the workflow, so they wait while the text says something else.
fn problems_by_line(sheet: Sheet) -> Vec<(usize, Diagnostic)> {
    if !sheet.faults.read().is_empty() || sheet.is_behind() {
        return Vec::new();
    }
    let (document, lines) = (sheet.editor.content.read(), sheet.lines.read());
    let place = |problem: &Diagnostic| Some((problem.line(&document, &lines)?, problem.clone()));
    sheet.editor.diagnostics.read().iter().filter_map(place).collect()
}

fn row(number: usize, line: &str, mark: Option<&Mark>, current: RwSignal<usize>) -> impl IntoView + use<> {
    // A fault at the end of a line underlines its last character.
    let from = mark.and_then(|mark| line.char_indices().take(mark.from? + 1).last());
    let (fine, faulty) = line.split_at(from.map_or(line.len(), |(at, _)| at));
    let note = mark.map(|mark| {
        view! {
            <span class="text-note" on:click=move |_| current.set(number)>
                <Icon icon=mark.tone.icon() />
                <span>{mark.message.replace('`', "")}</span>
            </span>
        }
        .into_any()
    });
    view! {
        <div class=format!("text-line {}", mark.map_or("", |mark| mark.tone.class())) data-line=number.to_string()>
            {fine.to_owned()}<u>{faulty.to_owned()}</u>{note}
        </div>
    }
}

pub fn view(sheet: Sheet) -> impl IntoView {
    let problems = Memo::new(move |_| problems_by_line(sheet));
    let marks = Memo::new(move |_| {
        let mut marks = BTreeMap::new();
        for (line, problem) in problems.read().iter().rev() {
            if problem.is_error() || marks.get(line).is_none_or(|mark: &Mark| mark.tone != Tone::Danger) {
                let tone = if problem.is_error() { Tone::Danger } else { Tone::Warning };
                marks.insert(*line, Mark { tone, from: None, message: problem.message.clone() });
            }
        }
        for fault in sheet.faults.get() {
            marks.insert(fault.line, Mark { tone: Tone::Danger, from: Some(fault.column - 1), message: fault.message });
        }
        marks
    });
    let current = RwSignal::new(0);
    let follow_caret = move |event: &ev::Event| {
        let Some(field) = event.target().map(JsCast::unchecked_into::<HtmlTextAreaElement>) else { return };
        let caret = field.selection_start().ok().flatten().unwrap_or_default() as usize;
        current.set(1 + field.value().encode_utf16().take(caret).filter(|unit| *unit == u16::from(b'\n')).count());
    };
    let blocks = Memo::new(move |_| blocks_of(&sheet.text.read()));
    let block_count = Memo::new(move |_| blocks.read().len());
    let block = move |index: usize| {
        let numbers = index * BLOCK_LINES + 1..(index + 1) * BLOCK_LINES + 1;
        let content = Memo::new(move |_| {
            let marks: BTreeMap<_, _> =
                marks.read().range(numbers.clone()).map(|(line, mark)| (*line, mark.clone())).collect();
            (blocks.read().get(index).cloned().unwrap_or_default(), marks)
        });
        move || {
            let (text, marks) = content.get();
            let lines = text.split('\n').zip(index * BLOCK_LINES + 1..);
            lines.map(|(line, number)| row(number, line, marks.get(&number), current)).collect_view()
        }
    };
    let rows = move || (0..block_count.get()).map(block).collect_view();
    let here = Memo::new(move |_| {
        Vec::from_iter(
            problems.read().iter().filter(|(line, _)| *line == current.get()).map(|(_, found)| found.clone()),
        )
    });
    let is_behind = Memo::new(move |_| sheet.is_draft.get() && sheet.is_behind());
    let is_broken = Memo::new(move |_| !sheet.faults.read().is_empty());
    let status = Memo::new(move |_| {
        let faults = sheet.faults.read();
        match faults.iter().find(|fault| fault.line == current.get()).or(faults.first()) {
            Some(fault) => format!("Not applied. Line {}, column {}: {}", fault.line, fault.column, fault.message),
            None if is_behind.get() => "Not applied. The workflow has changed since you began this text.".to_owned(),
            None => {
                let steps = counted(sheet.lines.read().len(), "step");
                match marks.read().keys().next() {
                    Some(line) => {
                        format!("{steps}. {}, the first on line {line}.", counted(problems.read().len(), "problem"))
                    }
                    None => format!("{steps}. Changes apply when you pause."),
                }
            }
        }
    });
    view! {
        <div class="text-scroll">
            <div class="text-sheet mono">
                <div aria-hidden="true">{rows}</div>
                <textarea
                    aria-label="Steps as text"
                    aria-describedby="text-status"
                    aria-invalid=move || is_broken.get().to_string()
                    placeholder="w = get_weather(city=\"Berlin\")"
                    spellcheck="false"
                    autocapitalize="off"
                    prop:value=sheet.text
                    on:input=move |event| sheet.type_in(event_target_value(&event))
                    on:paste=move |_| sheet.has_pasted.set_value(true)
                    on:drop=move |_| sheet.has_pasted.set_value(true)
                    on:blur=move |_| sheet.settle(false)
                    on:keyup=move |event| follow_caret(&event)
                    on:click=move |event| follow_caret(&event)
                />
            </div>
        </div>
        <div class="text-footer">
            <Notes problems=here concerns=|_: &Diagnostic| true />
            <div class="row">
                <p id="text-status" class="grow" role="status">{move || view! { <Prose text=status.get() /> }}</p>
                <button type="button" class="button small" hidden=move || !is_behind.get() || is_broken.get() on:click=move |_| sheet.settle(true)>
                    "Replace the steps with this text"
                </button>
                <button type="button" class="button small" hidden=move || !is_behind.get() && !is_broken.get() on:click=move |_| sheet.show_workflow()>
                    "Discard the changes"
                </button>
            </div>
        </div>
    }
    .into_any()
}
