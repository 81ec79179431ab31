//! Finding and replacing parts of a text.

use super::super::slices::bound;
use crate::{
    meter::charge,
    value::{Args, Native, Res, Value, native, push},
};

pub const METHODS: &[Native] = &[
    native("startswith _ _ _? _?", |a| has_end(a, |text, end| text.starts_with(end))),
    native("endswith _ _ _? _?", |a| has_end(a, |text, end| text.ends_with(end))),
    native("replace _ _ _ _?", replace),
    native("find _ _ _? _?", |a| Ok(find(a, false)?.map_or(Value::Int(-1), Value::from))),
    native("rfind _ _ _? _?", |a| Ok(find(a, true)?.map_or(Value::Int(-1), Value::from))),
    native("index _ _ _? _?", |a| found(find(a, false)?)),
    native("rindex _ _ _? _?", |a| found(find(a, true)?)),
    native("count _ _ _? _?", |a| {
        let (part, window) = (&**a.text(1)?, window(a)?);
        charge(window.map_or(0, |(_, text)| text.len()))?;
        Ok(window.map_or(0, |(_, text)| text.matches(part).count()).into())
    }),
];

/// The part between the arguments start and end, with its offset. `None` if the start lies past the end.
fn window<'a>(a: &Args<'a>) -> Res<Option<(usize, &'a str)>> {
    let text = a.unread_text(0)?;
    if a.values.len() < 3 {
        return Ok(Some((0, text)));
    }
    let length = text.length() as i64;
    let place = |index: i64| if index < 0 { (index + length).max(0) } else { index };
    let (start, end) = (bound(&a[2])?.map_or(0, place), bound(&a[3])?.map_or(length, place).min(length));
    if start > end {
        return Ok(None);
    }
    let start = text.offset(start as usize)?;
    Ok(Some((start, &text[start..text.offset(end as usize)?])))
}

fn find(a: &Args<'_>, from_end: bool) -> Res<Option<usize>> {
    let part = &**a.text(1)?;
    let Some((start, text)) = window(a)? else { return Ok(None) };
    let offset = if from_end { text.rfind(part) } else { text.find(part) };
    charge(4 + offset.map_or(text.len(), |at| if from_end { text.len() - at } else { at }) / 4)?;
    offset.map(|offset| Ok(a.unread_text(0)?.index(start + offset)?)).transpose()
}

fn found(index: Option<usize>) -> Res {
    index.map_or_else(|| raise!(ValueError, "substring not found"), |index| Ok(index.into()))
}

fn has_end(a: &Args<'_>, test: fn(&str, &str) -> bool) -> Res {
    let window = window(a)?;
    let has = |end: &Value| {
        let Some(end) = end.as_str() else {
            return raise!(TypeError, "{} first arg must be str or a tuple of str, not {}", a.name, end.kind());
        };
        charge(1 + end.len() / 64)?;
        Ok(window.is_some_and(|(_, text)| test(text, end)))
    };
    match &a[1] {
        Value::Tuple(ends) => ends.read().iter().try_fold(false, |found, end| Ok(found || has(end)?)).map(Value::Bool),
        end => has(end).map(Value::Bool),
    }
}

fn replace(a: &Args<'_>) -> Res {
    let (text, old, new) = (a.text(0)?, &**a.text(1)?, a.text(2)?);
    let (mut out, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(old).take(usize::try_from(a.int_or(3, -1)?).unwrap_or(usize::MAX)) {
        push(&mut out, &text[done..at])?;
        push(&mut out, new)?;
        done = at + old.len();
    }
    push(&mut out, &text[done..])?;
    Ok(out.into())
}
