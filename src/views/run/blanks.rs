//! The dialog that asks for a workflow's blanks, and then runs it.

use leptos::{ev, prelude::*};
use planwire_check::{Diagnostic, check};
use planwire_document::{Document, Edit};
use planwire_value::Path;
use serde_json::Value;

use super::dialog::RunActions;
use crate::form::{Change, FormSchema, ValueForm, check_fields, write_guard};
use crate::state::runs::{Blanks, use_runs};
use crate::state::use_editor;
use crate::ui::{Dialog, Tone, callout, focus_first_field};

#[component]
pub fn BlanksDialog(blanks: Blanks) -> impl IntoView {
    let (editor, runs) = (use_editor(), use_runs());
    let (Blanks { request, by_step }, document) = (blanks, editor.document_untracked());
    let (problems, mut answers) = (RwSignal::new(Vec::<String>::new()), Vec::new());
    let groups = Vec::from_iter(by_step.into_iter().filter_map(|(key, only)| {
        let value = RwSignal::new(document.step(&key)?.args().clone());
        let (schema, on_change) =
            (FormSchema::of_args(&document, &key), move |change: Change| change.apply(&mut value.write()));
        answers.push((key.clone(), value));
        Some(view! {
            <div class="blanks" role="group" aria-label=key.clone()>
                <h3 class="mono">{key.clone()}</h3>
                <ValueForm schema value on_change only />
            </div>
        })
    }));
    let writes =
        document.steps().iter().filter_map(|step| document.tool(step.name())).any(|tool| document.writes(tool));
    let on_close = Callback::new(move |()| runs.blanks.set(None));
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        match check_fields(&event)
            .map_err(|cause| vec![cause.to_string()])
            .and_then(|()| filling(document.clone(), &answers))
        {
            Err(found) => problems.set(found),
            Ok(edit) => {
                on_close.run(());
                // Later, since an edit closes whatever dialog is on the way to a run.
                if editor.apply(edit) {
                    let request = request.clone();
                    request_animation_frame(move || runs.ask_for(request));
                }
            }
        }
    };
    view! {
        <Dialog title="Fill in the blanks" on_close>
            <form node_ref=focus_first_field(true) class="stack" on:submit=on_submit>
                <p class="muted">"These steps need values that the workflow does not give. What you enter is kept in it."</p>
                {groups}
                {move || problems.get().into_iter().map(|text| callout(Tone::Danger, text)).collect_view()}
                {write_guard(writes.into(), "Run")}
                <RunActions on_close />
            </form>
        </Dialog>
    }
}

/// The edit that gives these steps these arguments, or the errors that they would still have.
fn filling(mut document: Document, answers: &[(String, RwSignal<Value>)]) -> Result<Edit, Vec<String>> {
    let set = |(key, args): &(String, RwSignal<Value>)| Edit::SetValue {
        step: key.clone(),
        at: Path::args(),
        value: Some(args.get_untracked()),
    };
    let edit = Edit::Batch { edits: answers.iter().map(set).collect() };
    document.apply(&edit).map_err(|refusal| vec![refusal.to_string()])?;
    let is_left =
        |found: &Diagnostic| found.is_error() && answers.iter().any(|(key, _)| found.step.as_ref() == Some(key));
    let left = Vec::from_iter(check(&document).into_iter().filter(is_left).map(|found| found.message));
    if left.is_empty() { Ok(edit) } else { Err(left) }
}
