//! Follows a field or an option through one list of steps: on to all that read it, and back to what spells it out.

use std::collections::{BTreeSet, HashMap};

use planwire_builtin::{ASK, Construct, LLM, pair};
use planwire_language::{Alternative, Channel, Reference, Template};
use planwire_value::{Path, compare::Op};
use serde_json::Value;

use super::holder::{Holder, Side, schema_argument};
use super::reach::Reach;
use super::spots::Spots;
use super::{lists, python};
use crate::step::{Condition, Operand};
use crate::{Document, INPUT_ID, OUTPUT_ID, Step};

/// The JSON of each step of `part` that has to change, by its index. `body` names the tool whose steps these are.
pub(super) fn follow(part: &Document, body: Option<&str>, reach: &mut Reach<'_>) -> Vec<(usize, Value)> {
    let count = part.steps().len();
    let none = vec![Spots::default(); count];
    let mut flow = Flow { part, body, reach, outputs: none.clone(), wanted: none, due: (0..count).collect() };
    let mut readers: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, step) in part.steps().iter().enumerate() {
        step.references().for_each(|(_, wire)| readers.entry(&wire.step).or_default().push(index));
    }
    let mut changed = vec![None; count];
    while let Some(index) = flow.due.pop_first() {
        let step = &part.steps()[index];
        let (output, json) = flow.visit(index, step);
        changed[index] = Some(json).filter(|json| json != step.json());
        if flow.outputs[index].add(output) {
            flow.due.extend(readers.get(step.id()).into_iter().flatten());
            flow.due.extend(part.blocks().parent(index).filter(|_| step.is(Construct::EndFor)));
        }
    }
    // With no mapping, the result has each call's output under its id, and the variables under their names.
    if part.step(OUTPUT_ID).is_none() {
        for (step, output) in part.steps().iter().zip(flow.outputs) {
            let output = if step.construct().is_some() { output } else { output.under(step.id()) };
            flow.reach.give(Holder::around(body, Side::Output), &output);
        }
    }
    changed.into_iter().enumerate().filter_map(|(index, json)| Some((index, json?))).collect()
}

struct Flow<'a, 'r> {
    part: &'a Document,
    body: Option<&'a str>,
    reach: &'a mut Reach<'r>,
    /// By step: the spots of its output.
    outputs: Vec<Spots>,
    /// By step: the spots that its readers need its output to have.
    wanted: Vec<Spots>,
    due: BTreeSet<usize>,
}

/// A step as it is being rewritten. Its places are those of the original.
struct Visit<'s> {
    step: &'s Step,
    /// What one of its calls gives.
    reply: Spots,
    /// The places in it whose literals follow, with their spots.
    written: Vec<(Path, Spots)>,
}

impl Flow<'_, '_> {
    fn visit(&mut self, index: usize, step: &Step) -> (Spots, Value) {
        let mut visit = Visit { step, reply: Spots::default(), written: Vec::new() };
        let mut json = step.json().clone();
        let is_many = step.is_loop() || step.keys().paging().is_some();
        let wanted = if is_many { self.wanted[index].elements() } else { self.wanted[index].clone() };
        let wanted = if step.is_paired() { wanted.key(pair::OUTPUT) } else { wanted };
        let args = self.given(&visit, &Path::args());
        let (reply, taken) = self.call(index, &args, wanted, &mut json);
        let change = self.reach.change;
        for way in ["cursor", "page"] {
            let argument = Path::key("repeat").join(way).join("arg");
            argument.get_mut(&mut json).into_iter().for_each(|name| change.in_name(name, &taken));
        }
        visit.reply = reply.clone();
        visit.written.push((Path::args(), taken));
        let keys = step.keys();
        let until = keys.repeat.iter().flat_map(|repeat| &repeat.until);
        for condition in keys.when.iter().chain(&keys.unless).chain(until) {
            if let Condition::Compare { left, op, right } = condition {
                self.compare(&mut visit, left, *op, right);
            }
        }
        self.rewrite(&visit, &mut json);
        let item = || self.given(&visit, &Path::key("for_each")).elements();
        let each = if step.is_paired() { reply.under(pair::OUTPUT).and(item().under(pair::ITEM)) } else { reply };
        let output = if is_many { each.listed() } else { each };
        json.get_mut(crate::pin::PIN).into_iter().for_each(|pin| change.in_value(pin, &output));
        (output, json)
    }

