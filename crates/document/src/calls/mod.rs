//! Steps as text, one call to a line: `w = get_weather(city="Berlin")`.

mod reply;
mod scan;
mod statement;
mod text;
mod value;
mod write;

use planwire_language::fence::is_fence;
use serde_json::{Map, Value};

pub use self::reply::{announces, code_of_reply, read_reply, replaced, reply_notes};
use self::scan::{Parser, Stop};
pub use self::text::Joined;
pub use self::write::{write, write_steps};
use crate::{Document, Step};

/// Why a line cannot be read. Lines and columns count from 1, columns in characters.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// The steps that `text` spells, or a fault for each broken call. `document` gives the tools, for arguments without a
/// name. Its steps also keep what the text does not show: the order of their keys, and a missing `args`.
pub fn read(text: &str, document: &Document) -> Result<Vec<Value>, Vec<Fault>> {
    Ok(read_with_lines(text, document)?.into_iter().map(|(_, step)| step).collect())
}

/// As [`read`], with the line on which each step starts.
pub fn read_with_lines(text: &str, document: &Document) -> Result<Vec<(usize, Value)>, Vec<Fault>> {
    let mut parser = Parser::new(text, document, false);
    let (mut lines, mut faults) = (Vec::new(), Vec::new());
    let mut places = Places { text, at: 0, line: 1 };
    while parser.next_line() {
        if is_fence(parser.rest()) {
            parser.skip_line();
            continue;
        }
        let line = places.line_of(parser.at);
        match parser.statement() {
            Ok(()) => lines.push(line),
            Err(stop) => {
                faults.push(places.fault(stop));
                parser.skip_statement();
            }
        }
    }
    if !faults.is_empty() {
        return Err(faults);
    }
    let steps = parser.steps.into_iter().enumerate().map(|(index, step)| as_before(step, index, document).into());
    Ok(lines.into_iter().zip(steps).collect())
}

fn as_before(mut step: Map<String, Value>, index: usize, document: &Document) -> Map<String, Value> {
    let id = statement::id_of(&step);
    let in_place = document.steps().get(index).filter(|old| old.id() == id);
    let Some(old) = in_place.or(document.step(&id)).map(AsRef::as_ref).map(Step::json).and_then(Value::as_object)
    else {
        return step;
    };
    if !old.contains_key("args") && step.get("args").and_then(Value::as_object).is_some_and(Map::is_empty) {
        step.shift_remove("args");
    }
    let kept = old.keys().filter(|key| step.contains_key(*key));
    let mut ordered: Map<String, Value> = kept.map(|key| (key.clone(), Value::Null)).collect();
    ordered.extend(step);
    ordered
}

/// Turns rising offsets into line numbers, in one pass over the text.
struct Places<'a> {
    text: &'a str,
    at: usize,
    line: usize,
}

impl Places<'_> {
    fn line_of(&mut self, at: usize) -> usize {
        self.line += self.text.get(self.at..at).map_or(0, |passed| passed.matches('\n').count());
        self.at = self.at.max(at);
        self.line
    }

    fn fault(&mut self, Stop { at, message }: Stop) -> Fault {
        let column = 1 + self.text[..at].chars().rev().take_while(|character| *character != '\n').count();
        Fault { line: self.line_of(at), column, message }
    }
}
