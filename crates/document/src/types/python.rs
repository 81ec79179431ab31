//! The types of the `python:` steps, and what the tests before a step have shown not to be `None`.

use planwire_python_syntax::tree::{Line, Statement};
use std::sync::Arc;

use planwire_builtin::Construct;
use planwire_language::{Channel, Reference, Template};
use planwire_python_syntax::names::Names;
use planwire_python_types::{Given, Inference};
use planwire_value::Path;
use planwire_value::schema::compose::{Alternatives, combined, descend, record, shapes};
use planwire_value::schema::{Copier, Kind, shape::Shape};
use serde_json::{Value, json};

use super::{output_schema, wires::channel_schema};
use crate::{Document, Inferred, Step};

type Done = [Option<Arc<Inferred>>];

/// How far back in each block a guard is looked for, which keeps a long plan linear.
const MOST_LOOKED_BACK: usize = 64;

impl Document {
    /// Whether a test around the step, or a guard before it, has shown that the place is not `None`.
    pub fn is_known_there(&self, key: &str, place: &Reference) -> bool {
        let done = self.types.0.inferred.get_or_init(|| super::infer(self));
        let covers = |known: &&Reference| known.step == place.step && known.path.starts_with(&place.path);
        self.step_index(key).is_some_and(|step| known_at(self, step, done).iter().any(covers))
    }
}

fn known_at<'a>(document: &Document, step: usize, done: &'a Done) -> Vec<&'a Reference> {
    let (blocks, steps) = (document.blocks(), document.steps());
    let leaves = |frame: usize| {
        let raises = |step: &Step| {
            step.program()
                .into_iter()
                .flatten()
                .any(|it| matches!(it.body.last(), Some(Line { statement: Statement::Raise(_), .. })))
        };
        let is_exit =
            |member: &usize| steps[*member].construct().is_some_and(Construct::is_exit) || raises(&steps[*member]);
        blocks.members(frame).iter().any(|member| blocks.parent(*member) == Some(frame) && is_exit(member))
    };
    // A frame's test, and the answer with which the frame is entered.
    let entry = |frame: usize| match steps[frame].construct()? {
        Construct::If => Some((frame, true)),
        Construct::Else => Some((document.partner(frame)?, false)),
        _ => None,
    };
    let passed = |earlier: usize| match steps[earlier].construct()? {
        Construct::Lines => Some((earlier, true)),
        _ => entry(earlier).filter(|_| leaves(earlier)).map(|(test, holds)| (test, !holds)),
    };
    let trail = || [step].into_iter().chain(blocks.around(step));
    let guards = trail().flat_map(|at| blocks.before(at).take(MOST_LOOKED_BACK)).filter_map(passed);
    let answers = blocks.around(step).filter_map(entry).chain(guards);
    answers.filter_map(|(test, holds)| Some(&done[test].as_ref()?.not_none[usize::from(holds)])).flatten().collect()
}

struct Sources<'a> {
    document: &'a Document,
    done: &'a Done,
}

impl<'a> Sources<'a> {
    fn wires(step: &'a Step, name: &str) -> Vec<&'a Reference> {
        let at = Path::arg(name);
        let template = step.templates().iter().find(|(place, _)| *place == at).map(|(_, template)| template);
        let slot = template.and_then(Template::whole);
        slot.filter(|slot| slot.references().count() == slot.alternatives.len())
            .iter()
            .flat_map(|it| it.references())
            .collect()
    }

    fn of_wire(&self, wire: &Reference) -> Alternatives<'a> {
        let inferred = self.document.step_index(&wire.step).and_then(|index| self.done[index].as_ref());
        let whole = output_schema(self.document, &wire.step, inferred).map(|it| channel_schema(wire.channel, it));
        whole.and_then(|whole| descend(vec![vec![whole]], &wire.path)).unwrap_or(vec![Vec::new()])
    }

    /// A variable that is given a literal, or a fallback, is left unchecked.
    fn of_all(&self, wires: &[&Reference]) -> Alternatives<'a> {
        if wires.is_empty() { vec![Vec::new()] } else { wires.iter().flat_map(|wire| self.of_wire(wire)).collect() }
    }

    fn given(&self, step: &'a Step, name: &'a str, known: &[&Reference]) -> Given<'a> {
        let wires = Self::wires(step, name);
        let schemas = self.of_all(&wires);
        let [only] = wires[..] else {
            // Which of several assignments counts is not known, and a later one is often there to replace a `None`.
            return Given { name, schemas, not_none: vec![Path::default()] };
        };
        let within = known.iter().filter(|place| place.step == only.step && place.path.starts_with(&only.path));
        Given {
            name,
            schemas,
            not_none: within.map(|place| Path(place.path.0[only.path.0.len()..].to_vec())).collect(),
        }
    }
}

