//! Rule: a step's Python is accepted, reads only what it is given, and suits the types of that.

use planwire_builtin::Construct;
use planwire_document::Document;
use planwire_document::Step;
use planwire_python_syntax::names::{Names, spliced};
use planwire_python_syntax::tree::{Program, Span};
use planwire_python_syntax::vocabulary::GLOBALS;
use planwire_python_types::{Fault, Finding, Rewrite};
use planwire_value::schema::fit::{Doubt, misfit};
use planwire_value::schema::shape::{enter, shapes_of};
use planwire_value::{Path, Segment};

use super::report::{Report, error, fix, set_value, warning};
use crate::wire_type::explain;
use crate::{Code, Diagnostic};

const CODE: &str = "code";

impl Diagnostic {
    /// For a fault in a step's code: how many of its lines come before the faulty one.
    pub fn line_in_code(&self) -> Option<usize> {
        match self.at.as_ref()?.0[..] {
            [Segment::Key(ref key), Segment::Index(line)] if key == CODE => Some(line),
            _ => None,
        }
    }

    /// Its line in a text in which the steps of `document`, and then its triggers, start on `lines`.
    pub fn line(&self, document: &Document, lines: &[usize]) -> Option<usize> {
        if let Some(trigger) = self.trigger() {
            return lines.get(document.steps().len() + trigger).copied();
        }
        Some(lines.get(document.step_index(self.step.as_ref()?)?)? + self.line_in_code().unwrap_or(0))
    }
}

pub(super) fn check(report: &mut Report<'_>, key: &str, step: &Step) {
    let line =
        |span: &Span| Path::key(CODE).join(step.code().bytes().take(span.start).filter(|it| *it == b'\n').count());
    match step.program() {
        Some(Err(refusals)) => {
            let refused = refusals.iter().map(|it| error(Code::BadPython, it.message.clone()).at(key, &line(&it.span)));
            report.diagnostics.extend(refused);
        }
        Some(Ok(program)) => {
            if let Some((name, span)) = first_unknown(step, program) {
                let message = format!("`{key}` reads `{name}`, which nothing gives it. Wire a value to that name.");
                report.add(error(Code::BadPython, message).at(key, &line(&span)));
            }
        }
        None => {}
    }
    for Finding { fault, span, message, fixes } in report.document.inferred(key).iter().flat_map(|it| &it.findings) {
        let found = match fault {
            Fault::UnknownField => error(Code::UnknownField, message.clone()),
            Fault::Mismatch => error(Code::TypeMismatch, message.clone()),
            Fault::MayBeNone => error(Code::MayBeNone, message.clone()),
            Fault::Unguarded => warning(Code::MayBeNone, message.clone()),
            Fault::NeverEqual => warning(Code::NeverEqual, message.clone()),
        };
        let mend = |Rewrite { label, span, text }: &Rewrite| {
            let code = spliced(step.code(), vec![(span.clone(), text.clone())]);
            fix(label, set_value(key, &Path::key(CODE), Some(code.into())))
        };
        report.add(found.at(key, &line(span)).fixes(fixes.iter().map(mend)));
    }
    if step.is_whole() && report.document.gives_result(step) {
        check_whole_result(report, key, step);
    }
}

fn first_unknown<'a>(step: &Step, program: &'a Program) -> Option<(&'a str, Span)> {
    let names = Names::of(&program.body);
    let is_known =
        |name: &str| step.args().get(name).is_some() || names.assigns.contains(&name) || GLOBALS.contains(&name);
    names.reads.iter().find(|(name, _)| !is_known(name)).cloned().filter(|_| !step.is(Construct::Except))
}

fn check_whole_result(report: &mut Report<'_>, key: &str, step: &Step) {
    let (document, at) = (report.document, Path::arg(Step::WHOLE));
    let args = document.type_of_args(step);
    let given = enter(&shapes_of(&[document.schema(Some(&args))]), &Step::WHOLE.into()).unwrap_or_default();
    let wanted = shapes_of(&[document.schema(document.field("output_schema"))]);
    if let Some(found) = misfit(&given, &wanted).filter(|found| found.doubt == Doubt::Never) {
        report.add(error(Code::TypeMismatch, explain("What is returned", key, &at, &found)).at(key, &at));
    }
}
