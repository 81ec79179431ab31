//! When each step runs: which answers its conditions, and those of its sources, need.

use planwire_builtin::Construct;
use std::collections::{BTreeSet, HashMap};

use planwire_document::step::{Condition, Operand, StepKeys};
use planwire_document::{Document, Step};
use planwire_language::{Channel, Reference, Slot};
use planwire_value::compare::Op;

/// Beyond this many, needs or branches are no longer told apart. That keeps the work linear, and can only add a warning.
const MOST_TRACKED: usize = 32;

/// The answers that must all be given for a value to be there: a question's number, and yes or no.
pub(crate) type Needs = BTreeSet<(usize, bool)>;

#[derive(PartialEq, Eq, Hash)]
enum Question {
    Holds(String),
    Succeeds(usize),
    /// One that nothing else asks. The number only sets it apart.
    Unknown(usize),
}

/// When each step of a document runs.
pub(crate) struct Skips<'a> {
    document: &'a Document,
    questions: HashMap<Question, usize>,
    /// By step: what it needs in order to run.
    needs: Vec<Needs>,
}

/// The steps' indices, each after those that it waits for, as far as cycles allow.
pub(crate) fn sources_first(document: &Document) -> Vec<usize> {
    let steps = document.steps();
    let (mut sorted, mut is_entered) = (Vec::new(), vec![false; steps.len()]);
    let mut open: Vec<(usize, bool)> = (0..steps.len()).rev().map(|index| (index, false)).collect();
    while let Some((index, has_sources)) = open.pop() {
        if has_sources {
            sorted.push(index);
        } else if !std::mem::replace(&mut is_entered[index], true) {
            open.push((index, true));
            open.extend(steps[index].dependencies().filter_map(|id| Some((document.step_index(id)?, false))));
        }
    }
    sorted
}

impl<'a> Skips<'a> {
    /// In a cycle, which has its own message, a step needs nothing.
    pub fn of(document: &'a Document) -> Self {
        let steps = document.steps();
        let mut skips = Self { document, questions: HashMap::new(), needs: vec![Needs::new(); steps.len()] };
        for index in sources_first(document) {
            skips.needs[index] = skips.of_step(index);
        }
        skips
    }

    pub fn of_id(&self, id: &str) -> Needs {
        self.document.step_index(id).map(|index| self.needs[index].clone()).unwrap_or_default()
    }

    pub(crate) fn always_runs(&self, index: usize) -> bool {
        self.needs[index].is_empty()
    }

    /// Whether the two steps are on opposite branches.
    pub(crate) fn are_exclusive(&self, one: usize, other: usize) -> bool {
        self.needs[one].iter().any(|(question, answer)| self.needs[other].contains(&(*question, !answer)))
    }

    /// The answers that must have been given if no `end` has run, or `None` when one always does.
    pub(crate) fn unless_ended(&self) -> Option<Needs> {
        let is_end = |step: &Step| self.document.is_end(step) && !step.is_loop() && !step.continues_on_error();
        let ends = self.document.steps().iter().zip(&self.needs).filter(|(step, _)| is_end(step));
        let mut ends: Vec<&Needs> = ends.map(|(_, needs)| needs).collect();
        // What one end rules out can leave a single question open for another that needs more.
        ends.sort_by_key(|needs| needs.len());
        let mut known = Needs::new();
        for needs in ends {
            match Vec::from_iter(needs.difference(&known).copied())[..] {
                [] => return None,
                [(question, answer)] => _ = known.insert((question, !answer)),
                _ => {}
            }
        }
        Some(known)
    }

    fn number(&mut self, question: Question) -> usize {
        let next = self.questions.len();
        *self.questions.entry(question).or_insert(next)
    }

    fn unknown(&mut self) -> Needs {
        Needs::from([(self.number(Question::Unknown(self.questions.len())), true)])
    }

