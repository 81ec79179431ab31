//! `strptime`. As in Python, the format becomes a regular expression, so that fields with no gap divide alike.

use super::{
    super::{numbers::parse_int, re::named_groups, text::characters::is_space},
    delta::{DAY, Delta, SECOND},
    moment::{Moment, UNSET},
    strftime::{DAYS, MONTHS},
    zone::Zone,
};
use crate::{
    meter::{afford, charge},
    value::{Class, Res, Text, Value},
};

fn pattern_of(format: &str) -> Res<String> {
    afford(format.len().saturating_mul(64))?;
    let (mut pattern, mut letters) = (String::new(), format.chars().peekable());
    while let Some(letter) = letters.next() {
        match letter {
            '%' => pattern += &directive(letters.next(), format)?,
            _ if is_space(letter) => {
                while letters.next_if(|next| is_space(*next)).is_some() {}
                pattern += r"\s+";
            }
            _ if letter.is_ascii_punctuation() => pattern.extend(['\\', letter]),
            _ => pattern.push(letter),
        }
    }
    Ok(pattern)
}

fn directive(letter: Option<char>, format: &str) -> Res<String> {
    let Some(letter) = letter else { return raise!(ValueError, "stray % in format '{format}'") };
    let names = |all: &[&str]| {
        all.iter().map(|it| if letter.is_uppercase() { it } else { &it[..3] }).collect::<Vec<_>>().join("|")
    };
    let choices = match letter {
        '%' => return Ok("%".into()),
        'x' => return pattern_of("%m/%d/%y"),
        'X' => return pattern_of("%H:%M:%S"),
        'c' => return pattern_of("%a %b %d %H:%M:%S %Y"),
        'Y' => r"\d{4}",
        'y' => r"\d{2}",
        'm' | 'I' => "1[0-2]|0?[1-9]",
        'd' => r"3[01]|[12]\d|[0 ]?[1-9]",
        'H' => r"2[0-3]|[01]?\d",
        'M' => r"[0-5]?\d",
        'S' => r"6[01]|[0-5]?\d",
        'f' => "[0-9]{1,6}",
        'j' => r"36[0-6]|3[0-5]\d|[12]\d\d|0[1-9]\d|00[1-9]|[1-9]\d|0?[1-9]",
        'p' => "am|pm",
        'z' => r"[-+]\d\d:?[0-5]\d(?::?[0-5]\d(?:\.\d{1,6})?)?|(?-i:Z)",
        'Z' => "utc|gmt",
        'a' | 'A' => &names(&DAYS),
        'b' | 'B' => &names(&MONTHS),
        'U' | 'W' | 'V' | 'G' | 'u' | 'w' => {
            return unsupported!("`strptime` cannot read weeks. Use `date.fromisocalendar`.");
        }
        _ => return raise!(ValueError, "'{letter}' is a bad directive in format '{format}'"),
    };
    Ok(format!("(?P<{letter}>{choices})"))
}

pub fn strptime(text: &Text, format: &str) -> Res<Moment> {
    charge(200)?;
    let Some((rest, groups)) = named_groups(&pattern_of(format)?, text)? else {
        let (text, format) = (Value::Text(text.clone()).repr()?, Value::from(format).repr()?);
        return raise!(ValueError, "time data {text} does not match format {format}");
    };
    if !rest.is_empty() {
        return raise!(ValueError, "unconverted data remains: {rest}");
    }
    let group = |name: &str| groups.iter().find(|(known, _)| known == name).map(|(_, text)| text);
    let mut fields = UNSET;
    for (name, text) in &groups {
        let number = || parse_int(text, 10)?.int();
        match name.as_str() {
            "y" => fields[0] = 1969 + (number()? + 31) % 100,
            "b" | "B" => {
                fields[1] = (1..)
                    .zip(MONTHS)
                    .find(|(_, it)| it.to_lowercase().starts_with(&text.to_lowercase()))
                    .map_or(0, |it| it.0)
            }
            "I" => {
                fields[3] =
                    number()? % 12 + if group("p").is_some_and(|half| half.eq_ignore_ascii_case("pm")) { 12 } else { 0 }
            }
            "f" => fields[6] = number()? * 10_i64.pow(6 - text.len() as u32),
            _ if let Some(place) = "YmdHMS".find(name.as_str()) => fields[place] = number()?,
            _ => {}
        }
    }
    let zone = group("z").map(|offset| Zone::fixed(offset_of(offset)?, group("Z").cloned())).transpose()?;
    let Some(day) = group("j") else { return Moment::new(Class::DateTime, fields, zone) };
    fields[1..3].fill(1);
    Moment::new(Class::DateTime, fields, zone)?.moved(Delta(i128::from(parse_int(day, 10)?.int()? - 1) * DAY), 1)
}

fn offset_of(text: &str) -> Res<i128> {
    let digits: Vec<_> = text.bytes().filter(u8::is_ascii_digit).map(|digit| i128::from(digit - b'0')).collect();
    if !text.is_ascii() || digits.len() > 6 {
        return unsupported!("A zone's offset must be whole seconds.");
    }
    if digits.len() == 6 && text.matches(':').count() == 1 {
        return raise!(ValueError, "Inconsistent use of : in {text}");
    }
    let seconds: i128 = digits.iter().zip([36_000, 3600, 600, 60, 10, 1]).map(|(digit, unit)| digit * unit).sum();
    Ok(seconds * if text.starts_with('-') { -SECOND } else { SECOND })
}
