//! The edits that add Python to a workflow and move steps between frames. They need the parser to have been fetched.

use planwire_builtin::Construct;
use planwire_check::{check, error_count};
use planwire_document::calls::Fault;
use planwire_document::{Document, Edit, Step, edit::EditError, fresh_id, types::source_schema};
use planwire_language::Reference;
use planwire_program::{added, moved, variables};
use planwire_value::schema::Kind;

use crate::code::title;
use crate::geometry::Point;

/// What a new piece of Python starts as. None of them does anything yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Starter {
    Code,
    ForEach,
    If,
    Try,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Text(String),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error("`{0}` marks the end of its loop, and moves only with it.")]
    EndOfLoop(String),
    #[error(
        "`{reader}` reads `{read}`, which has a value only inside `{frame}`. Unplug that first, or leave it in the loop."
    )]
    NeedsLoop { reader: String, read: String, frame: String },
}

impl From<Vec<Fault>> for Refusal {
    fn from(faults: Vec<Fault>) -> Self {
        Self::Text(faults.into_iter().next().map(|fault| fault.message).unwrap_or_default())
    }
}

/// The edit that adds a starter last in a frame, or else last of all and at this place. Gives its step's key too.
pub fn starting(
    document: &Document,
    starter: Starter,
    frame: Option<&str>,
    at: Option<Point>,
) -> Result<(Edit, Option<String>), Refusal> {
    let known = variables(document);
    let name = |stem: &str| fresh_id(stem, |name| known.iter().any(|(taken, _)| taken == name));
    let over = |list: &str| format!("for {} in {list}:\n    pass", name("entry"));
    let (construct, harmless) = match starter {
        Starter::Code => (Construct::Lines, format!("{} = 0", name("value"))),
        Starter::ForEach => (Construct::For, over("[]")),
        Starter::If => (Construct::If, "if True:\n    pass".to_owned()),
        Starter::Try => (Construct::Try, "try:\n    pass\nexcept Exception as error:\n    pass".to_owned()),
    };
    let with = |code: &str| -> Result<_, Refusal> {
        let (edit, mut after) = (added(document, code, frame)?.edit_for(document), document.clone());
        after.apply(&edit)?;
        Ok((edit, after))
    };
    let is_sound = |(_, after): &(Edit, Document)| error_count(&check(after)) <= error_count(&check(document));
    let list = latest_list(document, &known, frame).filter(|_| starter == Starter::ForEach);
    let (edit, after) =
        list.and_then(|list| with(&over(&list)).ok().filter(is_sound)).map_or_else(|| with(&harmless), Ok)?;

    // New lines join the code node that they follow.
    let is_new = |step: &Step| match construct {
        Construct::Lines => step.code().ends_with(&harmless),
        _ => document.step(step.id()).is_none(),
    };
    let key = after.steps().iter().rfind(|step| step.is(construct) && is_new(step)).map(|step| step.id().to_owned());
    let is_alone = frame.is_none() && after.steps().len() == document.steps().len() + 1;
    let place = key.clone().zip(at).filter(|_| is_alone).map(|(key, at)| (key, at.position()));
    Ok((Edit::Batch { edits: vec![edit, Edit::Move { positions: Vec::from_iter(place) }] }, key))
}

/// The latest variable, or field of one, that holds a list and is sure to be there at the end of the frame.
fn latest_list(document: &Document, known: &[(String, Reference)], frame: Option<&str>) -> Option<String> {
    let (blocks, frame) = (document.blocks(), frame.and_then(|frame| document.step_index(frame)));
    let is_at_hand = |wire: &Reference| {
        let Some(source) = document.step_index(&wire.step) else { return true };
        let is_around = |around: usize| frame.is_some_and(|it| it == around || blocks.encloses(around, it));
        let home = Some(source).filter(|it| document.steps()[*it].is(Construct::For)).or(blocks.parent(source));
        home.is_none_or(is_around) && frame.is_none_or(|it| source <= *blocks.members(it).last().unwrap_or(&it))
    };
    known.iter().rev().filter(|(_, wire)| is_at_hand(wire)).find_map(|(name, wire)| {
        let schema = source_schema(document, wire)?.descend(&wire.path);
        if schema.kind() == Some(Kind::Array) {
            return Some(name.clone());
        }
        let field = schema.fields().into_iter().find(|field| field.schema.kind() == Some(Kind::Array))?;
        Some(format!("{name}.{}", field.name))
    })
}

