//! Refuses the Python whose meaning would change where a plan is cut into steps.

use planwire_python_syntax::names::Names;
use planwire_python_syntax::tree::{Collection, Comparison, Expr, Kind, Line, Statement};

use super::Reader;
use crate::changes;

/// The functions and methods whose result is computed only as it is read.
const LAZY: [&str; 12] = [
    "map",
    "filter",
    "zip",
    "enumerate",
    "reversed",
    "iter",
    "reader",
    "DictReader",
    "finditer",
    "keys",
    "values",
    "items",
];
const RESIZING: [&str; 8] = ["append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse"];

/// What a lazy value reads as it goes, or `None` if it is not lazy.
fn sources_of_lazy(expr: &Expr) -> Option<Vec<&Expr>> {
    match &expr.kind {
        Kind::Comprehension { makes: Collection::Generator, .. } => Some(expr.parts()),
        Kind::Call { function, arguments, .. } => match &function.kind {
            Kind::Attribute(owner, method) => {
                LAZY.contains(&method.text.as_str()).then(|| arguments.iter().chain([&**owner]).collect())
            }
            _ => LAZY.contains(&function.name()?).then(|| arguments.iter().collect()),
        },
        _ => None,
    }
}

fn all_lines(lines: &[Line]) -> Vec<&Line> {
    lines.iter().flat_map(|line| [line].into_iter().chain(line.blocks().into_iter().flat_map(all_lines))).collect()
}

impl<'a> Reader<'a> {
    /// What holds for every line, whichever step it goes to.
    pub(super) fn check_identity(&mut self, lines: &'a [Line]) {
        let is_singleton = |expr: &Expr| {
            matches!(expr.kind, Kind::None | Kind::Bool(_))
                || matches!(&expr.kind, Kind::Call { function, .. } if function.name() == Some("type"))
        };
        let asks_identity = |expr: &Expr| {
            let Kind::Compare(first, rest) = &expr.kind else { return false };
            let lefts = [&**first].into_iter().chain(rest.iter().map(|(_, right)| right));
            lefts.zip(rest).any(|(left, (how, right))| {
                matches!(how, Comparison::Is | Comparison::IsNot) && !is_singleton(left) && !is_singleton(right)
            })
        };
        let found =
            all_lines(lines).into_iter().find(|line| line.expressions().iter().any(|expr| expr.has(&asks_identity)));
        if let Some(line) = found {
            self.refuse(line.span.start, "Between steps a value is a copy, so `is` suits only `None`, `True` and `False`. Compare with `==`, or by id.");
        }
    }

    /// A `def` reaches the next step as its text, with its defaults as they were written.
    pub(super) fn check_defaults(&mut self, lines: &'a [Line]) {
        for line in all_lines(lines) {
            let Statement::Def { parameters, body, .. } = &line.statement else { continue };
            let changed = changes::by_lines(body);
            let is_mutable = |default: &Expr| {
                matches!(default.kind, Kind::List(_) | Kind::Dict(_) | Kind::Set(_) | Kind::Call { .. })
            };
            for parameter in parameters.iter().filter(|it| it.default.as_ref().is_some_and(is_mutable)) {
                if changed.contains(&parameter.name.text.as_str()) {
                    self.refuse(
                        line.span.start,
                        format!("A `def` cannot change the default of `{}`. Pass the value in.", parameter.name.text),
                    );
                }
            }
        }
    }

    /// An iterator reaches the next step as a list. That is the same only for the one loop that follows and uses it up.
    pub(super) fn check_iterators(&mut self, lines: &'a [Line]) {
        for line in all_lines(lines) {
            let Statement::Assign { targets, value } = &line.statement else { continue };
            let Some(name) = targets[0].name().filter(|name| sources_of_lazy(value).is_some() && self.is_live(name))
            else {
                continue;
            };
            let next = self.ahead.last().and_then(|(rest, _)| rest.split_first());
            let is_used_up = next.is_some_and(|(next, rest)| {
                let uses = |line: &Line| {
                    Names::of(std::slice::from_ref(line)).uses().filter(|(used, _)| *used == name).count()
                };
                let is_its_loop =
                    matches!(&next.statement, Statement::For { over, .. } if Names::of_expr(over).has_use_of(name));
                let is_inert =
                    matches!(&next.statement, Statement::For { body, .. } if !self.is_disturbed(value, &[], body));
                let is_read_once = if is_its_loop { is_inert } else { next.blocks().is_empty() };
                uses(next) == 1
                    && is_read_once
                    && rest.iter().all(|line| uses(line) == 0)
                    && !self.is_read_in(&self.ahead[..self.ahead.len() - 1], name)
            });
            if !is_used_up {
                self.refuse(line.span.start, format!("`{name}` is computed as it is read, which cannot go on across a call. Put `list(…)` around its value."));
            }
        }
    }

    pub(super) fn check_loop(&mut self, target: &Expr, over: &'a Expr, body: &'a [Line]) {
        if self.is_disturbed(over, &Names::of_target(target).assigns, body) {
            self.refuse(over.span.start, "The loop changes what it goes through. Go through a copy, with `list(…)`, or collect into another list.");
        }
        let reads_clock = |expr: &Expr| {
            matches!(&expr.kind, Kind::Call { function, .. }
            if matches!(&function.kind, Kind::Attribute(_, name) if ["now", "today", "utcnow"].contains(&&*name.text)))
        };
        if over.has(&reads_clock) {
            self.refuse(
                over.span.start,
                "A loop's list cannot read the clock. Assign the time to a name on a line above.",
            );
        }
    }

    /// Whether the body would change the items to come, which a loop with calls has all made by then.
    fn is_disturbed(&self, over: &Expr, targets: &[&str], body: &[Line]) -> bool {
        let is_touched = |name: &str| {
            let span = body[0].span.start..body[body.len() - 1].span.end;
            Names::of(body).assigns.contains(&name)
                || self.sharing.holders(&span).flatten().any(|holder| *holder == name)
        };
        match (&over.kind, sources_of_lazy(over)) {
            (Kind::Comprehension { clauses, .. }, Some(_)) => {
                let first = &clauses[0].over;
                let is_later = |at: usize| !first.span.contains(&at);
                self.is_disturbed(first, targets, body)
                    || Names::of_expr(over).uses().any(|(name, span)| is_later(span.start) && is_touched(name))
            }
            (Kind::Lambda(..), _) => Names::of_expr(over).uses().any(|(name, _)| is_touched(name)),
            (_, Some(sources)) => sources.into_iter().any(|source| self.is_disturbed(source, targets, body)),
            (Kind::Name(name), _) => all_lines(body).into_iter().any(|line| reorders(line, name, targets)),
            _ => false,
        }
    }
}

/// Storing under the item's own key or position leaves the rest as they were.
fn reorders(line: &Line, name: &str, targets: &[&str]) -> bool {
    let resizes = |expr: &Expr| matches!(&expr.kind, Kind::Attribute(owner, method) if owner.name() == Some(name) && RESIZING.contains(&&*method.text));
    let is_elsewhere = |place: &Expr| matches!(&place.kind, Kind::Subscript(whole, key) if whole.name() == Some(name) && !key.name().is_some_and(|it| targets.contains(&it)));
    line.expressions().iter().any(|expr| expr.has(&resizes))
        || match &line.statement {
            Statement::Update { target, .. } => target.name() == Some(name) || is_elsewhere(target),
            Statement::Assign { targets, .. } => targets.iter().any(is_elsewhere),
            Statement::Delete(places) => places.iter().any(|place| place.has(&|part| part.name() == Some(name))),
            _ => false,
        }
}
