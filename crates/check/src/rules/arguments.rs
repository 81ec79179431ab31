//! Rule: a step's arguments are the ones that its tool takes, and its literals fit their schemas.

use std::collections::{HashMap, HashSet};

use planwire_document::{Edit, Step};
use planwire_value::schema::fit::misfit;
use planwire_value::schema::shape::{Shape, enter, follow, phrase, shapes_of};
use planwire_value::schema::{Breach, Compiled, Kind, Schema, Violation, excerpt};
use planwire_value::{Path, Segment};
use serde_json::Value;

use super::report::{Report, did_you_mean, error, fix, names, remove_value, set_value};
use super::sources::wires_by_name;
use crate::{Code, Diagnostic, Severity, wire_type::place};

/// `misplaced` lists the arguments that stand beside `args`. `botched` are the literals that look like references,
/// which are reported from here so that one that also breaks its schema gives one message.
pub(super) fn check(
    report: &mut Report<'_>,
    key: &str,
    step: &Step,
    compiled: Option<&Compiled>,
    misplaced: &[Path],
    mut botched: Vec<Diagnostic>,
) {
    let schema = report.document.args_schema(step);
    if let Some(compiled) = compiled.filter(|compiled| compiled.fault().is_none()) {
        let wired = step.templates().iter().filter(|(_, template)| template.references().next().is_some());
        let mut wired: Vec<Path> = wired.filter_map(|(at, _)| at.within_args()).collect();
        wired.sort();
        let mut violations = compiled.violations(schema, step.args(), &wired);
        violations.iter_mut().for_each(|violation| violation.at.0.insert(0, "args".into()));

        let missing = violations.iter().filter(|violation| violation.breach == Breach::Missing);
        let mut walk = Walk {
            key,
            missing: missing.map(|violation| &violation.at).collect(),
            explained: misplaced.iter().cloned().collect(),
        };
        walk.undeclared(report, step.args(), &shapes_of(&[schema]), &Path::args());

        let botched_at: HashMap<Path, usize> =
            botched.iter().zip(0..).filter_map(|(found, index)| Some((found.at.clone()?, index))).collect();
        for violation in violations.iter().filter(|violation| !walk.explained.contains(&violation.at)) {
            match botched_at.get(&violation.at) {
                Some(&index) => botched[index].severity = Severity::Error,
                None => {
                    let found = describe(report, key, step, schema, violation);
                    report.add(found.at(key, &violation.at));
                }
            }
        }
    }
    report.diagnostics.extend(botched);
}

struct Walk<'s> {
    key: &'s str,
    missing: HashSet<&'s Path>,
    /// Places whose fault has had its message.
    explained: HashSet<Path>,
}

