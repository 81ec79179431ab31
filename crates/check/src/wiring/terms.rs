//! English words reduced to what they share with their other forms.

use std::sync::LazyLock;

/// The first letters of a word's stem, packed into a number.
pub type Term = u64;

const STEM_LENGTH: usize = 6;
/// More than this of one description only dilutes it.
const MOST_TERMS: usize = 32;
const ENDINGS: [&str; 17] = [
    "ications", "ication", "ations", "ation", "ments", "ment", "ings", "ing", "ions", "ion", "ies", "ied", "ate", "ed",
    "es", "is", "s",
];

const STOP_WORDS: &str = "a about additionally after afterward afterwards all also an and any are as at based be been \
    before being both but by can could d do does e each eg etc finally first following for from g get given has have help \
    how i if in including into is it its kindly lastly like ll m me my need next of on once one or our out please s \
    should so some specific specified subsequently such t than that the their them then there these they this those \
    through to up upon us use using ve via want was we well were what when where whether which while who will with \
    within would you your";

/// Everyday verbs that people and tools use for one another, parted by commas.
const SYNONYMS: &str = "find search look, create generate make produce craft develop build, calculate compute, \
    analyze assess evaluate examine, reserve book, buy purchase acquire, select choose pick, recommend suggest, \
    check verify validate, start begin initiate launch, delete remove, update change modify, predict forecast, \
    perform conduct execute run, track monitor, retrieve fetch obtain";

/// Whether `word`, in lower case, is in a list of words parted by spaces.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// `None` for a word, given in lower case, that means nothing alone.
pub fn term(word: &str) -> Option<Term> {
    static STOPS: LazyLock<Vec<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    static MEANINGS: LazyLock<Vec<(Term, Term)>> = LazyLock::new(|| {
        let mut meanings: Vec<(Term, Term)> = Vec::new();
        for group in SYNONYMS.split(", ") {
            let stems: Vec<Term> = group.split(' ').map(stem).collect();
            for &own in &stems {
                meanings.insert(meanings.partition_point(|other| other.0 < own), (own, stems[0]));
            }
        }
        meanings
    });
    if STOPS.binary_search(&word).is_ok() {
        return None;
    }
    let own = stem(word);
    Some(MEANINGS.binary_search_by_key(&own, |meaning| meaning.0).map_or(own, |place| MEANINGS[place].1))
}

fn stem(word: &str) -> Term {
    let word = match word {
        "info" => "information",
        "ids" | "identifier" => "id",
        _ => word,
    };
    let stripped = ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending)).find(|stem| stem.len() >= 3);
    let mut stem = stripped.unwrap_or(word).as_bytes();
    while let [rest @ .., last] = stem
        && rest.len() >= 3
        && (matches!(last, b'e' | b'y') || rest.last() == Some(last))
    {
        stem = rest;
    }
    // Other scripts and numbers have no endings to lose, so all of their bytes count.
    let length = if stem.iter().all(u8::is_ascii_lowercase) { STEM_LENGTH } else { stem.len() };
    let spelt = |byte: u8| Term::from(if byte == b'z' { b's' } else { byte });
    stem.iter().take(length).fold(0, |packed: Term, &byte| packed.wrapping_mul(257).wrapping_add(spelt(byte)))
}

/// The distinct terms of a name or a description, in their order.
pub fn terms(text: &str) -> Vec<Term> {
    let mut found = Vec::new();
    for term in planwire_value::text::words(text).iter().filter_map(|word| term(word)) {
        if found.len() < MOST_TERMS && !found.contains(&term) {
            found.push(term);
        }
    }
    found
}

/// Whether any word of the list is among the terms.
pub fn has_any(terms: &[Term], list: &str) -> bool {
    list.split(' ').filter_map(term).any(|term| terms.contains(&term))
}

pub fn shared(one: &[Term], other: &[Term]) -> f64 {
    one.iter().filter(|term| other.contains(term)).count() as f64
}

/// The share of `one` that is in `other`.
pub fn share(one: &[Term], other: &[Term]) -> f64 {
    shared(one, other) / one.len().max(1) as f64
}

/// From 0 for nothing in common to 1 for the same terms.
pub fn likeness(one: &[Term], other: &[Term]) -> f64 {
    shared(one, other) / ((one.len() * other.len()).max(1) as f64).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stop_words_are_sorted_for_the_search() {
        assert!(STOP_WORDS.split(' ').is_sorted());
    }

    #[test]
    fn forms_of_a_word_are_one_term() {
        for forms in ["city cities", "plan planning plans", "analyze analysis", "create creation", "address addresses"]
        {
            assert_eq!(terms(forms).len(), 1, "{forms}");
        }
        assert_eq!(terms("the getWeather of a city, 天気 天国").len(), 4);
    }
}
