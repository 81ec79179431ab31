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
    value::{Frame, Res, Value},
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

/// A part of the code that gives a value. Variables and constants are read with no call.
enum Operand {
    Constant(Value),
    /// With the code for when it is unbound.
    Variable(Place, Code),
    Computed(Code),
}

impl Operand {
    #[inline]
    fn get(&self, frame: &Rc<Frame>) -> Res {
        match self {
            Self::Constant(value) => Ok(value.clone()),
            Self::Variable(place, unbound) => match frame.up(place.hops).get(place.slot) {
                Value::Absent => unbound(frame),
                value => Ok(value),
            },
            Self::Computed(code) => code(frame),
        }
    }

    /// Lends the value of a variable, unless reading from it may run code, as a `defaultdict` does, which could assign.
    #[inline]
    fn with<T>(&self, frame: &Rc<Frame>, work: impl FnOnce(&Value) -> Res<T>) -> Res<T> {
        if let Self::Variable(place, _) = self
            && let Some(value) = frame.up(place.hops).slots.borrow().get(place.slot)
            && matches!(value, Value::Dict(dict) if dict.factory.is_none())
        {
            return work(value);
        }
        work(&self.get(frame)?)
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
