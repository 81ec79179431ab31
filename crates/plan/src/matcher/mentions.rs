//! The values that a task spells out.

use std::ops::Range;

use planwire_check::wiring::terms::is_among;

use super::dates::{date, number, time};
use super::task::Task;

const LONGEST_QUOTE: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Quoted,
    /// Words in capitals, away from the start of a sentence.
    Name,
    /// Letters and digits together.
    Code,
    Number(f64),
    Date,
    Time,
    Email,
    Url,
}

pub(super) struct Mention {
    pub form: Form,
    pub text: String,
    pub words: Range<usize>,
    /// Whether it follows the one before it in a list, as Paris does in "Berlin and Paris".
    pub continues_list: bool,
}

pub(super) fn mentions(task: &Task<'_>) -> Vec<Mention> {
    let (mut found, mut at) = (Vec::<Mention>::new(), 0);
    while at < task.words.len() {
        let Some((form, text, length)) = mention_at(task, at).filter(|_| !task.is_negated(at)) else {
            at += 1;
            continue;
        };
        let continues_list = found.last().is_some_and(|last| {
            let is_joined = match at - last.words.end {
                0 => task.gap_before(at).contains(','),
                1 => task.lower(at - 1) == "and",
                _ => false,
            };
            is_joined && std::mem::discriminant(&last.form) == std::mem::discriminant(&form)
        });
        found.push(Mention { form, text, words: at..at + length, continues_list });
        at += length;
    }
    found
}

fn mention_at(task: &Task<'_>, at: usize) -> Option<(Form, String, usize)> {
    let word = &task.words[at];
    let (is_url, is_email) =
        (word.text.contains("://"), word.text.split_once('@').is_some_and(|(_, host)| host.contains('.')));
    let is_address = is_url || is_email;
    let as_form = |form| move |(text, length)| (form, text, length);
    let spelt_out = (date(task, at).map(as_form(Form::Date)))
        .or_else(|| quoted(task, at).filter(|(_, length)| *length > 1 || !is_address).map(as_form(Form::Quoted)))
        .or_else(|| time(task, at).map(as_form(Form::Time)));
    if spelt_out.is_some() {
        return spelt_out;
    }
    let form = if is_url {
        let slash = if task.gap_before(at + 1).starts_with('/') { "/" } else { "" };
        return Some((Form::Url, format!("{}{slash}", word.text), 1));
    } else if is_email {
        Form::Email
    } else if let Some(value) = number(task, at) {
        Form::Number(value)
    } else if word.text.contains(|character: char| character.is_ascii_digit() || character == '_') {
        Form::Code
    } else {
        let length = name_length(task, at);
        return (length > 0).then(|| (Form::Name, task.quote(&(at..at + length)).to_owned(), length));
    };
    let plus = if task.gap_before(at).ends_with('+') { "+" } else { "" };
    Some((form, format!("{plus}{}", word.text), 1))
}

fn quoted(task: &Task<'_>, at: usize) -> Option<(String, usize)> {
    let gap = task.gap_before(at);
    // The marks ahead of the gap's last space close what went before.
    let marks = gap.rsplit(char::is_whitespace).next()?;
    let (offset, opening) = marks.char_indices().find(|(_, mark)| "\"'“‘`".contains(*mark))?;
    let closing = match opening {
        '“' => '”',
        '‘' => '’',
        same => same,
    };
    let start = task.words[at].start - marks.len() + offset + opening.len_utf8();
    (at..task.words.len()).take(LONGEST_QUOTE).find_map(|last| {
        let after = task.gap_before(last + 1);
        let end = after.rfind(closing).filter(|end| !after[end + closing.len_utf8()..].starts_with('s'))?;
        let end = after.find(closing).filter(|_| !after.starts_with("'s")).unwrap_or(end);
        Some((task.text[start..task.words[last].end() + end].trim_end_matches(',').to_owned(), last + 1 - at))
    })
}

fn name_length(task: &Task<'_>, at: usize) -> usize {
    let is_capital = |index: usize| {
        task.words.get(index).is_some_and(|word| {
            let is_label =
                word.lower == "id" || word.lower == "i" || word.lower.starts_with("i'") || word.lower.starts_with("i’");
            word.text.starts_with(char::is_uppercase) && !word.opens_sentence && !is_label
        })
    };
    let joins = |index: usize| is_capital(index) && task.gap_before(index) == " " && date(task, index).is_none();
    if !is_capital(at) {
        return 0;
    }
    let mut end = at + 1;
    loop {
        if joins(end) {
            end += 1;
        } else if is_among(task.lower(end), "of de") && joins(end + 1) {
            end += 2;
        } else {
            return end - at;
        }
    }
}
