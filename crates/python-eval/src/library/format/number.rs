//! Numbers by a format.

use super::spec::Spec;
use crate::{
    meter::{afford, charge},
    value::{Res, Value, float_repr},
};

/// A float has no digits but zeros after this many.
const MOST_PRECISION: usize = 1100;

pub fn formatted(number: &Value, spec: &Spec) -> Res<String> {
    match (spec.kind, spec.grouping) {
        (Some(kind @ ('c' | 'n')), Some(mark)) | (Some(kind @ ('b' | 'o' | 'x' | 'X')), Some(mark @ ',')) => {
            raise!(ValueError, "Cannot specify '{mark}' with '{kind}'.")
        }
        (None | Some('d' | 'n' | 'b' | 'o' | 'x' | 'X' | 'c'), _) if number.is_int() => {
            if spec.precision.is_some() || spec.drops_negative_zero {
                return raise!(ValueError, "Precision not allowed in integer format specifier");
            }
            integer(number, spec)
        }
        (None | Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'n' | '%'), _) => float(number.float()?, spec),
        (kind, _) => {
            raise!(ValueError, "Unknown format code '{}' for object of type '{}'", kind.unwrap_or('s'), number.kind())
        }
    }
}

/// The precision, which only `%` allows, is the least number of digits.
pub fn integer(number: &Value, spec: &Spec) -> Res<String> {
    let int = number.to_big()?;
    let (radix, prefix) = match spec.kind {
        Some('b') => (2, "0b"),
        Some('o') => (8, "0o"),
        Some('x') => (16, "0x"),
        Some('X') => (16, "0X"),
        Some('c') if spec.sign.is_some() || spec.is_alternate => {
            return raise!(ValueError, "Sign not allowed with integer format specifier 'c'");
        }
        Some('c') => match u32::try_from(&int).ok().and_then(char::from_u32) {
            Some(letter) => return laid_out(spec, false, "", ("", &letter.to_string()), 3),
            None => return unsupported!("There is no character with the code {int}."),
        },
        _ => (10, ""),
    };
    let mut digits = if radix == 10 { Value::big(int.clone())?.repr()? } else { int.to_str_radix(radix) };
    if spec.kind == Some('X') {
        digits.make_ascii_uppercase();
    }
    let unsigned = digits.trim_start_matches('-');
    let zeros = spec.precision.unwrap_or(0).saturating_sub(unsigned.len());
    afford(zeros.saturating_mul(4))?;
    let (padded, prefix) = ("0".repeat(zeros) + unsigned, if spec.is_alternate { prefix } else { "" });
    laid_out(spec, digits.starts_with('-'), prefix, (&padded, ""), if radix == 10 { 3 } else { 4 })
}

pub fn float(float: f64, spec: &Spec) -> Res<String> {
    let (size, precision) =
        (float.abs() * if spec.kind == Some('%') { 100.0 } else { 1.0 }, spec.precision.unwrap_or(6));
    if precision > MOST_PRECISION {
        return unsupported!("A precision may be at most {MOST_PRECISION}.");
    }
    charge((precision + size.log10().abs().min(330.0) as usize) * 8)?;
    let mut text = match spec.kind {
        _ if !size.is_finite() => float_repr(size),
        Some('f' | 'F' | '%') => format!("{size:.precision$}"),
        Some('e' | 'E') => scientific(size, precision).0,
        None if spec.precision.is_none() => float_repr(size),
        _ => general(size, precision.max(1), spec),
    };
    if spec.is_alternate && size.is_finite() && !text.contains('.') {
        text.insert(text.find('e').unwrap_or(text.len()), '.');
    }
    let is_zero = size.is_finite() && !text.chars().take_while(|it| *it != 'e').any(|it| matches!(it, '1'..='9'));
    let is_negative = float.is_sign_negative() && !float.is_nan() && !(is_zero && spec.drops_negative_zero);
    match spec.kind {
        Some('%') => text.push('%'),
        Some('E' | 'F' | 'G') => text.make_ascii_uppercase(),
        _ => {}
    }
    laid_out(spec, is_negative, "", text.split_at(text.bytes().take_while(u8::is_ascii_digit).count()), 3)
}

/// With its exponent.
fn scientific(size: f64, precision: usize) -> (String, i32) {
    let text = format!("{size:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let exponent = exponent.parse().unwrap_or_default();
    (format!("{digits}e{exponent:+03}"), exponent)
}

fn general(size: f64, digits: usize, spec: &Spec) -> String {
    let (mut text, exponent) = scientific(size, digits - 1);
    // With no kind there is always a digit after the point, which needs room.
    let is_fixed = (-4..digits as i32 - i32::from(spec.kind.is_none())).contains(&exponent);
    if is_fixed {
        text = format!("{size:.0$}", (digits as i32 - 1 - exponent) as usize);
    }
    let (mut digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    if digits.contains('.') && !spec.is_alternate {
        digits = digits.trim_end_matches('0').trim_end_matches('.');
    }
    [digits, if is_fixed && spec.kind.is_none() && !digits.contains('.') { ".0" } else { exponent }].concat()
}

fn laid_out(spec: &Spec, is_negative: bool, prefix: &str, (whole, rest): (&str, &str), group: usize) -> Res<String> {
    let sign = if is_negative { Some('-') } else { spec.sign.filter(|sign| *sign != '-') };
    let head: String = sign.into_iter().chain(prefix.chars()).collect();
    let align = spec.align.unwrap_or(if spec.is_zero_padded { '=' } else { '>' });
    let Some(mark) = spec.grouping.filter(|_| !whole.is_empty()) else {
        return spec.pad(&head, &[whole, rest].concat(), align);
    };
    // Zeros that pad a number are grouped like its digits.
    let least = if (align, spec.fill()) == ('=', '0') { spec.width.saturating_sub(head.len() + rest.len()) } else { 0 };
    afford(least.saturating_mul(16))?;
    let (mut digits, mut backwards, mut count) = (whole.chars().rev(), String::new(), 0);
    while count < whole.len() || backwards.len() < least {
        if count > 0 && count % group == 0 {
            backwards.push(mark);
        }
        backwards.push(digits.next().unwrap_or('0'));
        count += 1;
    }
    spec.pad(&head, &backwards.chars().rev().chain(rest.chars()).collect::<String>(), align)
}
