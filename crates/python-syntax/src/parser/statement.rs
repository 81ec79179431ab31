//! Statements and their blocks.

use ruff_python_ast::{self as ast, Expr as Ruff, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::Reader;
use super::expression::{NO_ASYNC, operator};
use crate::tree::{Expr, Handler, Line, Name, Statement};
use crate::vocabulary::{IGNORED_MODULES, MODULES, instead_of, members_of};

impl Reader<'_> {
    pub(super) fn block(&mut self, given: &[Stmt]) -> Vec<Line> {
        given.iter().map(|line| self.line(line)).collect()
    }

    fn line(&mut self, given: &Stmt) -> Line {
        let read = self.nested(given.range(), 1, |reader| reader.statement(given)).unwrap_or(Ok(Statement::Pass));
        let statement = read.unwrap_or_else(|message| {
            self.refuse(given.range(), message);
            Statement::Pass
        });
        Line { span: self.span(given.range()), statement }
    }

    fn body(&mut self, given: &[Stmt], is_in_loop: bool) -> Vec<Line> {
        let outside = std::mem::replace(&mut self.is_in_loop, is_in_loop);
        let body = self.block(given);
        self.is_in_loop = outside;
        body
    }

    fn optional(&mut self, given: Option<&Ruff>) -> Option<Expr> {
        given.map(|it| self.expression(it))
    }

    fn statement(&mut self, given: &Stmt) -> Result<Statement, &'static str> {
        const NO_ELSE: &str = "A loop cannot have an `else`. Set a flag before `break`, and test it after the loop.";
        Ok(match given {
            Stmt::Pass(_) => Statement::Pass,
            Stmt::Expr(it) if it.value.is_ellipsis_literal_expr() => Statement::Pass,
            Stmt::Expr(it) => Statement::Expression(self.expression(&it.value)),
            Stmt::Assign(it) => self.assignment(&it.targets, &it.value),
            Stmt::AnnAssign(it) => match &it.value {
                Some(value) => self.assignment(std::slice::from_ref(&it.target), value),
                None => Statement::Pass,
            },
            Stmt::AugAssign(it) => Statement::Update {
                target: self.target(&it.target),
                operator: operator(it.op)?,
                value: self.expression(&it.value),
            },
            Stmt::Delete(it) if it.targets.iter().all(|it| it.is_subscript_expr() || it.is_attribute_expr()) => {
                Statement::Delete(it.targets.iter().map(|target| self.expression(target)).collect())
            }
            Stmt::Delete(_) => {
                return Err("`del` removes only a key or an item, as in `del row[\"id\"]`. Remove this.");
            }
            Stmt::If(it) => self.branch(&it.test, &it.body, &it.elif_else_clauses, it.range()),
            Stmt::For(it) if it.is_async => return Err(NO_ASYNC),
            Stmt::For(it) if !it.orelse.is_empty() => return Err(NO_ELSE),
            Stmt::While(it) if !it.orelse.is_empty() => return Err(NO_ELSE),
            Stmt::For(it) => Statement::For {
                target: self.target(&it.target),
                over: self.expression(&it.iter),
                body: self.body(&it.body, true),
            },
            Stmt::While(it) => Statement::While { test: self.expression(&it.test), body: self.body(&it.body, true) },
            Stmt::Break(_) if self.is_in_loop => Statement::Break,
            Stmt::Continue(_) if self.is_in_loop => Statement::Continue,
            Stmt::Break(_) | Stmt::Continue(_) => {
                return Err("`break` and `continue` stand only inside a loop. To stop here, write `return`.");
            }
            Stmt::Try(it) => self.attempt(it)?,
            Stmt::FunctionDef(it) => self.function(it)?,
            Stmt::Return(it) => Statement::Return(self.optional(it.value.as_deref())),
            // A cause shows only in a traceback, so one that computes nothing can be left out.
            Stmt::Raise(it) if it.cause.as_ref().is_none_or(|it| it.is_name_expr() || it.is_none_literal_expr()) => {
                Statement::Raise(self.optional(it.exc.as_deref()))
            }
            Stmt::Raise(_) => return Err("A plan keeps no cause of an error. Remove `from` and what follows it."),
            Stmt::Assert(it) => {
                Statement::Assert { test: self.expression(&it.test), message: self.optional(it.msg.as_deref()) }
            }
            Stmt::Import(it) => Statement::Import(it.names.iter().filter_map(|it| self.module(it)).collect()),
            Stmt::ImportFrom(it) => Statement::Import(self.members(it)),
            Stmt::ClassDef(_) => {
                return Err("A plan has no `class`. Keep the data in a dict, and the code in a `def`.");
            }
            Stmt::With(_) => return Err("A plan has no `with`. Assign the value with `=`, and use it."),
            Stmt::Match(_) => return Err("A plan has no `match`. Write `if`, `elif` and `else`."),
            Stmt::Global(_) | Stmt::Nonlocal(_) => {
                return Err("A plan has no `global` or `nonlocal`. Pass the value in, and `return` the new one.");
            }
            Stmt::TypeAlias(_) | Stmt::IpyEscapeCommand(_) => return Err("A plan has no such statement. Remove it."),
        })
    }

    fn assignment(&mut self, targets: &[Ruff], value: &Ruff) -> Statement {
        Statement::Assign { targets: targets.iter().map(|it| self.target(it)).collect(), value: self.expression(value) }
    }

    fn branch(&mut self, test: &Ruff, body: &[Stmt], rest: &[ast::ElifElseClause], whole: TextRange) -> Statement {
        let (test, body) = (self.expression(test), self.block(body));
        let otherwise = match rest {
            [] => Vec::new(),
            [next @ ast::ElifElseClause { test: Some(test), .. }, rest @ ..] => {
                let span = self.span(TextRange::new(next.start(), whole.end()));
                let inner = self.nested(next.range(), 1, |reader| reader.branch(test, &next.body, rest, whole));
                inner.map(|statement| Line { span, statement }).into_iter().collect()
            }
            [last, ..] => self.block(&last.body),
        };
        Statement::If { test, body, otherwise }
    }

    fn attempt(&mut self, given: &ast::StmtTry) -> Result<Statement, &'static str> {
        if given.is_star {
            return Err("A plan has no `except*`. Write `except`.");
        }
        if !given.finalbody.is_empty() {
            return Err("A plan has no `finally`. Catch the error with `except`, and put those lines after the `try`.");
        }
        let (body, mut handlers) = (self.block(&given.body), Vec::new());
        for (index, ast::ExceptHandler::ExceptHandler(handler)) in given.handlers.iter().enumerate() {
            let is_named = |it: &Ruff| it.as_attribute_expr().map_or(it, |it| &it.value).is_name_expr();
            match handler.type_.as_deref() {
                None if index + 1 < given.handlers.len() => {
                    self.reject(handler.range(), "A bare `except:` catches everything. Put it last.");
                }
                Some(Ruff::Tuple(all)) if all.elts.iter().all(is_named) => {}
                Some(other) if !is_named(other) => {
                    self.refuse(other.range(), "Name the errors to catch, as in `except (KeyError, ValueError):`.");
                }
                _ => {}
            }
            handlers.push(Handler {
                span: self.span(handler.range()),
                catches: self.optional(handler.type_.as_deref()),
                name: handler.name.as_ref().map(|name| self.name(name)),
                body: self.block(&handler.body),
            });
        }
        Ok(Statement::Try { body, handlers, otherwise: self.block(&given.orelse) })
    }

    fn function(&mut self, given: &ast::StmtFunctionDef) -> Result<Statement, &'static str> {
        if given.is_async {
            return Err(NO_ASYNC);
        }
        if !given.decorator_list.is_empty() {
            return Err("A plan has no decorators. Remove this, and call the function plainly.");
        }
        let parameters = self.parameters(&given.parameters);
        Ok(Statement::Def { name: self.name(&given.name), parameters, body: self.body(&given.body, false) })
    }

    fn bound_by(&self, alias: &ast::Alias) -> Name {
        self.name(alias.asname.as_ref().unwrap_or(&alias.name))
    }

    fn module(&mut self, alias: &ast::Alias) -> Option<(Name, String)> {
        self.offered_by(&alias.name, alias.range())?;
        Some((self.bound_by(alias), alias.name.to_string()))
    }

    /// `None` for a module that binds nothing, or that is refused.
    fn offered_by(&mut self, module: &str, range: TextRange) -> Option<&'static [&'static str]> {
        let members = members_of(module);
        if members.is_none() && !IGNORED_MODULES.contains(&module) {
            let all = || format!("It has {}.", listed(MODULES.iter().map(|(name, _)| *name)));
            let advice = module.split('.').next().and_then(instead_of).map_or_else(all, str::to_owned);
            self.refuse(range, &format!("A plan has no module `{module}`. {advice}"));
        }
        members
    }

    fn members(&mut self, given: &ast::StmtImportFrom) -> Vec<(Name, String)> {
        let module = ".".repeat(given.level as usize) + given.module.as_ref().map_or("", |name| name.as_str());
        let Some(members) = self.offered_by(&module, given.range()) else { return Vec::new() };
        let mut bound = Vec::new();
        for alias in &given.names {
            let name = alias.name.as_str();
            if members.contains(&name) {
                bound.push((self.bound_by(alias), format!("{module}.{name}")));
            } else if name == "*" {
                self.refuse(alias.range(), &format!("A plan has no `import *`. Write `import {module}`."));
            } else {
                let all = listed(members.iter().copied());
                self.refuse(alias.range(), &format!("In a plan, `{module}` has no `{name}`. It has {all}."));
            }
        }
        bound
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
