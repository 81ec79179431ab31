//! Statements and blocks.

use std::{cell::RefCell, mem, rc::Rc};

use planwire_python_syntax::tree::{Expr, Handler, Line, Name, Statement};

use super::{Compiler, Operand};
use crate::{
    library,
    meter::charge,
    value::{Cause, Class, Exception, Fault, Frame, Res, Value},
};

enum Flow {
    Next,
    Continue,
    Break,
    Return(Value),
}

type Action = Box<dyn Fn(&Rc<Frame>) -> Res<Flow>>;

/// Each statement with its price and its line.
pub struct Block(Vec<(Action, usize, usize)>);

impl Block {
    /// Gives what it returns.
    pub fn run(&self, frame: &Rc<Frame>) -> Res {
        Ok(if let Flow::Return(value) = self.flow(frame)? { value } else { Value::None })
    }

    #[inline]
    fn flow(&self, frame: &Rc<Frame>) -> Res<Flow> {
        for (action, price, line) in &self.0 {
            charge(*price)?;
            match action(frame) {
                Ok(Flow::Next) => {}
                other => return other.map_err(|fault| fault.at(*line)),
            }
        }
        Ok(Flow::Next)
    }

    /// Runs it for as long as `proceed` says.
    #[inline]
    fn repeat(&self, frame: &Rc<Frame>, price: usize, mut proceed: impl FnMut() -> Res<bool>) -> Res<Flow> {
        while proceed()? {
            charge(price)?;
            match self.flow(frame)? {
                Flow::Next | Flow::Continue => {}
                Flow::Break => break,
                returned @ Flow::Return(_) => return Ok(returned),
            }
        }
        Ok(Flow::Next)
    }
}

thread_local! {
    /// What a bare `raise` raises.
    static HANDLED: RefCell<Option<Rc<Exception>>> = const { RefCell::new(None) };
}

fn simple(action: impl Fn(&Rc<Frame>) -> Res<()> + 'static) -> Action {
    Box::new(move |frame| action(frame).map(|()| Flow::Next))
}

impl Compiler {
    pub fn block(&mut self, lines: &[Line]) -> Res<Block> {
        let statement = |line: &Line| {
            let nodes = self.nodes;
            let action = self.nested(|this| this.statement(line))?;
            Ok((action, mem::replace(&mut self.nodes, nodes) - nodes, self.line(&line.span)))
        };
        lines.iter().map(statement).collect::<Res<_>>().map(Block)
    }

    fn optional(&mut self, expr: Option<&Expr>) -> Res<Option<Operand>> {
        expr.map(|expr| self.operand(expr)).transpose()
    }

    fn statement(&mut self, line: &Line) -> Res<Action> {
        match &line.statement {
            Statement::If { test, body, otherwise } => {
                let (test, body, otherwise) = (self.operand(test)?, self.block(body)?, self.block(otherwise)?);
                Ok(Box::new(move |frame| if test.is_true(frame)? { &body } else { &otherwise }.flow(frame)))
            }
            Statement::For { target, over, body } => {
                let (over, nodes) = (self.operand(over)?, self.nodes);
                let (target, price, body) = (self.target(target)?, self.nodes - nodes, self.block(body)?);
                Ok(Box::new(move |frame| {
                    let mut items = over.get(frame)?.iterate()?;
                    body.repeat(frame, price, || {
                        items.next()?.map_or(Ok(false), |it| target.assign(frame, it).map(|()| true))
                    })
                }))
            }
            Statement::While { test, body } => {
                let nodes = self.nodes;
                let (test, price, body) = (self.operand(test)?, self.nodes - nodes, self.block(body)?);
                Ok(Box::new(move |frame| body.repeat(frame, price, || test.is_true(frame))))
            }
            Statement::Try { body, handlers, otherwise } => self.attempt(body, handlers, otherwise),
            Statement::Def { name, parameters, body } => {
                let (function, slot) = (self.def(&line.span, &name.text, parameters, body)?, self.bind(&name.text));
                Ok(simple(move |frame| function(frame).map(|function| frame.set(slot, function))))
            }
            other => self.blockless(other),
        }
    }

