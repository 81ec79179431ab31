//! Chosen tools made into steps: each argument gets a wire, a literal or composed text, or stays blank.

use planwire_check::wiring::profile::{Port, Profile};
use planwire_check::wiring::terms::{Term, has_any, shared, terms};
use planwire_check::wiring::wires::{Source, assign};
use planwire_check::wiring::{given, weights};
use planwire_document::{Document, INPUT_ID, OUTPUT_ID, RESERVED_IDS, fresh_id};
use planwire_language::{default_id, escape};
use planwire_value::{Path, schema::Kind, text::words};
use serde_json::{Value, json};

use super::Sketch;
use super::choose::Choice;
use super::compose::{compose, is_prose};
use super::literals::{Literal, Reader};
use super::mentions::mentions;
use super::task::Task;

const TELLING: &str = "send email mail message notify post publish write save summarize comment";
const MOST_STEPS: usize = 100;

pub(super) fn steps_for(task: &Task<'_>, chosen: &[Choice<'_, '_>], catalog: &Document) -> Sketch {
    let [output, input] = [catalog.field("output_schema"), catalog.input_schema()];
    let schema = |root| catalog.schema(Some(root));
    let run = Profile::new("", output.map(schema), input.map(schema));
    let mut drafter = Drafter {
        reader: Reader { task, mentions: mentions(task), document: catalog, used: Vec::new() },
        sources: vec![Source::new(INPUT_ID, &run)],
        steps: Vec::new(),
        clauses: Vec::new(),
    };
    chosen.iter().for_each(|choice| drafter.call(choice));
    if catalog.field("output_schema").is_some() && !chosen.is_empty() {
        drafter.finish(&run.inputs);
    }
    Sketch { steps: drafter.steps, clauses: drafter.clauses }
}

struct Drafter<'p, 'a> {
    reader: Reader<'p>,
    /// The run's input, then one for each step.
    sources: Vec<Source<'p, 'a>>,
    steps: Vec<Value>,
    clauses: Vec<usize>,
}

impl<'p, 'a> Drafter<'p, 'a> {
    fn call(&mut self, choice: &Choice<'p, 'a>) {
        let Some(tool) = choice.profile.tool else { return };
        let inputs = &choice.profile.inputs;
        let mut literals = self.reader.literals(choice);
        let mut against = vec![0.0; inputs.len()];
        for literal in &literals {
            against[literal.input] = weights::LITERAL_FOUND.get() + weights::LITERAL_EVIDENCE.get() * literal.evidence;
        }
        let mut args = self.wire(inputs, &against);
        literals.retain(|literal| is_blank(&inputs[literal.input], &args));
        for literal in &literals {
            inputs[literal.input].path.set(&mut args, literal.values[0].clone());
        }
        self.repeat_arguments(inputs, &mut args, false);
        // Only what goes to a reader can be made of whatever there is to tell.
        if [&choice.profile.name, &choice.profile.description].iter().any(|terms| has_any(terms, TELLING)) {
            self.tell_unread(inputs, &mut args);
        }
        if let Some(literal) = self.leftover(choice, &args, &literals) {
            inputs[literal.input].path.set(&mut args, literal.values[0].clone());
            literals.push(literal);
        }
        self.reader
            .used
            .extend(literals.iter().map(|literal| (literal.words.clone(), inputs[literal.input].all.clone())));

        // A list is one call for each value, unless another argument took a part of it or a second call could do harm.
        let is_harmless = tool.is_read_only() || inputs.len() == 1;
        let repeated = literals.iter().find(|literal| {
            let is_shared =
                |value: &Value| literals.iter().any(|other| other.input != literal.input && other.values[0] == *value);
            is_harmless && literal.values.len() > 1 && !literal.values.iter().any(is_shared)
        });
        for index in
            0..repeated.map_or(1, |literal| literal.values.len()).min(MOST_STEPS.saturating_sub(self.steps.len()))
        {
            let (mut wanted, mut subject) = (tool.name().to_owned(), Vec::new());
            if let Some(literal) = repeated {
                let value = &literal.values[index];
                inputs[literal.input].path.set(&mut args, value.clone());
                wanted = format!("{wanted}_{}", words(&value.to_string()).join("_"));
                subject = terms(&value.to_string());
            }
            let is_taken = |id: &str| RESERVED_IDS.contains(&id) || self.sources.iter().any(|source| source.id == id);
            let id = fresh_id(&default_id(&wanted), is_taken);
            self.steps.push(json!({"id": id, "name": tool.name(), "args": args}));
            self.clauses.push(choice.clause);
            self.sources.push(Source { subject, ..Source::new(&id, choice.profile) });
        }
    }

