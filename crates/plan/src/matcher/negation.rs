//! The parts of a task that say what not to do, or what to leave out.

use std::ops::Range;

use planwire_check::wiring::terms::is_among;
use planwire_document::Document;
use planwire_value::text::words;

use super::mentions::{Form, mentions};
use super::task::{Negation, Task};

const PARTICLES: &str = "no not never dont cannot without except excluding nor neither none nobody nothing";
/// These may also be what a tool does, as in "skip the track".
const VERBS: &str = "skip skipping omit omitting avoid avoiding exclude";
const LEAD_INS: &str = "and but then please i we you do must should just";

/// The task with no terms for the words that it negates, so that they ask for no tool and give no value.
pub(super) fn read_with_negations<'a>(text: &'a str, catalog: &Document) -> Task<'a> {
    let mut task = Task::read(text);
    task.negations = negations(&task, catalog);
    for at in task.negations.iter().flat_map(|negation| negation.words.clone()) {
        task.words[at].terms.clear();
    }
    task
}

fn negations(task: &Task<'_>, catalog: &Document) -> Vec<Negation> {
    let quotes: Vec<Range<usize>> =
        mentions(task).into_iter().filter(|found| found.form == Form::Quoted).map(|found| found.words).collect();
    let (mut found, mut at) = (Vec::new(), 0);
    while at < task.words.len() {
        match negation_at(task, at, catalog).filter(|_| !quotes.iter().any(|quote| quote.contains(&at))) {
            Some(negation) => {
                at = negation.words.end;
                found.push(negation);
            }
            None => at += 1,
        }
    }
    found
}

fn negation_at(task: &Task<'_>, at: usize, catalog: &Document) -> Option<Negation> {
    let (word, next) = (task.lower(at), task.lower(at + 1));
    let is_contracted = word.ends_with("n't") || word.ends_with("n’t");
    let names_a_tool = || catalog.tools().iter().any(|tool| words(tool.name()).iter().any(|own| own == word));
    let length = match (word, next) {
        ("do", "not") | ("instead", "of") | ("rather" | "other", "than") | ("leave", "out") => 2,
        _ if is_contracted || is_among(word, PARTICLES) || (is_among(word, VERBS) && !names_a_tool()) => 1,
        _ => return None,
    };
    if task.lower(at + length) == "forget" {
        return None;
    }
    let clause = &task.clauses[task.words[at].clause];
    let opens_clause = (clause.start..at).all(|before| is_among(task.lower(before), LEAD_INS));
    // "Do not A, B and C" forbids all three.
    let forbids_the_rest = opens_clause && (is_contracted || is_among(word, "do dont never"));
    let goes_on = |index: &usize| {
        let other = &task.words[*index];
        let is_within = if forbids_the_rest { !other.opens_sentence } else { clause.contains(index) };
        is_within && !is_among(&other.lower, "but just instead")
    };
    let end = at + length + (at + length..task.words.len()).take_while(goes_on).count();
    // After "and", "no" more likely goes on with a description: "with no label and no comment".
    let is_order = (opens_clause && !(word == "no" && task.lower(clause.start) == "and"))
        || (word == "without" && next.ends_with("ing"));
    Some(Negation { words: at..end, subject: at + length, is_order })
}
