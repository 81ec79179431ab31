//! The evidence that a value in the task is meant for an argument.

use std::ops::Range;

use planwire_check::wiring::profile::Port;
use planwire_check::wiring::terms::{Term, has_any, is_among, likeness, terms};
use planwire_check::wiring::{best_first, given, weights};
use planwire_document::Document;
use planwire_language::escape;
use planwire_value::schema::{Kind, Schema};
use planwire_value::text::words;
use serde_json::Value;

use super::choose::Choice;
use super::dates::number;
use super::mentions::{Form, Mention};
use super::task::Task;

/// How many words away an argument's own word still speaks for a value.
const REACH: usize = 5;
const MOST_VALUES: usize = 20;

/// The values for one argument: several where the task lists them and the argument takes one.
pub(super) struct Literal {
    pub input: usize,
    pub values: Vec<Value>,
    pub words: Range<usize>,
    pub evidence: f64,
}

pub(super) struct Reader<'t> {
    pub task: &'t Task<'t>,
    pub mentions: Vec<Mention>,
    pub document: &'t Document,
    /// The words that earlier steps took, with the terms of the argument that took them.
    pub used: Vec<(Range<usize>, Vec<Term>)>,
}

impl Reader<'_> {
    /// The evident literals of a step, best first: one at most for an argument, and no word of the task twice.
    pub fn literals(&self, choice: &Choice<'_, '_>) -> Vec<Literal> {
        let inputs = &choice.profile.inputs;
        let mut open = Vec::new();
        for (input, port) in inputs.iter().enumerate() {
            self.offer(port, &mut |values, words, form| {
                let order = weights::IN_ORDER.get() * words.start as f64 / self.task.words.len() as f64
                    * (input as f64 / inputs.len() as f64 - 1.0);
                let evidence = form + order + self.placement(port, &words, choice.clause);
                // In "place an order", "place" names the tool and not the status `placed`.
                let first = &self.task.words[words.start].terms;
                if evidence > 0.0
                    && (first.is_empty() || first.first() != choice.profile.name.first() || port.is_required)
                {
                    open.push(Literal { input, values, words, evidence });
                }
            });
        }
        let mut made = Vec::new();
        while let Some(&best) = best_first(&Vec::from_iter(open.iter().map(|literal| literal.evidence)), 1).first() {
            let literal = open.remove(best);
            let port = &inputs[literal.input];
            open.retain(|other| other.input != literal.input);
            if literal.values.iter().all(|value| self.allows(port.schema, value)) {
                open.retain(|other| {
                    !overlap(&other.words, &literal.words) && !inputs[other.input].overlaps(&port.path)
                });
                made.push(literal);
            }
        }
        made
    }

    pub fn allows(&self, schema: Schema<'_>, value: &Value) -> bool {
        let limits =
            ["pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"];
        limits.iter().all(|limit| schema.node.get(limit).is_none())
            || self.document.violations(schema.node, value).is_empty()
    }

    /// Calls `offer` with all that the port could take, and the evidence from its form.
    fn offer(&self, port: &Port<'_>, offer: &mut dyn FnMut(Vec<Value>, Range<usize>, f64)) {
        let is_list = port.kind == Some(Kind::Array);
        let element = if is_list { port.schema.items().unwrap_or(Schema::ANY) } else { port.schema };
        let mut offer = |values: Vec<Value>, words, evidence| {
            let several = given(is_list, if values.len() > 1 { weights::A_LIST.get() } else { weights::NO_LIST.get() });
            offer(if is_list { vec![values.into()] } else { values }, words, evidence + several);
        };
        let choices = element.choices();
        if !choices.is_empty() {
            if let Some((values, words)) = self.named(&choices).or_else(|| self.counted(port, &choices)) {
                offer(values, words, weights::A_CHOICE.get());
            }
            return;
        }
        let kind = element.kind();
        if matches!(kind, None | Some(Kind::String))
            && let Some((mut values, words)) = self.named(&Vec::from_iter(&examples(port)))
        {
            values.truncate(if is_list { MOST_VALUES } else { 1 });
            offer(values, words, weights::AN_EXAMPLE.get());
        }
        let expected = Expected::of(port);
        for (index, first) in self.mentions.iter().enumerate() {
            let Some((value, evidence)) = expected.read(first, kind, self.task) else { continue };
            let (mut values, mut words) = (vec![value], first.words.clone());
            // A mention inside a list is for when another argument takes the list's first, as in a pair of dates.
            let rest =
                self.mentions[index + 1..].iter().take_while(|next| next.continues_list && !first.continues_list);
            for next in rest.take(MOST_VALUES) {
                values.extend(expected.read(next, kind, self.task).map(|(value, _)| value));
                words.end = if is_list { next.words.end } else { words.end };
            }
            offer(values, words, evidence);
        }
    }

    /// Those of `choices` that the task names, in its order, and the words of the first.
    fn named(&self, choices: &[&Value]) -> Option<(Vec<Value>, Range<usize>)> {
        let mut found: Vec<(&Value, Range<usize>)> = Vec::new();
        for choice in choices {
            let text = choice.as_str().map_or_else(|| choice.to_string(), str::to_owned);
            let (wanted, spelt) = (terms(&text), words(&text).concat());
            let span = |start: usize| {
                // A stem is too little to tell "Australia" from "Austria".
                let opening = self.task.words[start].lower.chars().filter(|character| character.is_alphanumeric());
                if opening
                    .zip(spelt.chars())
                    .take(spelt.len().saturating_sub(1).max(1))
                    .any(|(one, other)| one != other)
                {
                    return None;
                }
                let mut rest = wanted.as_slice();
                for (index, word) in self.task.words.iter().enumerate().skip(start).take(wanted.len() + 2) {
                    rest =
                        rest.strip_prefix(word.terms.as_slice()).filter(|_| index > start || !word.terms.is_empty())?;
                    if rest.is_empty() {
                        return Some(start..index + 1);
                    }
                }
                None
            };
            if let Some(words) = (0..self.task.words.len()).find_map(span) {
                found.insert(found.partition_point(|(_, other)| other.start <= words.start), (choice, words));
            }
        }
        let (_, first) = found.first()?;
        // Only a run of them is a list: in "from Berlin to Paris" each has its own part.
        let mut end = first.start;
        let run = found.iter().take_while(|(_, words)| {
            let is_next = words.start == end || (words.start == end + 1 && self.task.lower(end) == "and");
            end = words.end;
            is_next
        });
        Some((run.map(|(choice, _)| (*choice).clone()).collect(), first.clone()))
    }

    /// All the choices, for "all sources", or for "three sources" when there are three.
    fn counted(&self, port: &Port<'_>, choices: &[&Value]) -> Option<(Vec<Value>, Range<usize>)> {
        let is_count = |at: &usize| {
            let names_port = self
                .task
                .words
                .iter()
                .skip(at + 1)
                .take(2)
                .any(|word| word.terms.last().is_some_and(|last| port.name.last() == Some(last)));
            names_port
                && (is_among(self.task.lower(*at), "all every each")
                    || number(self.task, *at) == Some(choices.len() as f64))
        };
        let at = (0..self.task.words.len()).find(is_count).filter(|_| choices.len() <= MOST_VALUES)?;
        Some((choices.iter().copied().cloned().collect(), at..at + 1))
    }

    /// The evidence from where the words stand.
    fn placement(&self, port: &Port<'_>, words: &Range<usize>, clause: usize) -> f64 {
        let all = &self.task.words;
        let (first, own) = (&all[words.start], &all[self.task.clauses[clause].start]);
        let (mut name, mut description) = (0.0_f64, 0.0_f64);
        for (index, word) in all.iter().enumerate().take(words.end + REACH).skip(words.start.saturating_sub(REACH)) {
            let distance = words.start.saturating_sub(index).max((index + 1).saturating_sub(words.end)).max(1);
            let side = if word.clause != first.clause {
                0.3
            } else if index < words.start {
                weights::WORD_BEFORE.get()
            } else {
                1.0
            };
            let nearness =
                given(word.sentence == first.sentence, side / (1.0 + weights::FADING.get() * (distance - 1) as f64));
            for term in &word.terms {
                name += given(port.name.contains(term), nearness / (port.name.len() as f64).sqrt());
                description =
                    description.max(given(port.description.contains(term) && !port.name.contains(term), nearness));
            }
        }
        let takers = self.used.iter().filter(|(used, _)| overlap(used, words));
        let alike = takers.map(|(_, taker)| likeness(taker, &port.all)).reduce(f64::max);
        weights::LITERAL_BIAS.get()
            + weights::NAME_NEARBY.get() * name.min(1.2)
            + weights::DESCRIPTION_NEARBY.get() * description
            + given(first.clause == clause, weights::OWN_CLAUSE.get())
            + given(first.sentence == own.sentence, weights::OWN_SENTENCE.get())
            + given(first.sentence > own.sentence, weights::LATER_SENTENCE.get())
            + given(port.is_required, weights::IS_REQUIRED.get())
            + alike.map_or(0.0, |alike| {
                weights::USED_OTHERWISE.get() + (weights::USED_ALIKE.get() - weights::USED_OTHERWISE.get()) * alike
            })
    }
}

