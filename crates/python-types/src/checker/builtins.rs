//! Python's functions and classes, where the result follows from the arguments.

use planwire_python_syntax::tree::{Kind, Name};

use super::signatures::Signature;
use super::{Call, Checker, Typed};
use crate::sort::{NUMBER, ORDERED, Sort, Wanted};
use crate::types::{Atom, Type};

const TIME_PARTS: &str = "year month day hour minute second weeks days hours minutes seconds milliseconds microseconds";

impl<'a> Checker<'a> {
    pub(super) fn builtin(&mut self, owner: &'a str, name: &'a str, call: &Call<'a>) -> Type<'a> {
        let Some(signature) = Signature::find(owner, name) else {
            let is_error = name.ends_with("Error") || name.ends_with("Exception");
            return if is_error { Sort::Exception.into() } else { self.unknown(call) };
        };
        if Sort::named(owner).is_some() && !signature.is_static {
            return self.unbound_method(name, call);
        }
        if !self.check_arguments(signature, name, call) {
            return Type::default();
        }
        if matches!(name, "timedelta" | "date" | "datetime") {
            let parts = call.keywords.iter().filter(|(name, _)| TIME_PARTS.split(' ').any(|it| it == name.text));
            parts.for_each(|(part, value)| _ = self.expect(value, NUMBER, &format!("`{}`", part.text)));
        }
        let special = match owner {
            "" => {
                self.of_numbers(name, call).or_else(|| self.of_items(name, call)).or_else(|| self.of_dicts(name, call))
            }
            _ => self.of_modules(name, call),
        };
        special.unwrap_or_else(|| self.result_of(signature, call))
    }

    /// As in `key=str.lower`.
    fn unbound_method(&mut self, name: &'a str, call: &Call<'a>) -> Type<'a> {
        let Some((receiver, rest)) = call.arguments.split_first() else { return Type::any() };
        let call = Call { arguments: rest.to_vec(), keywords: call.keywords.clone(), ..*call };
        self.method_named(receiver, name, &call.at.span, &call)
    }

