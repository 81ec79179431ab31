//! Turns a tree into closures, in which every name is a numbered slot.

mod call;
mod comprehension;
mod expression;
mod function;
mod statement;
mod target;

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use planwire_python_syntax::tree::{Expr, Form, Kind, Program, Span};

use crate::{
    library,
    meter::charge,
    value::{Frame, Res, Text, Value},
};

pub type Code = Box<dyn Fn(&Rc<Frame>) -> Res>;

pub fn parse(text: &str, form: Form) -> Res<Program> {
    charge(text.len() * 8)?;
    match planwire_python_syntax::Linked::parse(text, &form) {
        Ok(program) => Ok(program),
        Err(refusals) => {
            let (start, message) = refusals.first().map_or((0, ""), |first| (first.span.start, &first.message));
            let line = text.bytes().take(start).filter(|byte| *byte == b'\n').count() + 1;
            Err(crate::value::Fault::unsupported(message.to_owned()).at(line))
        }
    }
}

/// The variables of a function or a comprehension.
#[derive(Default)]
struct Scope {
    names: IndexSet<String>,
    /// Whether code in it reads a variable of an enclosing scope other than the job's.
    captures: bool,
}

/// Where a variable is.
#[derive(Clone, Copy)]
pub struct Place {
    hops: usize,
    slot: usize,
}

/// A part of the code that gives a value. Constants, variables and their fields are read with no call.
enum Operand {
    Constant(Value),
    /// With the code for when it is unbound.
    Variable(Place, Code),
    /// `name.key` or `name["key"]`, with the code for when that is not a key of a dict.
    Field(Place, Text, Code),
    Computed(Code),
}

impl Operand {
    #[inline]
    fn get(&self, frame: &Rc<Frame>) -> Res {
        match self {
            Self::Computed(code) => code(frame),
            _ => self.with(frame, |value| Ok(value.clone())),
        }
    }

    /// Lends the value to work that runs none of the program's code, which could assign or change what is lent.
    #[inline]
    fn with<T>(&self, frame: &Rc<Frame>, work: impl FnOnce(&Value) -> Res<T>) -> Res<T> {
        let code = match self {
            Self::Constant(value) => return work(value),
            Self::Variable(place, unbound) => match frame.up(place.hops).slots.borrow().get(place.slot) {
                None | Some(Value::Absent) => unbound,
                Some(value) => return work(value),
            },
            Self::Field(place, key, otherwise) => {
                if let Some(Value::Dict(dict)) = frame.up(place.hops).slots.borrow().get(place.slot)
                    && let Some(value) = dict.read().field(key)
                {
                    return work(value);
                }
                otherwise
            }
            Self::Computed(code) => code,
        };
        work(&code(frame)?)
    }

    #[inline]
    fn is_true(&self, frame: &Rc<Frame>) -> Res<bool> {
        self.with(frame, |value| Ok(value.is_true()))
    }
}

#[derive(Default)]
pub struct Compiler {
    /// By slot, each with whether the code assigns it.
    pub globals: IndexMap<String, bool>,
    scopes: Vec<Scope>,
    source: String,
    /// Where each line of the job's own code begins. Empty for a function from another job, whose faults are the caller's.
    line_starts: Vec<usize>,
    /// How many expressions have been compiled. What a statement adds to it is its price in steps.
    nodes: usize,
    depth: usize,
    deepest: usize,
}

impl Compiler {
    pub fn new(source: &str) -> Self {
        let line_starts = [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { source: source.to_owned(), line_starts, ..Self::default() }
    }

    pub fn global(&mut self, name: &str) -> usize {
        self.globals.get_index_of(name).unwrap_or_else(|| self.globals.insert_full(name.to_owned(), false).0)
    }

    pub fn assigned(&self) -> impl Iterator<Item = (usize, &str)> {
        self.globals.iter().enumerate().filter(|(_, global)| *global.1).map(|(slot, global)| (slot, &**global.0))
    }

    fn line(&self, span: &Span) -> usize {
        self.line_starts.partition_point(|start| *start <= span.start)
    }

    fn place(&mut self, name: &str) -> Place {
        let found =
            self.scopes.iter().rev().enumerate().find_map(|(hops, it)| Some((hops, it.names.get_index_of(name)?)));
        let Some((hops, slot)) = found else { return Place { hops: self.scopes.len(), slot: self.global(name) } };
        self.scopes.iter_mut().rev().take(hops).for_each(|scope| scope.captures = true);
        Place { hops, slot }
    }

    /// The slot, in the innermost frame, of a name that is assigned.
    fn bind(&mut self, name: &str) -> usize {
        match self.scopes.last_mut() {
            Some(scope) => scope.names.insert_full(name.to_owned()).0,
            None => self.globals.insert_full(name.to_owned(), true).0,
        }
    }

    fn variable(&mut self, name: &str, line: usize) -> Operand {
        let (place, name) = (self.place(name), name.to_owned());
        let is_global = place.hops == self.scopes.len();
        let builtin = library::global(&name).filter(|_| is_global);
        let unbound = move |_: &Rc<Frame>| match &builtin {
            Some(builtin) => Ok(builtin.clone()),
            None if is_global || place.hops > 0 => raise!(NameError, "name '{name}' is not defined"),
            None => raise!(
                UnboundLocalError,
                "cannot access local variable '{name}' where it is not associated with a value"
            ),
        };
        Operand::Variable(place, located(line, unbound))
    }

    /// Compiles one level deeper.
    fn nested<T>(&mut self, compile: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let _descent = crate::meter::descend(2)?;
        (self.nodes, self.depth) = (self.nodes + 1, self.depth + 1);
        self.deepest = self.deepest.max(self.depth);
        let compiled = compile(self);
        self.depth -= 1;
        compiled
    }
}

/// Code whose faults are those of a line.
fn located(line: usize, code: impl Fn(&Rc<Frame>) -> Res + 'static) -> Code {
    Box::new(move |frame| code(frame).map_err(|fault| fault.at(line)))
}

fn names_of_target(target: &Expr, names: &mut IndexSet<String>) {
    match &target.kind {
        Kind::Name(name) => _ = names.insert(name.clone()),
        Kind::Starred(inner) => names_of_target(inner, names),
        Kind::Tuple(parts) | Kind::List(parts) => parts.iter().for_each(|part| names_of_target(part, names)),
        _ => {}
    }
}

/// The items of a display, or the arguments of a call, each with whether it is starred.
struct Row(Vec<(Operand, bool)>);

impl Row {
    fn get(&self, frame: &Rc<Frame>) -> Res<crate::value::Items> {
        let mut items = crate::value::Items::with_capacity(self.0.len())?;
        for (operand, is_starred) in &self.0 {
            let value = operand.get(frame)?;
            if *is_starred { items.extend(&value.collect()?)? } else { items.push(value)? }
        }
        Ok(items)
    }
}
