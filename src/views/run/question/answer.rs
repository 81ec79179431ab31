//! The forms of the steps that ask: a typed answer for `ask`, and a file for `read_file`.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};
use planwire_import::LoadError;
use planwire_run::{Decision, Question};
use planwire_value::binary::Binary;
use planwire_value::encoding::{Encoding, UnknownEncoding};
use planwire_value::limits::MAX_BYTES;
use serde_json::{Value, json};
use web_sys::File;

use super::{Reply, call_name, taking_focus};
use crate::browser::{read_file, take_chosen_files};
use crate::form::{Change, FormSchema, SubmitError, ValueForm, submit_once, submitting};
use crate::state::use_runs;
use crate::ui::{encoding_choice, problem_callout};

/// A form shows an object's fields, so the answer is the one field of such an object.
const FIELD: &str = "answer";

/// The frame that both forms share. `on_submit` gives the reason when it has no answer to send.
fn frame(
    question: &Question,
    reply: Reply,
    problem: RwSignal<Option<String>>,
    fields: AnyView,
    on_submit: Option<Callback<(), Result<(), SubmitError>>>,
) -> AnyView {
    let runs = use_runs();
    let name = call_name(runs, &question.call);
    let title = question.args["question"].as_str().unwrap_or("Choose a file").to_owned();
    let submit = submitting(problem, move || on_submit.map_or(Ok(()), |send| send.run(())));
    let decline = reply.deciding(Decision::Reject);
    view! {
        <form node_ref=taking_focus() class="run-question stack" tabindex="-1" aria-label=name.clone() on:submit=submit>
            <div class="row result-head">
                <div class="grow"><h3>{title}</h3><p class="hint">"Asked by "{name.clone()}</p></div>
                <button type="button" class="button small danger" on:click=decline>"Fail the step"</button>
                <button type="submit" class="button small primary" hidden=on_submit.is_none() on:click=submit_once>"Answer"</button>
            </div>
            {problem_callout(problem)}
            <div class="stack run-question-body">{fields}</div>
        </form>
    }
    .into_any()
}

#[component]
pub fn AnswerForm(question: Arc<Question>, reply: Reply) -> impl IntoView {
    let runs = use_runs();
    let wanted = question.args.get("schema").cloned().unwrap_or_else(|| json!({"type": "string"}));
    // `$defs` goes along, so that a `$ref` from the root still finds it.
    let root = json!({"$defs": wanted["$defs"], "properties": {FIELD: wanted}, "required": [FIELD]});
    let document = untrack(|| runs.with_record(|record| record.document.clone())).unwrap_or_default();
    let schema = FormSchema::new(&document, Some(&root));
    // An answer that was refused comes back to be corrected.
    let (sent, key) = (runs.sent_answers, format!("{}/{}", reply.run.read_value(), question.call));
    let offered = question.args.get("default").filter(|default| !default.is_null());
    let start = question.problem.as_ref().and_then(|_| sent.write_value().remove(&key)).or(offered.cloned());
    let value = RwSignal::new(Value::from_iter(start.map(|start| (FIELD, start))));
    let on_change = move |change: Change| value.update(|value| change.apply(value));
    let problem = RwSignal::new(question.problem.clone());
    let send = Callback::new(move |()| {
        let answer = value.read_untracked().get(FIELD).cloned().ok_or(SubmitError::NoAnswer)?;
        sent.write_value().insert(key.clone(), answer.clone());
        reply.decide(Decision::Edit(answer));
        Ok(())
    });
    frame(&question, reply, problem, view! { <ValueForm schema value on_change /> }.into_any(), Some(send))
}

#[component]
pub fn FileForm(question: Arc<Question>, reply: Reply) -> impl IntoView {
    let (problem, asked) = (RwSignal::new(question.problem.clone()), StoredValue::new(question.clone()));
    let is_binary = question.args["binary"] == true;
    // The file that waits for its encoding, and the sentence that says so.
    let undecoded = RwSignal::new(None::<(String, Arc<[u8]>, String)>);
    let answer = move |name: String, bytes: Arc<[u8]>, encoding: Encoding| {
        if asked.is_disposed() {
            return;
        }
        match encoding.decode(&bytes) {
            Ok(text) => reply.decide(Decision::Edit(json!({"name": name, "text": text}))),
            Err(cause) => {
                let title = format!("Could not read “{name}”: {cause}.");
                undecoded.set(Some((name, bytes.clone(), title)));
            }
        }
    };
    let pick = move |event| {
        let Some(file) = take_chosen_files(&event).pop() else { return };
        let asked = asked.get_value();
        problem.set(None);
        undecoded.set(None);
        spawn_local(async move {
            match open(&file, &asked).await {
                Ok((bytes, _)) if is_binary => reply.decide(Decision::Edit(Binary::named(&file.name(), &bytes))),
                Ok((bytes, encoding)) => answer(file.name(), bytes.into(), encoding),
                Err(cause) => _ = problem.try_set(Some(format!("Could not read “{}”. {cause}", file.name()))),
            }
        });
    };
    let choice = move || {
        let (name, bytes, title) = undecoded.get()?;
        Some(encoding_choice(
            title,
            bytes.clone(),
            Callback::new(move |chosen| answer(name.clone(), bytes.clone(), chosen)),
        ))
    };
    let hint = match is_binary {
        true => "Any file of up to 32 MB.",
        false => "A text file, such as CSV or JSON, of up to 32 MB. For a workbook or a PDF, the step needs “binary”.",
    };
    let fields = view! {
        {choice}
        <label class="field">
            <span class="field-label">"File"</span>
            <input type="file" on:change=pick />
        </label>
        <p class="hint">{hint}</p>
    };
    frame(&question, reply, problem, fields.into_any(), None)
}

/// Why a file is no answer.
#[derive(Debug, thiserror::Error)]
enum FileError {
    #[error("Is it a folder?")]
    Unreadable,
    #[error("{}", LoadError::TooLarge)]
    TooLarge,
    #[error(transparent)]
    Encoding(#[from] UnknownEncoding),
}

/// The file's bytes, and the encoding that the step expects.
async fn open(file: &File, asked: &Question) -> Result<(Vec<u8>, Encoding), FileError> {
    let encoding = asked.args["encoding"].as_str().map(str::parse).transpose()?;
    let bytes = read_file(file, MAX_BYTES).await.map_err(|_| FileError::Unreadable)?;
    let encoding = encoding.unwrap_or_else(|| Encoding::of_file(&bytes));
    if bytes.len() > MAX_BYTES { Err(FileError::TooLarge) } else { Ok((bytes, encoding)) }
}
