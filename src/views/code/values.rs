//! The type of a variable, and its value in the last run.

use std::{io::Cursor, sync::Arc};

use leptos::prelude::*;
use planwire_builtin::Construct;
use planwire_document::{Document, INPUT_ID};
use planwire_language::Reference;
use planwire_run::{StepState, debug::StepRecord};
use planwire_value::schema::Schema;
use serde_json::Value;

use crate::state::{Editor, Runs};

pub fn type_of<'a>(document: &'a Document, wire: &Reference) -> Schema<'a> {
    document.output_schema_of(&wire.step).map_or(Schema::ANY, |whole| whole.descend(&wire.path))
}

/// In a loop, that of the last item for which the step ran.
fn last_output(document: &Document, runs: Runs, id: &str) -> Option<Arc<Value>> {
    if id == INPUT_ID {
        return runs.with_bench(|bench| bench.results.input().cloned().map(Arc::new))?;
    }
    let (index, steps) = (document.step_index(id)?, document.steps());
    let loops = [index].into_iter().chain(document.blocks().around(index)).filter(|it| steps[*it].is(Construct::For));
    let mut way = Vec::from_iter([index].into_iter().chain(loops).map(|it| steps[it].id()));
    let outermost = runs.with_bench(|bench| bench.record(way.pop()?))??;
    let inner = |record: Arc<StepRecord>, id: &&str| {
        let is_done = |record: &&Arc<StepRecord>| matches!(record.state, StepState::Done(_));
        record.calls.values().rev().find_map(|item| item.inside.0.get(*id).filter(is_done)).cloned()
    };
    match &way.iter().rev().try_fold(outermost, inner)?.state {
        StepState::Done(output) => Some(output.value.clone()),
        _ => None,
    }
}

/// The start of what `wire` carried in the last run, as JSON: a screenful if it `has_room`, and else a line. Tracked.
pub fn last_text(editor: Editor, runs: Runs, wire: &Reference, has_room: bool) -> Option<String> {
    // Results are kept for the main workflow's steps, whose ids a body may use too.
    editor.open_tool().is_none().then_some(())?;
    let output = last_output(&editor.content.read(), runs, &wire.step)?;
    let (value, mut room) = (wire.path.get(&output)?, vec![0; if has_room { 1500 } else { 200 }]);
    let mut cursor = Cursor::new(&mut room[..]);
    let written = if has_room {
        serde_json::to_writer_pretty(&mut cursor, value)
    } else {
        serde_json::to_writer(&mut cursor, value)
    };
    let length = cursor.position() as usize;
    let start = room[..length].utf8_chunks().next()?.valid();
    Some(format!("{start}{}", if written.is_ok() { "" } else { "…" }))
}
