//! A task's words, and a place among them.

use std::ops::Range;

use planwire_check::wiring::terms::is_among;

const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
const TENS: [(&str, u8); 3] = [("fifteen", 15), ("twenty", 20), ("thirty", 30)];

pub(super) struct Word<'a> {
    pub text: &'a str,
    /// Empty inside quotes, so that nothing there is read as a time.
    pub lower: String,
    /// With its punctuation.
    pub span: Range<usize>,
    /// The punctuation that follows it.
    pub mark: Option<char>,
}

impl Word<'_> {
    pub fn is(&self, list: &str) -> bool {
        is_among(&self.lower, list)
    }

    pub fn ends_sentence(&self) -> bool {
        self.mark.is_some_and(|mark| ".!?;\n".contains(mark))
    }
}

pub(super) fn of(task: &str) -> Vec<Word<'_>> {
    let (mut words, mut offset, mut is_quoted) = (Vec::new(), 0, false);
    for piece in task.split_inclusive(char::is_whitespace) {
        let (bare, start) = (piece.trim_end(), offset);
        offset += piece.len();
        let text = bare.trim_end_matches([',', '.', ';', ':', '!', '?']);
        is_quoted |= text.starts_with(['"', '\'', '“', '‘', '`']);
        let lower =
            if is_quoted { String::new() } else { text.trim_matches(['(', ')']).to_lowercase().replace('’', "'") };
        is_quoted &= !text.ends_with(['"', '\'', '”', '’', '`']);
        let marks = &bare[text.len()..];
        let marks = if lower.ends_with(".m") { marks.strip_prefix('.').unwrap_or(marks) } else { marks };
        let mark = marks.chars().next().or(piece.ends_with('\n').then_some('\n'));
        words.extend((!bare.is_empty()).then_some(Word { text, lower, span: start..start + bare.len(), mark }));
    }
    words
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub words: &'a [Word<'a>],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn peek(self) -> Option<&'a Word<'a>> {
        self.words.get(self.at)
    }

    pub fn last(self) -> Option<&'a Word<'a>> {
        self.words.get(self.at.checked_sub(1)?)
    }

    pub fn is_next(self, list: &str) -> bool {
        self.peek().is_some_and(|word| word.is(list))
    }

    /// Moves past the next word if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let read = read(&self.peek()?.lower)?;
        self.at += 1;
        Some(read)
    }

    pub fn word(&mut self, list: &str) -> Option<&'a str> {
        self.take(|word| is_among(word, list).then_some(word))
    }

    /// Moves past one word of each list, or stays where it is.
    pub fn words(&mut self, lists: &[&str]) -> bool {
        self.attempt(|ahead| lists.iter().try_for_each(|list| ahead.word(list).map(drop))).is_some()
    }

    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let read = read(&mut ahead)?;
        *self = ahead;
        Some(read)
    }

    /// What `read` finds once or more, between commas and "and".
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut all = vec![self.attempt(&mut read)?];
        let mut further = |ahead: &mut Self| {
            let has_comma = ahead.last()?.mark == Some(',');
            (ahead.word("and &").is_some() || has_comma).then(|| read(ahead))?
        };
        all.extend(std::iter::from_fn(|| self.attempt(&mut further)));
        Some(all)
    }
}

pub(super) fn number(word: &str) -> Option<u8> {
    let spelt = || NUMBERS.split(' ').zip(0..).chain(TENS).find(|(name, _)| *name == word).map(|(_, number)| number);
    word.parse().ok().or_else(spelt)
}
