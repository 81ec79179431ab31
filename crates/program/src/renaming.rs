//! A text in which a variable has been renamed where it is assigned, and not yet where it is read.

use planwire_document::Document;
use planwire_python_syntax::names::{Names, spliced};
use planwire_python_syntax::tree::{Expr, Kind, Line, Statement};

use crate::callees::KEYS;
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
    let (now, before) = (Source::parse(text).ok()?, Source::parse(&write(document, Detail::Exact).text).ok()?);
    let (names, known) = (Names::of(&now.program.body), variables(document));
    let earlier = assignments(&before, &before.program.body);
    let mut fresh = assignments(&now, &now.program.body);
    fresh.retain(|one| known.iter().all(|(name, _)| name != one.name) && earlier.iter().all(|it| it.name != one.name));
    let deferred = names.deferred.iter().filter(|(name, _)| !names.assigns.contains(name));
    let unbound = Vec::from_iter(names.reads.iter().chain(deferred));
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
    changes.extend(awaiting(&now.program.body, old).into_iter().map(|id| (id.span.clone(), format!("\"{new}\""))));
    Some(Renaming { old: old.to_owned(), new: new.to_owned(), text: spliced(&now.text, changes) })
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

/// The entries of each `"after": […]` that name the step.
fn awaiting<'a>(lines: &'a [Line], id: &str) -> Vec<&'a Expr> {
    let is_text = |expr: &Expr, text: &str| matches!(&expr.kind, Kind::Text(written) if written == text);
    let (mut found, mut open) = (Vec::new(), Vec::from_iter(lines.iter().flat_map(Line::expressions)));
    while let Some(expr) = open.pop() {
        if let Kind::Call { keywords, .. } = &expr.kind {
            let own = keywords.iter().filter(|(name, _)| name.as_ref().is_some_and(|name| name.text == KEYS));
            let keys = own.filter_map(|(_, keys)| if let Kind::Dict(keys) = &keys.kind { Some(keys) } else { None });
            let lists = keys.flatten().filter(|(key, _)| key.as_ref().is_some_and(|key| is_text(key, "after")));
            found.extend(lists.flat_map(|(_, ids)| ids.parts()).filter(|entry| is_text(entry, id)));
        }
        open.extend(expr.parts());
    }
    found.extend(lines.iter().flat_map(Line::blocks).flat_map(|block| awaiting(block, id)));
    found
}
