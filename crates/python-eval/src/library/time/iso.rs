//! `fromisoformat`. jiff's reader accepts other texts than Python's does.

use jiff::civil::{ISOWeekDate, Weekday};

use super::{delta::SECOND, moment::Moment, zone::Zone};
use crate::value::{Class, Res, Value};

pub fn parse(class: Class, text: &str) -> Res {
    let Some((fields, offset)) = read(class, text) else {
        return raise!(ValueError, "Invalid isoformat string: {}", Value::from(text).repr()?);
    };
    Moment::new(class, fields, offset.map(|micros| Zone::fixed(micros, None)).transpose()?).map(Value::object)
}

pub fn week_date(year: i64, week: i64, day: i64) -> Option<[i64; 3]> {
    let day = Weekday::from_monday_one_offset(day.try_into().ok()?).ok()?;
    let date = ISOWeekDate::new(year.try_into().ok()?, week.try_into().ok()?, day).ok()?.date();
    Some([date.year().into(), date.month().into(), date.day().into()])
}

fn read(class: Class, mut rest: &str) -> Option<([i64; 7], Option<i128>)> {
    let [year, month, day] = if class == Class::Time { [0; 3] } else { date(&mut rest)? };
    let time = match (class, rest.chars().next()) {
        (Class::Time, _) => rest.strip_prefix('T').unwrap_or(rest),
        (_, None) => "00",
        (Class::DateTime, Some(between)) => &rest[between.len_utf8()..],
        _ => return None,
    };
    let (time, zone) = time.split_at(time.find(['Z', '+', '-']).unwrap_or(time.len()));
    let offset = match zone.split_at_checked(1) {
        None => None,
        Some(("Z", rest)) => Some(rest.is_empty().then_some(0)?),
        Some((sign, rest)) => {
            let [hours, minutes, seconds, micros] = clock(rest, false)?.map(i128::from);
            Some((((hours * 60 + minutes) * 60 + seconds) * SECOND + micros) * if sign == "-" { -1 } else { 1 })
        }
    };
    let [hour, minute, second, micros] = clock(time, offset.is_some())?;
    Some(([year, month, day, hour, minute, second, micros], offset))
}

fn number(rest: &mut &str, length: usize) -> Option<i64> {
    let (digits, after) = rest.split_at_checked(length).filter(|(it, _)| it.bytes().all(|it| it.is_ascii_digit()))?;
    *rest = after;
    digits.parse().ok()
}

fn takes(rest: &mut &str, sign: char) -> bool {
    rest.strip_prefix(sign).map(|after| *rest = after).is_some()
}

fn date(rest: &mut &str) -> Option<[i64; 3]> {
    let (year, has_dashes) = (number(rest, 4)?, takes(rest, '-'));
    if takes(rest, 'W') {
        let week = number(rest, 2)?;
        let has_day = if has_dashes { takes(rest, '-') } else { rest.starts_with(|it: char| it.is_ascii_digit()) };
        return week_date(year, week, if has_day { number(rest, 1)? } else { 1 });
    }
    let month = number(rest, 2)?;
    (!has_dashes || takes(rest, '-')).then(|| Some([year, month, number(rest, 2)?]))?
}

/// CPython overlooks a character between the time and its zone, such as a space, and takes a fraction after any field
/// as one of a second.
fn clock(mut rest: &str, is_before_zone: bool) -> Option<[i64; 4]> {
    let (mut fields, has_colons) = ([0; 4], rest.as_bytes().get(2) == Some(&b':'));
    for field in &mut fields[..3] {
        *field = number(&mut rest, 2)?;
        if rest.len() <= 1 {
            return (rest.is_empty() || is_before_zone).then_some(fields);
        }
        if takes(&mut rest, '.') || takes(&mut rest, ',') {
            break;
        }
        if has_colons && !takes(&mut rest, ':') {
            return None;
        }
    }
    let length = rest.len().min(6);
    fields[3] = number(&mut rest, length)? * 10_i64.pow(6 - length as u32);
    (is_before_zone || rest.bytes().all(|it| it.is_ascii_digit())).then_some(fields)
}