/// The edit that makes these steps the last in a frame, or in none. They lose their places, and so get new ones there.
pub fn moving(document: &Document, keys: &[String], frame: Option<&str>) -> Result<Edit, Refusal> {
    let is_chosen = |index: usize| keys.iter().any(|key| document.step_index(key) == Some(index));
    let indices = keys.iter().filter_map(|key| Some((key, document.step_index(key)?)));
    let outermost = indices.filter(|(_, index)| !document.blocks().around(*index).any(is_chosen));
    let mut chosen = Vec::new();
    for (key, index) in outermost.filter(|(_, index)| !document.steps()[*index].is_output()) {
        if document.steps()[index].is(Construct::EndFor) {
            return Err(Refusal::EndOfLoop(key.clone()));
        }
        // An `else` goes nowhere without its `if`.
        chosen.push(document.partner(index).map_or(key.clone(), |partner| document.steps()[partner].id().to_owned()));
    }
    left_behind(document, &chosen, frame).map_or(Ok(()), Err)?;
    let reading = moved(document, &chosen, frame)?;
    let mut after = document.clone();
    let replace = Edit::ReplaceSteps { steps: reading.steps.clone() };
    after.apply(&replace)?;
    let has_moved = |step: &Step| chosen.iter().any(|key| key == step.id() || Some(key) == step.keys().of.as_ref());
    let stays = |key: &str| after.step(key).map_or(document.step(key).is_none(), |step| !has_moved(step));
    let positions = document.positions().filter(|(key, _)| stays(key)).map(|(key, at)| (key.to_owned(), at)).collect();
    Ok(Edit::Batch { edits: vec![replace, reading.wording_edit(), Edit::Move { positions }] })
}

/// Something that the chosen steps read from a loop which they would no longer be in.
fn left_behind(document: &Document, chosen: &[String], frame: Option<&str>) -> Option<Refusal> {
    let (steps, blocks) = (document.steps(), document.blocks());
    let chosen = Vec::from_iter(chosen.iter().filter_map(|key| document.step_index(key)));
    let is_chosen = |index: usize| chosen.contains(&document.partner(index).unwrap_or(index));
    let goes = |index: usize| is_chosen(index) || blocks.around(index).any(is_chosen);
    let target = frame.and_then(|frame| document.step_index(frame));
    let is_left = |home: &usize| !goes(*home) && !target.is_some_and(|it| it == *home || blocks.encloses(*home, it));
    let lost = |reader: &Step, wire: &Reference| {
        let source = document.step_index(&wire.step).filter(|source| !goes(*source))?;
        let home = match steps[source].construct() {
            Some(Construct::For) => Some(source),
            Some(Construct::EndFor) => document.loop_of(blocks.parent(source)?),
            _ => document.loop_of(source),
        };
        let is_variable = steps[source].construct().is_some_and(Construct::gives_variables);
        let read = if is_variable { wire.path.to_string() } else { wire.step.clone() };
        Some(Refusal::NeedsLoop { reader: title(reader), read, frame: title(&steps[home.filter(is_left)?]) })
    };
    (0..steps.len()).filter(|index| goes(*index)).map(|index| &steps[index]).find_map(|reader| {
        reader.references().find_map(|(_, wire)| match document.step(&wire.step).filter(|it| it.is(Construct::Value)) {
            Some(value) => value.references().find_map(|(_, wire)| lost(reader, wire)),
            None => lost(reader, wire),
        })
    })
}
