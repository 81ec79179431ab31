//! `text.format(…)`.

use super::{
    super::access::{attribute, item},
    converted, format,
    spec::take,
};
use crate::{
    meter::charge,
    value::{Class, Native, Res, Table, Value, native, push},
};

pub const METHODS: &[Native] = &[
    native("format _ * **", |a| {
        let mut named = Table::default();
        a.keywords.iter().try_for_each(|(name, value)| named.insert(&name.clone().into(), value.clone()))?;
        Filler::new(&a.values[1..], &Value::keyed(Class::Dict, named)).fill(a.text(0)?, 0).map(Value::from)
    }),
    native("format_map _ _", |a| Filler::new(&[], &a[1]).fill(a.text(0)?, 0).map(Value::from)),
];

struct Filler<'a> {
    values: &'a [Value],
    named: &'a Value,
    next: usize,
    is_numbered: bool,
}

impl<'a> Filler<'a> {
    fn new(values: &'a [Value], named: &'a Value) -> Self {
        Self { values, named, next: 0, is_numbered: false }
    }

    fn fill(&mut self, mut rest: &str, depth: usize) -> Res<String> {
        let mut out = String::new();
        while let Some(at) = rest.find(['{', '}']) {
            let brace = &rest[at..=at];
            push(&mut out, &rest[..at])?;
            rest = &rest[at + 1..];
            if take(&mut rest, brace).is_some() {
                out.push_str(brace);
                continue;
            }
            let mut open = 1;
            let end = rest.find(|letter| {
                open += i32::from(letter == '{') - i32::from(letter == '}');
                open == 0
            });
            let Some(end) = end.filter(|_| brace == "{") else {
                return raise!(ValueError, "Single '{brace}' encountered in format string");
            };
            if depth > 1 {
                return raise!(ValueError, "Max string recursion exceeded");
            }
            push(&mut out, &self.field(&rest[..end], depth)?)?;
            rest = &rest[end + 1..];
        }
        push(&mut out, rest)?;
        Ok(out)
    }

    fn field(&mut self, field: &str, depth: usize) -> Res<crate::value::Text> {
        charge(20 + field.len())?;
        let (first, mut rest) = field.split_at(field.find(['.', '[', '!', ':']).unwrap_or(field.len()));
        let mut value = self.argument(first)?;
        while let Some(opener) = take(&mut rest, ".[") {
            let cut = if opener == '[' {
                rest.split_once(']')
            } else {
                Some(rest.split_at(rest.find(['.', '[', '!', ':']).unwrap_or(rest.len())))
            };
            let Some((name, after)) = cut.filter(|(name, _)| !name.is_empty()) else {
                return raise!(ValueError, "Empty attribute in format string");
            };
            rest = after;
            value = match opener {
                '[' => item(&value, &number(name).map_or_else(|| name.into(), Value::from))?,
                _ => attribute(&value, &name.into())?,
            };
        }
        let (conversion, spec) = rest.split_once(':').unwrap_or((rest, ""));
        match conversion.strip_prefix('!').map(str::parse::<char>) {
            Some(Ok(conversion)) => value = converted(value, Some(conversion))?,
            _ if conversion.is_empty() => {}
            _ => return raise!(ValueError, "expected ':' after conversion specifier"),
        }
        format(&value, &self.fill(spec, depth + 1)?)
    }

    fn argument(&mut self, name: &str) -> Res {
        let place = match number(name) {
            Some(place) => {
                self.is_numbered = true;
                place
            }
            None if name.is_empty() => {
                self.next += 1;
                self.next - 1
            }
            None if name.contains('{') => return raise!(ValueError, "unexpected '{{' in field name"),
            None => return item(self.named, &name.into()),
        };
        match self.values.get(place) {
            _ if self.is_numbered && self.next > 0 => {
                raise!(ValueError, "cannot switch between automatic field numbering and manual field specification")
            }
            Some(value) => Ok(value.clone()),
            None => raise!(IndexError, "Replacement index {place} out of range for positional args tuple"),
        }
    }
}

fn number(name: &str) -> Option<usize> {
    name.parse::<u32>().ok().filter(|_| !name.starts_with('+')).map(|number| number as usize)
}
