//! A call that moves to a line above is made before the rest of its own line, which must make no difference.

use planwire_python_syntax::names::Names;
use planwire_python_syntax::tree::{Expr, Kind, Line, Span, Statement};

use super::Round;
use crate::changes;

impl<'a> Round<'a> {
    /// A variable that the unit or what Python computes before it changes, and the other reads.
    pub(super) fn overtaken_by(&self, unit: &'a Expr, units: &[&Expr], line: &'a Line) -> Option<&'a str> {
        let computed = match &line.statement {
            Statement::Assign { value, .. } => vec![value],
            _ => line.expressions(),
        };
        let is_before =
            |span: &Span| span.end <= unit.span.start && !units.iter().any(|it| it.span.contains(&span.start));
        let changed = computed.iter().flat_map(|expr| changes::by_expr(expr)).filter(|(_, span)| is_before(span));
        let changed = Vec::from_iter(changed.map(|(name, _)| name));
        // A variable by itself is the same object before and after, so only what is computed from it can differ.
        let (mut read, mut open) = (Vec::new(), computed);
        while let Some(part) = open.pop() {
            match &part.kind {
                Kind::Name(_) => {}
                _ if is_before(&part.span) => read.extend(Names::of_expr(part).reads.into_iter().map(|(name, _)| name)),
                Kind::Call { .. } => open.extend(part.parts().into_iter().skip(1)),
                _ => open.extend(part.parts()),
            }
        }
        let (unit_reads, unit_changes) = self.effects_of(unit);
        changed.into_iter().find(|it| unit_reads.contains(it)).or(read.into_iter().find(|it| unit_changes.contains(it)))
    }

    /// What it reads and what it changes, with the functions that it calls.
    fn effects_of(&self, unit: &'a Expr) -> (Vec<&'a str>, Vec<&'a str>) {
        let mut read = Vec::from_iter(Names::of_expr(unit).uses().map(|(name, _)| *name));
        let mut changed = Vec::from_iter(changes::by_expr(unit).into_iter().map(|(name, _)| name));
        let mut open = vec![unit];
        while let Some(part) = open.pop() {
            open.extend(part.parts());
            let Some(function) = self.acting.called_by(part) else { continue };
            let (names, inner) = (Names::of(function.body), changes::by_lines(function.body));
            let is_parameter = |name: &&str| function.parameters.iter().any(|it| it.name.text == **name);
            if inner.iter().any(is_parameter) {
                changed.extend(Names::of_expr(part).uses().map(|(name, _)| *name));
            }
            read.extend(names.uses().map(|(name, _)| *name).filter(|name| !is_parameter(name)));
            changed.extend(inner.into_iter().filter(|name| !is_parameter(name) && !names.assigns.contains(name)));
        }
        (read, changed)
    }
}
