//! Gives each call of a tool a line of its own, by rewriting the text as its author could have.

mod functions;
mod handlers;
mod overtaking;

use std::collections::HashSet;

use planwire_document::{Document, calls::Fault};
use planwire_python_syntax::names::{Names, identifier_for, spliced};
use planwire_python_syntax::tree::{Clause, Collection, Expr, Kind, Line, Span, Statement};

use crate::callees::Callees;
use crate::exits::may_leave;
use crate::indent::{LEVEL, reindented, standing_alone};
use crate::source::Source;

/// Each round takes out one level of calls within calls.
const MOST_ROUNDS: usize = 32;
const NO_WHILE: &str = "A `while` cannot call a tool. Write `for attempt in range(20):` with a `break`. \
    A paged tool gives all its pages by itself.";

pub(crate) fn flattened(mut source: Source, document: &Document) -> Result<Source, Vec<Fault>> {
    for _ in 0..MOST_ROUNDS {
        let callees = Callees::new(document, &source.program.body);
        let acting = functions::that_call_tools(&source.program.body, &callees);
        let taken = source.text.split(|it: char| !it.is_alphanumeric() && it != '_').map(str::to_owned).collect();
        let mut round =
            Round { source: &source, callees, acting, tries: 0, taken, changes: Vec::new(), faults: Vec::new() };
        round.block(&source.program.body);
        match (round.faults, round.changes) {
            (faults, _) if !faults.is_empty() => return Err(faults),
            (_, changes) if changes.is_empty() => return Ok(source),
            (_, changes) => source = source.changed(changes)?,
        }
    }
    Err(vec![source.fault(0, "Calls are nested too deeply in this plan. Give some of them lines of their own.")])
}

struct Round<'a> {
    source: &'a Source,
    callees: Callees<'a>,
    /// The `def`s that call tools. Their lines are put in place of each call.
    acting: functions::Functions<'a>,
    /// How many `try` blocks it is in.
    tries: usize,
    taken: HashSet<String>,
    changes: Vec<(Span, String)>,
    faults: Vec<Fault>,
}

impl<'a> Round<'a> {
    fn block(&mut self, lines: &'a [Line]) {
        for line in lines {
            let has_call = line.has(&|expr| self.is_unit(expr));
            match &line.statement {
                Statement::Try { handlers, .. } if (has_call || may_leave(line)) && self.catch_all(handlers) => {}
                _ if !has_call && !may_leave(line) => {}
                Statement::Def { .. } | Statement::While { .. } if !has_call => {}
                Statement::Def { name, .. } => self.retire(line, &name.text),
                Statement::While { .. } => self.refuse(&line.span, NO_WHILE),
                Statement::If { test, .. }
                    if self.source.of(&line.span).starts_with("elif") && test.has(&|it| self.is_unit(it)) =>
                {
                    self.open_elif(line)
                }
                _ => {
                    self.line(line, lines.len() > 1);
                    let is_try = usize::from(matches!(line.statement, Statement::Try { .. }));
                    self.tries += is_try;
                    line.blocks().into_iter().for_each(|block| self.block(block));
                    self.tries -= is_try;
                }
            }
        }
    }

    /// A call in an `elif` needs a line above it, which only an `else` has room for.
    fn open_elif(&mut self, line: &Line) {
        let margin = self.source.before(line.span.start);
        let deeper = format!("{margin}{LEVEL}");
        let moved =
            reindented(self.source.of(&line.span), line.span.start, std::slice::from_ref(line), margin, &deeper);
        let rows = self.source.of(&line.span).split('\n').zip(moved.split('\n'));
        // Row by row, so that each keeps its line in the author's text.
        let mut at = line.span.start;
        for (old, new) in rows {
            let new =
                if at == line.span.start { format!("else:\n{deeper}{}", &new["el".len()..]) } else { new.to_owned() };
            self.changes.push((at..at + old.len(), new));
            at += old.len() + 1;
        }
    }

    /// Whether it has to become a line of its own.
    fn is_unit(&self, expr: &Expr) -> bool {
        self.callees.needs_step(expr) || self.acting.called_by(expr).is_some()
    }

