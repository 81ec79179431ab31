//! Finds each literal of a draft in the task, and asks whether the task means it for that argument.

use std::ops::Range;

use planwire_check::wiring::profile::Port;
use planwire_check::wiring::terms::{has_any, is_among, terms};
use planwire_value::schema::Kind;
use planwire_value::text::{as_text, words};
use serde_json::Value;

use super::call::Call;
use super::grammar::{UNIVERSALS, is_filler, is_operator};
use super::{Doubt, Ledger, Use};
use crate::matcher::dates::number;
use crate::matcher::literals::{declared_form, overlap};
use crate::matcher::mentions::Form;

/// The words for the two ends of a range or a journey: in an argument's name, and before a value.
const ENDS: [(&str, &str); 2] = [
    ("start since after from min minimum origin sender", "from since after between starting"),
    ("end until before to max maximum destination recipient", "to until before till through and ending"),
];
const AMOUNTS: &str = "limit count quantity amount size number num top";

impl Ledger<'_> {
    pub(super) fn enter_values(&mut self) {
        for call in self.calls {
            let is_wired = |port: &&Port<'_>| {
                let mut wired = call.step.references().filter_map(|(at, _)| at.within_args());
                wired.any(|at| port.overlaps(&at))
            };
            let is_inner =
                |port: &Port<'_>, outer: &Port<'_>| port.path != outer.path && port.path.starts_with(&outer.path);
            let leaves = call.filled().filter(|port| !call.filled().any(|other| is_inner(other, port)));
            for port in leaves.filter(|port| !is_wired(port)) {
                if let Some(value) = port.path.get(call.step.args()) {
                    self.enter_value(call, port, value);
                }
            }
        }
    }

    fn enter_value(&mut self, call: &Call<'_>, port: &Port<'_>, value: &Value) {
        let places = match value {
            Value::Array(items) => return items.iter().for_each(|item| self.enter_value(call, port, item)),
            Value::Object(fields) => return fields.values().for_each(|field| self.enter_value(call, port, field)),
            Value::Bool(true) => self.places_of(&port.path.label().into()),
            _ => self.places_of(value),
        };
        let is_own = |words: &&Range<usize>| {
            self.owners(self.task.words[words.start].clause).any(|owner| owner.step.name() == call.step.name())
        };
        let own: Vec<Range<usize>> = places.iter().filter(is_own).cloned().collect();
        let evident = own.iter().find(|words| value.is_boolean() || self.is_meant_for(call, port, words));
        let is_sound = match evident.or(own.first()) {
            Some(words) => {
                self.uses[words.clone()].fill(Use::Value);
                self.enter_lead_in(port, words.start);
                evident.is_some()
            }
            // A value that another step has from its own clause is said once for both.
            None if !places.is_empty() => self.calls.iter().any(|other| {
                other.step.name() != call.step.name()
                    && port.path.get(other.step.args()) == port.path.get(call.step.args())
            }),
            None => self.enter_every_choice(port),
        };
        if !is_sound {
            self.doubt(Doubt::Guess { step: call.id(), argument: port.path.label(), value: as_text(value) });
        }
    }

    /// Where the task has this value, outside its negations.
    fn places_of(&self, value: &Value) -> Vec<Range<usize>> {
        let (task, spelt) = (self.task, words(&as_text(value)));
        let mentioned = self.mentions.iter().filter(|mention| match (mention.form, value.as_f64()) {
            (Form::Number(said), Some(number)) => said == number,
            _ => words(&mention.text) == spelt,
        });
        let mut places: Vec<Range<usize>> = mentioned.map(|mention| mention.words.clone()).collect();
        let wanted = terms(&as_text(value));
        for start in (0..task.words.len()).filter(|_| value.is_string()) {
            let clause = &task.clauses[task.words[start].clause];
            let is_it = |words: &Range<usize>| {
                let said = task.quote(words);
                planwire_value::text::words(said) == spelt
                    || (words.len() == 1 && !wanted.is_empty() && terms(said) == wanted)
            };
            let found = (start + 1..=clause.end).take(spelt.len()).map(|end| start..end).find(is_it);
            // Without quotation marks, "oldest orders" is not a value but a selection.
            let selects = |at| is_operator(task.lower(at)) || (spelt.len() > 1 && number(task, at).is_some());
            places.extend(found.filter(|words| !words.clone().any(selects)));
        }
        places.retain(|words| !task.is_negated(words.start));
        places
    }

    fn is_meant_for(&self, call: &Call<'_>, port: &Port<'_>, words: &Range<usize>) -> bool {
        let task = self.task;
        let mention = self.mentions.iter().find(|mention| overlap(&mention.words, words));
        if mention.is_some_and(|mention| mention.words.len() > words.len()) {
            return false;
        }
        let form = mention.map(|mention| mention.form);
        let next =
            task.words.get(words.end).filter(|_| task.gap_before(words.end) == " " && !is_filler(task, words.end));
        let names_port = |at: usize| {
            let said = task.words.get(at).map_or(&[][..], |word| &word.terms);
            said.iter().any(|term| port.name.contains(term))
        };
        // A number before a noun says how many, and not which.
        if matches!(form, Some(Form::Number(_)))
            && next.is_some_and(|it| !it.terms.is_empty() && !is_operator(&it.lower))
        {
            let is_number = matches!(port.kind, Some(Kind::Integer | Kind::Number));
            return is_number && !port.is_id && (names_port(words.end) || has_any(&port.name, AMOUNTS));
        }
        let start = self.start_of_list(words.start);
        let label = (0..start).rev().find(|&at| !is_filler(task, at));
        // Something that the task calls by name has an id that the task does not give.
        let is_name = !task.quote(words).contains(|character: char| character.is_ascii_digit());
        if is_name && has_any(&port.name, "id") && !has_any(&port.description, "name") {
            return label.is_some_and(|at| has_any(&task.words[at].terms, "id"));
        }
        if let Some(leads) = leads_of(port) {
            return is_among(task.lower(self.lead_in(start)), leads) || label.is_some_and(names_port);
        }
        let is_only_one = |kind| call.profile.inputs.iter().filter(|it| it.is_required && it.kind == kind).count() == 1;
        // In "update the price of event 7 to 30", the argument is named far from its value.
        let is_named_in_clause = task.clauses[task.words[start].clause].clone().any(names_port);
        let element = port.schema.items().filter(|_| port.kind == Some(Kind::Array)).unwrap_or(port.schema);
        !element.choices().is_empty()
            || label.is_some_and(names_port)
            || (next.is_some() && names_port(words.end))
            || (form.is_some() && form == declared_form(port))
            || (port.is_required && is_only_one(port.kind))
            || (task.lower(self.lead_in(start)) == "to" && is_named_in_clause)
    }

    /// The first word of the list of values that the word at `at` is in.
    fn start_of_list(&self, at: usize) -> usize {
        let so_far = self.mentions.partition_point(|mention| mention.words.start <= at);
        let is_listed = self.mentions[..so_far].last().is_some_and(|mention| mention.words.contains(&at));
        let first = self.mentions[..so_far].iter().rfind(|mention| !mention.continues_list);
        first.filter(|_| is_listed).map_or(at, |mention| mention.words.start)
    }

    /// The place of the word that leads to a value, past an article.
    fn lead_in(&self, at: usize) -> usize {
        at.wrapping_sub(if self.task.lower(at.wrapping_sub(1)) == "the" { 2 } else { 1 })
    }

    /// "Before" is used by a value that ends a range, and "first" by one that limits a list.
    fn enter_lead_in(&mut self, port: &Port<'_>, value: usize) {
        let at = self.lead_in(value);
        let leads = leads_of(port).or(has_any(&port.name, AMOUNTS).then_some("first"));
        if leads.is_some_and(|leads| is_among(self.task.lower(at), leads)) {
            self.uses[at] = Use::Meaning;
        }
    }

    /// "All sizes" stands for each of the choices of `size`.
    fn enter_every_choice(&mut self, port: &Port<'_>) -> bool {
        let task = self.task;
        let names_port = |at: usize| task.words[at].terms.last().is_some_and(|last| port.name.last() == Some(last));
        let found = (1..task.words.len()).find(|&at| names_port(at) && is_among(task.lower(at - 1), UNIVERSALS));
        let element = port.schema.items().unwrap_or(port.schema);
        let found = found.filter(|_| !element.choices().is_empty());
        found.inspect(|at| self.uses[at - 1] = Use::Meaning).is_some()
    }
}

/// The words that may lead to a value of this argument, if it is one end of something.
fn leads_of(port: &Port<'_>) -> Option<&'static str> {
    let name = words(&port.path.label());
    ENDS.iter().find(|(names, _)| name.iter().any(|word| is_among(word, names))).map(|(_, leads)| *leads)
}
