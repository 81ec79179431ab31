//! Arithmetic, in decimal so that 0.1 + 0.2 is 0.3, and numbers read from text.

use planwire_value::{compare::canonical, schema::excerpt};
use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::{Number, Value, json};

use crate::Work::Compute;
use crate::args::Element;
use crate::entry::{a, one_of};
use crate::error::{NumberError, Outcome};
use crate::typing::{Type, are_integers, number};
use crate::{Args, Builtin, BuiltinError, Typing};

pub(crate) const DECIMAL_MARK: &str = "The sign before the decimals. With it, thousands may be grouped.";

pub(crate) fn entries() -> Vec<Builtin> {
    vec![
        Builtin::new("calculate", "Add, subtract, multiply or divide.", Compute(calculate))
            .hinting("op is + - * / or %")
            .needs("left", a("number"), "")
            .needs("op", one_of(&["+", "-", "*", "/", "%"]), "")
            .needs("right", a("number"), "")
            .takes("decimals", json!({"type": "integer", "minimum": 0, "maximum": 15}), "Round to this many decimals.")
            .typed(calculate_type),
        Builtin::new("to_number", "Read a number from text.", Compute(to_number))
            .needs("text", a("string"), "")
            .takes("decimal_mark", one_of(&[".", ","]), DECIMAL_MARK)
            .takes("whole", a("boolean"), "Accept only an integer.")
            .typed(|typing| Type::Made(number(typing.args["whole"] == true))),
    ]
}

fn decimal(number: &Number) -> Outcome<Decimal> {
    // A float prints without an exponent, and a JSON number may not.
    let digits = number.as_f64().filter(|_| number.is_f64()).map_or_else(|| number.to_string(), |it| it.to_string());
    let read = digits.parse::<Decimal>().ok().filter(|read| read.is_zero() == (number.as_f64() == Some(0.0)));
    Ok(read.ok_or_else(|| NumberError::OutOfRange(number.clone()))?)
}

fn json(result: Option<Decimal>) -> Outcome {
    let number = result.map(|result| result.normalize()).and_then(|result| match result.scale() {
        0 => Number::from_i128(result.mantissa()),
        _ => result.to_string().parse().ok(),
    });
    Ok(number.ok_or(NumberError::Overflow)?.into())
}

pub(super) fn total(terms: &[Element<'_>]) -> Outcome {
    let mut sum = Decimal::ZERO;
    for term in terms {
        let term = decimal(term.value.as_number().ok_or_else(|| term.should_be("a number"))?)?;
        sum = sum.checked_add(term).ok_or(NumberError::Overflow)?;
    }
    json(Some(sum))
}

fn calculate_type(typing: &mut Typing<'_>) -> Type {
    let args = typing.args;
    let mut is_integer = |side| {
        let schema = typing.argument(side);
        are_integers(&vec![vec![typing.schema(Some(&schema))]])
    };
    let stays_whole = ["+", "-", "*", "%"].iter().any(|op| args["op"] == *op);
    Type::Made(number(args["decimals"] == 0 || (stays_whole && is_integer("left") && is_integer("right"))))
}

fn calculate(args: Args<'_>) -> Outcome {
    let (left, right) = (decimal(args.number("left")?)?, decimal(args.number("right")?)?);
    let result = match args.text("op")? {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" | "%" if right.is_zero() => return Err(NumberError::ByZero(left).into()),
        "/" => left.checked_div(right),
        "%" => left.checked_rem(right),
        other => return Err(BuiltinError::NoChoice("op", other.into())),
    };
    let rounded = |result: Decimal| match args.count("decimals") {
        Some(decimals) => result.round_dp_with_strategy(decimals as u32, RoundingStrategy::MidpointAwayFromZero),
        None => result,
    };
    json(result.map(rounded))
}

fn to_number(args: Args<'_>) -> Outcome {
    let number = read(args.text("text")?, args.option("decimal_mark")?)?;
    if args.flag("whole")? && number.is_f64() { Err(NumberError::NotWhole(number).into()) } else { Ok(number) }
}

/// With a `decimal_mark`, the digits before it may be in groups of three.
pub(super) fn read(text: &str, decimal_mark: Option<&str>) -> Result<Value, NumberError> {
    let shown = || excerpt(&text.into());
    let signed = text.trim().replace('−', "-");
    let plain = match decimal_mark {
        Some(mark) => ungrouped(&signed, mark).ok_or_else(|| NumberError::OtherMark(shown(), mark.into()))?,
        None if signed.contains(',') && [".", ","].iter().any(|mark| read(text, Some(mark)).is_ok()) => {
            return Err(NumberError::Ambiguous(shown(), "a comma"));
        }
        None => signed,
    };
    let digits = plain.strip_prefix(['+', '-']).unwrap_or(&plain);
    if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let integer = plain.parse().ok().and_then(Number::from_i128);
        return integer.map(Value::Number).ok_or_else(|| NumberError::TooLong(shown()));
    }
    let float = plain.parse().ok().and_then(Number::from_f64).ok_or_else(|| NumberError::NotANumber(shown()))?;
    Ok(canonical(&Value::Number(float)))
}

/// The decimal mark that some of these numbers need and none rules out: `1,5` shows it, but `1,500` does not.
pub(super) fn shown_mark<'a>(texts: impl Iterator<Item = &'a str>) -> Option<&'static str> {
    let mut shown = texts.filter(|text| text.contains(['.', ','])).filter_map(|text| {
        match [".", ","].map(|mark| read(text, Some(mark)).is_ok()) {
            [true, false] => Some("."),
            [false, true] => Some(","),
            _ => None,
        }
    });
    shown.next().filter(|first| shown.all(|mark| mark == *first))
}

fn ungrouped(text: &str, mark: &str) -> Option<String> {
    let (whole, fraction) = text.split_once(mark).map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let groups: Vec<&str> = whole.split(|it: char| it.is_whitespace() || ".,'’".contains(it)).collect();
    let (first, rest) = groups.split_first()?;
    let first = first.trim_start_matches(['+', '-']);
    let is_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.iter().all(|it| it.len() == 3);
    let fraction = fraction.map(|fraction| format!(".{fraction}")).unwrap_or_default();
    (rest.is_empty() || is_grouped).then(|| groups.concat() + &fraction)
}
