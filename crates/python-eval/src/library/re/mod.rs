//! The module `re`, on fancy-regex.

mod engine;
mod found;
mod syntax;
mod template;
mod translate;

use std::rc::Rc;

pub use self::{engine::begin_job, found::METHODS as MATCH_METHODS};
use self::{
    engine::{Compiled, Mode, Search},
    found::Found,
    syntax::{ASCII, DOTALL, IGNORECASE, MULTILINE, UNICODE, VERBOSE},
    template::Template,
};
use super::call;
use crate::value::{Args, Class, Items, Module, Native, Res, Text, Value, native, push};

pub static MODULE: Module = Module {
    name: "re",
    functions: &[
        native("compile pattern flags?", |a| Ok(Value::object(pattern(a, 1)?))),
        native("search pattern string flags?", |a| first(anywhere(a, 1, 2)?, Mode::Anywhere)),
        native("match pattern string flags?", |a| first(anywhere(a, 1, 2)?, Mode::Start)),
        native("fullmatch pattern string flags?", |a| first(anywhere(a, 1, 2)?, Mode::Whole)),
        native("findall pattern string flags?", |a| find_all(anywhere(a, 1, 2)?)),
        native("finditer pattern string flags?", |a| find_each(anywhere(a, 1, 2)?)),
        native("split pattern string maxsplit? flags?", |a| split(a, anywhere(a, 1, 3)?)),
        native("sub pattern repl string count? flags?", |a| Ok(substitute(a, anywhere(a, 2, 4)?)?.0.into())),
        native("subn pattern repl string count? flags?", |a| substitute(a, anywhere(a, 2, 4)?).map(counted)),
        native("escape pattern", |a| {
            let is_special = |letter| "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c".contains(letter);
            crate::meter::afford(text(a, 0)?.len().saturating_mul(32))?;
            let escaped = text(a, 0)?.chars().flat_map(|it| is_special(it).then_some('\\').into_iter().chain([it]));
            Ok(escaped.collect::<String>().into())
        }),
    ],
    constant: |name| {
        Some(Value::Int(match name {
            "error" => return Some(Value::Class(Class::PatternError)),
            "I" | "IGNORECASE" => IGNORECASE,
            "M" | "MULTILINE" => MULTILINE,
            "S" | "DOTALL" => DOTALL,
            "X" | "VERBOSE" => VERBOSE,
            "A" | "ASCII" => ASCII,
            "U" | "UNICODE" => UNICODE,
            _ => return None,
        }))
    },
};

pub const PATTERN_METHODS: &[Native] = &[
    native("search _ string pos? endpos?", |a| first(between(a)?, Mode::Anywhere)),
    native("match _ string pos? endpos?", |a| first(between(a)?, Mode::Start)),
    native("fullmatch _ string pos? endpos?", |a| first(between(a)?, Mode::Whole)),
    native("findall _ string pos? endpos?", |a| find_all(between(a)?)),
    native("finditer _ string pos? endpos?", |a| find_each(between(a)?)),
    native("split _ string maxsplit?", |a| split(a, anywhere(a, 1, 3)?)),
    native("sub _ repl string count?", |a| Ok(substitute(a, anywhere(a, 2, 4)?)?.0.into())),
    native("subn _ repl string count?", |a| substitute(a, anywhere(a, 2, 4)?).map(counted)),
];

pub fn restore(class: Class, parts: &[Value]) -> Res {
    let a = Args { name: "compile", values: parts, keywords: &[] };
    let pattern = pattern(&a, 1)?;
    if class == Class::Pattern { Ok(Value::object(pattern)) } else { Found::restore(pattern, &a) }
}

type Groups = Vec<(String, Text)>;

/// What a pattern, with no regard to case, matches at the start of a text: the rest, and the named groups.
pub fn named_groups(source: &str, text: &Text) -> Res<Option<(Text, Groups)>> {
    let mut search = Search::new(Compiled::of(&source.into(), IGNORECASE)?, text.clone())?;
    let Some(spans) = search.next(Mode::Start)? else { return Ok(None) };
    let group = |(name, number): &(String, usize)| Some((name.clone(), text[spans.0.get(*number)?.clone()?].into()));
    Ok(Some((text[spans.whole().end..].into(), search.pattern.names.iter().filter_map(group).collect())))
}

