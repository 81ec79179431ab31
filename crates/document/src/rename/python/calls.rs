//! The spots of what a function or a method gives.

use planwire_python_syntax::tree::{Expr, Kind, Name, Parameter};

use super::{Code, MOST_CALLS};
use crate::rename::spots::{ANY_KEY, OWN_KEYS, Spots};

type Keywords = [(Option<Name>, Expr)];

impl<'a> Code<'a> {
    pub(super) fn call(
        &mut self,
        call: &'a Expr,
        function: &'a Expr,
        args: &'a [Expr],
        keywords: &'a Keywords,
    ) -> Spots {
        let method = if let Kind::Attribute(whole, name) = &function.kind { Some((&**whole, name)) } else { None };
        let whole = self.expr(method.map_or(function, |(whole, _)| whole));
        let (looked_up, rest) = match (method, args) {
            (Some((_, name)), _) if ["get", "pop", "setdefault"].contains(&name.text.as_str()) => {
                (Some(self.entry(call, &whole, args.first())), args.get(1..).unwrap_or_default())
            }
            _ => (None, args),
        };
        let given = Vec::from_iter(rest.iter().map(|argument| self.expr(argument)));
        let nth = |index: usize| given.get(index).cloned().unwrap_or_default();
        let mut named = Vec::new();
        for (name, value) in keywords {
            match name.as_ref().map(|name| name.text.as_str()) {
                Some("key") => {
                    drop(self.apply(value, if method.is_some() { whole.elements() } else { nth(0).elements() }))
                }
                name => named.push((name, self.expr(value))),
            }
        }
        if let Some(found) = looked_up {
            rest.iter().for_each(|fallback| _ = self.literal(fallback, &found));
            return found.and(nth(0));
        }
        if let Some((receiver, name)) = method {
            return self.method(receiver, whole, &name.text, args.last(), given.last().cloned().unwrap_or_default());
        }
        match function.name().unwrap_or_default() {
            own if self.walk.functions.contains_key(own) => self.call_own(own, &given, &named),
            "sorted" | "list" | "tuple" | "set" | "frozenset" | "reversed" | "iter" => nth(0),
            "min" | "max" | "next" => nth(0).elements().and(given.iter().skip(1).cloned().collect()),
            "enumerate" => nth(0).elements().placed(1).listed(),
            "zip" => (0..).zip(&given).map(|(index, list)| list.elements().placed(index).listed()).collect(),
            "dict" => {
                let entries = named.into_iter().map(|(name, spots)| name.into_iter().fold(spots, Spots::under));
                nth(0).and(entries.collect())
            }
            name @ ("map" | "filter") => {
                let made = args.first().map(|each| self.apply(each, nth(1).elements())).unwrap_or_default();
                if name == "map" { made.listed() } else { nth(1) }
            }
            _ => Spots::default(),
        }
    }

    /// `last` is the call's last argument, and `given` its spots.
    fn method(&mut self, receiver: &'a Expr, whole: Spots, name: &str, last: Option<&'a Expr>, given: Spots) -> Spots {
        let spell = |code: &mut Self, spots: Spots| match last {
            Some(last) if code.literal(last, &spots) => spots,
            _ => Spots::default(),
        };
        match name {
            "copy" => return whole,
            "keys" => return whole.key(OWN_KEYS).listed(),
            "values" => return whole.key(ANY_KEY).listed(),
            "items" => return whole.key(OWN_KEYS).placed(0).and(whole.key(ANY_KEY).placed(1)).listed(),
            "append" | "add" | "insert" => {
                let spelt = spell(self, self.wanted_of(receiver).elements());
                self.store(receiver, given.and(spelt).listed());
            }
            "extend" | "update" => {
                let spelt = spell(self, self.wanted_of(receiver));
                self.store(receiver, given.and(spelt));
            }
            "count" | "index" | "remove" | "discard" => drop(spell(self, whole.elements())),
            _ => {}
        }
        Spots::default()
    }

    /// Calls a `lambda`, or a function of this code, with one argument.
    pub(super) fn apply(&mut self, function: &'a Expr, argument: Spots) -> Spots {
        match &function.kind {
            Kind::Lambda(parameters, body) => self.scoped(&mut |code| {
                code.bind(parameters, std::slice::from_ref(&argument), &[]);
                code.expr(body)
            }),
            _ => self.call_own(function.name().unwrap_or_default(), &[argument], &[]),
        }
    }

    pub(super) fn call_own(&mut self, name: &str, given: &[Spots], named: &[(Option<&str>, Spots)]) -> Spots {
        self.walk.calls += usize::from(self.walk.functions.contains_key(name));
        // It is out of reach while it is walked, so a function that calls itself is walked once.
        let function = (self.walk.calls < MOST_CALLS).then(|| self.walk.functions.remove_entry(name)).flatten();
        let Some((name, (parameters, body))) = function else { return Spots::default() };
        let outer = std::mem::take(&mut self.walk.returned);
        self.scoped(&mut |code| {
            code.bind(parameters, given, named);
            code.block(body);
            Spots::default()
        });
        self.walk.functions.insert(name, (parameters, body));
        std::mem::replace(&mut self.walk.returned, outer)
    }

    fn bind(&mut self, parameters: &'a [Parameter], given: &[Spots], named: &[(Option<&str>, Spots)]) {
        for (index, Parameter { name, default }) in parameters.iter().enumerate() {
            let by_name = named.iter().find(|(key, _)| *key == Some(&name.text)).map(|(_, spots)| spots);
            let usual = default.as_ref().map(|default| self.expr(default)).unwrap_or_default();
            self.walk.variables.insert(&name.text, given.get(index).or(by_name).cloned().unwrap_or(usual));
        }
    }
}
