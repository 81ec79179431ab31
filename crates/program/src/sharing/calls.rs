//! What Python's functions and methods do with the objects that they are given.

use planwire_python_syntax::tree::{Expr, Kind, Name};

use super::heap::{Objects, Part};
use super::{Body, Function, Walk};
use crate::changes::{changes_its_owner, is_among, spreads};

/// The functions and methods that give a part of what they are given, and those that give a new whole of the same parts.
const PICKING: &str = "get pop setdefault min max next";
const COPYING: &str = "list sorted reversed tuple set dict filter iter copy values Counter OrderedDict union";
const MAKING_LISTS: &str = "split rsplit splitlines findall";

pub(super) fn position(index: usize) -> Option<String> {
    Some(index.to_string())
}

impl<'a> Walk<'a, '_> {
    pub(super) fn call(
        &mut self,
        function: &'a Expr,
        arguments: &'a [Expr],
        keywords: &'a [(Option<Name>, Expr)],
    ) -> Objects {
        let given = Vec::from_iter(arguments.iter().map(|argument| self.value(argument)));
        let named =
            keywords.iter().map(|(name, value)| (name.as_ref().map(|name| name.text.clone()), self.value(value)));
        let named: Vec<Part> = named.collect();
        if let Some(own) = self.function(function) {
            return self.enter(own, given, &named);
        }
        let (name, owner) = match &function.kind {
            Kind::Attribute(owner, method) => (method.text.as_str(), self.value(owner)),
            _ => (function.name().unwrap_or_default(), Objects::new()),
        };
        let all: Objects = given.iter().flatten().copied().collect();
        let last = given.last().cloned().unwrap_or_default();
        if function.name().is_none() && changes_its_owner(name) {
            let added = match name {
                "append" | "insert" | "add" | "setdefault" => last.clone(),
                _ if spreads(name) => {
                    &self.heap.parts(&all, None) | &named.iter().flat_map(|(_, it)| it).copied().collect()
                }
                _ => Objects::new(),
            };
            self.change(&owner, None, &added);
        }
        let whole = if owner.is_empty() { all } else { owner };
        // A function that is passed is called with the parts, as by `map`, or with nothing, as by `defaultdict`.
        let mut made = Objects::new();
        for passed in
            Vec::from_iter(arguments.iter().chain(keywords.iter().map(|(_, it)| it)).filter_map(|it| self.function(it)))
        {
            let parts = self.heap.parts(&whole, None);
            made.extend(self.enter(passed, vec![parts], &[]));
        }
        match name {
            "map" | "defaultdict" => self.heap.holding(made, false),
            "fromkeys" => {
                let dict = self.heap.holding(if given.len() > 1 { last } else { Objects::new() }, false);
                self.heap.copy_of(&dict, true)
            }
            "StringIO" => self.heap.holding(Objects::new(), false),
            // Writing to one changes its file.
            "writer" | "DictWriter" => given.into_iter().next().unwrap_or_default(),
            "zip" | "enumerate" | "items" => {
                let sides = if name == "zip" { given } else { vec![Objects::new(), whole] };
                let sides = sides
                    .iter()
                    .enumerate()
                    .map(|(index, side)| (position(index), self.heap.parts(side, None)))
                    .collect();
                let pair = self.heap.made(sides, false);
                self.heap.holding(pair, false)
            }
            "sum" if given.len() > 1 => {
                let lists = self.heap.parts(&given[0], None);
                self.heap.copy_of(&(&lists | &last), false)
            }
            _ if is_among(PICKING, name) => {
                self.heap.parts(&whole, None).into_iter().chain(given.into_iter().skip(1).flatten()).collect()
            }
            _ if is_among(COPYING, name) => {
                let mut parts = self.heap.parts(&whole, None);
                if name == "dict" && self.heap.any_made_here(&parts) {
                    // It may be given pairs.
                    parts.extend(self.heap.parts(&parts, position(1).as_deref()));
                }
                let named = named.into_iter().filter(|_| name == "dict");
                self.heap.made([(None, parts)].into_iter().chain(named).collect(), ["list", "sorted"].contains(&name))
            }
            _ if is_among(MAKING_LISTS, name) => self.heap.holding(Objects::new(), true),
            _ => self.heap.unknown(),
        }
    }

    /// The plan's own function that an expression is, if it is one.
    pub(super) fn function(&self, expr: &'a Expr) -> Option<Function<'a>> {
        match &expr.kind {
            Kind::Lambda(parameters, value) => Some((parameters, Body::Value(value))),
            _ => self.functions.get(expr.name()?).copied(),
        }
    }

    fn enter(&mut self, (parameters, body): Function<'a>, given: Vec<Objects>, named: &[Part]) -> Objects {
        if self.callers.len() > 16 || self.is_spent() {
            return self.heap.unknown();
        }
        let returned = std::mem::take(&mut self.returned);
        self.callers.push(self.variables.clone());
        for (index, name) in parameters.iter().map(|parameter| parameter.name.text.as_str()).enumerate() {
            let by_name =
                named.iter().filter(|(key, _)| key.as_deref().is_none_or(|key| key == name)).flat_map(|(_, it)| it);
            self.variables.insert(name, given.get(index).into_iter().flatten().chain(by_name).copied().collect());
        }
        match body {
            Body::Lines(lines) => self.block(lines),
            Body::Value(value) => self.returned = self.value(value),
        }
        self.variables = self.callers.pop().unwrap_or_default();
        std::mem::replace(&mut self.returned, returned)
    }
}
