//! Comprehensions and generators.

use std::rc::Rc;

use planwire_python_syntax::tree::{Clause, Collection, Expr};

use super::{Code, Compiler, Operand, Scope, names_of_target, target::Target};
use crate::{
    meter::{charge, descend},
    value::{Class, Frame, Items, Iter, Res, Table, Value},
};

struct Loop {
    over: Operand,
    target: Target,
    tests: Vec<Operand>,
}

struct Loops {
    all: Vec<Loop>,
    slots: usize,
    /// Of one round.
    price: usize,
}

/// How far the loops have come.
struct Progress {
    frame: Rc<Frame>,
    open: Vec<Iter>,
}

impl Loops {
    /// The first loop's items come from the enclosing scope, and at once.
    fn start(&self, outer: &Rc<Frame>) -> Res<Progress> {
        charge(12 + self.slots)?;
        let open = self.all.iter().take(1).map(|first| first.over.get(outer)?.iterate()).collect::<Res<_>>()?;
        Ok(Progress { frame: Frame::new(self.slots, Some(outer)), open })
    }

    /// Binds the variables for the next element, if there is one.
    #[inline]
    fn advance(&self, Progress { frame, open }: &mut Progress) -> Res<bool> {
        'items: while let Some(items) = open.last_mut() {
            let Some(item) = items.next()? else {
                open.pop();
                continue;
            };
            charge(self.price)?;
            let current = &self.all[open.len() - 1];
            current.target.assign(frame, item)?;
            for test in &current.tests {
                if !test.is_true(frame)? {
                    continue 'items;
                }
            }
            match self.all.get(open.len()) {
                Some(inner) => open.push(inner.over.get(frame)?.iterate()?),
                None => return Ok(true),
            }
        }
        Ok(false)
    }
}

impl Compiler {
    pub(super) fn comprehension(
        &mut self,
        makes: Collection,
        key: Option<&Expr>,
        element: &Expr,
        clauses: &[Clause],
    ) -> Res<Code> {
        let mut first = clauses.first().map(|first| self.operand(&first.over)).transpose()?;
        let (mut scope, nodes, mut all) = (Scope::default(), self.nodes, Vec::new());
        let deepest = std::mem::replace(&mut self.deepest, self.depth);
        clauses.iter().for_each(|clause| names_of_target(&clause.target, &mut scope.names));
        self.scopes.push(scope);
        for Clause { target, over, tests } in clauses {
            let over = first.take().map_or_else(|| self.operand(over), Ok)?;
            let tests = tests.iter().map(|test| self.operand(test)).collect::<Res<_>>()?;
            all.push(Loop { over, target: self.target(target)?, tests });
        }
        let (key, element) = (key.map(|key| self.operand(key)).transpose()?, self.operand(element)?);
        let slots = self.scopes.pop().map_or(0, |scope| scope.names.len());
        let loops = Loops { all, slots, price: std::mem::replace(&mut self.nodes, nodes) - nodes };
        let depth = self.deepest - self.depth;
        self.deepest = self.deepest.max(deepest);
        Ok(match makes {
            Collection::Generator => generator(loops, element, depth),
            Collection::List => Box::new(move |outer| {
                let (mut progress, mut items) = (loops.start(outer)?, Items::default());
                while loops.advance(&mut progress)? {
                    items.push(element.get(&progress.frame)?)?;
                }
                Ok(Value::list(items))
            }),
            Collection::Set | Collection::Dict => Box::new(move |outer| {
                let (mut progress, mut table) = (loops.start(outer)?, Table::default());
                while loops.advance(&mut progress)? {
                    match &key {
                        Some(key) => table.insert(&key.get(&progress.frame)?, element.get(&progress.frame)?)?,
                        None => table.insert(&element.get(&progress.frame)?, Value::None)?,
                    }
                }
                Ok(Value::keyed(if key.is_some() { Class::Dict } else { Class::Set }, table))
            }),
        })
    }
}

fn generator(loops: Loops, element: Operand, depth: usize) -> Code {
    let shared = Rc::new((loops, element));
    Box::new(move |outer| {
        let (shared, mut progress) = (shared.clone(), shared.0.start(outer)?);
        progress.frame.captured();
        Ok(Value::lazy(Class::Generator, move || {
            let (_descent, (loops, element)) = (descend(depth)?, &*shared);
            let next =
                loops.advance(&mut progress).and_then(|has| has.then(|| element.get(&progress.frame)).transpose());
            next.or_else(|fault| {
                progress.open.clear();
                if fault.is(Class::StopIteration) {
                    raise!(RuntimeError, "generator raised StopIteration")
                } else {
                    Err(fault)
                }
            })
        }))
    })
}