    fn wire(&mut self, inputs: &[Port<'_>], against: &[f64]) -> Value {
        let (mut wires, mut args) = (assign(&mut self.sources, inputs, against), json!({}));
        for (input, port) in inputs.iter().enumerate() {
            if let Some(place) = wires.iter().position(|wire| wire.input == input) {
                let wire = wires.remove(place);
                port.path.set(&mut args, self.sources[wire.source].reference(wire.output).source().into());
            }
        }
        args
    }

    /// Puts the results that nothing reads into the first blank that takes prose.
    fn tell_unread(&mut self, inputs: &[Port<'_>], args: &mut Value) {
        let unread: Vec<usize> = (0..self.sources.len()).filter(|&index| self.sources[index].is_unread()).collect();
        let takes_more = |port: &Port<'_>, args: &Value| {
            let old = port.path.get(args).and_then(Value::as_str);
            old.filter(|old| is_prose(port) && old.starts_with("source: ")).map(|old| format!("{{{old}}}\n"))
        };
        for port in inputs.iter().filter(|port| port.is_required || is_prose(port)) {
            let opening = takes_more(port, args);
            if (opening.is_some() || is_blank(port, args))
                && let Some(value) = compose(port, &mut self.sources, &unread)
            {
                let joined = opening.zip(value.as_str()).map(|(opening, text)| Value::from(opening + text));
                return port.path.set(args, joined.unwrap_or(value));
            }
        }
    }

    /// For a search with one blank, the one phrase in its clause that nothing explains: "tulips" in "Look up tulips in
    /// the catalog".
    fn leftover(&self, choice: &Choice<'_, '_>, args: &Value, literals: &[Literal]) -> Option<Literal> {
        let (task, profile) = (self.reader.task, choice.profile);
        let mut blanks = profile.inputs.iter().enumerate().filter(|(_, port)| port.is_required && is_blank(port, args));
        let (input, port) = blanks.next().filter(|_| blanks.next().is_none())?;
        let is_open_text = port.kind == Some(Kind::String) && !port.has_choices;
        if !is_open_text || !has_any(&port.name, "topic query q keyword term search") {
            return None;
        }
        let run_inputs = &self.sources[0].profile.outputs;
        let is_known = |term: &Term| {
            profile.name.contains(term)
                || profile.description.contains(term)
                || port.all.contains(term)
                || run_inputs.iter().any(|input| input.name.contains(term))
        };
        let clause = task.clauses[choice.clause].clone();
        let verb = clause.clone().find(|&index| !task.words[index].terms.is_empty() || task.lower(index) == "get")?;
        let is_left = |index: &usize| {
            !task.words[*index].terms.iter().all(is_known)
                && !literals.iter().any(|literal| literal.words.contains(index))
        };
        let left: Vec<usize> = (verb + 1..clause.end).filter(is_left).collect();
        let words = *left.first()?..*left.last()? + 1;
        let value = Value::from(escape(task.quote(&words)));
        (words.len() == left.len() && self.reader.allows(port.schema, &value)).then(|| Literal {
            input,
            values: vec![value],
            words,
            evidence: 0.0,
        })
    }

    /// Gives a port that has nothing better than the run's input the value of an earlier argument of its name and type,
    /// so that a value that is named once goes to every step. A step takes only what it needs; the run's result takes all.
    fn repeat_arguments(&self, ports: &[Port<'_>], args: &mut Value, is_result: bool) {
        let from_input = format!("source: {INPUT_ID}.");
        for port in ports.iter().filter(|port| is_result || (port.is_required && shared(&port.name, &port.topic) > 0.0))
        {
            let is_same = |other: &&Port<'_>| {
                let has_same = |keyword| other.schema.node.get(keyword) == port.schema.node.get(keyword);
                other.path == port.path
                    && other.kind == port.kind
                    && ["items", "enum", "pattern"].into_iter().all(has_same)
            };
            let mut earlier =
                self.sources[1..].iter().zip(&self.steps).rev().filter(|(source, _)| source.subject.is_empty());
            let same =
                earlier.find_map(|(source, step)| source.profile.inputs.iter().find(is_same)?.path.get(&step["args"]));
            let is_from_input =
                port.path.get(args).and_then(Value::as_str).is_some_and(|old| old.starts_with(&from_input));
            if let Some(value) = same.filter(|_| is_from_input || is_blank(port, args)) {
                port.path.set(args, value.clone());
            }
        }
    }

    /// Maps the run's result.
    fn finish(&mut self, fields: &[Port<'_>]) {
        let against: Vec<f64> = fields.iter().map(|field| given(!field.is_required, -0.5)).collect();
        let mut args = self.wire(fields, &against);
        self.repeat_arguments(fields, &mut args, true);
        self.tell_unread(fields, &mut args);
        self.steps.push(json!({"name": OUTPUT_ID, "args": args}));
    }
}

/// Whether neither the port nor anything that it lies in has a value.
fn is_blank(port: &Port<'_>, args: &Value) -> bool {
    let mut outer = std::iter::successors(port.path.parent(), Path::parent);
    port.path.get(args).is_none() && outer.all(|path| path.get(args).is_none_or(Value::is_object))
}
