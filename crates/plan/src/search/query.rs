//! A task, or a model's search, as weighted terms and the actions that it asks for.

use indexmap::IndexMap;

use super::terms::{Action, Term, Vocabulary};

/// What a word counts for inside a quotation, an address or an identifier, where it is most likely the user's data.
const IN_VALUE: f64 = 0.1;
/// A word with a hyphen or an underscore, or a capital inside a sentence, is often a name.
const IN_COMPOUND: f64 = 0.6;
const IN_CAPITALISED: f64 = 0.8;
const SPELT_OUT: f64 = 0.8;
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
        // Each term's weight, and whether it stands only in values.
        let mut found: IndexMap<Term, (f64, bool)> = IndexMap::new();
        let (mut is_quoted, mut opens_sentence) = (false, true);
        for token in text.split_whitespace() {
            let bare = token.trim_matches(|mark| ".,;:?!()".contains(mark));
            is_quoted |= bare.starts_with(['\'', '"', '“', '‘']);
            let is_value = is_quoted || bare.contains(|mark: char| mark.is_ascii_digit() || "@/.".contains(mark));
            let weight = match bare {
                _ if is_value => IN_VALUE,
                _ if bare.contains(['-', '_']) => IN_COMPOUND,
                _ if !opens_sentence && bare.starts_with(char::is_uppercase) => IN_CAPITALISED,
                _ => 1.0,
            };
            let kind = kind_of_value(bare).filter(|_| !is_quoted).unwrap_or_default();
            let long_form = initials(bare).filter(|_| !is_value).and_then(|it| vocabulary.spelt_out(it));
            for (terms, weight, is_value) in [
                (vocabulary.terms(bare), weight, is_value),
                (vocabulary.terms(kind), 1.0, false),
                (long_form.into_iter().flatten().collect(), SPELT_OUT, false),
            ] {
                for term in terms {
                    let held = found.entry(term).or_insert((0.0, true));
                    *held = (held.0.max(weight), held.1 && is_value);
                }
            }
            is_quoted &= !bare.ends_with(['\'', '"', '”', '’']);
            opens_sentence = token.ends_with(['.', '?', '!']);
        }
        let asked = |(term, (weight, is_value)): (Term, (f64, bool))| {
            let weight = if vocabulary.is_operation_word(term) { weight * OPERATION_WORD } else { weight };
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

/// The letters of a word such as `PO` or `DMs`, in lower case.
fn initials(word: &str) -> Option<[char; 2]> {
    let letters: [u8; 2] = word.strip_suffix('s').unwrap_or(word).as_bytes().try_into().ok()?;
    letters.iter().all(u8::is_ascii_uppercase).then(|| letters.map(|letter| letter.to_ascii_lowercase().into()))
}
