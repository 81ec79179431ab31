//! `def` and `lambda`.

use std::{mem, rc::Rc};

use indexmap::IndexSet;
use planwire_python_syntax::tree::{Expr, Form, Kind, Line, Parameter, Span, Statement};

use super::{Code, Compiler, Row, Scope, names_of_target, parse};
use crate::{
    meter::charge,
    value::{Definition, Function, Res, Value},
};

#[derive(Clone, Copy)]
enum Body<'a> {
    Lines(&'a str, &'a [Line]),
    Lambda(&'a Expr),
}

impl Compiler {
    pub(super) fn lambda(&mut self, span: &Span, parameters: &[Parameter], body: &Expr) -> Res<Code> {
        self.function(span, parameters, Body::Lambda(body))
    }

    pub(super) fn def(&mut self, span: &Span, name: &str, parameters: &[Parameter], body: &[Line]) -> Res<Code> {
        self.function(span, parameters, Body::Lines(name, body))
    }

    /// Compiles the text of another job's function against this job's globals.
    pub fn restore(&mut self, source: &str) -> Res<Rc<Definition>> {
        let program = parse(source, if source.starts_with("lambda") { Form::Value } else { Form::Lines })?;
        (self.source, self.line_starts) = (source.to_owned(), Vec::new());
        match program.body.first().map(|line| (&line.span, &line.statement)) {
            Some((span, Statement::Def { name, parameters, body })) => {
                self.definition(span, parameters, Body::Lines(&name.text, body))
            }
            Some((_, Statement::Expression(Expr { span, kind: Kind::Lambda(parameters, body) }))) => {
                self.definition(span, parameters, Body::Lambda(body))
            }
            _ => unsupported!("A stored function is damaged. Run the workflow again from its start."),
        }
    }

    fn function(&mut self, span: &Span, parameters: &[Parameter], body: Body<'_>) -> Res<Code> {
        let defaults = parameters.iter().flat_map(|it| &it.default).map(|it| Ok((self.operand(it)?, false)));
        let defaults = Row(defaults.collect::<Res<_>>()?);
        let definition = self.definition(span, parameters, body)?;
        self.nodes += 8;
        Ok(Box::new(move |frame| {
            let (definition, defaults) = (definition.clone(), defaults.get(frame)?);
            Ok(Value::Function(Rc::new(Function { definition, defaults, frame: frame.captured() })))
        }))
    }

    fn definition(&mut self, span: &Span, parameters: &[Parameter], body: Body<'_>) -> Res<Rc<Definition>> {
        let mut names: IndexSet<_> = parameters.iter().map(|it| it.name.text.clone()).collect();
        if let Body::Lines(_, lines) = body {
            names_of_block(lines, &mut names);
        }
        let (nodes, deepest) = (self.nodes, mem::replace(&mut self.deepest, self.depth));
        self.scopes.push(Scope { names, captures: false });
        let (name, body): (_, Code) = match body {
            Body::Lines(name, lines) => {
                let block = self.block(lines)?;
                (name, Box::new(move |frame| block.run(frame)))
            }
            Body::Lambda(body) => {
                let (body, price) = (self.operand(body)?, self.nodes - nodes);
                let run = move |frame: &_| {
                    charge(price)?;
                    body.get(frame)
                };
                ("<lambda>", Box::new(run))
            }
        };
        let scope = self.scopes.pop().unwrap_or_default();
        self.nodes = nodes;
        Ok(Rc::new(Definition {
            name: name.to_owned(),
            parameters: parameters.iter().map(|it| it.name.text.as_str().into()).collect(),
            slots: scope.names.len().max(parameters.len()),
            depth: mem::replace(&mut self.deepest, deepest) - self.depth,
            body,
            source: self.source.get(span.clone()).filter(|_| !scope.captures).map(str::to_owned),
        }))
    }
}

fn names_of_block(lines: &[Line], names: &mut IndexSet<String>) {
    for line in lines {
        match &line.statement {
            Statement::Assign { targets, .. } => targets.iter().for_each(|target| names_of_target(target, names)),
            Statement::Update { target, .. } | Statement::For { target, .. } => names_of_target(target, names),
            Statement::Try { handlers, .. } => {
                names.extend(handlers.iter().flat_map(|it| &it.name).map(|it| it.text.clone()))
            }
            Statement::Import(imports) => names.extend(imports.iter().map(|(name, _)| name.text.clone())),
            Statement::Def { name, .. } => {
                names.insert(name.text.clone());
                continue;
            }
            _ => {}
        }
        line.blocks().into_iter().for_each(|block| names_of_block(block, names));
    }
}
