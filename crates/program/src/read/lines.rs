//! Lines that call no tool, as one step.

use indexmap::IndexSet;
use planwire_builtin::Construct;
use planwire_language::Reference;
use planwire_python_syntax::names::Names;
use planwire_python_syntax::tree::{Line, Span, Statement};
use planwire_python_syntax::vocabulary::{GLOBALS, instead_of};
use planwire_value::Path;
use serde_json::{Map, Value, json};

use super::Reader;
use crate::indent::reindented;
use crate::scope::Binding;

impl<'a> Reader<'a> {
    pub(super) fn lines(&mut self, lines: &'a [Line]) {
        let idle = lines.iter().take_while(|line| self.is_idle(line)).count();
        self.asides.extend(
            lines[..idle].iter().filter(|line| line.statement != Statement::Pass).map(|line| line.span.clone()),
        );
        let lines = &lines[idle..];
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return };
        let (span, names) = (first.span.start..last.span.end, Names::of(lines));
        for line in lines {
            let own = Names::of(std::slice::from_ref(line));
            let handed_on = own.reads.iter().filter_map(|(name, _)| self.functions.get(name)).flatten().copied();
            let deferred = Vec::from_iter(own.deferred.iter().map(|(name, _)| *name).chain(handed_on));
            let is_function = !deferred.is_empty() && defines_function(line);
            own.assigns.iter().for_each(|name| {
                _ = self.functions.insert(name, if is_function { deferred.clone() } else { Vec::new() })
            });
        }
        self.check_iterators(lines);
        let mut args = self.variables(&names);
        // What the lines may leave as it was has to pass through them.
        for name in names.assigns.iter().filter(|name| !names.sure.contains(*name)) {
            args.extend(
                self.scope.get(name).filter(|_| self.is_live(name)).map(|it| ((*name).to_owned(), it.source().into())),
            );
        }
        let changes = self.changes(&span, &names, &args);

        let before = self.source.before(span.start);
        let code = reindented(
            self.source.of(&span),
            span.start,
            lines,
            &before[..before.len() - before.trim_start().len()],
            "",
        );
        let gives: IndexSet<&str> = names.assigns.iter().chain(&changes).copied().collect();
        let mut keys = json!({"code": code, "args": args});
        if !changes.is_empty() {
            keys["changes"] = changes.into_iter().collect();
        }
        let stem = gives.first().copied().filter(|_| gives.len() == 1).unwrap_or("code");
        let id = self.construct(Construct::Lines, stem, keys, span.start, Some(span.clone()));
        self.kept.push(span);
        for name in gives {
            let is_sure = names.sure.contains(name) || self.scope.get(name).is_some_and(|binding| binding.is_sure);
            let wire = Reference::output(&id, Path::key(name));
            self.assign(name, wire.clone());
            self.scope.replace(name, Some(Binding::of(vec![(self.drafts.len(), wire)], is_sure)));
        }
    }

    /// As an import is of what is there anyway.
    fn is_idle(&self, line: &Line) -> bool {
        let is_there = |name: &str, path: &str| {
            GLOBALS.contains(&name) && path.rsplit('.').next() == Some(name) && self.scope.get(name).is_none()
        };
        match &line.statement {
            Statement::Import(bound) => {
                bound.iter().all(|(name, path)| is_there(&name.text, path))
                    && !self.source.of(&line.span).contains('\n')
            }
            other => *other == Statement::Pass,
        }
    }

    /// The arguments of a step whose code has these names. One that nothing gives is refused.
    pub(super) fn variables(&mut self, names: &Names<'a>) -> Map<String, Value> {
        let is_known =
            |name: &str| self.scope.get(name).is_some() || names.assigns.contains(&name) || GLOBALS.contains(&name);
        let deferred = names.deferred.iter().filter(|(name, _)| !self.callees.variables.contains_key(name));
        let unknown = Vec::from_iter(names.reads.iter().chain(deferred).filter(|(name, _)| !is_known(name)));
        for (name, span) in unknown {
            self.refuse(span.start, self.undefined(name));
        }
        let bound = |name: &str| Some((name.to_owned(), self.scope.get(name)?.source().into()));
        self.needs(names).into_iter().filter_map(bound).collect()
    }

    fn undefined(&self, name: &str) -> String {
        let distance =
            |other: &&str| (strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase()), other.to_string());
        let guess = self
            .scope
            .names()
            .filter(|_| self.faults.len() < 50)
            .min_by_key(distance)
            .filter(|it| distance(it).0 * 3 <= name.len());
        match (instead_of(name), guess) {
            (Some(advice), _) => advice.to_owned(),
            _ if self.callees.variables.contains_key(name) => {
                format!("`{name}` has no value yet on this line. Assign it above.")
            }
            _ if self.document.deleted_ids().contains(name) || self.document.step(name).is_some() => {
                format!("There is no variable `{name}` any more. Rename it here too, or put its line back.")
            }
            (_, Some(guess)) => format!("There is no variable `{name}`. Did you mean `{guess}`?"),
            _ if self.document.tool(name).is_some() => {
                format!("`{name}` is a tool. Call it on a line above, as `result = {name}(…)`, and read that.")
            }
            _ => format!("There is no variable `{name}`. If it is text, put it in quotes."),
        }
    }

    /// The arguments that the lines change in place. A change that another variable would miss is refused.
    fn changes(&mut self, span: &Span, names: &Names<'a>, args: &Map<String, Value>) -> IndexSet<&'a str> {
        let (mut changed, mut missed) = (IndexSet::new(), None);
        for holders in self.sharing.holders(span) {
            let mut holders = Vec::from_iter(holders.iter().copied());
            holders.sort_unstable();
            let (given, others): (Vec<&str>, Vec<&str>) =
                holders.into_iter().partition(|name| args.contains_key(*name));
            let other = others.into_iter().find(|name| !names.assigns.contains(name) && self.is_live(name));
            missed = missed.or(given.first().copied().zip(given.get(1).copied().or(other)));
            changed.extend(given.into_iter().filter(|name| !names.assigns.contains(name)));
        }
        if let Some((one, _)) = missed.filter(|(one, other)| one == other) {
            self.refuse(span.start, format!("This changes what `{one}` has in two places, and across a call each is a copy. Build a new value instead."));
        } else if let Some((one, other)) = missed {
            let message = format!(
                "This changes what `{one}` and `{other}` share, and across a call each has a copy of its own. Build a new value instead, as in `rows.append({{**row, \"key\": value}})`."
            );
            self.refuse(span.start, message);
        }
        changed
    }
}

/// As opposed to passing a `lambda` to a function such as `sorted`.
fn defines_function(line: &Line) -> bool {
    use planwire_python_syntax::tree::Kind;
    !matches!(&line.statement, Statement::Assign { value, .. } if matches!(value.kind, Kind::Call { .. } | Kind::Subscript(..)))
}
