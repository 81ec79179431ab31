//! Which variables some code reads, assigns and leaves to its functions.

use std::collections::BTreeSet;

use crate::tree::{Expr, Kind, Line, Name, Parameter, Span, Statement};

#[derive(Debug, Default)]
pub struct Names<'a> {
    /// The uses of a value that may come from before the code, in their order.
    pub reads: Vec<(&'a str, Span)>,
    /// Every variable that it may assign, once each.
    pub assigns: Vec<&'a str>,
    /// Those that it assigns on every way through.
    pub sure: BTreeSet<&'a str>,
    /// What the body of a `def` or `lambda` reads from outside when it is called. These are not among `reads`.
    pub deferred: Vec<(&'a str, Span)>,
}

impl<'a> Names<'a> {
    pub fn of(lines: &'a [Line]) -> Self {
        let mut names = Self::default();
        lines.iter().for_each(|line| names.line(line));
        names
    }

    pub fn of_expr(expr: &'a Expr) -> Self {
        let mut names = Self::default();
        names.expr(expr);
        names
    }

    pub fn of_target(target: &'a Expr) -> Self {
        let mut names = Self::default();
        names.target(target);
        names
    }

    /// The uses of `reads` and `deferred`.
    pub fn uses(&self) -> impl Iterator<Item = &(&'a str, Span)> {
        self.reads.iter().chain(&self.deferred)
    }

    pub fn has_use_of(&self, name: &str) -> bool {
        self.uses().any(|(used, _)| *used == name)
    }

    fn read(&mut self, name: &'a str, span: &Span) {
        if !self.sure.contains(name) {
            self.reads.push((name, span.clone()));
        }
    }

    fn assign(&mut self, name: &'a str) {
        if self.sure.insert(name) && !self.assigns.contains(&name) {
            self.assigns.push(name);
        }
    }

    fn target(&mut self, target: &'a Expr) {
        match &target.kind {
            Kind::Name(name) => self.assign(name),
            Kind::Tuple(parts) | Kind::List(parts) => parts.iter().for_each(|part| self.target(part)),
            Kind::Starred(rest) => self.target(rest),
            _ => self.expr(target),
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            Kind::Name(name) => self.read(name, &expr.span),
            Kind::Lambda(parameters, body) => self.function(parameters, Self::of_expr(body)),
            Kind::Comprehension { key, element, clauses, .. } => {
                let mut inner = Self::default();
                for clause in clauses {
                    inner.expr(&clause.over);
                    inner.target(&clause.target);
                    clause.tests.iter().for_each(|test| inner.expr(test));
                }
                key.iter().chain([element]).for_each(|part| inner.expr(part));
                inner.reads.iter().for_each(|(name, span)| self.read(name, span));
                self.deferred.extend(inner.deferred.into_iter().filter(|(name, _)| !inner.assigns.contains(name)));
            }
            _ => expr.parts().into_iter().for_each(|part| self.expr(part)),
        }
    }

    fn function(&mut self, parameters: &'a [Parameter], body: Self) {
        parameters.iter().flat_map(|parameter| &parameter.default).for_each(|default| self.expr(default));
        let is_local = |name: &str| body.assigns.contains(&name) || parameters.iter().any(|it| it.name.text == name);
        self.deferred.extend(body.uses().filter(|(name, _)| !is_local(name)).cloned());
    }

    /// Gives what is sure after a block that may not run.
    fn branch(&mut self, opening: impl FnOnce(&mut Self), lines: &'a [Line]) -> BTreeSet<&'a str> {
        let before = self.sure.clone();
        opening(self);
        lines.iter().for_each(|line| self.line(line));
        std::mem::replace(&mut self.sure, before)
    }

    fn line(&mut self, line: &'a Line) {
        match &line.statement {
            Statement::Assign { targets, value } => {
                self.expr(value);
                targets.iter().for_each(|target| self.target(target));
            }
            Statement::Update { target, value, .. } => {
                [target, value].into_iter().for_each(|read| self.expr(read));
                target.name().into_iter().for_each(|name| self.assign(name));
            }
            Statement::If { test, body, otherwise } => {
                self.expr(test);
                self.sure = &self.branch(|_| (), body) & &self.branch(|_| (), otherwise);
            }
            Statement::For { target, over, body } => {
                self.expr(over);
                self.branch(|names| names.target(target), body);
            }
            Statement::While { test, body } => {
                self.expr(test);
                self.branch(|_| (), body);
            }
            Statement::Try { body, handlers, otherwise } => {
                let mut sure = self.branch(|names| body.iter().for_each(|line| names.line(line)), otherwise);
                for handler in handlers {
                    handler.catches.iter().for_each(|catches| self.expr(catches));
                    let bind = |names: &mut Self| handler.name.iter().for_each(|name| names.assign(&name.text));
                    sure = &sure & &self.branch(bind, &handler.body);
                }
                self.sure = sure;
            }
            Statement::Def { name, parameters, body } => {
                self.function(parameters, Self::of(body));
                self.assign(&name.text);
            }
            Statement::Import(bound) => bound.iter().for_each(|(Name { text, .. }, _)| self.assign(text)),
            _ => line.expressions().into_iter().for_each(|expr| self.expr(expr)),
        }
    }
}

/// `code` with these spans, which do not overlap, replaced.
pub fn spliced(code: &str, mut changes: Vec<(Span, String)>) -> String {
    changes.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut text, mut copied) = (String::new(), 0);
    for (span, replacement) in changes {
        text.extend([code.get(copied..span.start).unwrap_or_default(), &replacement]);
        copied = span.end;
    }
    text + code.get(copied..).unwrap_or_default()
}

/// `code`, whose tree is `lines`, reading `new` where it read `old`. `None` if that could change its meaning.
pub fn renamed(code: &str, lines: &[Line], old: &str, new: &str) -> Option<String> {
    let names = Names::of(lines);
    let is_taken = lines.iter().any(|line| line.has(&|expr| expr.name() == Some(new))) || names.assigns.contains(&new);
    let uses = names.uses().filter(|(name, _)| *name == old).map(|(_, span)| (span.clone(), new.to_owned()));
    (!is_taken && !names.assigns.contains(&old) && is_identifier(new)).then(|| spliced(code, uses.collect()))
}

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|next| next.is_alphabetic() || next.is_ascii_digit() || next == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == text)
}

/// `text` if it is an identifier, or else one that is much like it: `first_name` for `first-name`, `from_` for `from`.
pub fn identifier_for(text: &str) -> String {
    let plain = text.replace(|next: char| !next.is_alphabetic() && !next.is_ascii_digit(), "_");
    [plain.clone(), format!("{plain}_")].into_iter().find(|it| is_identifier(it)).unwrap_or(format!("_{plain}"))
}
