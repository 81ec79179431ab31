//! Calls, and the plan's own functions, whose bodies are typed anew for each call.

use std::mem::replace;

use planwire_python_syntax::tree::{Expr, Kind, Line, Name, Parameter, Span};

use super::report::{closest, quoted};
use super::scope::Scope;
use super::{Call, Checker, Frame, Site, Typed};
use crate::Fault;
use crate::sort::{DICT, Sort, Wanted};
use crate::types::{Absence, Atom, Step, Type};

#[derive(Clone)]
pub(super) struct Closure<'a> {
    name: &'a str,
    parameters: &'a [Parameter],
    defaults: Vec<Option<Type<'a>>>,
    body: &'a [Line],
    /// That of a `lambda`.
    result: Option<&'a Expr>,
    /// The frame that made it, and its variables at that time, for when that frame has ended.
    home: usize,
    scope: Scope<'a>,
}

impl<'a> Checker<'a> {
    pub(super) fn closure(
        &mut self,
        span: &Span,
        name: &'a str,
        parameters: &'a [Parameter],
        body: &'a [Line],
        result: Option<&'a Expr>,
    ) -> Type<'a> {
        let defaults = parameters.iter().map(|it| it.default.as_ref().map(|it| self.value(it).softened())).collect();
        let closure = Closure { name, parameters, defaults, body, result, home: self.frame.id, scope: self.snapshot() };
        let id = self.site(span, Site::Closure, self.closures.len());
        match self.closures.get_mut(id) {
            Some(old) => *old = closure,
            None => self.closures.push(closure),
        }
        Atom::Closure(id).into()
    }

    /// Begins the frame of a call to a closure, or of a comprehension.
    pub(super) fn enter(&mut self, span: &Span, scope: Scope<'a>, closure: Option<usize>) {
        let fresh = self.sites.len() + 1;
        let id = self.site(span, Site::Frame, fresh);
        let call = closure.map(|closure| (closure, id));
        self.calls.extend(call.filter(|_| id == fresh));
        let conditions = if call.is_some() { 0 } else { self.frame.conditions };
        let frame = Frame { id, call: call.or(self.frame.call), conditions, ..Frame::default() };
        self.outer.push((replace(&mut self.frame, frame), replace(&mut self.scope, scope)));
    }

    pub(super) fn leave(&mut self) {
        (self.frame, self.scope) = self.outer.pop().unwrap_or_default();
    }

    pub(super) fn call(
        &mut self,
        at: &'a Expr,
        function: &'a Expr,
        arguments: &'a [Expr],
        keywords: &'a [(Option<Name>, Expr)],
    ) -> Type<'a> {
        let method = if let Kind::Attribute(owner, name) = &function.kind { Some((&**owner, name)) } else { None };
        let callee = self.typed(method.map_or(function, |(owner, _)| owner));
        let mut call = Call { at, arguments: Vec::new(), keywords: Vec::new(), is_spread: false };
        for (index, argument) in arguments.iter().enumerate() {
            let value = self.argument(argument, index == 0 && matches!(function.name(), Some("map" | "filter")));
            if matches!(argument.kind, Kind::Starred(_)) {
                call.is_spread = true;
                self.items(&value, "`*`");
            }
            call.arguments.push(value);
        }
        for (name, argument) in keywords {
            let value = self.argument(argument, name.as_ref().is_some_and(|name| name.text == "key"));
            match name {
                Some(name) => call.keywords.push((name, value)),
                None => {
                    call.is_spread = true;
                    self.expect(&value, DICT, "`**`");
                }
            }
        }
        match method {
            Some((_, name)) => self.method(&callee, name, &call),
            None => self.invoke(&callee, &call),
        }
    }

    fn argument(&mut self, at: &'a Expr, is_callback: bool) -> Typed<'a> {
        match &at.kind {
            Kind::Attribute(owner, name) if is_callback => Typed::new(self.attribute(at, owner, name, true), at),
            Kind::Starred(inner) => self.typed(inner),
            _ => self.typed(at),
        }
    }

    pub(super) fn invoke(&mut self, function: &Typed<'a>, call: &Call<'a>) -> Type<'a> {
        self.expect(function, Wanted(&[Sort::Function], "a function"), "a call");
        let mut result = Type::default();
        for it in &function.of.0 {
            result.join(&match it.atom {
                Atom::Closure(id) => self.run(id, call, false),
                Atom::Global(owner, name) if !call.is_spread => self.builtin(owner, name, call),
                Atom::Any | Atom::Global(..) => self.unknown(call),
                _ => continue,
            });
        }
        result
    }

    /// A call that cannot be followed.
    pub(super) fn unknown(&mut self, call: &Call<'a>) -> Type<'a> {
        call.arguments.iter().chain(call.keywords.iter().map(|(_, it)| it)).for_each(|it| self.heap.escape(&it.of));
        Type::any()
    }

    /// What a function gives when another calls it, as `sorted` does its key.
    pub(super) fn apply(&mut self, function: &Typed<'a>, arguments: Vec<Typed<'a>>) -> Typed<'a> {
        let of = self.invoke(function, &Call { at: function.at, arguments, keywords: Vec::new(), is_spread: false });
        match &function.at.kind {
            Kind::Lambda(_, body) => Typed::new(of, body),
            _ => Typed { of, at: function.at, is_item: true },
        }
    }

    /// The items for which a function is true.
    pub(super) fn kept_by(&mut self, function: &Typed<'a>, item: Typed<'a>) -> Type<'a> {
        let mut kept = item.of.clone();
        match function.of.0.first().map(|it| &it.atom) {
            Some(&Atom::Closure(id)) if self.closures[id].result.is_some() => {
                let call = Call { at: function.at, arguments: vec![item], keywords: Vec::new(), is_spread: false };
                return self.run(id, &call, true);
            }
            Some(Atom::None(_)) => kept.note(&[]),
            _ => {
                self.apply(function, vec![item]);
                kept.note(&[Step::Everything]);
            }
        }
        kept
    }

    /// As a filter, a `lambda` gives its argument as it is where the result is true.
    fn run(&mut self, id: usize, call: &Call<'a>, is_filter: bool) -> Type<'a> {
        if self.outer.iter().any(|(frame, _)| frame.call.is_some_and(|it| it.0 == id)) || !self.descend() {
            return self.unknown(call);
        }
        let closure = self.closures[id].clone();
        let values = self.match_arguments(&closure, call);
        let is_given_none = values.iter().any(|it| it.absence() > Some(Absence::NotFound));
        let waiting = self.outer.iter().find(|(frame, _)| frame.id == closure.home).map(|(_, scope)| scope);
        let scope = if self.frame.id == closure.home { &self.scope } else { waiting.unwrap_or(&closure.scope) };
        let scope = Scope { is_reached: self.scope.is_reached, ..scope.clone() };
        self.heap.spend(scope.variables.len() + closure.parameters.len() * call.keywords.len());
        self.enter(&call.at.span, scope, Some(id));
        closure.parameters.iter().zip(values).for_each(|(it, value)| self.bind(&it.name.text, value, None));
        self.block(closure.body);
        let mut result = std::mem::take(&mut self.frame.returned);
        match (closure.result, closure.parameters.first()) {
            (Some(test), Some(parameter)) if is_filter => {
                self.value(test);
                self.narrow(test, true);
                result = self.variable(&parameter.name.text).unwrap_or_default();
            }
            (Some(value), _) => result = self.value(value),
            _ if self.scope.is_reached => _ = result.join(&Type::none(Absence::NotFound)),
            _ => {}
        }
        self.leave();
        self.depth -= 1;
        // A function's own `None` says that it found nothing, unless it is the answer to a `None` that it was given.
        if is_given_none { result } else { result.softened() }
    }

    fn match_arguments(&mut self, closure: &Closure<'a>, call: &Call<'a>) -> Vec<Type<'a>> {
        if call.is_spread {
            return vec![self.unknown(call); closure.parameters.len()];
        }
        let names: Vec<_> = closure.parameters.iter().map(|it| it.name.text.as_str()).collect();
        let heading = quoted(&format!("{}({})", closure.name, names.join(", ")));
        let (mut values, mut fault) = (Vec::new(), None);
        for (index, (name, default)) in names.iter().zip(&closure.defaults).enumerate() {
            let (placed, named) = (call.arguments.get(index), call.keyword(name));
            let value = placed.or(named).map(|it| it.of.clone()).or_else(|| default.clone());
            if value.is_none() {
                fault = Some(format!("{heading} needs a value for `{name}`. Give it one."));
            } else if placed.is_some() && named.is_some() {
                fault = Some(format!("{heading} is given `{name}` twice. Remove one."));
            }
            values.push(value.unwrap_or_default());
        }
        if call.arguments.len() > names.len() {
            fault = Some(format!("{heading} is given {} arguments, which is too many.", call.arguments.len()));
        }
        if let Some((stray, _)) = call.keywords.iter().find(|(name, _)| !names.contains(&&*name.text)) {
            let fix = closest(&stray.text, &names).and_then(|meant| self.renamed(&stray.span, meant));
            let message = format!("{heading} has no parameter `{}`.", stray.text);
            self.report(Fault::Mismatch, &stray.span, message, Vec::from_iter(fix));
        } else if let Some(message) = fault {
            self.report(Fault::Mismatch, &call.at.span, message, Vec::new());
        }
        values
    }

    /// A later step may call a function that this one only defines, and it may then change what this one made.
    pub(super) fn call_the_uncalled(&mut self) {
        for variable in self.snapshot().variables {
            let Some(&Atom::Closure(id)) = variable.value.0.first().map(|it| &it.atom) else { continue };
            let Closure { body, result, .. } = self.closures[id];
            let first = result.or_else(|| body.iter().find_map(|line| line.expressions().first().copied()));
            let is_uncalled = self.heap.spend(self.calls.len()) && !self.calls.iter().any(|call| call.0 == id);
            if let Some(at) = first.filter(|_| is_uncalled) {
                let reports = self.reports.len();
                self.run(id, &Call { at, arguments: Vec::new(), keywords: Vec::new(), is_spread: true }, false);
                self.reports.truncate(reports);
            }
        }
    }
}