pub(super) fn infer(
    document: &Document,
    index: usize,
    construct: Construct,
    done: &Done,
    copier: &mut Copier,
) -> Inferred {
    let (step, sources) = (&*document.steps()[index], Sources { document, done });
    let mut inferred = Inferred::default();
    let schema = match (construct, step.form(), step.program()) {
        (_, Some(form), Some(Ok(program))) => {
            let known = known_at(document, index, done);
            let given = Vec::from_iter(step.variables().map(|(name, _)| sources.given(step, name, &known)));
            let Inference { mut schema, findings, not_none } =
                planwire_python_types::infer(step.code(), program, form, &given, copier);
            let names = Names::of(&program.body);
            let place = |(name, path): (String, Path)| {
                let own = Reference::output(step.id(), Path::key(&name));
                let wire = match Sources::wires(step, &name)[..] {
                    _ if names.assigns.contains(&name.as_str()) => &own,
                    [only] if only.channel == Channel::Output => only,
                    _ => return None,
                };
                Some(Reference::output(&wire.step, Path([&wire.path.0[..], &path.0].concat())))
            };
            inferred.not_none = not_none.map(|places| places.into_iter().filter_map(place).collect());
            inferred.findings = findings;
            if construct.gives_variables() {
                add_missing(&mut schema, names.assigns.iter().map(|name| (*name, true.into())));
                add_missing(&mut schema, handed_on(document, index));
            }
            schema
        }
        (Construct::EndFor, ..) => left_by_loop(&sources, index, copier),
        (Construct::Except, ..) => {
            record(step.keys().code.as_deref().map(|name| (name, json!({"format": "python:exception"}), true)))
        }
        _ => true.into(),
    };
    Inferred { output: Some(copier.finish(schema)), ..inferred }
}

/// The variables of a step's output that its code does not assign. Those of a loop change from item to item.
fn handed_on(document: &Document, index: usize) -> Vec<(&str, Value)> {
    let step = &document.steps()[index];
    let gathered = step.keys().gathers.iter().flatten().map(|name| (name.as_str(), json!({"type": "array"})));
    let changed = step.keys().changes.iter().flatten().map(String::as_str);
    gathered.chain(document.carried_by(index).chain(changed).map(|name| (name, true.into()))).collect()
}

fn add_missing<'n>(schema: &mut Value, fields: impl IntoIterator<Item = (&'n str, Value)>) {
    for (name, field) in fields {
        if schema["properties"].is_object() && schema["properties"].get(name).is_none() {
            schema["properties"][name] = field;
            Path::key("required").join(usize::MAX).set(schema, name.into());
        }
    }
}

/// A gathered list holds what it began with and what was appended. Any other variable is left unchecked.
fn left_by_loop(sources: &Sources<'_>, end: usize, copier: &mut Copier) -> Value {
    let steps = sources.document.steps();
    let head = sources.document.blocks().parent(end).map(|frame| &*steps[frame]);
    let field = |(name, _): (_, &Value)| {
        let Some(head) = head.filter(|head| head.keys().gathers.iter().flatten().any(|list| list == name)) else {
            return (name, true.into(), true);
        };
        let appended = Sources::wires(&steps[end], name).into_iter().filter(|wire| wire.step != head.id());
        let lists = sources.of_all(&Vec::from_iter(appended.chain(Sources::wires(head, name))));
        let are_lists = shapes(&lists).iter().all(|shape: &Shape<'_>| shape.kind == Some(Kind::Array));
        let elements = descend(lists, &Path(vec![usize::MAX.into()])).filter(|_| are_lists);
        // An empty list says nothing of its elements, which here is no reason to give up.
        let stated = elements.into_iter().flatten().filter(|all| !all.is_empty());
        (
            name,
            json!({"type": "array", "items": combined("anyOf", stated.map(|it| copier.copy(&[it])).collect())}),
            true,
        )
    };
    record(steps[end].variables().map(field))
}