    /// As `f"{x=}"` does.
    fn shows_its_code(&self, expr: &Expr) -> bool {
        let text = self.source.of(&expr.span);
        let names_a_field = || text.split('=').skip(1).any(|after| after.trim_start().starts_with(['}', '!']));
        matches!(expr.kind, Kind::Format(_)) && (names_a_field() || text.contains("=:"))
    }

    fn refuse(&mut self, span: &Span, message: &str) {
        self.faults.push(self.source.fault(span.start, message));
    }

    fn line(&mut self, line: &'a Line, has_siblings: bool) {
        let mut units = Vec::new();
        let (value, name) = match &line.statement {
            Statement::Expression(value) => (Some(value), None),
            Statement::Assign { targets, value } if targets.len() == 1 && targets[0].name().is_some() => {
                (Some(value), targets[0].name())
            }
            _ => (None, None),
        };
        match (&line.statement, value) {
            (_, Some(value)) if self.callees.call_for_each(value).is_some() || self.callees.is_spelt_wire(value) => {}
            (_, Some(value)) if self.callees.is_call(value) => {
                value.parts().into_iter().skip(1).for_each(|it| self.argument(it, &mut units))
            }
            (Statement::Return(Some(result)), _) => self.argument(result, &mut units),
            _ => line.expressions().into_iter().for_each(|expr| self.find(expr, &mut units)),
        }
        if units.is_empty() {
            return;
        }
        if let Some(name) = units.iter().find_map(|unit| self.overtaken_by(unit, &units, line)) {
            return self.refuse(
                &line.span,
                &format!(
                    "This line both reads and changes `{name}` around a call. Split it, so that the order is clear."
                ),
            );
        }
        if line.expressions().iter().any(|expr| expr.has(&|part| self.shows_its_code(part))) {
            return self.refuse(&line.span, "Make the call on a line above this f-string, which shows its own code.");
        }
        if matches!(&line.statement, Statement::Assert { message: Some(it), .. } if it.has(&|expr| self.is_unit(expr)))
        {
            return self
                .refuse(&line.span, "An `assert` cannot call a tool for its message. Write an `if` with a `raise`.");
        }
        let before = self.source.before(line.span.start);
        let shares_line = !before.trim().is_empty();
        if shares_line && has_siblings {
            return self.refuse(&line.span, "Give this statement a line of its own.");
        }
        let margin = &before[..before.len() - before.trim_start().len()];
        let newline = format!("\n{margin}{}", if shares_line { LEVEL } else { "" });
        let mut rows = Vec::from_iter(shares_line.then(String::new));
        if let (Statement::Expression(call), [_]) = (&line.statement, &units[..])
            && let Some(function) = self.acting.called_by(call)
        {
            rows.extend(self.inlined(function, call, None));
            return self.changes.push((line.span.clone(), rows.join(&newline)));
        }
        // In a `try`, a failure part-way must leave the variable as it was.
        if let ([unit], Some(value)) = (&units[..], value)
            && unit.span == value.span
            && self.tries == 0
            && let Some(name) = name.filter(|name| !value.has(&|expr| expr.name() == Some(name)))
        {
            rows.extend(self.lines_for(unit, name));
            return self.changes.push((line.span.clone(), rows.join(&newline)));
        }
        for unit in units {
            let name = self.name_for(unit);
            rows.extend(self.lines_for(unit, &name));
            self.changes.push((unit.span.clone(), name));
        }
        self.changes.push((line.span.start..line.span.start, rows.join(&newline) + &newline));
    }

    /// In an argument, a spelt wire can stay where it is.
    fn argument(&mut self, expr: &'a Expr, units: &mut Vec<&'a Expr>) {
        let is_display = match &expr.kind {
            Kind::List(items) => !items.iter().any(|item| matches!(item.kind, Kind::Starred(_))),
            Kind::Dict(entries) => entries.iter().all(|(key, _)| matches!(key, Some(Expr { kind: Kind::Text(_), .. }))),
            _ => false,
        };
        match self.callees.is_spelt_wire(expr) {
            true => {}
            false if is_display => expr.parts().into_iter().for_each(|part| self.argument(part, units)),
            false => self.find(expr, units),
        }
    }

