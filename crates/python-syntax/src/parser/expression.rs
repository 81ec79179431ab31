//! Expressions and targets.

use std::collections::HashSet;

use ruff_python_ast::{self as ast, Expr as Ruff};
use ruff_text_size::{Ranged, TextRange};

use super::{Reader, wording};
use crate::tree::{Clause, Collection, Comparison, Expr, Kind, Operator, Parameter, Unary};

pub(super) const NO_ASYNC: &str =
    "A plan has no `async` or `await`. Call the tool plainly: calls that do not depend on each other run at once.";

impl Reader<'_> {
    pub(super) fn expression(&mut self, given: &Ruff) -> Expr {
        self.located(given, |reader| {
            reader.kind(given).unwrap_or_else(|message| {
                reader.refuse(given.range(), message);
                Kind::None
            })
        })
    }

    fn located(&mut self, given: &Ruff, read: impl FnOnce(&mut Self) -> Kind) -> Expr {
        Expr { span: self.span(given.range()), kind: self.nested(given.range(), 1, read).unwrap_or(Kind::None) }
    }

    fn boxed(&mut self, given: &Ruff) -> Box<Expr> {
        Box::new(self.expression(given))
    }

    /// The items of a display or a call, which may be starred.
    fn items(&mut self, given: &[Ruff]) -> Vec<Expr> {
        let item = |item: &Ruff| match item {
            Ruff::Starred(starred) => self.located(item, |reader| Kind::Starred(reader.boxed(&starred.value))),
            _ => self.expression(item),
        };
        given.iter().map(item).collect()
    }

    fn kind(&mut self, given: &Ruff) -> Result<Kind, &'static str> {
        Ok(match given {
            Ruff::NoneLiteral(_) => Kind::None,
            Ruff::BooleanLiteral(it) => Kind::Bool(it.value),
            Ruff::NumberLiteral(it) => self.number(it)?,
            Ruff::StringLiteral(it) => Kind::Text(self.text(it.value.to_str(), it.range())),
            Ruff::BytesLiteral(it) => Kind::Bytes(it.value.bytes().collect()),
            Ruff::FString(it) => Kind::Format(self.f_string(it)),
            Ruff::Name(it) => Kind::Name(it.id.to_string()),
            Ruff::Attribute(it) => self.attribute(it),
            Ruff::Subscript(it) => Kind::Subscript(self.boxed(&it.value), Box::new(self.index(&it.slice))),
            Ruff::List(it) => Kind::List(self.items(&it.elts)),
            Ruff::Tuple(it) => Kind::Tuple(self.items(&it.elts)),
            Ruff::Set(it) => Kind::Set(self.items(&it.elts)),
            Ruff::Dict(it) => Kind::Dict(it.items.iter().map(|entry| self.entry(entry)).collect()),
            Ruff::UnaryOp(it) => Kind::Unary(unary(it.op), self.boxed(&it.operand)),
            Ruff::BinOp(it) => Kind::Binary(self.boxed(&it.left), operator(it.op)?, self.boxed(&it.right)),
            Ruff::BoolOp(it) if it.op.is_and() => Kind::And(self.items(&it.values)),
            Ruff::BoolOp(it) => Kind::Or(self.items(&it.values)),
            Ruff::Compare(it) => {
                let mut operands = self.items(&it.operands).into_iter();
                let first = operands.next().ok_or("A value is missing here.")?;
                Kind::Compare(Box::new(first), it.ops.iter().copied().map(comparison).zip(operands).collect())
            }
            Ruff::If(it) => Kind::Conditional {
                test: self.boxed(&it.test),
                then: self.boxed(&it.body),
                otherwise: self.boxed(&it.orelse),
            },
            Ruff::Call(it) => self.call(it),
            Ruff::Lambda(it) => {
                let parameters = it.parameters.as_ref().map(|all| self.parameters(all));
                Kind::Lambda(parameters.unwrap_or_default(), self.boxed(&it.body))
            }
            Ruff::ListComp(it) => self.comprehension(Collection::List, None, &it.elt, &it.generators),
            Ruff::SetComp(it) => self.comprehension(Collection::Set, None, &it.elt, &it.generators),
            Ruff::Generator(it) => self.comprehension(Collection::Generator, None, &it.elt, &it.generators),
            Ruff::DictComp(it) => self.comprehension(Collection::Dict, it.key.as_deref(), &it.value, &it.generators),
            Ruff::Starred(_) => return Err("A `*` cannot stand here. Write `[*items]` or `list(items)`."),
            Ruff::Slice(_) => return Err("A slice must be the whole index. Write `rows[1:]`, and index each row."),
            Ruff::Named(_) => return Err("A plan has no `:=`. Assign the value on a line of its own, with `=`."),
            Ruff::Await(_) => return Err(NO_ASYNC),
            Ruff::Yield(_) | Ruff::YieldFrom(_) => {
                return Err("A plan has no `yield`. Append the values to a list, and `return` it.");
            }
            Ruff::EllipsisLiteral(_) => return Err("`...` is no value. Write the value itself, or `None`."),
            Ruff::TString(_) | Ruff::IpyEscapeCommand(_) => return Err("A plan has no such text. Write `f\"…\"`."),
        })
    }

    fn entry(&mut self, entry: &ast::DictItem) -> (Option<Expr>, Expr) {
        (entry.key.as_ref().map(|key| self.expression(key)), self.expression(&entry.value))
    }

    fn attribute(&mut self, given: &ast::ExprAttribute) -> Kind {
        let name = self.name(&given.attr);
        if name.text.starts_with("__") && name.text.ends_with("__") && name.text != "__name__" {
            let text = &name.text;
            let message = format!("A plan cannot reach Python's `.{text}`. For a key, write `[\"{text}\"]`.");
            self.refuse(given.attr.range(), &message);
        }
        Kind::Attribute(self.boxed(&given.value), name)
    }

    fn index(&mut self, given: &Ruff) -> Expr {
        let Ruff::Slice(slice) = given else { return self.expression(given) };
        let bounds = [&slice.lower, &slice.upper, &slice.step];
        self.located(given, |reader| Kind::Slice(bounds.map(|bound| bound.as_ref().map(|it| reader.boxed(it)))))
    }

    fn call(&mut self, given: &ast::ExprCall) -> Kind {
        let (function, arguments) = (self.boxed(&given.func), self.items(&given.arguments.args));
        let (mut keywords, mut seen) = (Vec::new(), HashSet::new());
        for keyword in &given.arguments.keywords {
            if let Some(name) = keyword.arg.as_ref().filter(|name| !seen.insert(name.as_str())) {
                self.reject(name.range(), &format!("The argument `{name}` is given twice. Remove one."));
            }
            keywords.push((keyword.arg.as_ref().map(|name| self.name(name)), self.expression(&keyword.value)));
        }
        Kind::Call { function, arguments, keywords }
    }

    pub(super) fn parameters(&mut self, given: &ast::Parameters) -> Vec<Parameter> {
        if given.vararg.is_some() || given.kwarg.is_some() {
            let message =
                "A function cannot take `*args` or `**kwargs`. Name each parameter, or take a list or a dict.";
            self.refuse(given.range(), message);
        } else if !given.posonlyargs.is_empty() || !given.kwonlyargs.is_empty() {
            self.refuse(given.range(), "A plan has no `/` or `*` among parameters. Remove it.");
        }
        let (mut parameters, mut seen) = (Vec::new(), HashSet::new());
        for ast::ParameterWithDefault { parameter: ast::Parameter { name, .. }, default, .. } in &given.args {
            if !seen.insert(name.as_str()) {
                self.reject(name.range(), &format!("Two parameters are called `{name}`. Rename one."));
            }
            parameters
                .push(Parameter { name: self.name(name), default: default.as_ref().map(|it| self.expression(it)) });
        }
        parameters
    }

    /// Each clause is a loop within the last, and so counts as a level.
    fn comprehension(
        &mut self,
        makes: Collection,
        key: Option<&Ruff>,
        element: &Ruff,
        all: &[ast::Comprehension],
    ) -> Kind {
        let read = |reader: &mut Self| {
            let clauses = all.iter().map(|clause| reader.clause(clause)).collect();
            Kind::Comprehension {
                makes,
                key: key.map(|key| reader.boxed(key)),
                element: reader.boxed(element),
                clauses,
            }
        };
        self.nested(element.range(), all.len(), read).unwrap_or(Kind::None)
    }

    fn clause(&mut self, given: &ast::Comprehension) -> Clause {
        if given.is_async {
            self.refuse(given.range(), NO_ASYNC);
        }
        Clause { target: self.target(&given.target), over: self.expression(&given.iter), tests: self.items(&given.ifs) }
    }

    pub(super) fn target(&mut self, given: &Ruff) -> Expr {
        self.check_target(given.range(), given, 0);
        self.expression(given)
    }

    fn check_target(&mut self, range: TextRange, given: &Ruff, depth: usize) {
        let items = match given {
            Ruff::Tuple(tuple) => &tuple.elts,
            Ruff::List(list) => &list.elts,
            Ruff::Name(_) | Ruff::Attribute(_) | Ruff::Subscript(_) => return,
            _ => return self.reject(range, wording::NO_TARGET),
        };
        if items.iter().filter(|item| item.is_starred_expr()).count() > 1 {
            self.reject(range, "Only one name can take the rest with `*`. Remove the other `*`.");
        }
        for item in items.iter().filter(|_| depth < super::DEEPEST) {
            self.check_target(item.range(), item.as_starred_expr().map_or(item, |it| &it.value), depth + 1);
        }
    }
}