fn text<'a>(a: &Args<'a>, place: usize) -> Res<&'a Text> {
    match a.get(place) {
        Some(Value::Text(text)) => Ok(text),
        Some(Value::Bytes(_)) => unsupported!("`re` works only on text. Decode the bytes first."),
        _ => raise!(TypeError, "expected string or bytes-like object, got '{}'", a[place].kind()),
    }
}

fn pattern(a: &Args<'_>, flags: usize) -> Res<Rc<Compiled>> {
    match (a[0].downcast::<Rc<Compiled>>(), a.int_or(flags, 0)?) {
        (Some(compiled), 0) => Ok(compiled.clone()),
        (Some(_), _) => raise!(ValueError, "cannot process flags argument with a compiled pattern"),
        (None, flags) => Compiled::of(text(a, 0)?, flags),
    }
}

fn anywhere(a: &Args<'_>, subject: usize, flags: usize) -> Res<Search> {
    Search::new(pattern(a, flags)?, text(a, subject)?.clone())
}

fn between(a: &Args<'_>) -> Res<Search> {
    let mut search = anywhere(a, 1, 4)?;
    let offset = |index: i64| search.text.offset(usize::try_from(index.max(0)).unwrap_or(usize::MAX));
    (search.at, search.end) = (offset(a.int_or(2, 0)?)?, offset(a.int_or(3, i64::MAX)?)?);
    Ok(search)
}

fn next(search: &mut Search, mode: Mode) -> Res<Option<Value>> {
    Ok(search.next(mode)?.map(|spans| Value::object(Found::new(search, spans))))
}

fn first(mut search: Search, mode: Mode) -> Res {
    next(&mut search, mode).map(Value::from)
}

fn find_each(mut search: Search) -> Res {
    Ok(Value::lazy(Class::Iterator, move || next(&mut search, Mode::Anywhere)))
}

fn find_all(mut search: Search) -> Res {
    let mut all = Items::default();
    while let Some(spans) = search.next(Mode::Anywhere)? {
        let group = |number| Ok(spans.text(&search.text, number)?.unwrap_or_default().into());
        all.push(match spans.0.len() {
            count @ (1 | 2) => group(count - 1)?,
            count => Value::tuple((1..count).map(group).collect::<Res<Vec<_>>>()?),
        })?;
    }
    Ok(Value::list(all))
}

/// 0 means no limit.
fn most(count: i64) -> i64 {
    if count == 0 { i64::MAX } else { count }
}

fn split(a: &Args<'_>, mut search: Search) -> Res {
    let (mut parts, mut done) = (Items::default(), 0);
    for _ in 0..most(a.int_or(2, 0)?) {
        let Some(spans) = search.next(Mode::Anywhere)? else { break };
        parts.push(search.text[done..spans.whole().start].into())?;
        (1..spans.0.len()).try_for_each(|number| parts.push(spans.text(&search.text, number)?.into()))?;
        done = spans.whole().end;
    }
    parts.push(a.text(1)?[done..].into())?;
    Ok(Value::list(parts))
}

fn counted((text, count): (String, i64)) -> Value {
    Value::pair(text, count)
}

fn substitute(a: &Args<'_>, mut search: Search) -> Res<(String, i64)> {
    let is_function = matches!(a[1], Value::Function(_) | Value::Native(_) | Value::Method(..) | Value::Class(_));
    let template = if is_function { None } else { Some(Template::parse(text(a, 1)?, &search.pattern)?) };
    let (mut out, mut done, mut count, most) = (String::new(), 0, 0, most(a.int_or(3, 0)?));
    while count < most
        && let Some(spans) = search.next(Mode::Anywhere)?
    {
        push(&mut out, &search.text[done..spans.whole().start])?;
        (done, count) = (spans.whole().end, count + 1);
        match &template {
            Some(template) => template.expand(&mut out, &search.text, &spans)?,
            None => match call(&a[1], &[Value::object(Found::new(&search, spans))])? {
                Value::Text(text) => push(&mut out, &text)?,
                Value::None => {}
                other => return raise!(TypeError, "expected str instance, {} found", other.kind()),
            },
        }
    }
    push(&mut out, &search.text[done..])?;
    Ok((out, count))
}
