//! A run's result: its tree, its lists as tables, its Markdown, and its downloads.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_builtin as builtin;
use planwire_run::Outcome;
use planwire_value::Path;
use serde_json::Value;

use crate::browser::{download_bytes, file_stem};
use crate::state::{use_editor, use_runs};
use crate::ui::{Icon, JsonTree, Markdown, Table, Tone, counted, icons, is_markdown, is_table, shortened};

/// Deep enough for a field of a step's output, in a workflow with no `output_model`.
const DEPTH_SEARCHED: usize = 2;
const MOST_PARTS: usize = 8;
const FIELDS_PER_LEVEL: usize = 2000;

#[component]
pub fn RunResult() -> impl IntoView {
    let runs = use_runs();
    let outcome = Memo::new(move |_| runs.with_record(|record| Some(record.end.as_ref()?.0.clone()))?);
    let note = |text: &'static str| view! { <h3>"Result"</h3><p class="muted">{text}</p> }.into_any();
    let content = move || match outcome.get() {
        Some(Outcome::Succeeded { result, .. }) => view! { <Finished result /> }.into_any(),
        Some(_) => note("The run did not finish, so it has no result. Pick a step to see its call."),
        None => note("The result will show here. Pick a step to watch its call."),
    };
    view! { <section class="stack" aria-label="Result">{content}</section> }
}

#[component]
fn Finished(result: Arc<Value>) -> impl IntoView {
    let (runs, whole) = (use_runs(), result.clone());
    let is_csv = |value: &Value| untrack(|| runs.with_record(|record| record.is_csv(value))) == Some(true);
    let tables = parts(&result, &is_table).into_iter().map(|(name, path)| {
        let rows = counted(path.get(&result).and_then(Value::as_array).map_or(0, Vec::len), "row");
        let flat = path.get(&result).and_then(builtin::rows_of_pairs);
        let (root, at) = flat.map_or_else(|| (result.clone(), path.clone()), |flat| (Arc::new(flat), Path::default()));
        view! {
            <div class="step-call-half">
                <div class="row">
                    <h4 class="truncate">{name.clone()}</h4>
                    <span class="grow muted small">{rows}</span>
                    {csv_button(result.clone(), path.clone(), &name)}
                </div>
                <Table root path=at name />
            </div>
        }
    });
    let tables = tables.collect_view();
    let texts = parts(&result, &|value| is_markdown(value) && !is_csv(value)).into_iter().map(|(name, path)| {
        let text = path.get(&result).and_then(Value::as_str).unwrap_or_default();
        view! {
            <div class="step-call-half">
                <div class="row">
                    <h4 class="truncate">{name}</h4>
                    <span class="muted small">"as Markdown"</span>
                </div>
                <Markdown text />
            </div>
        }
    });
    let texts = texts.collect_view();
    let files = parts(&result, &is_csv).into_iter().map(|(name, path)| csv_button(result.clone(), path, &name));
    let files = files.collect_view();
    let download = move |_| download_bytes("result.json", "application/json", format!("{whole:#}\n").as_bytes());
    view! {
        <div class="row result-head">
            <h3 class="grow">"Result"</h3>
            {files}
            <button type="button" class="button small" on:click=download><Icon icon=icons::LuDownload />"Download JSON"</button>
        </div>
        <div class="step-call-halves">{texts}{tables}<div><JsonTree value=result /></div></div>
    }
}

/// The name and place of each wanted value near the top of `result`.
fn parts(result: &Value, is_wanted: &dyn Fn(&Value) -> bool) -> Vec<(String, Path)> {
    let (mut found, mut level) = (Vec::new(), vec![("result", Path::default(), result)]);
    for depth in 0..=DEPTH_SEARCHED {
        for (name, path, value) in std::mem::take(&mut level) {
            if found.len() < MOST_PARTS && is_wanted(value) {
                found.push((shortened(name), path));
            } else if let Some(fields) = value.as_object().filter(|_| depth < DEPTH_SEARCHED) {
                let searched = fields.iter().take(FIELDS_PER_LEVEL - level.len());
                level.extend(searched.map(|(name, value)| (name.as_str(), path.join(name.as_str()), value)));
            }
        }
    }
    found
}

/// Downloads the CSV text, or the list of objects, at `path`.
fn csv_button(root: Arc<Value>, path: Path, name: &str) -> impl IntoView + use<> {
    let (notices, file) = (use_editor().notices, format!("{}.csv", file_stem(name, "result")));
    let label = format!("Download {file}");
    let download = move |_| {
        let text = match path.get(&root) {
            Some(text @ Value::String(_)) => Ok(text.clone()),
            list => builtin::compute("to_csv", &Value::from_iter([("list", list.cloned())])),
        };
        match text {
            // Without the byte order mark, Excel misreads all but ASCII.
            Ok(text) => {
                download_bytes(&file, "text/csv", format!("\u{feff}{}", text.as_str().unwrap_or_default()).as_bytes())
            }
            Err(message) => notices.show(Tone::Warning, message),
        }
    };
    view! { <button type="button" class="button small" on:click=download><Icon icon=icons::LuDownload />{label}</button> }
}
