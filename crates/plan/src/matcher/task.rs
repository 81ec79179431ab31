//! A task's text as words and clauses.

use std::ops::Range;

use planwire_check::wiring::terms::{Term, is_among, term};
use planwire_value::text::words;

pub(super) struct Task<'a> {
    pub text: &'a str,
    pub words: Vec<Word<'a>>,
    /// Ranges of `words`.
    pub clauses: Vec<Range<usize>>,
    pub negations: Vec<Negation>,
}

/// A part that says what not to do, or what to leave out.
pub(super) struct Negation {
    pub words: Range<usize>,
    /// Where the words begin that say what is negated.
    pub subject: usize,
    /// Whether it stands as an order, like "do not send it", and not as a description, like "that have no label".
    pub is_order: bool,
}

/// What stands between spaces, less the punctuation around it, so an address or a date is one word.
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub lower: String,
    pub start: usize,
    /// Several for `heavy-lifting`, none for `the`.
    pub terms: Vec<Term>,
    pub clause: usize,
    pub sentence: usize,
    pub opens_sentence: bool,
}

impl Word<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

impl<'a> Task<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut task = Self { text, words: Vec::new(), clauses: Vec::new(), negations: Vec::new() };
        let (mut offset, mut sentence) = (0, 0);
        let (mut opens_sentence, mut opens_clause) = (true, true);
        for piece in text.split_inclusive(char::is_whitespace) {
            let is_mark = |character: char| !character.is_alphanumeric();
            let from_word = piece.trim_start_matches(is_mark);
            let whole = from_word.trim_end_matches(is_mark);
            let word = whole.strip_suffix("'s").or(whole.strip_suffix("’s")).unwrap_or(whole);
            let lower = word.to_lowercase();
            let is_title = is_among(&lower, "mr mrs ms dr st e.g i.e");
            if !word.is_empty() {
                let index = task.words.len();
                let parts = words(word);
                match task.clauses.last_mut() {
                    Some(clause) if !opens_clause && !is_among(&lower, "and then but") => clause.end = index + 1,
                    _ => task.clauses.push(index..index + 1),
                }
                task.words.push(Word {
                    text: word,
                    terms: parts.iter().take(8).filter_map(|part| term(part)).collect(),
                    lower,
                    start: offset + piece.len() - from_word.len(),
                    clause: task.clauses.len() - 1,
                    sentence,
                    opens_sentence,
                });
                (opens_sentence, opens_clause) = (false, false);
            }
            let after = if whole.is_empty() { piece } else { &from_word[whole.len()..] };
            if after.contains(['.', '?', '!', ';', '\n']) && !is_title && !opens_sentence {
                (opens_sentence, sentence) = (true, sentence + 1);
            }
            opens_clause |= opens_sentence || after.contains(',');
            offset += piece.len();
        }
        task
    }

    pub fn is_negated(&self, word: usize) -> bool {
        self.negations.iter().any(|negation| negation.words.contains(&word))
    }

    /// The text of a range of words.
    pub fn quote(&self, words: &Range<usize>) -> &'a str {
        match self.words.get(words.clone()).unwrap_or_default() {
            [] => "",
            [only] => only.text,
            [first, .., last] => &self.text[first.start..last.end()],
        }
    }

    /// The punctuation and spaces ahead of a word, or at the text's end for an index past the last.
    pub fn gap_before(&self, index: usize) -> &'a str {
        let start = index.checked_sub(1).and_then(|before| self.words.get(before)).map_or(0, Word::end);
        &self.text[start..self.words.get(index).map_or(self.text.len(), |word| word.start)]
    }

    /// A word in lower case, or nothing outside the text.
    pub fn lower(&self, index: usize) -> &str {
        self.words.get(index).map_or("", |word| &word.lower)
    }
}
