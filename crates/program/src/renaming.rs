//! A text in which a variable has been renamed where it is assigned, and not yet where it is read.

use planwire_document::{Document, Edit, calls::Fault, rename::Renamed};
use planwire_language::{Reference, Template};
use planwire_python_syntax::names::{Names, spliced};
use planwire_python_syntax::tree::{Expr, Kind, Line, Span, Statement};
use serde_json::Value;

use crate::callees::{KEYS, WIRE};
use crate::read::{Reading, read_python};
use crate::source::Source;
use crate::variables::variables;
use crate::write::{Detail, write};

#[derive(Debug, Clone, PartialEq)]
pub struct Renaming {
    pub old: String,
    pub new: String,
    /// The text with the readers renamed too.
    pub text: String,
}

/// The first such rename in a text that has been made from that of `document`.
pub fn unfinished_renaming(text: &str, document: &Document) -> Option<Renaming> {
    let now = Source::parse(text).ok()?;
    if let Ok(reading) = read_python(text, document) {
        let (old, new, _) = stranded(&reading, document)?;
        let text = spliced(&now.text, mentions(&now, &now.program.body, &old, &new));
        return (text != now.text).then_some(Renaming { old, new, text });
    }
    let before = Source::parse(&write(document, Detail::Exact).text).ok()?;
    let (names, known) = (Names::of(&now.program.body), variables(document));
    let earlier = assignments(&before, &before.program.body);
    let mut fresh = assignments(&now, &now.program.body);
    fresh.retain(|one| known.iter().all(|(name, _)| name != one.name) && earlier.iter().all(|it| it.name != one.name));
    let deferred = names.deferred.iter().filter(|(name, _)| !names.assigns.contains(name));
    // A step often has its tool's name, which its call goes on using.
    let is_tool = |name: &str, at: &Span| {
        document.tool(name).is_some()
            && now.text.get(at.end..).is_some_and(|rest| rest.trim_start_matches(' ').starts_with('('))
    };
    let unbound = Vec::from_iter(names.reads.iter().chain(deferred).filter(|(name, at)| !is_tool(name, at)));
    let (old, new) = unbound.iter().find_map(|(old, _)| {
        let like = |is_like: &dyn Fn(&Assignment<'_>, &Assignment<'_>) -> bool| {
            let mut like = fresh.iter().filter(|new| earlier.iter().any(|it| it.name == *old && is_like(it, new)));
            like.next().filter(|first| like.all(|other| other.name == first.name))
        };
        let new = like(&|one, other| (one.value, one.position) == (other.value, other.position)).or_else(|| {
            like(&|one, other| one.callee.is_some() && one.callee == other.callee && !names.assigns.contains(old))
        })?;
        Some((*old, new.name))
    })?;
    let mut changes =
        Vec::from_iter(unbound.iter().filter(|(name, _)| *name == old).map(|(_, at)| (at.clone(), new.to_owned())));
    changes.extend(mentions(&now, &now.program.body, old, new));
    Some(Renaming { old: old.to_owned(), new: new.to_owned(), text: spliced(&now.text, changes) })
}

/// For a text that can be read, and yet names a step by an id that it has just renamed.
pub fn stranded_reader(reading: &Reading, document: &Document) -> Option<Fault> {
    let (old, new, line) = stranded(reading, document)?;
    Some(Fault { line, column: 1, message: format!("This names the step `{old}`, which is now `{new}`.") })
}

/// The old id, the new one, and the line of a step that names the old.
fn stranded(reading: &Reading, document: &Document) -> Option<(String, String, usize)> {
    let mut after = document.clone();
    after.apply(&Edit::ReplaceSteps { steps: reading.steps.clone() }).ok()?;
    let renamed = Renamed::between(document, &after)?;
    after.steps().iter().zip(&reading.lines).find_map(|(step, line)| {
        let old = step.dependencies().find(|id| renamed.step(None, id) != *id)?;
        Some((old.to_owned(), renamed.step(None, old).to_owned(), *line))
    })
}

struct Assignment<'a> {
    name: &'a str,
    /// Its place among the names that the line assigns.
    position: usize,
    value: &'a str,
    callee: Option<&'a str>,
}

fn assignments<'a>(source: &'a Source, lines: &'a [Line]) -> Vec<Assignment<'a>> {
    let mut found = Vec::new();
    for line in lines {
        let assigned = match &line.statement {
            Statement::Assign { targets, value } => targets.first().map(|target| (target, value)),
            Statement::For { target, over, .. } => Some((target, over)),
            _ => None,
        };
        if let Some((target, value)) = assigned {
            let callee = if let Kind::Call { function, .. } = &value.kind { function.name() } else { None };
            let names = Names::of_target(target).assigns.into_iter().enumerate();
            found.extend(names.map(|(position, name)| Assignment {
                name,
                position,
                value: source.of(&value.span),
                callee,
            }));
        }
        line.blocks().into_iter().for_each(|block| found.extend(assignments(source, block)));
    }
    found
}

/// The changes to the texts that name a step by its id: an entry of `"after": […]`, and a reference in `wire.raw(…)`.
pub(crate) fn mentions(source: &Source, lines: &[Line], old: &str, new: &str) -> Vec<(Span, String)> {
    let is_text = |expr: &Expr, text: &str| matches!(&expr.kind, Kind::Text(written) if written == text);
    let (mut changes, mut open) = (Vec::new(), Vec::from_iter(lines.iter().flat_map(Line::expressions)));
    let mut change = |expr: &Expr, text: String| changes.push((expr.span.clone(), Value::from(text).to_string()));
    while let Some(expr) = open.pop() {
        open.extend(expr.parts());
        let Kind::Call { function, arguments, keywords } = &expr.kind else { continue };
        let own = keywords.iter().filter(|(name, _)| name.as_ref().is_some_and(|name| name.text == KEYS));
        let keys = own.filter_map(|(_, keys)| if let Kind::Dict(keys) = &keys.kind { Some(keys) } else { None });
        let lists = keys.flatten().filter(|(key, _)| key.as_ref().is_some_and(|key| is_text(key, "after")));
        lists.flat_map(|(_, ids)| ids.parts()).filter(|id| is_text(id, old)).for_each(|id| change(id, new.to_owned()));
        if let [raw @ Expr { kind: Kind::Text(text), .. }] = &arguments[..]
            && source.of(&function.span) == format!("{WIRE}.raw")
            && let Some(template) = Template::parse(text).filter(|it| it.references().any(|wire| wire.step == old))
        {
            let moved =
                |wire: &Reference| (wire.step == old).then(|| Reference { step: new.to_owned(), ..wire.clone() });
            change(raw, template.rewrite(moved));
        }
    }
    changes.extend(lines.iter().flat_map(Line::blocks).flat_map(|block| mentions(source, block, old, new)));
    changes
}