fn unary(given: ast::UnaryOp) -> Unary {
    match given {
        ast::UnaryOp::Not => Unary::Not,
        ast::UnaryOp::USub => Unary::Minus,
        ast::UnaryOp::UAdd => Unary::Plus,
        ast::UnaryOp::Invert => Unary::Invert,
    }
}

pub(super) fn operator(given: ast::Operator) -> Result<Operator, &'static str> {
    Ok(match given {
        ast::Operator::Add => Operator::Add,
        ast::Operator::Sub => Operator::Subtract,
        ast::Operator::Mult => Operator::Multiply,
        ast::Operator::Div => Operator::Divide,
        ast::Operator::FloorDiv => Operator::FloorDivide,
        ast::Operator::Mod => Operator::Modulo,
        ast::Operator::Pow => Operator::Power,
        ast::Operator::BitOr => Operator::BitOr,
        ast::Operator::BitAnd => Operator::BitAnd,
        ast::Operator::BitXor => Operator::BitXor,
        ast::Operator::LShift => Operator::ShiftLeft,
        ast::Operator::RShift => Operator::ShiftRight,
        ast::Operator::MatMult => return Err("A plan has no `@`. Write `sum(a * b for a, b in zip(xs, ys))`."),
    })
}

fn comparison(given: ast::CmpOp) -> Comparison {
    match given {
        ast::CmpOp::Eq => Comparison::Equal,
        ast::CmpOp::NotEq => Comparison::NotEqual,
        ast::CmpOp::Lt => Comparison::Less,
        ast::CmpOp::LtE => Comparison::LessOrEqual,
        ast::CmpOp::Gt => Comparison::Greater,
        ast::CmpOp::GtE => Comparison::GreaterOrEqual,
        ast::CmpOp::In => Comparison::In,
        ast::CmpOp::NotIn => Comparison::NotIn,
        ast::CmpOp::Is => Comparison::Is,
        ast::CmpOp::IsNot => Comparison::IsNot,
    }
}
