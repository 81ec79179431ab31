//! Wires for the steps of an existing workflow.

use std::collections::{HashMap, HashSet};

use planwire_document::{Document, INPUT_ID, Step, types::wanted_schema};
use planwire_language::{Channel, Reference};
use planwire_value::{Path, Segment, binary::Binary};

use super::profile::{Port, Profile};
use super::wires::{Source, assign, candidates, confidence, fits};
use super::{best_first, given};

/// Only this many steps are considered as the sources of one step, the nearest in the list.
const NEARBY_STEPS: usize = 32;
/// A quick fix is only an offer, so it needs less evidence than a wire that is made unasked.
const WORTH_OFFERING: f64 = -0.5;
const MOST_OFFERED: usize = 3;

#[derive(Debug, Clone, PartialEq)]
pub struct Wiring {
    /// The step's key.
    pub step: String,
    pub argument: String,
    /// As an argument's value: `source: id.output.field`.
    pub reference: String,
}

/// The evident wires into those arguments of these steps that have no value. Together they close no cycle.
pub fn auto_wire(document: &Document, step_keys: &[&str]) -> Vec<Wiring> {
    let (mut readers, mut wirings) = (readers(document), Vec::new());
    let mut profiles = Profiles::default();
    let wanted: HashSet<&str> = step_keys.iter().copied().collect();
    // Last to first, so that of two steps that could each feed the other, the earlier one does.
    let steps: Vec<_> = document.keyed_steps().filter(|(key, _)| wanted.contains(key.as_ref())).collect();
    for (key, step) in steps.into_iter().rev() {
        let mut inputs = Profile::new("", Some(document.args_schema(step)), None).inputs;
        inputs.retain(|port| port.path.0.len() == 1 && port.path.get(step.args()).is_none_or(|value| value.is_null()));
        if inputs.is_empty() {
            continue;
        }
        let ids = upstream(document, key, &readers);
        let mut sources = profiles.sources(document, &ids);
        // A result that the step reads already is not for another of its arguments.
        let mut against = vec![0.0; inputs.len()];
        for wire in candidates(&sources, &inputs).iter().filter(|wire| wire.evidence > 0.0) {
            if reads(step, &sources[wire.source].reference(wire.output)) {
                against[wire.input] = wire.evidence.max(against[wire.input]);
            }
        }
        for wire in assign(&mut sources, &inputs, &against) {
            let from = sources[wire.source].reference(wire.output);
            let Some(Segment::Key(argument)) = inputs[wire.input].path.0.first() else { continue };
            if !reads(step, &from) {
                readers.entry(ids[wire.source]).or_default().push(key);
                wirings.push(Wiring { step: key.to_string(), argument: argument.clone(), reference: from.source() });
            }
        }
    }
    wirings
}

fn reads(step: &Step, from: &Reference) -> bool {
    step.references().any(|(_, reference)| reference == from)
}

/// The likeliest source for an argument, whatever value it has now, with a confidence from 0 to 1. From a half up,
/// the wire is one that would be made unasked.
pub fn best_source(document: &Document, step_key: &str, argument: &str) -> Option<(String, f64)> {
    let ids = upstream(document, step_key, &readers(document));
    let (from, evidence) =
        Profiles::default().ranked(document, step_key, &Path::arg(argument), &ids).into_iter().next()?;
    Some((from.source(), confidence(evidence)))
}

/// The steps of one document as sources, by id. Each is profiled once, since a large reply has many fields.
#[derive(Default)]
pub(crate) struct Profiles<'a>(HashMap<String, Profile<'a>>);

impl<'a> Profiles<'a> {
    /// The results of `ids`, nearest last, that are worth offering for the place `at` in a step, best first.
    pub fn likely_sources(&mut self, document: &'a Document, key: &str, at: &Path, ids: &[&str]) -> Vec<Reference> {
        // Names say nothing where only a file will do, and a file is a step's whole output.
        let wanted = document.step(key).map(|step| wanted_schema(document, step, at));
        if wanted.is_some_and(|(schema, inner)| Binary::is_promised_by(schema.descend(&inner))) {
            let gives_file = |id: &&&str| document.output_schema_of(id).is_some_and(Binary::is_promised_by);
            let whole =
                |id: &&str| Reference { step: (*id).to_owned(), channel: Channel::Output, path: Path::default() };
            let files = Vec::from_iter(ids.iter().rev().filter(gives_file).take(MOST_OFFERED).map(whole));
            if !files.is_empty() {
                return files;
            }
        }
        let ranked = self.ranked(document, key, at, ids).into_iter();
        ranked.filter(|(_, evidence)| *evidence > WORTH_OFFERING).map(|(from, _)| from).collect()
    }

    fn ranked(&mut self, document: &'a Document, key: &str, at: &Path, ids: &[&str]) -> Vec<(Reference, f64)> {
        let Some(step) = document.step(key) else { return Vec::new() };
        let (schema, inner) = wanted_schema(document, step, at);
        let inputs = [Port::new(inner.clone(), schema.descend(&inner), true)];
        let sources = self.sources(document, ids);
        let wires = candidates(&sources, &inputs);
        let scores = wires.iter().map(|wire| given(fits(&sources, &inputs, wire), confidence(wire.evidence)));
        let best = best_first(&Vec::from_iter(scores), MOST_OFFERED).into_iter().map(|index| &wires[index]);
        best.map(|wire| (sources[wire.source].reference(wire.output), wire.evidence)).collect()
    }

    fn sources<'p>(&'p mut self, document: &'a Document, ids: &[&str]) -> Vec<Source<'p, 'a>> {
        for id in ids {
            self.0.entry((*id).to_owned()).or_insert_with(|| profile(document, id));
        }
        ids.iter().map(|id| Source::new(id, &self.0[*id])).collect()
    }
}

/// For each id, the keys of the steps that wait for it.
type Readers<'a> = HashMap<&'a str, Vec<&'a str>>;

fn readers(document: &Document) -> Readers<'_> {
    let mut readers = Readers::new();
    for (key, step) in document.keyed_steps() {
        step.dependencies().for_each(|id| readers.entry(id).or_default().push(key));
    }
    readers
}

/// What the step could read without closing a cycle: the run's input, later steps, then earlier ones, nearest last.
fn upstream<'a>(document: &'a Document, key: &str, readers: &Readers<'_>) -> Vec<&'a str> {
    let (mut downstream, mut open) = (HashSet::from([key]), vec![key]);
    while let Some(next) = open.pop() {
        open.extend(readers.get(next).into_iter().flatten().filter(|reader| downstream.insert(reader)));
    }
    let (earlier, later) = document.steps().split_at(document.step_index(key).unwrap_or(0));
    let steps = earlier.iter().rev().chain(later).filter(|step| !document.is_end(step) && !step.is_output());
    let mut ids: Vec<&str> =
        steps.map(|step| step.id()).filter(|id| !downstream.contains(id)).take(NEARBY_STEPS).collect();
    ids.push(INPUT_ID);
    ids.reverse();
    ids
}

fn profile<'a>(document: &'a Document, id: &str) -> Profile<'a> {
    let step = document.step(id);
    let gives = document.output_schema_of(id).filter(|_| step.is_some() || document.input_schema().is_some());
    Profile::new(step.map_or("", |step| step.name()), step.map(|step| document.args_schema(step)), gives)
}
