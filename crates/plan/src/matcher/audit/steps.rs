//! The audit's other direction: whether the task asks for each step and wire.

use planwire_check::wiring::terms::{Term, is_among, share, term, terms};
use planwire_document::INPUT_ID;
use planwire_value::Segment;

use super::call::{Call, Purpose};
use super::grammar::{PREPOSITIONS, READING, UNIVERSALS, is_order, is_participle};
use super::{Doubt, Ledger, Use};

impl Ledger<'_> {
    pub(super) fn doubt_steps(&mut self) {
        for call in self.calls {
            let clause = self.task.clauses[call.clause].clone();
            let says_all = clause.clone().any(|at| is_among(self.task.lower(at), UNIVERSALS));
            let could_be_told =
                call.profile.inputs.iter().all(|port| !port.is_required) && !call.profile.inputs.is_empty();
            if !self.is_asked_for(call) {
                self.doubt(Doubt::Unasked { step: call.id() });
            } else if let Some(tool) = self.plainer_rival(call) {
                self.doubt(Doubt::Rival { step: call.id(), tool });
            } else if !call.purpose.only_reads() && could_be_told && call.filled().next().is_none() && !says_all {
                self.doubt(Doubt::Unbounded { step: call.id() });
            }
        }
    }

    /// Whether its clause has the tool's object for an object and, if the tool writes, begins with its verb.
    fn is_asked_for(&self, call: &Call<'_>) -> bool {
        let (task, purpose) = (self.task, &call.purpose);
        let mut said = task.clauses[call.clause].clone().skip_while(|&at| self.uses[at] == Use::Grammar).peekable();
        let is_verb = |at: &usize| {
            let word = task.lower(*at);
            !is_participle(word) && (purpose.has_verb(word) || (purpose.only_reads() && is_among(word, READING)))
        };
        let is_ordered = match said.next_if(is_verb) {
            Some(verb) => purpose.only_reads() || is_order(task, verb),
            // A clause with no verb has that of the one before: "delete order 5 and order 6".
            None => {
                purpose.only_reads() && self.calls.iter().all(|it| it.clause > call.clause || it.purpose.only_reads())
            }
        };
        if !is_ordered {
            return false;
        }
        let is_noun = |at: &usize| self.uses[*at] == Use::Meaning && !task.words[*at].terms.is_empty();
        let ends_phrase = |at: usize| is_among(task.lower(at), PREPOSITIONS) || is_among(task.lower(at), "that which");
        let phrase = said.take_while(|&at| !ends_phrase(at));
        let phrase = phrase.filter(|&at| task.lower(at) != "id" && !is_participle(task.lower(at)));
        let Some(object) = phrase.filter(is_noun).last() else {
            let is_told = call.filled().next().is_some() || !purpose.only_reads();
            return is_told || self.names_object(call);
        };
        let word = task.lower(object);
        let is_argument = call.filled().any(|port| share(&task.words[object].terms, &port.name) == 1.0);
        purpose.has_object(word)
            || self.is_asked_field(call, object)
            || (!purpose.deletes() && is_argument && (!purpose.only_reads() || self.names_object(call)))
            || (!purpose.deletes() && self.calls.iter().any(|it| call.reads_from(it) && it.purpose.has_object(word)))
    }

    /// A tool that has the same words of the task and could be called alike, with less in its name that the task lacks:
    /// `listMembers` beside `listPublicMembers`.
    fn plainer_rival(&self, call: &Call<'_>) -> Option<String> {
        let said: Vec<Term> = self.task.words.iter().flat_map(|word| &word.terms).copied().collect();
        let unasked = |purpose: &Purpose<'_>| {
            let name = purpose.name.iter().take_while(|word| *word != "by").filter(|word| !is_among(word, READING));
            name.filter_map(|word| term(word)).filter(|term| !said.contains(term)).count()
        };
        let (own, tool) = (unasked(&call.purpose), call.purpose.tool);
        let clause = self.task.clauses[call.clause].clone().filter(|&at| self.uses[at] == Use::Meaning);
        let shared: Vec<&str> = clause
            .map(|at| self.task.lower(at))
            .filter(|word| call.purpose.has(word) && !is_among(word, READING))
            .collect();
        let is_plainer = |rival: &Purpose<'_>| {
            let fields = || self.catalog.schema(rival.tool.input_schema()).fields();
            let is_given = |name: &str| call.step.args().get(name).is_some();
            unasked(rival) < own
                && shared.iter().all(|word| rival.has(word) && rival.has_object(word) == call.purpose.has_object(word))
                && fields().iter().all(|field| !field.required || is_given(field.name))
                && fields().iter().filter(|field| is_given(field.name)).count() == call.filled().count()
        };
        let rivals = self.catalog.tools().iter().filter(|rival| own > 0 && rival.http_method() == tool.http_method());
        let rival = rivals.map(|rival| Purpose::of(rival)).find(|rival| !shared.is_empty() && is_plainer(rival))?;
        Some(rival.tool.name().to_owned())
    }

    pub(super) fn doubt_wires(&mut self) {
        let task = self.task;
        let says_first = |clause: Option<usize>| {
            let is_there = |at: usize| clause.is_none_or(|clause| task.words[at].clause == clause);
            (0..task.words.len()).any(|at| is_there(at) && task.lower(at) == "first" && self.uses[at] == Use::Meaning)
        };
        let readers = self.calls.iter().map(|call| (call.step, Some(call.clause)));
        let mut doubts = Vec::new();
        for (step, clause) in readers.chain(self.result.map(|result| (result, None))) {
            for (_, from) in step.references().filter(|(_, from)| from.path.0.contains(&Segment::Index(0))) {
                if !says_first(clause) {
                    doubts.push(Doubt::FirstOnly { step: step.id().to_owned(), list: from.step.clone() });
                }
            }
        }
        let said: Vec<Term> = task.words.iter().flat_map(|word| &word.terms).copied().collect();
        for (at, from) in self.result.into_iter().flat_map(|result| result.references()) {
            let is_whole = self.result.and_then(|result| at.get(result.json())) == Some(&from.source().into());
            let is_in_list = at.0.iter().any(|segment| matches!(segment, Segment::Index(_)));
            let (field, given) = (at.label(), terms(&from.path.label()));
            let is_named = share(&given, &said) == 1.0
                || share(&terms(&field), &given) == 1.0
                || share(&given, &terms(&field)) == 1.0;
            if is_whole && !is_in_list && !is_named && !from.path.is_empty() && from.step != INPUT_ID {
                doubts.push(Doubt::Answer { field, source: format!("{}.{}", from.step, from.path.label()) });
            }
        }
        doubts.into_iter().for_each(|doubt| self.doubt(doubt));
    }
}
