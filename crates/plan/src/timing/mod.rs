//! Finds the words of a task that say when it is to run, such as "every weekday at 8", with no model.
//!
//! A phrase counts only if it says that something recurs, and stands where it speaks of the task and not of its data.

mod clock;
mod days;
mod phrase;
mod times;
mod words;

use serde_json::{Value, json};

use self::phrase::{Phrase, Recurrence};
use self::words::{Cursor, Word};

/// Before a phrase, they make it a part of the data: "the weather for every day".
const OF_DATA: &str = "for of about than from with per";
/// Before a word such as "daily", they make it a quality: "the daily report", "set it to weekly".
const OF_QUALITY: &str = "the a an my our your their its his her all any each every is are was be as to into in by or";
/// What follows these is something said or named.
const QUOTING: &str = "saying says titled called named labelled labeled recurring recurs repeats repeating";
/// After a phrase in mid-sentence, they show that it is over.
const GOING_ON: &str = "and then to in into with via by using please";
/// They lead up to a phrase, and mean nothing without it.
const LEADING: &str = "run do repeat schedule this it that so please automatically and";

pub(crate) struct Timed {
    /// Entries for `triggers`. One has a `zone` only if the task names it.
    pub schedules: Vec<Value>,
    /// The task without those words.
    pub rest: String,
}

pub(crate) fn find(task: &str) -> Option<Timed> {
    let words = words::of(task);
    let mut start = 0;
    while start < words.len() {
        let mut cursor = Cursor { words: &words, at: start };
        let phrases = Phrase::all_at(&mut cursor);
        let is_timing = |first: &Phrase| is_about_the_task(first, &words[..start], &words[start..cursor.at], cursor);
        if phrases.first().is_some_and(is_timing) {
            let mut schedules = Vec::new();
            for phrase in &phrases {
                let zone = phrases.iter().find_map(|phrase| phrase.zone.as_ref());
                schedules.extend(phrase.cron_lines()?.into_iter().map(|cron| match zone {
                    Some(zone) => json!({"type": "schedule", "cron": cron, "zone": zone}),
                    None => json!({"type": "schedule", "cron": cron}),
                }));
            }
            return Some(Timed { schedules, rest: without(task, &words, start, cursor.at) });
        }
        start = cursor.at.max(start + 1);
    }
    None
}

fn is_about_the_task(phrase: &Phrase, before: &[Word<'_>], own: &[Word<'_>], after: Cursor<'_>) -> bool {
    let sentence = before.rsplit(|word| word.ends_sentence()).next().unwrap_or_default();
    let clause = sentence.rsplit(|word| word.mark.is_some()).next().unwrap_or_default();
    let is_reported = sentence.windows(2).any(|pair| pair[0].is("that") && pair[1].is("i we you he she they it the"));
    let is_question = sentence.first().is_some_and(|first| first.is("what which who where why how is are does"));
    let follows = |list: &str| clause.last().is_some_and(|last| last.is(list));
    if is_reported || is_question || follows(OF_DATA) || sentence.iter().any(|word| word.is(QUOTING)) {
        return false;
    }
    let opens = clause.iter().all(|word| word.is(LEADING));
    let closes = own.last().is_some_and(|last| last.mark.is_some()) || after.peek().is_none();
    let is_over = closes || after.is_next(GOING_ON);
    let has_time = !phrase.times.is_empty();
    match phrase.recurrence {
        Recurrence::None => false,
        _ if !closes && after.is_next("of that which who this next last") => false,
        // Its time could not be read, and the usual one would be wrong.
        _ if !closes && !has_time && after.is_next("at") => false,
        Recurrence::Every => is_over || has_time || (opens && !own.last().is_some_and(|last| last.is("second"))),
        Recurrence::Adverb => !follows(OF_QUALITY) && (is_over || has_time),
        Recurrence::Plural => !follows(OF_QUALITY) && (has_time || (opens && (closes || own[0].is("on")))),
    }
}

fn without(task: &str, words: &[Word<'_>], start: usize, end: usize) -> String {
    let lead = words[..start].iter().rev().take_while(|word| word.mark.is_none() && word.is(LEADING)).count();
    let is_whole_clause = start == lead || words[start - lead - 1].mark.is_some() || words[start - lead].is("and");
    let first = &words[if is_whole_clause { start - lead } else { start }];
    let last = &words[end - 1];
    let (before, after) = (task[..first.span.start].trim_end(), task[last.span.end..].trim_start());
    match last.mark {
        _ if before.is_empty() => after.to_owned(),
        Some(mark) if !before.ends_with(['.', '!', '?']) => format!("{}{mark} {after}", before.trim_end_matches(',')),
        _ => format!("{before} {after}"),
    }
    .trim_matches([' ', ','])
    .to_owned()
}