impl Walk<'_> {
    /// Reports the fields that no schema declares. Validation lets them pass, but they are nearly always mistakes.
    fn undeclared(&mut self, report: &mut Report<'_>, value: &Value, shapes: &[Shape<'_>], at: &Path) {
        let children: Vec<(Segment, &Value)> = match value {
            Value::Object(fields) => fields.iter().map(|(name, field)| (name.as_str().into(), field)).collect(),
            Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.into(), item)).collect(),
            _ => return,
        };
        if !shapes.iter().any(|shape| shape.kind == Some(Kind::of(value))) {
            return;
        }
        // An argument whose `properties` are empty is of use only if it may hold anything.
        let is_free_form = |shape: &Shape<'_>| {
            shape.kind == Some(Kind::Object)
                && shape.field_names().next().is_none()
                && shape.member(&"".into()).is_none()
                && !shape.forbids_other_fields()
        };
        if *at != Path::args() && shapes.iter().any(is_free_form) {
            return;
        }
        for (segment, child) in children {
            match &segment {
                Segment::Key(name) if shapes.iter().all(|shape| shape.member(&segment).is_none()) => {
                    self.report_undeclared(report, value, shapes, at, name);
                }
                _ if child.is_object() || child.is_array() => {
                    self.undeclared(report, child, &enter(shapes, &segment).unwrap_or_default(), &at.join(segment));
                }
                _ => {}
            }
        }
    }

    fn report_undeclared(
        &mut self,
        report: &mut Report<'_>,
        parent: &Value,
        shapes: &[Shape<'_>],
        at: &Path,
        name: &str,
    ) {
        let (key, here) = (self.key, at.join(name));
        let may_list = report.suggester.may_list(shapes.iter().flat_map(Shape::field_names));
        let declared = || shapes.iter().filter(|_| may_list).flat_map(Shape::field_names);
        let free = declared().filter(|field| parent.get(field).is_none() && !self.explained.contains(&at.join(*field)));
        let guess = report.suggester.closest(name, free);
        // A required field that is missing beside a guess is the same mistake; one beside no guess may be its own.
        let is_sole_gap = |field: &&str| self.missing.len() == 1 && self.missing.contains(&at.join(*field));
        let rename_to = guess.or_else(|| declared().find(is_sole_gap));
        let advice = match guess {
            Some(_) => did_you_mean(guess),
            None if !may_list => String::new(),
            None if declared().next().is_none() => " It takes none.".to_owned(),
            None => format!(" It takes {}.", names(declared())),
        };
        let owner = if *at == Path::args() {
            format!("`{key}` has no argument")
        } else {
            format!("{} has no field", place(key, at))
        };
        let rename = rename_to.map(|field| {
            fix(
                format!("Rename to `{field}`"),
                Edit::MoveValue { step: key.to_owned(), at: here.clone(), to: at.join(field) },
            )
        });
        report.add(
            error(Code::UnknownArgument, format!("{owner} `{name}`.{advice}"))
                .at(key, &here)
                .fixes(rename)
                .fixes([remove_value(key, &here)]),
        );
        self.explained.extend(guess.map(|field| at.join(field)).into_iter().chain([here]));
    }
}

fn describe(report: &mut Report<'_>, key: &str, step: &Step, schema: Schema<'_>, violation: &Violation) -> Diagnostic {
    let at = &violation.at;
    let target = at.within_args().and_then(|inner| follow(schema, &inner).ok());
    let shapes = target.as_ref().map_or(&[][..], |target| &target.shapes);
    let message = format!("{} {}.", place(key, at), violation.problem);
    match violation.breach {
        Breach::Missing => {
            let message = format!(
                "{message} Give it {}, or a wire.",
                if shapes.is_empty() { "a value".to_owned() } else { phrase(shapes) }
            );
            error(Code::MissingArgument, message).fixes(wires_by_name(report, key, at))
        }
        Breach::Unexpected => error(Code::UnknownArgument, message).fixes([remove_value(key, at)]),
        Breach::Type | Breach::Value => {
            let is_optional = target.as_ref().is_some_and(|target| target.is_optional);
            let meant = at.get(step.json()).and_then(|value| meant_value(report, violation.breach, value, shapes));
            let mend = meant.map(|new| fix(format!("Change to {}", excerpt(&new)), set_value(key, at, Some(new))));
            error(Code::InvalidValue, message).fixes(mend).fixes(is_optional.then(|| remove_value(key, at)))
        }
    }
}

/// The value that was evidently meant: a listed one that is spelt alike, or the same value in the right kind.
pub(super) fn meant_value(
    report: &mut Report<'_>,
    breach: Breach,
    value: &Value,
    shapes: &[Shape<'_>],
) -> Option<Value> {
    let listed = shapes.iter().filter_map(|shape| shape.values.as_ref()).flatten().filter_map(|choice| choice.as_str());
    let respelt = value.as_str().and_then(|text| report.suggester.closest(text, listed)).map(Value::from);
    let converted = match value {
        Value::String(text) => serde_json::from_str(text).ok(),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        _ => None,
    };
    let fits = |new: &Value| {
        let has_kind = shapes.iter().any(|shape| shape.kind.is_some_and(|kind| Kind::of(new).is_within(kind)));
        has_kind && misfit(&[Shape::of_value(new)], shapes).is_none()
    };
    let is_element =
        enter(shapes, &0.into()).is_some_and(|element| misfit(&[Shape::of_value(value)], &element).is_none());
    let wrapped = is_element.then(|| Value::Array(vec![value.clone()]));
    respelt.or_else(|| converted.into_iter().chain(wrapped).find(fits).filter(|_| breach == Breach::Type))
}
