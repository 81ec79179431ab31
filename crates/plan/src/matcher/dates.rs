//! Dates, times and numbers as people write them in English.

use super::task::Task;

const MONTHS: &str = "january february march april may june july august september october november december";
const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve";

/// The date at a word as `YYYY-MM-DD`, and how many words it takes.
pub(super) fn date(task: &Task<'_>, at: usize) -> Option<(String, usize)> {
    let word = |offset| task.lower(at + offset);
    if let [year, month, day] = Vec::from_iter(word(0).split(['-', '/']))[..] {
        return Some((iso(year, month.parse().ok()?, day)?, 1));
    }
    let of = usize::from(word(1) == "of");
    let month_first = month(word(0)).and_then(|month| Some((iso(word(2), month, word(1))?, 3)));
    month_first.or_else(|| Some((iso(word(2 + of), month(word(1 + of))?, word(0))?, 3 + of)))
}

fn month(word: &str) -> Option<usize> {
    Some(MONTHS.split(' ').position(|month| word.len() >= 3 && month.starts_with(word))? + 1)
}

fn iso(year: &str, month: usize, day: &str) -> Option<String> {
    let day: usize = day.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse().ok()?;
    let is_year = year.len() == 4 && year.parse::<usize>().is_ok();
    (is_year && (1..=12).contains(&month) && (1..=31).contains(&day)).then(|| format!("{year}-{month:02}-{day:02}"))
}

/// The time of day at a word as `HH:MM`, and how many words it takes.
pub(super) fn time(task: &Task<'_>, at: usize) -> Option<(String, usize)> {
    let word = task.lower(at);
    let (digits, attached) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
    let half = if attached.is_empty() { task.lower(at + 1) } else { attached }.replace('.', "");
    let (hour, minute) = digits.split_once(':').unwrap_or((digits, "00"));
    let (hour, minutes): (usize, usize) = (hour.parse().ok()?, minute.parse().ok()?);
    let (hour, length) = match half.as_str() {
        "am" | "pm" if hour <= 12 => (hour % 12 + 12 * usize::from(half == "pm"), 1 + usize::from(attached.is_empty())),
        _ if digits.contains(':') && attached.is_empty() => (hour, 1),
        _ => return None,
    };
    (hour < 24 && minutes < 60 && minute.len() == 2).then(|| (format!("{hour:02}:{minute}"), length))
}

/// The number that a word is or starts with, as in `1,200`, `32GB` and `two-hour`.
pub(super) fn number(task: &Task<'_>, at: usize) -> Option<f64> {
    let word = task.lower(at);
    let (digits, unit) =
        word.split_at(word.find(|c: char| !c.is_ascii_digit() && c != '.' && c != ',').unwrap_or(word.len()));
    // A comma that does not part thousands may be a decimal mark or a list's.
    let is_plain = digits.split(',').skip(1).all(|group| group.split('.').next().is_some_and(|whole| whole.len() == 3));
    if unit.contains(|character: char| character.is_ascii_digit()) || !is_plain {
        return None;
    }
    let spelt =
        || NUMBERS.split(' ').position(|number| word.split('-').next() == Some(number)).map(|number| number as f64);
    let value = digits.replace(',', "").parse().ok().or_else(spelt)?;
    let scale = match task.lower(at + 1) {
        "hundred" => 1e2,
        "thousand" => 1e3,
        "million" => 1e6,
        "billion" => 1e9,
        _ => 1.0,
    };
    let gap = task.gap_before(at);
    let is_negative = (gap.ends_with(" -") || gap.ends_with('−')) && !digits.is_empty();
    let value = if gap.ends_with(" .") { format!("0.{digits}").parse().ok()? } else { value };
    // Beyond this a float drops digits.
    Some(value * scale * if is_negative { -1.0 } else { 1.0 }).filter(|value: &f64| value.abs() < 9e15)
}