pub(super) fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// The values that a description offers, as in "such as bus, 'night train' or tram".
fn examples(port: &Port<'_>) -> Vec<Value> {
    let text = port.schema.keyword("description").and_then(Value::as_str).unwrap_or_default();
    let list = ["such as", "e.g.", "for example"].iter().find_map(|sign| text.split_once(sign)).unwrap_or_default().1;
    let list = list.replace(" or ", ",").replace(" and ", ",");
    let items = list.split(',').map(|item| item.trim_matches(|character: char| !character.is_alphanumeric()));
    items.filter(|item| !item.is_empty()).take(MOST_VALUES).map(Value::from).collect()
}

/// The one form that an argument's name or `format` allows.
pub(super) fn declared_form(port: &Port<'_>) -> Option<Form> {
    let format = terms(port.schema.keyword("format").and_then(Value::as_str).unwrap_or_default());
    let head = &port.name[port.name.len().saturating_sub(1)..];
    let forms = [("date", Form::Date), ("time", Form::Time), ("email", Form::Email), ("url uri link", Form::Url)];
    forms.into_iter().find(|(list, _)| has_any(head, list) || has_any(&format, list)).map(|(_, form)| form)
}

/// The forms of value that an argument's words call for.
struct Expected {
    /// A form that nothing else can stand in for.
    strict: Option<Form>,
    takes_date: bool,
    is_place: bool,
    is_name: bool,
    is_code: bool,
    is_money: bool,
    is_year: bool,
    is_start: bool,
    is_end: bool,
}

