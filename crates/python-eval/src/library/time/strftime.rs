//! `strftime`, as CPython has it on Linux in the C locale.

use super::{moment::Moment, zone::offset_text};
use crate::{
    meter::charge,
    value::{Res, push},
};

pub const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
#[rustfmt::skip]
pub const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December",
];

pub fn strftime(moment: &Moment, mut rest: &str) -> Res<String> {
    let mut out = String::new();
    while let Some((before, after)) = rest.split_once('%') {
        charge(30)?;
        push(&mut out, before)?;
        let mut letters = after.chars();
        let flag = after.starts_with(['-', '_', '0', '4']).then(|| letters.next()).flatten();
        let letter = letters.next();
        let Some(text) = letter.map(|letter| directive(moment, flag, letter)).transpose()?.flatten() else {
            return unsupported!("`%{after:.2}` is not available in the format of a date.");
        };
        push(&mut out, &text)?;
        rest = letters.as_str();
    }
    push(&mut out, rest)?;
    if out.contains('\0') { unsupported!("The format of a date cannot hold a null character.") } else { Ok(out) }
}

fn directive(moment: &Moment, flag: Option<char>, letter: char) -> Res<Option<String>> {
    let [year, month, day, hour, minute, second, micros] = moment.fields();
    let (weekday, day_of_year) =
        (i64::from(moment.wall.weekday().to_monday_zero_offset()), i64::from(moment.wall.day_of_year()));
    let (day_name, month_name) = (DAYS[weekday as usize], MONTHS[month as usize - 1]);
    let (number, width) = match letter {
        'Y' => (year, 1),
        'y' => (year % 100, 2),
        'G' => (moment.wall.iso_week_date().year().into(), 1),
        'm' => (month, 2),
        'd' | 'e' => (day, 2),
        'H' | 'k' => (hour, 2),
        'I' | 'l' => ((hour + 11) % 12 + 1, 2),
        'M' => (minute, 2),
        'S' => (second, 2),
        'j' => (day_of_year, 3),
        'u' => (weekday + 1, 1),
        'w' => ((weekday + 1) % 7, 1),
        'U' => ((day_of_year + 6 - (weekday + 1) % 7) / 7, 2),
        'W' => ((day_of_year + 6 - weekday) / 7, 2),
        'V' => (moment.wall.iso_week_date().week().into(), 2),
        _ if flag.is_some() => return Ok(None),
        _ => {
            return Ok(Some(match letter {
                'a' => day_name[..3].into(),
                'A' => day_name.into(),
                'b' | 'h' => month_name[..3].into(),
                'B' => month_name.into(),
                'p' => if hour < 12 { "AM" } else { "PM" }.into(),
                'P' => if hour < 12 { "am" } else { "pm" }.into(),
                'f' => format!("{micros:06}"),
                'z' => moment.offset().map(|seconds| offset_text(seconds, "")).unwrap_or_default(),
                'Z' => {
                    moment.zone.as_ref().map(|zone| zone.abbreviation(moment.wall, moment.is_later)).unwrap_or_default()
                }
                's' => (moment.wall_micros().div_euclid(1_000_000)).to_string(),
                '%' => "%".into(),
                'n' => "\n".into(),
                't' => "\t".into(),
                'c' => strftime(moment, "%a %b %e %T %Y")?,
                'D' | 'x' => strftime(moment, "%m/%d/%y")?,
                'F' => strftime(moment, "%Y-%m-%d")?,
                'R' => strftime(moment, "%H:%M")?,
                'r' => strftime(moment, "%I:%M:%S %p")?,
                'T' | 'X' => strftime(moment, "%H:%M:%S")?,
                _ => return Ok(None),
            }));
        }
    };
    Ok(Some(match flag.unwrap_or(if "ekl".contains(letter) { '_' } else { '0' }) {
        '-' => number.to_string(),
        '_' => format!("{number:width$}"),
        '4' if letter == 'Y' => format!("{number:04}"),
        '4' => return Ok(None),
        _ => format!("{number:0width$}"),
    }))
}
