//! The type of a variable, and its value in the last run.

use std::{io::Cursor, sync::Arc};

use leptos::prelude::*;
use planwire_builtin::Construct;
use planwire_document::{Document, INPUT_ID, Step};
use planwire_language::Reference;
use planwire_run::{StepState, debug::StepRecord};
use planwire_value::{Path, Segment, schema::Schema};
use serde_json::Value;

use crate::state::{Editor, Runs};

pub fn type_of<'a>(document: &'a Document, wire: &Reference) -> Schema<'a> {
    document.output_schema_of(&wire.step).map_or(Schema::ANY, |whole| whole.descend(&wire.path))
}

/// In a loop, that of the last item for which the step ran.
fn last_record(document: &Document, runs: Runs, id: &str) -> Option<Arc<StepRecord>> {
    let (index, steps) = (document.step_index(id)?, document.steps());
    // A loop's end has a record beside that of its loop.
    let around = document.blocks().around(index).skip(usize::from(steps[index].is(Construct::EndFor)));
    let loops = around.filter(|frame| steps[*frame].is(Construct::For));
    let mut way = Vec::from_iter([index].into_iter().chain(loops).map(|it| steps[it].id()));
    let outermost = runs.with_bench(|bench| bench.record(way.pop()?))??;
    let inner = |record: Arc<StepRecord>, id: &&str| {
        let is_done = |record: &&Arc<StepRecord>| matches!(record.state, StepState::Done(_));
        record.calls.values().rev().find_map(|item| item.inside.0.get(*id).filter(is_done)).cloned()
    };
    way.iter().rev().try_fold(outermost, inner)
}

/// A run keeps no loop's variables. For such as `row in reply.rows`, the last item can be found in the list.
fn in_list(document: &Document, runs: Runs, frame: &Step, path: &Path) -> Option<Reference> {
    let ((target, list), (variable, rest)) = (frame.code().split_once(" in ")?, path.0.split_first()?);
    let mut names = list.split('.');
    let root = Path::arg(names.next().filter(|_| *variable == Segment::from(target))?);
    let (_, wire) = frame.references().find(|(at, _)| **at == root)?;
    let item = *last_record(document, runs, frame.id())?.calls.keys().next_back()?;
    let further = names.map(Segment::from).chain([Segment::Index(item)]).chain(rest.iter().cloned());
    Some(Reference::output(&wire.step, Path(wire.path.0.iter().cloned().chain(further).collect())))
}

/// An output of the last run, and the place in it that `wire` read.
fn last_value(document: &Document, runs: Runs, wire: &Reference) -> Option<(Arc<Value>, Path)> {
    let mut wire = wire.clone();
    // A faulty document may have loops that read each other's variables.
    for _ in document.steps() {
        let Some(frame) = document.step(&wire.step).filter(|step| step.is(Construct::For)) else { break };
        wire = in_list(document, runs, frame, &wire.path)?;
    }
    if wire.step == INPUT_ID {
        return Some((runs.with_bench(|bench| bench.results.input().cloned().map(Arc::new))??, wire.path));
    }
    match &last_record(document, runs, &wire.step)?.state {
        StepState::Done(output) => Some((output.value.clone(), wire.path)),
        _ => None,
    }
}

/// The start of what `wire` carried in the last run, as JSON: a screenful if it `has_room`, and else a line. Tracked.
pub fn last_text(editor: Editor, runs: Runs, wire: &Reference, has_room: bool) -> Option<String> {
    // Results are kept for the main workflow's steps, whose ids a body may use too.
    editor.open_tool().is_none().then_some(())?;
    let (output, path) = last_value(&editor.content.read(), runs, wire)?;
    let (value, mut room) = (path.get(&output)?, vec![0; if has_room { 1500 } else { 200 }]);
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