    /// What it takes for the steps inside a frame to run, beyond reaching it.
    fn entry_into(&mut self, frame: usize) -> Needs {
        let partner = self.document.partner(frame);
        let answer = match self.document.steps()[frame].construct() {
            Some(Construct::If | Construct::Try) => true,
            Some(Construct::Else) => partner.is_some_and(|it| self.document.steps()[it].is(Construct::Try)),
            Some(Construct::Except) => false,
            _ => return self.unknown(),
        };
        Needs::from([(self.number(Question::Succeeds(partner.unwrap_or(frame))), answer)])
    }

    fn of_step(&mut self, index: usize) -> Needs {
        let step = &self.document.steps()[index];
        let StepKeys { when, unless, .. } = &**step.keys();
        let mut needs = Needs::new();
        if let Some(frame) = self.document.blocks().parent(index) {
            needs = &self.needs[frame].clone() | &self.entry_into(frame);
        }
        for (condition, wanted) in [(when, true), (unless, false)] {
            let Some((question, answer)) = condition.as_ref().map(question) else { continue };
            needs.insert((self.number(question), answer == wanted));
        }
        // Code runs whichever of a variable's assignments were made.
        for (at, template) in step.templates().iter().filter(|_| step.form().is_none()) {
            for slot in template.slots().filter(|slot| !slot.references().any(|wire| step.is_own_reply(at, wire))) {
                needs.extend(self.of_slot(slot));
            }
        }
        if needs.len() > MOST_TRACKED { self.unknown() } else { needs }
    }

    fn of_reference(&mut self, wire: &Reference) -> Needs {
        let Some(index) = self.document.step_index(&wire.step) else { return Needs::new() };
        let (step, reads_error) = (&self.document.steps()[index], wire.channel == Channel::Error);
        let mut needs = self.needs[index].clone();
        // A loop that goes on after an error still has its list, with `null` for the item that failed.
        if step.continues_on_error() && (reads_error || !step.is_loop()) {
            needs.insert((self.number(Question::Succeeds(index)), !reads_error));
        }
        needs
    }

    pub fn of_slot(&mut self, slot: &Slot) -> Needs {
        if slot.alternatives.iter().any(|alternative| alternative.reference().is_none()) {
            return Needs::new();
        }
        let mut branches: Vec<Needs> =
            slot.references().take(MOST_TRACKED).map(|wire| self.of_reference(wire)).collect();
        while let Some((kept, dropped, joined)) = joinable(&branches) {
            branches[kept] = joined;
            branches.swap_remove(dropped);
        }
        if branches.len() == 1 { branches.swap_remove(0) } else { self.unknown() }
    }
}

/// Two branches that amount to one: the second needs all that the first does, or they part on one answer alone.
fn joinable(branches: &[Needs]) -> Option<(usize, usize, Needs)> {
    let pairs = (0..branches.len()).flat_map(|one| (0..branches.len()).map(move |other| (one, other)));
    pairs.filter(|(one, other)| one != other).find_map(|(one, other)| {
        let (first, second) = (&branches[one], &branches[other]);
        let apart: Vec<_> = first.symmetric_difference(second).take(3).collect();
        let are_opposite = matches!(apart[..], [yes, no] if yes.0 == no.0 && first.contains(yes) != first.contains(no));
        (are_opposite || first.is_subset(second)).then(|| (one, other, first & second))
    })
}

/// What the condition asks, and the answer that makes it hold. `!=` asks what `==` does, and so on.
fn question(condition: &Condition) -> (Question, bool) {
    let text = |side: &Operand| side.reference().map_or_else(|| side.value.to_string(), |wire| wire.source());
    match condition {
        Condition::Flag(flag) => (Question::Holds(text(flag)), true),
        Condition::Compare { left, op, right } => {
            let (op, answer) = match op {
                Op::NotEqual => (Op::Equal, false),
                Op::GreaterOrEqual => (Op::Less, false),
                Op::LessOrEqual => (Op::Greater, false),
                other => (*other, true),
            };
            (Question::Holds(format!("{} {} {}", text(left), op.word(), text(right))), answer)
        }
    }
}
