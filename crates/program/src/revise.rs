//! Changes to one step's Python. Each goes by way of the whole text, from which the wires follow.

use std::sync::Arc;

use planwire_builtin::Construct;
use planwire_document::calls::Fault;
use planwire_document::{Document, Step};
use planwire_language::Reference;
use planwire_python_syntax::names::Names;
use planwire_value::Path;
use serde_json::{Map, Value, json};

use crate::read::{Reading, read_python};
use crate::variables::variables;
use crate::write::{Detail, write};

type Revised = Result<Reading, Vec<Fault>>;

fn refused(message: impl Into<String>) -> Vec<Fault> {
    vec![Fault { line: 1, column: 1, message: message.into() }]
}

fn index_of(document: &Document, key: &str) -> Result<usize, Vec<Fault>> {
    document.step_index(key).ok_or_else(|| refused(format!("There is no step `{key}`.")))
}

/// The steps once the one with this key has other `code`. The lines of faults count within that code.
pub fn with_code(document: &Document, key: &str, code: &str) -> Revised {
    let (index, mut steps) = (index_of(document, key)?, document.steps().to_vec());
    steps[index] = coded(document, &steps[index], index, code)?;
    reread(document, steps, index)
}

/// The steps once an argument is this expression, which may also turn out to be a literal or a plain wire.
pub fn with_expression(document: &Document, key: &str, at: &Path, code: &str) -> Revised {
    let (index, mut steps) = (index_of(document, key)?, document.steps().to_vec());
    let old = steps[index].references().find(|(held, wire)| *held == at && document.is_value(&wire.step));
    if let Some((_, wire)) = old {
        return with_code(document, &wire.step, code);
    }
    if steps[index].is_loop() {
        return Err(refused(
            "A step that is called for each item takes no expression. Put it in a loop's frame instead.",
        ));
    }
    let id = document.fresh_id(&format!("{key}_{}", at.label()));
    let value = blank(Construct::Value, &id, steps[index].keys().inside.as_deref());
    steps[index] =
        Arc::new(steps[index].edited(|json| at.set(json, Reference::output(&id, Path::default()).source().into())));
    steps.insert(index, coded(document, &value, index, code)?);
    reread(document, steps, index)
}

/// The steps with these lines after the others, or last in a frame. The lines may call tools and open blocks.
pub fn added(document: &Document, code: &str, frame: Option<&str>) -> Revised {
    let (index, mut steps) = (place_in(document, frame)?, document.steps().to_vec());
    steps.insert(index, coded(document, &blank(Construct::Lines, &document.fresh_id("code"), frame), index, code)?);
    reread(document, steps, index)
}

/// The steps once these are last in a frame, or in none. They then run in the order of their lines.
pub fn moved(document: &Document, keys: &[String], frame: Option<&str>) -> Revised {
    let (steps, blocks) = (document.steps(), document.blocks());
    let chosen = keys.iter().map(|key| index_of(document, key)).collect::<Result<Vec<_>, _>>()?;
    let is_read_by_chosen = |id: &str| chosen.iter().any(|it| steps[*it].references().any(|(_, wire)| wire.step == id));
    let is_chosen = |index: usize| {
        chosen.contains(&document.partner(index).unwrap_or(index))
            || (steps[index].is(Construct::Value) && is_read_by_chosen(steps[index].id()))
    };
    let is_carried = |index: usize| blocks.around(index).any(is_chosen);
    let goes = |index: usize| (is_chosen(index) || is_carried(index)) && !steps[index].is_output();
    if frame.map(|frame| index_of(document, frame)).transpose()?.is_some_and(goes) {
        return Err(refused("A frame cannot go inside itself."));
    }
    let place = match (frame, chosen.first().and_then(|first| blocks.around(*first).last())) {
        (None, Some(outermost)) => blocks.members(outermost).last().map_or(outermost, |last| last + 1),
        _ => place_in(document, frame)?,
    };
    let rehomed = |index: usize| match is_carried(index) {
        true => steps[index].clone(),
        false => Arc::new(steps[index].edited(|json| match frame {
            Some(frame) => json["inside"] = frame.into(),
            None => _ = Path::key("inside").remove(json),
        })),
    };
    let staying = |range: std::ops::Range<usize>| range.filter(|index| !goes(*index)).map(|index| steps[index].clone());
    let going = (0..steps.len()).filter(|index| goes(*index)).map(rehomed);
    let unordered = |step: Arc<Step>| Arc::new(step.edited(|json| _ = Path::key("after").remove(json)));
    let mut changed = document.clone();
    changed.set_steps(staying(0..place).chain(going).chain(staying(place..steps.len())).map(unordered).collect());
    read_python(&write(&changed, Detail::InLineOrder).text, &changed)
}

/// Where a new last step of a frame, or of the whole plan, goes in the list.
fn place_in(document: &Document, frame: Option<&str>) -> Result<usize, Vec<Fault>> {
    let Some(frame) = frame.map(|frame| index_of(document, frame)).transpose()? else {
        return Ok(document.steps().iter().rposition(|step| !step.is_output()).map_or(0, |last| last + 1));
    };
    Ok(1 + document.blocks().members(frame).last().unwrap_or(&frame))
}

fn blank(kind: Construct, id: &str, frame: Option<&str>) -> Step {
    Step::call(kind.name(), id).edited(|json| frame.into_iter().for_each(|frame| json["inside"] = frame.into()))
}

/// `step` with this code. It is wired to the variables that only later steps assign, so that those go above it.
fn coded(document: &Document, step: &Step, index: usize, code: &str) -> Result<Arc<Step>, Vec<Fault>> {
    let step = step.edited(|json| json["code"] = code.trim().into());
    let line_of = |at: usize| 1 + step.code().bytes().take(at).filter(|byte| *byte == b'\n').count();
    let program = match step.program().ok_or_else(|| refused("This step has no code."))? {
        Ok(program) => program,
        Err(refusals) => {
            return Err(refusals
                .iter()
                .map(|it| Fault { line: line_of(it.span.start), column: 1, message: it.message.clone() })
                .collect());
        }
    };
    let (names, all) = (Names::of(&program.body), variables(document));
    let is_later = |wire: &Reference| document.step_index(&wire.step).is_some_and(|source| source > index);
    let source = |name: &str| {
        let later = all.iter().find(|(assigned, _)| assigned == name).filter(|(_, wire)| is_later(wire));
        Some((name.to_owned(), step.args().get(name).cloned().or_else(|| Some(Value::from(later?.1.source())))?))
    };
    let args: Map<String, Value> = names.uses().filter_map(|(name, _)| source(name)).collect();
    Ok(Arc::new(step.edited(|json| json["args"] = json!(args))))
}

/// `changed` is the index of the step whose code is new.
fn reread(document: &Document, steps: Vec<Arc<Step>>, changed: usize) -> Revised {
    let mut revised = document.clone();
    revised.set_steps(steps);
    // A new step shifts what the lines imply, and that is no reason to pin down the old order.
    let keeps_line_order = write(document, Detail::Exact).text == write(document, Detail::InLineOrder).text;
    let written = write(&revised, if keeps_line_order { Detail::InLineOrder } else { Detail::Exact });
    let within = |fault: Fault| Fault { line: fault.line.saturating_sub(written.lines[changed]) + 1, ..fault };
    read_python(&written.text, &revised).map_err(|faults| faults.into_iter().map(within).collect())
}
