//! `text % values`.

use super::{
    super::access::item,
    converted, number,
    spec::{Spec, take, take_number},
};
use crate::{
    meter::charge,
    value::{Res, Value, push},
};

pub fn percent(template: &str, given: &Value) -> Res<String> {
    let values = if let Value::Tuple(_) = given { given.collect()? } else { vec![given.clone()].into() };
    let (mut values, mut out, mut rest) = (values.iter().cloned(), String::new(), template);
    let is_mapping = matches!(given, Value::Dict(_) | Value::List(_) | Value::Range(_) | Value::Bytes(_));
    while let Some((before, after)) = rest.split_once('%') {
        charge(20)?;
        push(&mut out, before)?;
        rest = after;
        if take(&mut rest, "%").is_some() {
            out.push('%');
            continue;
        }
        let mut named = None;
        if take(&mut rest, "(").is_some() {
            let Some((key, after)) = rest.split_once(')') else { return raise!(ValueError, "incomplete format key") };
            if !is_mapping {
                return raise!(TypeError, "format requires a mapping");
            }
            (named, rest) = (Some(item(given, &key.into())?), after);
            values.next();
        }
        let mut next = || {
            let value = named.take().or_else(|| values.next());
            value.map_or_else(|| raise!(TypeError, "not enough arguments for format string"), Ok)
        };
        let spec = parse(&mut rest, &mut next)?;
        push(&mut out, &field(next()?, spec)?)?;
    }
    if values.next().is_some() && !is_mapping {
        return raise!(TypeError, "not all arguments converted during string formatting");
    }
    push(&mut out, rest)?;
    Ok(out)
}

fn parse(rest: &mut &str, next: &mut impl FnMut() -> Res) -> Res<Spec> {
    let flags: String = std::iter::from_fn(|| take(rest, "-+ #0")).collect();
    let mut count = |rest: &mut &str| match take(rest, "*") {
        Some(_) => next()?.int(),
        None => Ok(take_number(rest).unwrap_or(0).try_into().unwrap_or(i64::MAX)),
    };
    let size = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
    let width = count(rest)?;
    let precision = take(rest, ".").map(|_| count(rest)).transpose()?;
    take(rest, "hlL");
    let Some(kind) = rest.chars().next() else { return raise!(ValueError, "incomplete format") };
    *rest = &rest[kind.len_utf8()..];
    let is_left = flags.contains('-') || width < 0;
    Ok(Spec {
        align: is_left.then_some('<'),
        sign: ['+', ' '].into_iter().find(|sign| flags.contains(*sign)),
        is_alternate: flags.contains('#'),
        is_zero_padded: flags.contains('0') && !is_left,
        width: size(width.unsigned_abs()),
        precision: precision.map(|precision| size(precision.max(0) as u64)),
        kind: Some(kind),
        ..Spec::default()
    })
}

fn field(value: Value, spec: Spec) -> Res<String> {
    let as_text = Spec { align: spec.align.or(Some('>')), width: spec.width, ..Spec::default() };
    match (spec.kind.unwrap_or('s'), &value) {
        ('s' | 'r' | 'a', _) => {
            Spec { precision: spec.precision, ..as_text }.text(&converted(value, spec.kind)?.str()?)
        }
        ('d' | 'i' | 'u', Value::Float(float)) => number::integer(&Value::whole(float.trunc())?, &spec),
        ('d' | 'i' | 'u' | 'x' | 'X' | 'o', _) if value.is_int() => number::integer(&value, &spec),
        (kind @ ('d' | 'i' | 'u'), _) => {
            raise!(TypeError, "%{kind} format: a real number is required, not {}", value.kind())
        }
        (kind @ ('x' | 'X' | 'o'), _) => {
            raise!(TypeError, "%{kind} format: an integer is required, not {}", value.kind())
        }
        ('e' | 'E' | 'f' | 'F' | 'g' | 'G', _) => number::float(value.float()?, &spec),
        ('c', Value::Text(text)) if text.length() == 1 => as_text.text(text),
        ('c', _) => number::integer(&value, &Spec { kind: Some('c'), ..as_text }),
        (kind, _) => raise!(ValueError, "unsupported format character '{kind}' ({:#x})", kind as u32),
    }
}
