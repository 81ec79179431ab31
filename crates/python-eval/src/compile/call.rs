//! Calls of functions and methods.

use std::{cell::Cell, rc::Rc};

use planwire_python_syntax::tree::{Expr, Kind, Name};

use super::{Code, Compiler, Operand, Row, located};
use crate::{
    library,
    meter::charge,
    value::{Class, Frame, Keywords, Native, Res, Text, Value},
};

struct Arguments {
    values: Row,
    keywords: Vec<(Option<Text>, Operand)>,
    /// Whether none is starred or named.
    is_simple: bool,
}

impl Arguments {
    /// The usual few go on the stack.
    #[inline]
    fn pass(&self, frame: &Rc<Frame>, receiver: Option<Value>, call: impl FnOnce(&[Value], &Keywords) -> Res) -> Res {
        match (self.is_simple, receiver, &self.values.0[..]) {
            (true, Some(receiver), []) => call(&[receiver], &[]),
            (true, Some(receiver), [(only, _)]) => call(&[receiver, only.get(frame)?], &[]),
            (true, Some(receiver), [(a, _), (b, _)]) => call(&[receiver, a.get(frame)?, b.get(frame)?], &[]),
            (true, None, [(only, _)]) => call(&[only.get(frame)?], &[]),
            (true, None, [(a, _), (b, _)]) => call(&[a.get(frame)?, b.get(frame)?], &[]),
            (_, receiver, _) => {
                let mut values = self.values.get(frame)?;
                values.change(|values| drop(values.splice(..0, receiver)));
                call(&values, &self.named(frame)?)
            }
        }
    }

    fn named(&self, frame: &Rc<Frame>) -> Res<Vec<(Text, Value)>> {
        let mut named = Vec::<(Text, Value)>::new();
        let mut add = |name: &Text, value| {
            charge(named.len() + 4)?;
            if named.iter().any(|(other, _)| other == name) {
                return raise!(TypeError, "got multiple values for keyword argument '{name}'");
            }
            named.push((name.clone(), value));
            Ok(())
        };
        for (name, value) in &self.keywords {
            match (name, value.get(frame)?) {
                (Some(name), value) => add(name, value)?,
                (None, Value::Dict(dict)) => {
                    for (name, value) in dict.read().entries() {
                        let Value::Text(name) = name else { return raise!(TypeError, "keywords must be strings") };
                        add(name, value.clone())?;
                    }
                }
                (None, other) => return raise!(TypeError, "argument after ** must be a mapping, not {}", other.kind()),
            }
        }
        Ok(named)
    }
}

impl Compiler {
    pub(super) fn call(&mut self, function: &Expr, values: &[Expr], keywords: &[(Option<Name>, Expr)]) -> Res<Code> {
        let Kind::Attribute(owner, name) = &function.kind else {
            let (line, function) = (self.line(&function.span), self.operand(function)?);
            let arguments = self.arguments(values, keywords)?;
            return Ok(located(line, move |frame| {
                let function = function.get(frame)?;
                arguments.pass(frame, None, |values, keywords| library::call_with(&function, values, keywords))
            }));
        };
        let (line, owner, arguments) = (self.line(&name.span), self.operand(owner)?, self.arguments(values, keywords)?);
        let (name, key) = (name.text.clone(), Value::from(&*name.text));
        let last_seen = Cell::new((Class::NoneType, None::<&'static Native>));
        Ok(located(line, move |frame| {
            let owner = owner.get(frame)?;
            if last_seen.get().0 != owner.class() {
                charge(10)?;
                last_seen.set((owner.class(), library::method(owner.class(), &name)));
            }
            if let Some(method) = last_seen.get().1 {
                return arguments.pass(frame, Some(owner), |values, keywords| method.call(values, keywords));
            }
            let function = library::attribute(&owner, &key)?;
            arguments.pass(frame, None, |values, keywords| library::call_with(&function, values, keywords))
        }))
    }

    fn arguments(&mut self, values: &[Expr], keywords: &[(Option<Name>, Expr)]) -> Res<Arguments> {
        let values = self.row(values)?;
        let named = |(name, value): &(Option<Name>, Expr)| {
            Ok((name.as_ref().map(|it| Text::from(&*it.text)), self.operand(value)?))
        };
        let keywords = keywords.iter().map(named).collect::<Res<Vec<_>>>()?;
        let is_simple = keywords.is_empty() && values.0.iter().all(|(_, is_starred)| !is_starred);
        Ok(Arguments { values, keywords, is_simple })
    }
}
