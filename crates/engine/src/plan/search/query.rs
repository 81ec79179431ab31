//! A task, or a model's search, as weighted terms and the actions that it asks for.

use indexmap::IndexMap;

use super::terms::{Action, Term, Vocabulary};

/// What a word counts for inside a quotation, an address or an identifier, where it is most likely the user's data.
const IN_VALUE: f64 = 0.17;
const OPERATION_WORD: f64 = 0.22;
/// More only dilute the rest, and each costs a pass over the vocabulary.
const MOST_TERMS: usize = 120;
const QUESTION_WORDS: [&str; 12] =
    ["what", "which", "who", "how", "when", "where", "is", "are", "does", "do", "list", "show"];

pub(super) struct Asked {
    pub term: Term,
    pub kindred: Vec<Term>,
    pub weight: f64,
    pub is_value: bool,
}

pub(super) struct Query {
    pub terms: Vec<Asked>,
    pub actions: Vec<Action>,
    pub is_question: bool,
}

impl Query {
    pub fn read(text: &str, vocabulary: &mut Vocabulary) -> Self {
        let mut found: IndexMap<Term, bool> = IndexMap::new();
        let mut is_quoted = false;
        for token in text.split_whitespace() {
            let bare = token.trim_matches(|mark| ".,;:?!()".contains(mark));
            is_quoted |= bare.starts_with(['\'', '"', '“', '‘']);
            let is_value = is_quoted || bare.contains(|mark: char| mark.is_ascii_digit() || "@/.".contains(mark));
            let kind = kind_of_value(bare).filter(|_| !is_quoted).unwrap_or_default();
            is_quoted &= !bare.ends_with(['\'', '"', '”', '’']);
            for (words, is_value) in [(bare, is_value), (kind, false)] {
                for term in vocabulary.terms(words) {
                    *found.entry(term).or_insert(true) &= is_value;
                }
            }
        }
        let asked = |(term, is_value): (Term, bool)| {
            let weight = if vocabulary.is_operation_word(term) { OPERATION_WORD } else { 1.0 };
            let weight = if is_value { weight * IN_VALUE } else { weight };
            Asked { term, kindred: vocabulary.kindred(term).collect(), weight, is_value }
        };
        let terms: Vec<Asked> = found.into_iter().take(MOST_TERMS).map(asked).collect();
        let actions = terms.iter().filter(|asked| !asked.is_value).flat_map(|asked| {
            vocabulary.actions_of(asked.term).chain(vocabulary.undoes(asked.term).then_some(Action::Remove))
        });
        let opening = text.split_whitespace().next().unwrap_or_default().to_lowercase();
        let is_question = text.contains('?') || QUESTION_WORDS.contains(&opening.as_str());
        Self { actions: actions.collect(), terms, is_question }
    }
}

/// What a value shows itself to be by its form. A task names such things without saying what they are.
fn kind_of_value(word: &str) -> Option<&'static str> {
    let is_ending = |ending: &str| (2..=4).contains(&ending.len()) && ending.chars().all(char::is_alphabetic);
    match word {
        _ if word.contains("://") => Some("url"),
        _ if word.split_once('@').is_some_and(|(_, host)| host.contains('.')) => Some("email"),
        _ if word.strip_prefix('#').is_some_and(|number| number.parse::<u64>().is_ok()) => Some("number"),
        _ if word.strip_prefix('+').is_some_and(|number| number.parse::<u64>().is_ok()) => Some("phone"),
        _ if word.rsplit_once('.').is_some_and(|(_, ending)| is_ending(ending)) => Some("file"),
        _ => None,
    }
}