impl Expected {
    fn of(port: &Port<'_>) -> Self {
        let head = &port.name[port.name.len().saturating_sub(1)..];
        let says = |list| has_any(&port.all, list);
        Self {
            strict: declared_form(port),
            takes_date: says("date day deadline yyyy"),
            is_place: says("city location place country region destination address venue origin"),
            is_name: says("name title"),
            is_code: port.is_id || says("code number"),
            is_money: says("budget price cost amount dollar"),
            is_year: has_any(head, "year"),
            is_start: says("start origin source departure") || port.path.label() == "from",
            is_end: says("end destination target recipient") || port.path.label() == "to",
        }
    }

    /// The mention as a value of this kind, with the evidence from its form.
    fn read(&self, mention: &Mention, kind: Option<Kind>, task: &Task<'_>) -> Option<(Value, f64)> {
        let at = mention.words.start;
        let before = task.lower(at.wrapping_sub(1));
        let before = if before == "the" { task.lower(at.wrapping_sub(2)) } else { before };
        let direction = match before {
            "from" | "between" | "after" | "since" => f64::from(self.is_start) - f64::from(self.is_end),
            "to" | "until" | "before" => f64::from(self.is_end) - f64::from(self.is_start),
            _ => 0.0,
        };
        let evidence = match (mention.form, kind) {
            (Form::Number(value), None | Some(Kind::Integer | Kind::Number)) => {
                let is_money = task.gap_before(at).contains(['$', '€', '£']);
                let is_year = mention.text.len() == 4 && (1900.0..2100.0).contains(&value);
                let expected =
                    f64::from(is_money) * if self.is_money { 1.0 } else { -1.0 } + given(is_year && self.is_year, 1.0);
                let number = if value.fract() == 0.0 { Value::from(value as i64) } else { value.into() };
                let fits = kind != Some(Kind::Integer) || number.is_i64();
                return fits.then_some((
                    number,
                    weights::A_NUMBER.get() + weights::FORM_EXPECTED.get() * (expected + direction),
                ));
            }
            (_, Some(kind)) if kind != Kind::String => return None,
            (form, _) if self.strict == Some(form) => weights::FORM_DECLARED.get(),
            (Form::Date, _) if self.takes_date || self.strict == Some(Form::Time) => weights::FORM_EXPECTED.get(),
            (Form::Date | Form::Time, _) => weights::NUMBER_AS_TEXT.get(),
            _ if self.strict.is_some() => return None,
            (Form::Email | Form::Url, _) => given(self.is_end, weights::FORM_EXPECTED.get()),
            (Form::Quoted, _) => {
                weights::A_QUOTE.get() + given(self.is_name || self.is_code, weights::FORM_EXPECTED.get() / 2.0)
            }
            (Form::Name, _) => {
                let is_place = is_among(before, "in at to from for near of");
                weights::A_NAME.get()
                    + given(self.is_place && is_place, weights::FORM_EXPECTED.get())
                    + given(self.is_name, weights::FORM_EXPECTED.get() / 2.0)
                    - given(self.is_code, weights::FORM_EXPECTED.get())
            }
            (Form::Code, _) => weights::A_CODE.get() + given(self.is_code, weights::FORM_EXPECTED.get()),
            (Form::Number(_), _) => weights::NUMBER_AS_TEXT.get() + given(self.is_code, weights::FORM_EXPECTED.get()),
        };
        Some((escape(&mention.text).into(), evidence + weights::FORM_EXPECTED.get() * direction))
    }
}
