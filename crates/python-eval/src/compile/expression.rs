//! Expressions, apart from calls, lambdas and comprehensions.

use std::{cmp::Ordering, rc::Rc};

use planwire_python_syntax::tree::{Comparison, Expr, Kind, Piece};

use super::{Code, Compiler, Operand, Row, located};
use crate::{
    library,
    meter::charge,
    value::{Class, Dict, Frame, Res, Table, Value, push},
};

impl Compiler {
    pub fn expression(&mut self, expr: &Expr) -> Res<Code> {
        Ok(match self.operand(expr)? {
            Operand::Computed(code) => code,
            simple => Box::new(move |frame| simple.get(frame)),
        })
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> Res<Operand> {
        self.nested(|this| {
            Ok(Operand::Constant(match &expr.kind {
                Kind::None => Value::None,
                Kind::Bool(truth) => Value::Bool(*truth),
                Kind::Int(int) => Value::big((*int).into())?,
                Kind::Float(float) => Value::Float(*float),
                Kind::Text(text) => text.as_str().into(),
                Kind::Bytes(bytes) => Value::bytes(bytes),
                Kind::Name(name) => return Ok(this.variable(name, this.line(&expr.span))),
                _ => {
                    let code = this.computed(expr)?;
                    return Ok(match field_of(expr) {
                        Some((name, key)) => Operand::Field(this.place(name), key.into(), code),
                        None => Operand::Computed(code),
                    });
                }
            }))
        })
    }

    pub(super) fn row(&mut self, items: &[Expr]) -> Res<Row> {
        let item = |item: &Expr| match &item.kind {
            Kind::Starred(inner) => Ok((self.operand(inner)?, true)),
            _ => Ok((self.operand(item)?, false)),
        };
        items.iter().map(item).collect::<Res<_>>().map(Row)
    }

    /// Gives a tuple of start, stop and step.
    pub(super) fn bounds(&mut self, bounds: &[Option<Box<Expr>>; 3]) -> Res<Row> {
        let mut bound =
            |it: &Option<Box<Expr>>| it.as_ref().map_or(Ok(Operand::Constant(Value::None)), |it| self.operand(it));
        bounds.iter().map(|it| Ok((bound(it)?, false))).collect::<Res<_>>().map(Row)
    }

    fn computed(&mut self, expr: &Expr) -> Res<Code> {
        let line = self.line(&expr.span);
        match &expr.kind {
            Kind::Format(pieces) => self.formatted(pieces),
            Kind::Attribute(owner, name) => {
                let (owner, line, name) = (self.operand(owner)?, self.line(&name.span), Value::from(&*name.text));
                Ok(located(line, move |frame| library::attribute(&owner.get(frame)?, &name)))
            }
            Kind::Subscript(owner, index) => self.subscript(owner, index, line),
            Kind::List(items) => self.display(items, line, |items| Ok(Value::list(items))),
            Kind::Tuple(items) => self.display(items, line, |items| Ok(Value::tuple(items))),
            Kind::Set(items) => self.display(items, line, |items| library::set_of(Class::Set, &Value::list(items))),
            Kind::Dict(entries) => self.dict(entries, line),
            Kind::Unary(operator, inner) => {
                let (operator, inner) = (*operator, self.operand(inner)?);
                Ok(located(line, move |frame| inner.with(frame, |inner| library::unary(operator, inner))))
            }
            Kind::Binary(left, operator, right) => {
                let (left, operator, right) = (self.operand(left)?, *operator, self.operand(right)?);
                Ok(located(line, move |frame| {
                    let left = left.get(frame)?;
                    library::binary(&left, operator, &right.get(frame)?)
                }))
            }
            Kind::And(parts) => self.short_circuit(parts, false),
            Kind::Or(parts) => self.short_circuit(parts, true),
            Kind::Compare(first, rest) => self.comparison(first, rest, line),
            Kind::Conditional { test, then, otherwise } => {
                let (test, then, otherwise) = (self.operand(test)?, self.operand(then)?, self.operand(otherwise)?);
                Ok(Box::new(move |frame| if test.is_true(frame)? { &then } else { &otherwise }.get(frame)))
            }
            Kind::Call { function, arguments, keywords } => self.call(function, arguments, keywords),
            Kind::Lambda(parameters, body) => self.lambda(&expr.span, parameters, body),
            Kind::Comprehension { makes, key, element, clauses } => {
                self.comprehension(*makes, key.as_deref(), element, clauses)
            }
            _ => unsupported!("A slice or a `*` cannot stand here."),
        }
    }

    fn display(&mut self, items: &[Expr], line: usize, make: fn(crate::value::Items) -> Res) -> Res<Code> {
        let row = self.row(items)?;
        self.nodes += 6;
        Ok(located(line, move |frame| make(row.get(frame)?)))
    }

    fn subscript(&mut self, owner: &Expr, index: &Expr, line: usize) -> Res<Code> {
        let owner = self.operand(owner)?;
        if let Kind::Slice(bounds) = &index.kind {
            let bounds = self.bounds(bounds)?;
            self.nodes += 8;
            return Ok(located(line, move |frame| library::slice(&owner.get(frame)?, &bounds.get(frame)?)));
        }

        let index = self.operand(index)?;
        Ok(located(line, move |frame| library::item(&owner.get(frame)?, &index.get(frame)?)))
    }

    fn short_circuit(&mut self, parts: &[Expr], ends_at: bool) -> Res<Code> {
        let parts = parts.iter().map(|part| self.operand(part)).collect::<Res<Vec<_>>>()?;
        Ok(Box::new(move |frame| {
            let mut value = Value::None;
            for part in &parts {
                value = part.get(frame)?;
                if value.is_true() == ends_at {
                    break;
                }
            }
            Ok(value)
        }))
    }

    fn comparison(&mut self, first: &Expr, rest: &[(Comparison, Expr)], line: usize) -> Res<Code> {
        let first = self.operand(first)?;
        let rest = rest.iter().map(|(sign, next)| Ok((*sign, self.operand(next)?))).collect::<Res<Vec<_>>>()?;
        if let [(sign, Operand::Constant(right))] = &rest[..] {
            let (sign, right) = (*sign, right.clone());
            return Ok(located(line, move |frame| {
                first.with(frame, |left| compare(left, sign, &right)).map(Value::Bool)
            }));
        }
        Ok(located(line, move |frame| {
            let mut left = first.get(frame)?;
            for (sign, right) in &rest {
                let right = right.get(frame)?;
                if !compare(&left, *sign, &right)? {
                    return Ok(Value::Bool(false));
                }
                left = right;
            }
            Ok(Value::Bool(true))
        }))
    }

    fn dict(&mut self, entries: &[(Option<Expr>, Expr)], line: usize) -> Res<Code> {
        let (mut shape, mut compiled) = (Table::default(), Vec::new());
        for (key, value) in entries {
            let key = key.as_ref().map(|key| self.operand(key)).transpose()?;
            if let Some(Operand::Constant(key)) = &key {
                shape.insert(key, Value::None)?;
            }
            compiled.push((key, self.operand(value)?));
        }
        self.nodes += 8;
        if shape.len() == compiled.len() {
            let values = Row(compiled.into_iter().map(|(_, value)| (value, false)).collect());
            return Ok(Box::new(move |frame| Ok(Dict::new(Class::Dict, shape.with_values(values.get(frame)?)).into())));
        }
        Ok(located(line, move |frame| {
            let (mut table, mut is_from_outside) = (Table::default(), false);
            for (key, value) in &compiled {
                match (key.as_ref().map(|key| key.get(frame)).transpose()?, value.get(frame)?) {
                    (Some(key), value) => table.insert(&key, value)?,
                    (None, ref spread @ Value::Dict(ref dict)) => {
                        is_from_outside |= dict.is_from_outside;
                        library::fill(&mut table, spread)?;
                    }
                    (None, other) => return raise!(TypeError, "'{}' object is not a mapping", other.kind()),
                }
            }
            Ok(Dict::new(Class::Dict, table).with_origin(is_from_outside).into())
        }))
    }

    fn formatted(&mut self, pieces: &[Piece]) -> Res<Code> {
        let mut parts = Vec::new();
        for piece in pieces {
            parts.push(match piece {
                Piece::Text(text) => (Operand::Constant(text.as_str().into()), None, None),
                Piece::Field { value, conversion, format } => {
                    let value = self.operand(value)?;
                    (value, *conversion, (!format.is_empty()).then(|| self.formatted(format)).transpose()?)
                }
            });
        }
        Ok(Box::new(move |frame: &Rc<Frame>| {
            let mut out = String::new();
            charge(6)?;
            for (value, conversion, format) in &parts {
                let value = value.get(frame)?;
                let format = format.as_ref().map(|format| format(frame)).transpose()?;
                let format = format.as_ref().and_then(Value::as_str).unwrap_or_default();
                push(&mut out, &library::format(&library::converted(value, *conversion)?, format)?)?;
            }
            Ok(out.into())
        }))
    }
}

/// The variable and the key, if the key is short enough to be found at no charge.
fn field_of(expr: &Expr) -> Option<(&str, &str)> {
    let (owner, key) = match &expr.kind {
        Kind::Attribute(owner, name) => (owner, &name.text),
        Kind::Subscript(owner, index) if let Kind::Text(key) = &index.kind => (owner, key),
        _ => return None,
    };
    owner.name().zip(Some(key.as_str()).filter(|key| key.len() < 64))
}

#[inline]
fn compare(left: &Value, sign: Comparison, right: &Value) -> Res<bool> {
    Ok(match sign {
        Comparison::Equal => left.equals(right)?,
        Comparison::NotEqual => !left.equals(right)?,
        Comparison::Less => left.order(right, "<")?.is_some_and(Ordering::is_lt),
        Comparison::LessOrEqual => left.order(right, "<=")?.is_some_and(Ordering::is_le),
        Comparison::Greater => left.order(right, ">")?.is_some_and(Ordering::is_gt),
        Comparison::GreaterOrEqual => left.order(right, ">=")?.is_some_and(Ordering::is_ge),
        Comparison::In => right.contains(left)?,
        Comparison::NotIn => !right.contains(left)?,
        Comparison::Is => left.is(right)?,
        Comparison::IsNot => !left.is(right)?,
    })
}
