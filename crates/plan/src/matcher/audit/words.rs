//! Accounts for the words of a task that are not values.

use std::ops::Range;

use planwire_check::wiring::profile::Port;
use planwire_check::wiring::terms::{is_among, share, terms};
use planwire_language::Reference;
use planwire_value::{Segment, schema::Kind, text::words};

use super::call::{Call, Purpose};
use super::grammar::{PLURAL_PRONOUNS, PREPOSITIONS, READING, UNIVERSALS, is_filler, is_participle};
use super::{Ledger, Use};
use crate::matcher::{mentions::Form, task::Negation};

/// How a tool says that it acts for whoever calls it.
const OWN: &str = "my your own current authenticated";

impl Ledger<'_> {
    pub(super) fn enter_words(&mut self) {
        let task = self.task;
        for at in 0..task.words.len() {
            let is_value = |form| !matches!(form, Form::Name | Form::Code);
            let is_spare_value = self.mentions.iter().any(|it| it.words.contains(&at) && is_value(it.form));
            if task.is_negated(at) || task.gap_before(at).contains(['<', '>', '≤', '≥', '≠']) {
                self.uses[at] = Use::None;
            } else if self.uses[at] != Use::None || is_spare_value {
            } else if is_filler(task, at) {
                self.uses[at] = Use::Grammar;
            } else if self.owners(task.words[at].clause).any(|call| self.explains(call, at)) {
                self.uses[at] = Use::Meaning;
            }
        }
    }

    fn explains(&self, call: &Call<'_>, at: usize) -> bool {
        let (word, purpose) = (&self.task.words[at], &call.purpose);
        let names = |port: &Port<'_>| !word.terms.is_empty() && share(&word.terms, &port.name) == 1.0;
        if call.filled().any(names) || self.is_asked_field(call, at) {
            return true;
        }
        // A clause with no call of its own asks for something more, unless it only adds a value or a place.
        let clause = &self.task.clauses[word.clause];
        let adds =
            self.uses[clause.clone()].contains(&Use::Value) || is_among(self.task.lower(clause.start), PREPOSITIONS);
        let is_unset = |port: &Port<'_>| {
            let is_switch = port.kind == Some(Kind::Boolean) && port.name == word.terms;
            is_switch && port.path.get(call.step.args()).is_none()
        };
        if (word.clause != call.clause && !adds) || call.profile.inputs.iter().any(is_unset) {
            return false;
        }
        let mut earlier = self.calls.iter().take_while(|other| other.step.id() != call.step.id()).peekable();
        match word.lower.as_str() {
            word if is_among(word, UNIVERSALS) => takes_in_all(call),
            word if is_among(word, PLURAL_PRONOUNS) => {
                earlier.peek().is_some() && earlier.all(|it| call.reads_from(it))
            }
            "my" | "our" => purpose.spells(OWN),
            "first" => self.takes_first(call),
            "id" => call.filled().any(|port| port.is_id),
            word if is_among(word, READING) && purpose.only_reads() => true,
            // "Closed" describes the items, and is not what a tool that closes them does.
            word if is_participle(word) => purpose.spells(word),
            word if self.is_one_of_many(call, word) => false,
            word => {
                purpose.has(word)
                    || purpose.has_verb(word)
                    || (purpose.spells(word) && is_among(word, "in out up off following"))
                    || earlier.any(|it| call.reads_from(it) && (it.purpose.has_object(word) || it.has_value(word)))
            }
        }
    }

    /// Whether `word` is the plural of what the call's tool handles one at a time, and there is only that call.
    fn is_one_of_many(&self, call: &Call<'_>, word: &str) -> bool {
        let purpose = &call.purpose;
        let is_plural =
            word.strip_suffix('s').is_some_and(|singular| purpose.spells(singular)) && !purpose.spells(word);
        let takes_list =
            call.filled().any(|port| port.kind == Some(Kind::Array) && purpose.has_object(&port.path.label()));
        is_plural
            && purpose.has_object(word)
            && !takes_list
            && !takes_in_all(call)
            && self.calls.iter().filter(|other| other.step.name() == call.step.name()).count() == 1
    }

    /// Whether the word names a field of the call's result that the task asks for, and that the run gives.
    pub(super) fn is_asked_field(&self, call: &Call<'_>, at: usize) -> bool {
        let task = self.task;
        let clause = &task.clauses[task.words[at].clause];
        // The words of a field's name stand together: "the pet with id 5" does not ask for `petId`.
        let has_terms = |index: &usize| !task.words[*index].terms.is_empty();
        let phrase = (clause.start..at).rev().take_while(has_terms).chain((at..clause.end).take_while(has_terms));
        let said: Vec<_> = phrase.flat_map(|index| &task.words[index].terms).copied().collect();
        let is_named =
            |port: &&Port<'_>| share(&task.words[at].terms, &port.name) == 1.0 && share(&port.name, &said) == 1.0;
        let is_given = |port: &Port<'_>| match self.result {
            Some(result) => result.references().any(|(_, from)| from.step == call.step.id() && from.path == port.path),
            None => port.path.0.len() == 1 && port.kind != Some(Kind::Boolean) && call.purpose.only_reads(),
        };
        // After "by" or "with", a field's name orders or selects.
        let selects = (clause.start..at).any(|before| is_among(task.lower(before), "by with that"));
        // An id is that of what the task names, which then has to be the tool's own object.
        let has_stray_id = call.filled().any(|port| port.is_id) && !self.names_object(call);
        !selects && !has_stray_id && call.profile.outputs.iter().filter(is_named).any(is_given)
    }

    pub(super) fn names_object(&self, call: &Call<'_>) -> bool {
        self.task.clauses[call.clause].clone().any(|at| call.purpose.has_object(self.task.lower(at)))
    }

    /// Whether the task says "first" of a list whose first item is taken by this call, or from it.
    pub(super) fn takes_first(&self, call: &Call<'_>) -> bool {
        let is_first = |from: &Reference| from.path.0.contains(&Segment::Index(0));
        let mut from_others = self.result.into_iter().flat_map(|result| result.references());
        call.step.references().any(|(_, from)| is_first(from))
            || from_others.any(|(_, from)| from.step == call.step.id() && is_first(from))
    }

    /// A negation is used if it forbids all that some tool does, and no step calls that tool. Gives those that are.
    pub(super) fn enter_negations(&mut self) -> Vec<Range<usize>> {
        let obeyed = self.task.negations.iter().filter(|negation| negation.is_order && self.is_obeyed(negation));
        let obeyed: Vec<Range<usize>> = obeyed.map(|negation| negation.words.clone()).collect();
        obeyed.iter().for_each(|words| self.uses[words.clone()].fill(Use::Meaning));
        obeyed
    }

    fn is_obeyed(&self, negation: &Negation) -> bool {
        let task = self.task;
        let is_content = |at: &usize| {
            !is_filler(task, *at)
                && !is_among(task.lower(*at), PLURAL_PRONOUNS)
                && !is_among(task.lower(*at), "any anything")
        };
        let said: Vec<&str> =
            (negation.subject..negation.words.end).filter(is_content).map(|at| task.lower(at)).collect();
        let Some(verb) = said.first() else { return false };
        let is_forbidden = |purpose: &Purpose<'_>| purpose.has_verb(verb) && said.iter().all(|word| purpose.has(word));
        !self.calls.iter().any(|call| call.purpose.has_verb(verb))
            && self.catalog.tools().iter().any(|tool| !tool.is_read_only() && is_forbidden(&Purpose::of(tool)))
    }
}

impl Call<'_> {
    /// Whether `word` is the whole of one of its arguments.
    fn has_value(&self, word: &str) -> bool {
        let mut texts = self.filled().filter_map(|port| port.path.get(self.step.args())?.as_str());
        texts.any(|text| !terms(word).is_empty() && terms(text) == terms(word))
    }
}

/// Whether one call covers "all": it gives a list, or says that it acts on all and is given no item.
fn takes_in_all(call: &Call<'_>) -> bool {
    if !call.purpose.only_reads() {
        let says_all = words(call.purpose.tool.description()).iter().any(|word| word == "all");
        return says_all && call.filled().all(|port| port.is_required && !port.is_id);
    }
    let is_list = |port: &Port<'_>| {
        port.kind == Some(Kind::Array) && (port.path.is_empty() || call.purpose.has_object(&port.path.label()))
    };
    call.step.references().next().is_none() && call.profile.outputs.iter().any(is_list)
}