    fn blockless(&mut self, statement: &Statement) -> Res<Action> {
        Ok(match statement {
            Statement::Expression(expr) => {
                let expr = self.operand(expr)?;
                simple(move |frame| expr.get(frame).map(drop))
            }
            Statement::Assign { targets, value } => {
                let value = self.operand(value)?;
                let targets = targets.iter().map(|target| self.target(target)).collect::<Res<Vec<_>>>()?;
                simple(move |frame| match (value.get(frame)?, &targets[..]) {
                    (value, [only]) => only.assign(frame, value),
                    (value, all) => all.iter().try_for_each(|target| target.assign(frame, value.clone())),
                })
            }
            Statement::Update { target, operator, value } => {
                let current = target.name().map_or(Operand::Constant(Value::None), |name| self.variable(name, 0));
                let (target, operator, value) = (self.target(target)?, *operator, self.operand(value)?);
                simple(move |frame| target.update(frame, &current, operator, &value))
            }
            Statement::Delete(targets) => {
                let targets = targets.iter().map(|target| self.target(target)).collect::<Res<Vec<_>>>()?;
                simple(move |frame| targets.iter().try_for_each(|target| target.delete(frame)))
            }
            Statement::Import(imports) => self.import(imports)?,
            Statement::Return(value) => {
                let value = self.optional(value.as_ref())?.unwrap_or(Operand::Constant(Value::None));
                Box::new(move |frame| value.get(frame).map(Flow::Return))
            }
            Statement::Raise(value) => {
                let value = self.optional(value.as_ref())?;
                simple(move |frame| raise(value.as_ref().map(|value| value.get(frame)).transpose()?))
            }
            Statement::Assert { test, message } => {
                let (test, message) = (self.operand(test)?, self.optional(message.as_ref())?);
                simple(move |frame| {
                    if test.is_true(frame)? {
                        return Ok(());
                    }
                    let arguments = message.iter().map(|message| message.get(frame)).collect::<Res<_>>()?;
                    Err(Exception::new(Class::AssertionError, arguments).into())
                })
            }
            Statement::Continue => Box::new(|_| Ok(Flow::Continue)),
            Statement::Break => Box::new(|_| Ok(Flow::Break)),
            _ => Box::new(|_| Ok(Flow::Next)),
        })
    }

    fn import(&mut self, imports: &[(Name, String)]) -> Res<Action> {
        let bound = imports.iter().map(|(name, path)| Ok((self.bind(&name.text), library::imported(path)?)));
        let bound = bound.collect::<Res<Vec<_>>>()?;
        self.nodes += bound.len();
        Ok(simple(move |frame| {
            bound.iter().for_each(|(slot, value)| frame.set(*slot, value.clone()));
            Ok(())
        }))
    }

    fn attempt(&mut self, body: &[Line], handlers: &[Handler], otherwise: &[Line]) -> Res<Action> {
        let (body, mut compiled) = (self.block(body)?, Vec::new());
        for Handler { catches, name, body, .. } in handlers {
            let slot = name.as_ref().map(|name| self.bind(&name.text));
            compiled.push((self.optional(catches.as_ref())?, slot, self.block(body)?));
        }
        let otherwise = self.block(otherwise)?;
        Ok(Box::new(move |frame| {
            let fault = match body.flow(frame) {
                Ok(Flow::Next) => return otherwise.flow(frame),
                Ok(flow) => return Ok(flow),
                Err(fault) => fault,
            };
            let Some(exception) = fault.exception() else { return Err(fault) };
            charge(40)?;
            for (catches, slot, body) in &compiled {
                if catches.as_ref().map_or(Ok(true), |it| is_caught(exception.class, &it.get(frame)?))? {
                    slot.inspect(|slot| frame.set(*slot, Value::Exception(exception.clone())));
                    let outer = HANDLED.replace(Some(exception.clone()));
                    let flow = body.flow(frame);
                    HANDLED.set(outer);
                    slot.inspect(|slot| frame.set(*slot, Value::Absent));
                    return flow;
                }
            }
            Err(fault)
        }))
    }
}

fn is_caught(class: Class, catches: &Value) -> Res<bool> {
    let by = |catches: &Value| match catches {
        Value::Class(base) if base.is_a(Class::BaseException) => Ok(class.is_a(*base)),
        _ => raise!(TypeError, "catching classes that do not inherit from BaseException is not allowed"),
    };
    match catches {
        Value::Tuple(all) => all.read().iter().try_fold(false, |is_caught, one| Ok(is_caught | by(one)?)),
        one => by(one),
    }
}

fn raise(value: Option<Value>) -> Res<()> {
    Err(match value.or_else(|| HANDLED.with_borrow(Clone::clone).map(Value::Exception)) {
        Some(Value::Exception(exception)) => Cause::Raised(exception).into(),
        Some(Value::Class(class)) if class.is_a(Class::BaseException) => Exception::new(class, Vec::new()).into(),
        Some(_) => Fault::new(Class::TypeError, "exceptions must derive from BaseException".into()),
        None => Fault::new(Class::RuntimeError, "No active exception to reraise".into()),
    })
}