    /// The spots of one call's output, and those that its arguments are to have.
    fn call(&mut self, index: usize, args: &Spots, wanted: Spots, json: &mut Value) -> (Spots, Spots) {
        let (part, change) = (self.part, self.reach.change);
        let step = &*part.steps()[index];
        if part.gives_result(step) {
            let result = Holder::around(self.body, Side::Output);
            self.reach.give(result.clone(), &if step.is_whole() { args.key(Step::WHOLE) } else { args.clone() });
            let taken = self.reach.of(&result);
            let taken = if step.is_whole() { taken.under(Step::WHOLE) } else { taken };
            return (taken.clone(), taken);
        }
        if let Some(tool) = part.declared_tool(step.name()) {
            let [input, output] = [Side::Input, Side::Output].map(|side| Holder::Tool(tool.name().to_owned(), side));
            // The names of any other tool are its server's.
            if tool.has_body() {
                self.reach.give(input.clone(), args);
                self.reach.give(output.clone(), &wanted);
            } else if tool.is_agent() {
                self.reach.demand(input.clone(), args);
                self.reach.demand(output.clone(), &wanted);
            }
            return (self.reach.of(&output), self.reach.of(&input));
        }
        if let Some(described) = step.described_tool().filter(|_| step.name() == LLM) {
            return (self.reach.of(&Holder::Tool(described.to_owned(), Side::Input)), Spots::default());
        }
        if let Some(argument) = schema_argument(part, step) {
            let own = Holder::Step { body: self.body.map(str::to_owned), id: step.id().to_owned() };
            self.reach.demand(own.clone(), &wanted);
            let reply = self.reach.of(&own);
            Path::arg(argument).get_mut(json).into_iter().for_each(|it| change.escaped().in_schema(it, &reply));
            let offered = if step.name() == ASK { reply.clone().under("default") } else { Spots::default() };
            return (reply, offered);
        }
        match (step.construct(), json.get_mut("args")) {
            (None, Some(written)) => lists::follow(step.name(), written, args, wanted, change),
            (None, None) => Default::default(),
            (Some(Construct::EndFor), _) => (args.clone(), wanted),
            (Some(_), _) => {
                let carried = part.end_of(index).map(|end| self.outputs[end].clone()).unwrap_or_default();
                let followed = python::follow(step, args.clone().and(carried), wanted, change);
                if followed.code != step.code() {
                    json["code"] = followed.code.into();
                }
                (followed.output, followed.wanted)
            }
        }
    }

    fn compare(&self, visit: &mut Visit<'_>, left: &Operand, op: Op, right: &Operand) {
        let [one, other] = [left, right].map(|side| self.given(visit, &side.at));
        let (for_left, for_right) = match op {
            Op::Contains => (other.listed(), one.elements().and(one)),
            _ => (other, one),
        };
        visit.written.extend([(left.at.clone(), for_left), (right.at.clone(), for_right)]);
    }

    /// The spots of what a reference's path starts from.
    fn source(&self, visit: &Visit<'_>, at: &Path, wire: &Reference) -> Spots {
        match wire.step.as_str() {
            _ if wire.channel != Channel::Output => Spots::default(),
            _ if visit.step.is_own_item(at, wire) => self.given(visit, &Path::key("for_each")).elements(),
            _ if visit.step.is_own_reply(at, wire) => visit.reply.clone(),
            INPUT_ID => self.reach.of(&Holder::around(self.body, Side::Input)),
            id => self.part.step_index(id).map(|index| self.outputs[index].clone()).unwrap_or_default(),
        }
    }

    /// The spots that the wires at and below a place bring there.
    fn given(&self, visit: &Visit<'_>, place: &Path) -> Spots {
        let mut spots = Spots::default();
        for (at, template) in visit.step.templates().iter().filter(|(at, _)| at.starts_with(place)) {
            for wire in template.whole().iter().flat_map(|slot| slot.references()) {
                spots.add(self.source(visit, at, wire).descend(&wire.path.0).within(&at.0[place.0.len()..]));
            }
        }
        spots
    }

    /// Asks the source of a wire for values with these spots.
    fn demand(&mut self, visit: &Visit<'_>, at: &Path, wire: &Reference, spots: Spots) {
        let spots = spots.within(&wire.path.0);
        if spots.is_empty() || wire.channel != Channel::Output {
            return;
        }
        if visit.step.is_own_item(at, wire) {
            let list = visit.step.keys().for_each.as_ref().and_then(|each| each.0.reference());
            list.into_iter().for_each(|list| self.demand(visit, &Path::key("for_each"), &list, spots.clone().listed()));
        } else if wire.step == INPUT_ID {
            self.reach.demand(Holder::around(self.body, Side::Input), &spots);
        } else if let Some(source) = self.part.step_index(&wire.step)
            && self.wanted[source].add(spots)
        {
            self.due.insert(source);
        }
    }

    /// Wires first, as they are found by their places, and a literal's new keys move those.
    fn rewrite(&mut self, visit: &Visit<'_>, json: &mut Value) {
        for (at, template) in visit.step.templates() {
            let around = visit.written.iter().filter(|(place, _)| at.starts_with(place) && template.whole().is_some());
            let taken: Spots = around.map(|(place, spots)| spots.descend(&at.0[place.0.len()..])).collect();
            template.references().for_each(|wire| self.demand(visit, at, wire, taken.clone()));
            let text = self.rewired(visit, at, template, &taken);
            if text != template.source() {
                at.set(json, text.into());
            }
        }
        let change = self.reach.change.escaped();
        for (at, spots) in &visit.written {
            at.get_mut(json).into_iter().for_each(|value| change.in_value(value, spots));
        }
    }

    /// The string with its references and their fallbacks following.
    fn rewired(&self, visit: &Visit<'_>, at: &Path, template: &Template, taken: &Spots) -> String {
        let change = self.reach.change;
        let mut fallbacks = Vec::new();
        for slot in template.slots() {
            let brought = slot.references().map(|wire| self.source(visit, at, wire).descend(&wire.path.0));
            let spots = taken.clone().and(brought.collect());
            for alternative in &slot.alternatives {
                let Alternative::Literal { value, span } = alternative else { continue };
                let mut new = value.clone();
                change.in_value(&mut new, &spots);
                fallbacks.extend((new != *value).then(|| (span.clone(), new.to_string())));
            }
        }
        let text = template.splice(fallbacks);
        let moved = |wire: &Reference| {
            let path = change.in_path(&wire.path, &self.source(visit, at, wire));
            (path != wire.path).then(|| Reference { path, ..wire.clone() })
        };
        Template::parse(&text).map_or(text, |template| template.rewrite(moved))
    }
}
