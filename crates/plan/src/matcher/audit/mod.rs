//! Holds a draft against its task. Every word has to be accounted for by a step, and every step by words.
//!
//! Nothing here looks for conditions, counts or comparisons. They are found because no step accounts for them, and so is
//! whatever else a draft cannot express.

mod call;
mod grammar;
mod steps;
mod values;
mod words;

use std::{fmt, ops::Range};

use planwire_check::wiring::terms::is_among;
use planwire_document::{Document, Step, draft_label::Label};

use self::{call::Call, grammar::is_operator};
use super::Sketch;
use super::literals::overlap;
use super::mentions::{Mention, mentions};
use super::negation::read_with_negations;
use super::task::Task;

/// Something that a step does, and the task does not evidently say.
#[derive(Debug, PartialEq)]
enum Doubt {
    Unasked { step: String },
    Rival { step: String, tool: String },
    Unbounded { step: String },
    FirstOnly { step: String, list: String },
    Guess { step: String, argument: String, value: String },
    Answer { field: String, source: String },
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unasked { step } => write!(out, "The task may not ask for what `{step}` does."),
            Self::Rival { step, tool } => write!(out, "The task may mean `{tool}` rather than `{step}`."),
            Self::Unbounded { step } => write!(out, "`{step}` writes, and is not told what to act on."),
            Self::FirstOnly { step, list } => write!(out, "`{step}` takes only the first item that `{list}` gives."),
            Self::Guess { step, argument, value } => write!(out, "“{value}” for `{argument}` of `{step}` is a guess."),
            Self::Answer { field, source } => write!(out, "`{source}` for the result's `{field}` is a guess."),
        }
    }
}

/// What accounts for a word.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    None,
    /// It only holds the sentence together.
    Grammar,
    /// It is an argument's value, or a part of one.
    Value,
    /// It names a tool, an argument or a result, or says how a value is meant.
    Meaning,
}

struct Ledger<'a> {
    task: &'a Task<'a>,
    catalog: &'a Document,
    mentions: Vec<Mention>,
    calls: &'a [Call<'a>],
    /// The step that maps the run's result.
    result: Option<&'a Step>,
    /// One for each word.
    uses: Vec<Use>,
    doubts: Vec<Doubt>,
}

pub(crate) fn audit(task: &str, sketch: &Sketch, catalog: &Document) -> Label {
    let task = read_with_negations(task, catalog);
    let steps: Vec<Step> = sketch.steps.iter().filter_map(|step| step.as_object().cloned()).map(Step::new).collect();
    let calls: Vec<Call<'_>> =
        steps.iter().zip(&sketch.clauses).filter_map(|(step, &clause)| Call::new(step, clause, catalog)).collect();
    let mut ledger = Ledger {
        task: &task,
        catalog,
        mentions: mentions(&task),
        calls: &calls,
        result: steps.iter().find(|step| step.is_output()),
        uses: vec![Use::None; task.words.len()],
        doubts: Vec::new(),
    };
    ledger.enter_values();
    ledger.enter_words();
    let obeyed = ledger.enter_negations();
    ledger.doubt_steps();
    ledger.doubt_wires();
    let quoted = |parts: Vec<Range<usize>>| parts.iter().map(|words| quote(&task, words).to_owned()).collect();
    let doubts = ledger.doubts.iter().map(Doubt::to_string).collect();
    let mut label = Label::default();
    (label.unmatched, label.obeyed, label.doubts) = (quoted(ledger.unused()), quoted(obeyed), doubts);
    label
}

/// The words as they are written, with the closing mark of a quotation that opens among them.
fn quote<'a>(task: &Task<'a>, words: &Range<usize>) -> &'a str {
    let (text, start) = (task.quote(words), task.words[words.start].start);
    let is_open =
        |mark: &char| "\"'`”’".contains(*mark) && (text.contains(&format!(" {mark}")) || text.contains(['“', '‘']));
    let closing = task.gap_before(words.end).chars().next().filter(is_open);
    &task.text[start..start + text.len() + closing.map_or(0, char::len_utf8)]
}

impl<'a> Ledger<'a> {
    /// The calls that a clause speaks of: its own, or else those of the nearest clause that has any, looking back first.
    fn owners(&self, clause: usize) -> impl Iterator<Item = &'a Call<'a>> + Clone + use<'a> {
        let clauses = self.calls.iter().map(|call| call.clause);
        let nearest = clauses.clone().filter(|own| *own <= clause).max().or(clauses.min());
        self.calls.iter().filter(move |call| Some(call.clause) == nearest)
    }

    fn doubt(&mut self, doubt: Doubt) {
        if !self.doubts.contains(&doubt) {
            self.doubts.push(doubt);
        }
    }

    /// For each clause, the stretch that holds its unused words, widened until it reads as a phrase.
    fn unused(&self) -> Vec<Range<usize>> {
        let (task, mut parts) = (self.task, Vec::<Range<usize>>::new());
        for clause in &task.clauses {
            let mut open = clause.clone().filter(|&index| self.uses[index] == Use::None);
            let Some(first) = open.next() else { continue };
            let mut part = first..open.next_back().unwrap_or(first) + 1;
            if self.uses[clause.clone()].iter().all(|used| matches!(used, Use::None | Use::Grammar)) {
                part = clause.clone();
            }
            // "Every" and "before" say little without the word that they lead to.
            if task.words[part.end - 1].terms.is_empty() || is_operator(task.lower(part.end - 1)) {
                let has_terms = |at: &usize| !task.words[*at].terms.is_empty();
                part.end += (part.end..clause.end).take_while(|at| self.uses[*at] == Use::Grammar).count();
                part.end += (part.end..clause.end).take_while(has_terms).count();
            }
            part.start -= usize::from(part.start > clause.start && task.lower(part.start - 1) == "how");
            for mention in self.mentions.iter().filter(|mention| overlap(&mention.words, &(first..first + 1))) {
                part = part.start.min(mention.words.start)..part.end.max(mention.words.end);
            }
            match parts.last_mut() {
                Some(last) if last.end > part.start => last.end = last.end.max(part.end),
                Some(last) if last.end == part.start && !task.words[part.start].opens_sentence => last.end = part.end,
                _ => {
                    let joins = part.len() > 1 && is_among(task.lower(part.start), "and then but");
                    parts.push(part.start + usize::from(joins)..part.end);
                }
            }
        }
        parts
    }
}
