//! Text as search terms: without case, accents or English endings, and in pairs where a script has no spaces.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// They say nothing of a question's subject, yet in a few short texts they are rare enough to rank.
const FILLERS: &str = "a an and are as at be by can could did do does for from had has have how i if in is it its me my \
                       of on or our s should t that the their there this to was we were what when where which who why \
                       will with would you your";
/// A longer word is an identifier or encoded data.
const LONGEST_STEMMED: usize = 40;

/// Accents, the vowel points of Hebrew and Arabic, which writers may leave out, and marks that do not show.
fn is_optional(mark: char) -> bool {
    matches!(mark, '\u{ad}' | '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5bd}' | '\u{5c1}'..='\u{5c2}' | '\u{640}'
        | '\u{64b}'..='\u{65f}' | '\u{200c}'..='\u{200d}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

fn is_ideograph(letter: char) -> bool {
    matches!(letter, '\u{3005}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}

/// Thai, Lao, Burmese, Khmer, kana and Chinese have no spaces, and Korean joins its particles to the word.
fn is_unspaced(letter: char) -> bool {
    is_ideograph(letter)
        || matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
            | '\u{3040}'..='\u{30ff}' | '\u{ac00}'..='\u{d7af}')
}

fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut plain = String::with_capacity(text.len());
    // Decomposing would turn ™ into two more letters of the word before it.
    let letters = text.chars().map(|letter| if letter == '™' { ' ' } else { letter });
    for letter in letters.nfkd().flat_map(char::to_lowercase).filter(|mark| !is_optional(*mark)).nfc() {
        match letter {
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ς' => plain.push('σ'),
            _ => plain.push(letter),
        }
    }
    plain
}

/// Gives each word in turn, not yet stemmed.
pub(super) fn each_word(text: &str, take: &mut dyn FnMut(&str)) {
    let text = folded(text);
    let is_break = |letter: char| !letter.is_alphanumeric() && (letter.is_ascii() || !is_combining_mark(letter));
    for mut rest in text.split(is_break) {
        while let Some(first) = rest.chars().next() {
            let end = rest.find(|letter| is_unspaced(letter) != is_unspaced(first)).unwrap_or(rest.len());
            let run;
            (run, rest) = rest.split_at(end);
            if is_unspaced(first) { each_pair(run, take) } else { take(run) }
        }
    }
}

/// Overlapping pairs find a word wherever it begins. An ideograph can be a word by itself.
fn each_pair(run: &str, take: &mut dyn FnMut(&str)) {
    let mut previous = None;
    for (start, letter) in run.char_indices() {
        let end = start + letter.len_utf8();
        if is_ideograph(letter) || letter.len_utf8() == run.len() {
            take(&run[start..end]);
        }
        if let Some(previous) = previous.replace(start) {
            take(&run[previous..end]);
        }
    }
}

pub(super) fn stem(word: &str) -> String {
    match word.is_ascii() && word.len() <= LONGEST_STEMMED {
        true => Stemmer::create(Algorithm::English).stem(word).into_owned(),
        false => word.to_owned(),
    }
}

/// Each term once. Fillers count only in a query that has nothing else.
pub(super) fn of_query(query: &str) -> Vec<String> {
    let (mut telling, mut fillers) = (Vec::new(), Vec::new());
    each_word(query, &mut |word| {
        if FILLERS.split(' ').any(|filler| filler == word) { &mut fillers } else { &mut telling }.push(stem(word));
    });
    let mut terms = if telling.is_empty() { fillers } else { telling };
    terms.sort_unstable();
    terms.dedup();
    terms
}
