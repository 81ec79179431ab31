//! The type of each kind of expression.

use planwire_python_syntax::tree::{Expr, Kind, Unary};
use planwire_python_syntax::vocabulary::GLOBALS;

use super::{Checker, Typed};
use crate::sort::{INTEGER, SIGNED, Sort};
use crate::types::{Absence, Atom, Type};

impl<'a> Checker<'a> {
    pub(super) fn typed(&mut self, expression: &'a Expr) -> Typed<'a> {
        Typed::new(self.value(expression), expression)
    }

    pub(super) fn value(&mut self, at: &'a Expr) -> Type<'a> {
        if !self.descend() {
            return Type::any();
        }
        let value = match &at.kind {
            Kind::None => Type::none(Absence::Written),
            Kind::Bool(_) => Sort::Bool.into(),
            Kind::Int(_) => Sort::Int.into(),
            Kind::Float(value) => if value.fract() == 0.0 { Sort::Float } else { Sort::Declared }.into(),
            Kind::Text(text) => Atom::Choice([text.as_str()].into()).into(),
            Kind::Bytes(_) => Sort::Bytes.into(),
            Kind::Format(pieces) => self.f_string(pieces),
            Kind::Name(name) => self.variable(name).unwrap_or_else(|| global(name)),
            Kind::Attribute(owner, name) => self.attribute(at, owner, name, false),
            Kind::Subscript(owner, index) => self.subscript(at, owner, index),
            Kind::Slice(bounds) => self.slice(bounds),
            Kind::List(items) => self.display(at, Sort::List, items),
            Kind::Tuple(items) => self.display(at, Sort::Tuple, items),
            Kind::Set(items) => self.display(at, Sort::Set, items),
            Kind::Dict(entries) => self.dict_display(at, entries),
            Kind::Starred(inner) => self.value(inner),
            Kind::Unary(operator, operand) => self.unary(*operator, operand),
            Kind::Binary(left, operator, right) => self.binary(at, left, *operator, right),
            Kind::And(operands) => self.logical(operands, true),
            Kind::Or(operands) => self.logical(operands, false),
            Kind::Compare(first, rest) => self.comparisons(first, rest),
            Kind::Conditional { test, then, otherwise } => self.conditional(test, then, otherwise),
            Kind::Call { function, arguments, keywords } => self.call(at, function, arguments, keywords),
            Kind::Lambda(parameters, body) => self.closure(&at.span, "lambda", parameters, &[], Some(body)),
            Kind::Comprehension { makes, key, element, clauses } => {
                self.comprehension(at, *makes, key.as_deref(), element, clauses)
            }
        };
        self.depth -= 1;
        value
    }

    fn slice(&mut self, bounds: &'a [Option<Box<Expr>>]) -> Type<'a> {
        for bound in bounds.iter().flatten() {
            let bound = Typed::new(self.value(bound).without_none(), bound);
            self.expect(&bound, INTEGER, "a slice");
        }
        Type::any()
    }

    fn unary(&mut self, operator: Unary, operand: &'a Expr) -> Type<'a> {
        let operand = self.typed(operand);
        match operator {
            Unary::Not => Sort::Bool.into(),
            _ if !self.expect(&operand, SIGNED, "a sign") => Type::default(),
            _ if operand.of.is(|sort| sort == Sort::Bool) => Sort::Int.into(),
            _ => operand.of.without_none(),
        }
    }

    /// Each operand runs only if the truth of the last one is `goes_on`.
    fn logical(&mut self, operands: &'a [Expr], goes_on: bool) -> Type<'a> {
        let (before, conditions, mut result) = (self.snapshot(), self.frame.conditions, Type::default());
        for (at, operand) in operands.iter().enumerate() {
            let mut value = self.value(operand);
            if at + 1 < operands.len() {
                // An object with fields is never false, so `x and x.name` is not `x` unless that is `None`.
                let is_record =
                    |atom: &Atom<'_>| matches!(atom.sort(), Some(Sort::Dict | Sort::Match | Sort::DateTime));
                value.0.retain(|it| if goes_on { !is_record(&it.atom) } else { !it.atom.is_none() });
                self.narrow(operand, goes_on);
                self.frame.conditions += 1;
            }
            result.join(&value);
        }
        (self.scope, self.frame.conditions) = (before, conditions);
        result
    }

    fn conditional(&mut self, test: &'a Expr, then: &'a Expr, otherwise: &'a Expr) -> Type<'a> {
        self.value(test);
        let ([fails, holds], mut result) = (self.branches(test), Type::default());
        self.frame.conditions += 1;
        for (scope, branch) in [(holds, then), (fails, otherwise)] {
            let before = std::mem::replace(&mut self.scope, scope);
            result.join(&self.value(branch));
            self.scope = before;
        }
        self.frame.conditions -= 1;
        result
    }
}

/// A name that is not defined is for the caller to report.
fn global(name: &str) -> Type<'_> {
    match name {
        "true" | "false" => Sort::Bool.into(),
        "null" => Type::none(Absence::Written),
        _ if GLOBALS.contains(&name) => Atom::Global("", name).into(),
        _ => Type::any(),
    }
}