    /// The outermost parts that need lines of their own, in the order in which they are computed.
    fn find(&mut self, expr: &'a Expr, units: &mut Vec<&'a Expr>) {
        let has_call = |expr: &Expr| expr.has(&|inner| self.is_unit(inner));
        let parts = expr.parts();
        let has_later_call = parts.iter().skip(1).any(|part| has_call(part));
        match &expr.kind {
            _ if self.is_unit(expr) => units.push(expr),
            Kind::Lambda(..) if has_call(expr) => {
                self.refuse(&expr.span, "A `lambda` cannot call a tool. Make the calls in a `for` first.")
            }
            Kind::Compare(..) if parts.iter().skip(2).any(|part| has_call(part)) => {
                self.refuse(
                    &expr.span,
                    "Join these comparisons with `and`, so that it is clear when the tool is called.",
                );
            }
            Kind::Call { .. } if has_later_call && search_in(expr).is_some() => units.push(expr),
            Kind::Call { function, arguments, .. } if has_later_call && uses_up(function) => {
                let is_eager = |part: &&Expr| {
                    matches!(part.kind, Kind::Comprehension { .. })
                        && arguments.first() == Some(*part)
                        && has_call(part)
                };
                let eager = parts.iter().copied().find(is_eager);
                parts
                    .into_iter()
                    .for_each(|part| if Some(part) == eager { units.push(part) } else { self.find(part, units) });
            }
            Kind::Comprehension { makes: Collection::Generator, .. } if has_later_call => {
                self.refuse(
                    &expr.span,
                    "A generator would call the tool only as it is read. Write a list, in `[…]`, or a `for`.",
                );
            }
            Kind::Comprehension { .. } | Kind::Conditional { .. } | Kind::And(_) | Kind::Or(_) if has_later_call => {
                units.push(expr)
            }
            _ => parts.into_iter().for_each(|part| self.find(part, units)),
        }
    }

    fn name_for(&mut self, unit: &Expr) -> String {
        let stem = match (self.callees.tool(unit), self.callees.wire(unit), &unit.kind) {
            (Some(call), ..) => format!("{}_result", identifier_for(&call.tool)),
            (_, Some((member, _)), _) => member.to_owned(),
            (.., Kind::Comprehension { .. }) => "results".to_owned(),
            _ => "outcome".to_owned(),
        };
        self.fresh(&stem)
    }

    fn fresh(&mut self, stem: &str) -> String {
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let name =
            [stem.to_owned()].into_iter().chain(numbered).find(|name| !self.taken.contains(name)).unwrap_or_default();
        self.taken.insert(name.clone());
        name
    }

    fn text(&self, expr: &Expr) -> String {
        standing_alone(self.source.of(&expr.span))
    }

    /// Lines that leave the value of `unit` in `name`.
    fn lines_for(&mut self, unit: &'a Expr, name: &str) -> Vec<String> {
        let assign = |value: &Expr| format!("{name} = {}", self.text(value));
        match &unit.kind {
            Kind::Conditional { test, then, otherwise } => vec![
                format!("if {}:", self.text(test)),
                LEVEL.to_owned() + &assign(then),
                "else:".to_owned(),
                LEVEL.to_owned() + &assign(otherwise),
            ],
            Kind::And(operands) | Kind::Or(operands) => {
                let test = format!("if {}{name}:", if matches!(unit.kind, Kind::Or(_)) { "not " } else { "" });
                let later =
                    operands.iter().skip(1).flat_map(|operand| [test.clone(), LEVEL.to_owned() + &assign(operand)]);
                operands.iter().take(1).map(assign).chain(later).collect()
            }
            Kind::Comprehension { makes, key, element, clauses } if self.callees.call_for_each(unit).is_none() => {
                let (mut rows, text) = self.nest(clauses, key.iter().map(AsRef::as_ref).chain([&**element]));
                let (empty, last) = match (makes, &text[..]) {
                    (_, [key, value]) if key.contains('(') => ("{}", format!("{name}.update([({key}, {value})])")),
                    (_, [key, value]) => ("{}", format!("{name}[{key}] = {value}")),
                    (Collection::Set, _) => ("set()", format!("{name}.add({})", text.concat())),
                    _ => ("[]", format!("{name}.append({})", text.concat())),
                };
                rows.push(LEVEL.repeat(rows.len()) + &last);
                [format!("{name} = {empty}")].into_iter().chain(rows).collect()
            }
            _ if let Some(function) = self.acting.called_by(unit) => self.inlined(function, unit, Some(name)),
            _ if let Some(search) = search_in(unit) => self.search_for(name, search),
            _ => vec![assign(unit)],
        }
    }

