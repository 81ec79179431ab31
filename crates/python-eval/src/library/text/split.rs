//! Cutting text into parts, and joining them.

use super::characters::is_space;
use crate::{
    meter::charge,
    value::{Args, Items, Native, Res, Value, native, push},
};

pub const METHODS: &[Native] = &[
    native("strip _ _?", |a| Ok(a.text(0)?.trim_matches(stripped(a)?).into())),
    native("lstrip _ _?", |a| Ok(a.text(0)?.trim_start_matches(stripped(a)?).into())),
    native("rstrip _ _?", |a| Ok(a.text(0)?.trim_end_matches(stripped(a)?).into())),
    native("split _ sep? maxsplit?", |a| split(a, false)),
    native("rsplit _ sep? maxsplit?", |a| split(a, true)),
    native("join _ _", join),
    native("splitlines _ keepends?", split_lines),
    native("partition _ _", |a| {
        let (text, by) = (&**a.text(0)?, separator(a)?);
        Ok(three(text.split_once(by).map_or([text, "", ""], |(before, after)| [before, by, after])))
    }),
    native("rpartition _ _", |a| {
        let (text, by) = (&**a.text(0)?, separator(a)?);
        Ok(three(text.rsplit_once(by).map_or(["", "", text], |(before, after)| [before, by, after])))
    }),
    native("removeprefix _ _", |a| {
        Ok(a.text(0)?.strip_prefix(&**a.text(1)?).map_or_else(|| a[0].clone(), Value::from))
    }),
    native("removesuffix _ _", |a| {
        Ok(a.text(0)?.strip_suffix(&**a.text(1)?).map_or_else(|| a[0].clone(), Value::from))
    }),
];

fn three(parts: [&str; 3]) -> Value {
    Value::tuple(Vec::from(parts.map(Value::from)))
}

fn stripped<'a>(a: &Args<'a>) -> Res<impl Fn(char) -> bool + 'a> {
    let letters = a.given(1).map(|_| a.text(1)).transpose()?;
    charge(letters.map_or(0, |letters| a[0].as_str().map_or(0, str::len).saturating_mul(letters.len() / 32 + 1)))?;
    Ok(move |letter| letters.map_or_else(|| is_space(letter), |letters| letters.contains(letter)))
}

fn separator<'a>(a: &Args<'a>) -> Res<&'a str> {
    if a.text(1)?.is_empty() { raise!(ValueError, "empty separator") } else { Ok(a.text(1)?) }
}

fn split(a: &Args<'_>, from_end: bool) -> Res {
    let (mut rest, mut parts) = (&**a.text(0)?, Items::default());
    let most = usize::try_from(a.int_or(2, -1)?).unwrap_or(usize::MAX).saturating_add(1);
    let mut add = |part: &str| charge(4 + part.len() / 4).map_err(Into::into).and_then(|()| parts.push(part.into()));
    match a.given(1).map(|_| separator(a)).transpose()? {
        Some(by) if from_end => rest.rsplitn(most, by).try_for_each(add)?,
        Some(by) => rest.splitn(most, by).try_for_each(add)?,
        None => {
            for left in (0..most).rev() {
                rest = if from_end { rest.trim_end_matches(is_space) } else { rest.trim_start_matches(is_space) };
                if rest.is_empty() {
                    break;
                }
                let cut = if from_end {
                    rest.rsplit_once(is_space).map(|(rest, word)| (word, rest))
                } else {
                    rest.split_once(is_space)
                };
                let (word, after) = cut.filter(|_| left > 0).unwrap_or((rest, ""));
                add(word)?;
                rest = after;
            }
        }
    }
    if from_end {
        parts.reverse();
    }
    Ok(Value::list(parts))
}

fn split_lines(a: &Args<'_>) -> Res {
    let (mut rest, keeps_ends, mut lines) = (&**a.text(0)?, a.int_or(1, 0)? != 0, Items::default());
    let is_break = |it| matches!(it, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}');
    while !rest.is_empty() {
        let (end, mark) = rest.match_indices(is_break).next().unwrap_or((rest.len(), ""));
        let next = end + if rest[end..].starts_with("\r\n") { 2 } else { mark.len() };
        charge(4 + next / 4)?;
        lines.push(rest[..if keeps_ends { next } else { end }].into())?;
        rest = &rest[next..];
    }
    Ok(Value::list(lines))
}

fn join(a: &Args<'_>) -> Res {
    let (between, mut out) = (a.unread_text(0)?, String::new());
    if a[1].iterate().is_err() {
        return raise!(TypeError, "can only join an iterable");
    }
    for (place, part) in a[1].collect()?.iter().enumerate() {
        let Some(part) = part.as_str() else {
            return raise!(TypeError, "sequence item {place}: expected str instance, {} found", part.kind());
        };
        push(&mut out, if place == 0 { "" } else { between })?;
        push(&mut out, part)?;
    }
    Ok(out.into())
}
