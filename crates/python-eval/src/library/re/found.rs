//! A match.

use std::rc::Rc;

use super::{
    engine::{Compiled, Search, Spans},
    template::Template,
};
use crate::{
    meter::Held,
    value::{Args, Class, Native, Object, Res, Table, Text, Value, native},
};

pub const METHODS: &[Native] = &[
    native("group _ *", |a| match &a.values[1..] {
        [] => this(a)?.group(&Value::Int(0)),
        [only] => this(a)?.group(only),
        several => Ok(Value::tuple(several.iter().map(|group| this(a)?.group(group)).collect::<Res<Vec<_>>>()?)),
    }),
    native("groups _ default?", |a| {
        Ok(Value::tuple((1..this(a)?.spans.0.len()).map(|number| this(a)?.or(number, &a[1])).collect::<Res<Vec<_>>>()?))
    }),
    native("groupdict _ default?", |a| {
        let (found, mut table) = (this(a)?, Table::default());
        for (name, number) in &found.pattern.names {
            table.insert(&name.as_str().into(), found.or(*number, &a[1])?)?;
        }
        Ok(Value::keyed(Class::Dict, table))
    }),
    native("start _ _?", |a| Ok(span(a)?.0.into())),
    native("end _ _?", |a| Ok(span(a)?.1.into())),
    native("span _ _?", |a| span(a).map(|(start, end)| Value::pair(start, end))),
    native("expand _ template", |a| {
        let (found, mut out) = (this(a)?, String::new());
        Template::parse(a.text(1)?, &found.pattern)?.expand(&mut out, &found.text, &found.spans)?;
        Ok(out.into())
    }),
];

fn this<'a>(a: &Args<'a>) -> Res<&'a Found> {
    a.object(0)
}

fn span(a: &Args<'_>) -> Res<(i64, i64)> {
    this(a)?.span(this(a)?.number(a.get(1).unwrap_or(&Value::Int(0)))?)
}

pub struct Found {
    pattern: Rc<Compiled>,
    text: Text,
    spans: Spans,
    _held: Held,
}

impl Found {
    pub fn new(search: &Search, spans: Spans) -> Self {
        let _held = Held::new(128 + spans.0.len() * 24);
        Self { pattern: search.pattern.clone(), text: search.text.clone(), spans, _held }
    }

    /// The arguments are the pattern, its flags, the text, and where each group starts and ends.
    pub fn restore(pattern: Rc<Compiled>, a: &Args<'_>) -> Res {
        let search = Search::new(pattern, a.text(2)?.clone())?;
        let offset = |place: usize| a[place].as_int().and_then(|offset| usize::try_from(offset).ok());
        let span = |group: usize| Some(offset(3 + 2 * group)?..offset(4 + 2 * group)?);
        let spans =
            (0..=search.pattern.groups).map(|it| span(it).filter(|span| search.text.get(span.clone()).is_some()));
        Ok(Value::object(Self::new(&search, Spans(spans.collect()))))
    }

    fn number(&self, group: &Value) -> Res<usize> {
        let by_name = || self.pattern.number_of(group.as_str()?);
        let number = group.as_int().and_then(|number| usize::try_from(number).ok()).or_else(by_name);
        number.filter(|number| *number < self.spans.0.len()).map_or_else(|| raise!(IndexError, "no such group"), Ok)
    }

    fn or(&self, number: usize, default: &Value) -> Res {
        Ok(self.spans.text(&self.text, number)?.map_or_else(|| default.clone(), Value::from))
    }

    fn group(&self, group: &Value) -> Res {
        self.or(self.number(group)?, &Value::None)
    }

    fn span(&self, number: usize) -> Res<(i64, i64)> {
        let Some(span) = &self.spans.0[number] else { return Ok((-1, -1)) };
        Ok((self.text.index(span.start)? as i64, self.text.index(span.end)? as i64))
    }

    /// The library does not tell which group closed last.
    fn only_group(&self) -> Res<Option<usize>> {
        let mut matched = (1..self.spans.0.len()).filter(|number| self.spans.0[*number].is_some());
        match (matched.next(), matched.next()) {
            (only, None) => Ok(only),
            _ => unsupported!("The last group is known only where one matched. Use `groupdict()`."),
        }
    }
}

impl Object for Found {
    fn class(&self) -> Class {
        Class::Match
    }

    fn repr(&self) -> Res<String> {
        let ((start, end), text) = (self.span(0)?, self.or(0, &Value::None)?.repr()?);
        Ok(format!("<re.Match object; span=({start}, {end}), match={text:.50}>"))
    }

    fn item(&self, index: &Value) -> Option<Res> {
        Some(self.group(index))
    }

    fn attribute(&self, name: &str) -> Res<Option<Value>> {
        Ok(Some(match name {
            "string" => self.text.clone().into(),
            "re" => Value::object(self.pattern.clone()),
            "lastindex" => self.only_group()?.into(),
            "lastgroup" => {
                let only = self.only_group()?;
                self.pattern.names.iter().find(|(_, number)| Some(*number) == only).map(|(name, _)| &**name).into()
            }
            _ => return Ok(None),
        }))
    }

    fn parts(&self) -> Option<Vec<Value>> {
        let ends =
            self.spans.0.iter().flat_map(|span| [span.as_ref().map(|it| it.start), span.as_ref().map(|it| it.end)]);
        Some(self.pattern.parts()?.into_iter().chain([self.text.clone().into()]).chain(ends.map(Value::from)).collect())
    }
}