    /// `any`, `all` and `next` stop at the first item that settles them.
    fn search_for(&mut self, name: &str, (function, element, clause, default): Search<'a>) -> Vec<String> {
        let (mut rows, element) = self.nest(std::slice::from_ref(clause), [element]);
        let (before, test, found) = match (function, default) {
            ("any", _) => ("False".to_owned(), Some(element.concat()), "True".to_owned()),
            ("all", _) => ("True".to_owned(), Some(format!("not ({})", element.concat())), "False".to_owned()),
            (_, Some(default)) => (self.text(default), None, element.concat()),
            (_, None) => ("[]".to_owned(), None, format!("[{}]", element.concat())),
        };
        rows.extend(test.map(|test| format!("{}if {test}:", LEVEL.repeat(rows.len()))));
        let margin = LEVEL.repeat(rows.len());
        rows.extend([format!("{margin}{name} = {found}"), format!("{margin}break")]);
        rows.extend((function == "next" && default.is_none()).then(|| format!("{name} = next(iter({name}))")));
        [format!("{name} = {before}")].into_iter().chain(rows).collect()
    }

    /// The `for` and `if` lines of a comprehension, and the text of some expressions inside them.
    fn nest<'e>(
        &mut self,
        clauses: &[Clause],
        inner: impl IntoIterator<Item = &'e Expr>,
    ) -> (Vec<String>, Vec<String>) {
        // A comprehension keeps its variables to itself, and a `for` does not.
        let own = Vec::from_iter(clauses.iter().flat_map(|clause| Names::of_target(&clause.target).assigns));
        let clashing = Vec::from_iter(own.into_iter().filter(|own| self.callees.variables.contains_key(own)));
        let renamed = Vec::from_iter(clashing.into_iter().map(|old| (old, self.fresh(old))));
        let text =
            |expr: &Expr| {
                let (mut changes, mut open) = (Vec::new(), vec![expr]);
                while let Some(part) = open.pop() {
                    open.extend(part.parts());
                    let new = renamed.iter().find(|(old, _)| part.name() == Some(old));
                    changes.extend(new.map(|(_, new)| {
                        (part.span.start - expr.span.start..part.span.end - expr.span.start, new.clone())
                    }));
                }
                standing_alone(&spliced(self.source.of(&expr.span), changes))
            };
        let mut rows = Vec::new();
        for clause in clauses {
            let over = if rows.is_empty() { self.text(&clause.over) } else { text(&clause.over) };
            rows.push(format!("for {} in {over}:", text(&clause.target)));
            rows.extend(clause.tests.iter().map(|test| format!("if {}:", text(test))));
        }
        (
            rows.iter().enumerate().map(|(depth, row)| LEVEL.repeat(depth) + row).collect(),
            inner.into_iter().map(text).collect(),
        )
    }
}

/// The function, its generator's element and clause, and its default.
type Search<'a> = (&'a str, &'a Expr, &'a Clause, Option<&'a Expr>);

fn search_in(expr: &Expr) -> Option<Search<'_>> {
    let Kind::Call { function, arguments, .. } = &expr.kind else { return None };
    let Kind::Comprehension { makes: Collection::Generator, element, clauses, .. } = &arguments.first()?.kind else {
        return None;
    };
    let [clause] = &clauses[..] else { return None };
    Some((function.name().filter(|name| ["any", "all", "next"].contains(name))?, element, clause, arguments.get(1)))
}

/// Whether the function reads all of a generator before it does anything else.
fn uses_up(function: &Expr) -> bool {
    match &function.kind {
        Kind::Attribute(_, method) => ["join", "extend", "update"].contains(&method.text.as_str()),
        _ => function.name().is_some_and(|name| {
            ["list", "tuple", "set", "dict", "sum", "min", "max", "sorted", "Counter"].contains(&name)
        }),
    }
}
