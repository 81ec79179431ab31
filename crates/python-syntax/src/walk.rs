//! The parts of expressions and statements, in the order in which Python computes them.

use crate::tree::{Expr, Kind, Line, Piece, Statement};

impl Expr {
    pub fn parts(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::None
            | Kind::Bool(_)
            | Kind::Int(_)
            | Kind::Float(_)
            | Kind::Text(_)
            | Kind::Bytes(_)
            | Kind::Name(_) => Vec::new(),
            Kind::Format(pieces) => fields(pieces),
            Kind::Attribute(inner, _) | Kind::Starred(inner) | Kind::Unary(_, inner) => vec![inner],
            Kind::Subscript(left, right) | Kind::Binary(left, _, right) => vec![left, right],
            Kind::Slice(bounds) => bounds.iter().flatten().map(AsRef::as_ref).collect(),
            Kind::List(all) | Kind::Tuple(all) | Kind::Set(all) | Kind::And(all) | Kind::Or(all) => {
                all.iter().collect()
            }
            Kind::Dict(entries) => entries.iter().flat_map(|(key, value)| key.iter().chain([value])).collect(),
            Kind::Compare(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect(),
            Kind::Conditional { test, then, otherwise } => vec![test, then, otherwise],
            Kind::Call { function, arguments, keywords } => {
                [&**function].into_iter().chain(arguments).chain(keywords.iter().map(|(_, value)| value)).collect()
            }
            Kind::Lambda(parameters, body) => parameters.iter().flat_map(|it| &it.default).chain([&**body]).collect(),
            Kind::Comprehension { key, element, clauses, .. } => {
                let clauses = clauses.iter().flat_map(|it| [&it.over, &it.target].into_iter().chain(&it.tests));
                clauses.chain(key.as_deref()).chain([&**element]).collect()
            }
        }
    }

    /// Whether it, or any expression within it, passes `test`.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.has(test))
    }

    pub fn name(&self) -> Option<&str> {
        if let Kind::Name(name) = &self.kind { Some(name) } else { None }
    }
}

fn fields(pieces: &[Piece]) -> Vec<&Expr> {
    let mut found = Vec::new();
    for piece in pieces {
        if let Piece::Field { value, format, .. } = piece {
            found.push(value);
            found.extend(fields(format));
        }
    }
    found
}

impl Line {
    /// Its own, targets too, and not those of its blocks.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.statement {
            Statement::Expression(only) | Statement::If { test: only, .. } | Statement::While { test: only, .. } => {
                vec![only]
            }
            Statement::Assign { targets, value } => [value].into_iter().chain(targets).collect(),
            Statement::Update { target, value, .. } => vec![target, value],
            Statement::Delete(targets) => targets.iter().collect(),
            Statement::For { target, over, .. } => vec![over, target],
            Statement::Try { handlers, .. } => handlers.iter().flat_map(|handler| &handler.catches).collect(),
            Statement::Def { parameters, .. } => parameters.iter().flat_map(|it| &it.default).collect(),
            Statement::Return(value) | Statement::Raise(value) => value.iter().collect(),
            Statement::Assert { test, message } => [test].into_iter().chain(message).collect(),
            Statement::Import(_) | Statement::Continue | Statement::Break | Statement::Pass => Vec::new(),
        }
    }

    pub fn blocks(&self) -> Vec<&[Self]> {
        match &self.statement {
            Statement::If { body, otherwise, .. } => vec![body, otherwise],
            Statement::For { body, .. } | Statement::While { body, .. } | Statement::Def { body, .. } => vec![body],
            Statement::Try { body, handlers, otherwise } => {
                [&body[..]].into_iter().chain(handlers.iter().map(|it| &it.body[..])).chain([&otherwise[..]]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether any expression in it or in its blocks passes `test`.
    pub fn has(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        self.expressions().into_iter().any(|own| own.has(test))
            || self.blocks().into_iter().flatten().any(|line| line.has(test))
    }
}