    fn of_numbers(&mut self, name: &str, call: &Call<'a>) -> Option<Type<'a>> {
        let first = call.arguments.first()?;
        let is_whole = |value: &Type<'_>| value.is(|sort| matches!(sort, Sort::Int | Sort::Bool));
        Some(match name {
            "abs" => first.of.clone().without_none(),
            "round" if is_whole(&first.of) || call.arguments.len() + call.keywords.len() == 1 => Sort::Int.into(),
            "round" => Sort::Number.into(),
            "divmod" if call.arguments.iter().all(|it| it.of.is(Sort::is_number)) => {
                let part =
                    Type::from(if call.arguments.iter().all(|it| is_whole(&it.of)) { Sort::Int } else { Sort::Number });
                self.row(call.at, Sort::Tuple, &[part.clone(), part])
            }
            "sum" => {
                let (item, start) = (self.items_given(first), call.arguments.get(1).or(call.keyword("start")));
                if start.is_some_and(|start| !start.of.is(Sort::is_number)) {
                    return Some(Type::any());
                }
                self.expect(&item, NUMBER, "`sum`");
                let is_int = is_whole(&item.of) && start.is_none_or(|start| is_whole(&start.of));
                if is_int { Sort::Int } else { Sort::Number }.into()
            }
            "format" => {
                self.check_format(first, call.arguments.get(1)?.literal()?);
                return None;
            }
            _ => return None,
        })
    }

    /// The items of an argument that has been checked against its signature.
    pub(super) fn items_given(&mut self, value: &Typed<'a>) -> Typed<'a> {
        let reports = self.reports.len();
        let items = self.items(value, "");
        self.reports.truncate(reports);
        items
    }

    fn of_items(&mut self, name: &str, call: &Call<'a>) -> Option<Type<'a>> {
        let (at, first) = (call.at, call.arguments.first());
        let sort = match name {
            "list" | "sorted" => Sort::List,
            "tuple" => Sort::Tuple,
            "set" | "frozenset" => Sort::Set,
            "reversed" | "iter" | "enumerate" | "zip" | "map" | "filter" => Sort::Stream,
            "min" | "max" => return self.extreme(name, call),
            "next" => {
                self.expect(first?, Wanted(&[Sort::Stream, Sort::Buffer], "an iterator, such as `iter(xs)`"), "`next`");
                let default = call.arguments.get(1).map(|it| it.of.clone().softened());
                return Some(self.items_in(&first?.of).or(&default.unwrap_or_default()));
            }
            _ => return None,
        };
        let mut items: Vec<_> = call.arguments.iter().map(|it| self.items_given(it)).collect();
        let item = match (name, items.first()) {
            (_, None) if call.keywords.is_empty() => Type::default(),
            (_, None) => Type::any(),
            ("enumerate", Some(item)) => self.row(at, Sort::Tuple, &[Sort::Int.into(), item.of.clone()]),
            ("zip", _) => self.row(at, Sort::Tuple, &items.into_iter().map(|it| it.of).collect::<Vec<_>>()),
            ("map", _) => self.apply(first?, items.split_off(1)).of,
            ("filter", _) => self.kept_by(first?, items.pop()?),
            (_, Some(item)) => {
                match name {
                    "sorted" => self.check_key(item, name, call),
                    "set" | "frozenset" => self.expect_hashable(item),
                    _ => {}
                }
                item.of.clone()
            }
        };
        Some(self.collection(at, sort, item))
    }

    fn extreme(&mut self, name: &str, call: &Call<'a>) -> Option<Type<'a>> {
        let mut result = call.keyword("default").map(|it| it.of.clone().softened()).unwrap_or_default();
        let candidates = match &call.arguments[..] {
            [only] => vec![self.items(only, &format!("`{name}`"))],
            all => all.to_vec(),
        };
        match &candidates[..] {
            [one, other] if call.keyword("key").is_none() => self.check_order(one, name, other),
            all => all.iter().for_each(|it| self.check_key(it, name, call)),
        }
        for Typed { of, .. } in candidates {
            result.join(&if call.keyword("key").is_some() { of } else { of.without_none() });
        }
        Some(result)
    }

    /// Checks that items can be put in order, by the call's `key` if it has one.
    pub(super) fn check_key(&mut self, item: &Typed<'a>, name: &str, call: &Call<'a>) {
        let key = call.keyword("key").filter(|key| key.at.kind != Kind::None);
        let compared = key.map_or_else(|| item.clone(), |key| self.apply(key, vec![item.clone()]));
        self.expect(&compared, ORDERED, &format!("`{name}`{}", if key.is_some() { "" } else { " with no `key=`" }));
    }

    fn of_dicts(&mut self, name: &str, call: &Call<'a>) -> Option<Type<'a>> {
        let sort = if name == "OrderedDict" { Sort::Dict } else { Sort::named(name).filter(|it| it.is_dict())? };
        let (id, mut sources) = (self.cell(call.at, sort), call.arguments.iter());
        if sort == Sort::DefaultDict {
            let factory = sources.next().filter(|it| it.of.absence().is_none());
            let value = factory.map_or_else(Type::any, |factory| self.apply(factory, Vec::new()).of);
            self.heap.write_rest(id, &Type::default(), value, call.at.span.start);
        }
        self.fill(sort, id, sources.next(), &call.keywords);
        Some(Atom::Cell(sort, id).into())
    }

    /// What a dict's class and its `update` do with their arguments.
    pub(super) fn fill(&mut self, sort: Sort, id: usize, from: Option<&Typed<'a>>, keywords: &[(&'a Name, Typed<'a>)]) {
        if sort == Sort::Counter {
            let keys = from.map(|from| self.items_given(from));
            keys.iter().for_each(|keys| self.expect_hashable(keys));
            self.heap.write_rest(id, &keys.map(|keys| keys.of).unwrap_or_default(), Sort::Int.into(), 0);
        }
        if let Some(from) = from.filter(|from| sort != Sort::Counter || from.of.is(Sort::is_dict)) {
            self.merge(id, from);
        }
        for (name, value) in keywords {
            self.heap.write_field(id, &name.text, value.of.clone(), name.span.start);
        }
    }

    fn of_modules(&mut self, name: &str, call: &Call<'a>) -> Option<Type<'a>> {
        let first = call.arguments.first()?;
        match name {
            "sub" | "subn" => self.check_replacement(call.arguments.get(1)?),
            "fsum" | "prod" => {
                let item = self.items_given(first);
                self.expect(&item, NUMBER, &format!("`{name}`"));
            }
            // With several groups it gives tuples.
            "findall" if first.literal()?.matches('(').count() <= 1 => {
                return Some(self.collection(call.at, Sort::List, Sort::Text.into()));
            }
            "reader" => {
                let row = self.collection(call.at, Sort::List, Sort::Text.into());
                return call.keyword("quoting").is_none().then(|| self.collection(call.at, Sort::Stream, row));
            }
            "fromkeys" => {
                let (id, keys) = (self.cell(call.at, Sort::Dict), self.items_given(first));
                self.put(id, &keys, call.arguments.get(1).map_or_else(Type::any, |it| it.of.clone()), 0);
                return Some(Atom::Cell(Sort::Dict, id).into());
            }
            _ => {}
        }
        None
    }

    pub(super) fn check_replacement(&mut self, replacement: &Typed<'a>) {
        if replacement.of.is(|sort| sort == Sort::Function) {
            self.apply(replacement, vec![Typed { of: Sort::Match.into(), at: replacement.at, is_item: true }]);
        } else {
            self.expect(replacement, Wanted(&[Sort::Text, Sort::Bytes, Sort::Function], "text"), "a replacement");
        }
    }
}
