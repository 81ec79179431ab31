//! Words as numbered stems, and the everyday verbs by which people and APIs say what is to be done.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use planwire_value::text::words;
use rust_stemmers::{Algorithm, Stemmer};

pub(crate) type Term = usize;

const FILLERS: &str = "a about after all also an and any are as at be been before being both but by can could did do \
    does each every for from had has have he her his how i if in into is it its just many me much my no not of on one \
    only or our out please s she should so some such t tell than that the their them then there these they this those \
    to up us want was we were what when where whether which who whose will with would you your";

/// Nearly every operation's name has one of these, so they tell what it does and nothing of what it is about.
const OPERATION_WORDS: &str =
    "get list fetch retrieve create add update edit delete remove post put patch set new show";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Read,
    Remove,
    Change,
    Add,
}

/// A verb may stand under several. In a tool's name it means the first.
const VERBS: [(Action, &str); 4] = [
    (
        Action::Read,
        "get list show fetch retrieve read find search look query check count view return describe download",
    ),
    (Action::Remove, "delete remove clear drop cancel erase revoke stop discard purge take"),
    (
        Action::Change,
        "update edit change modify set patch replace rename move mark assign close reopen switch turn make give enable \
         disable archive put",
    ),
    (
        Action::Add,
        "create add new make open file post put write insert append upload publish send submit start register save copy \
         invite give attach reply set",
    ),
];

pub(super) struct Vocabulary {
    stemmer: Stemmer,
    stems: IndexSet<String>,
    /// `None` for a word that means nothing alone.
    known: HashMap<String, Option<Term>>,
    operation_words: Vec<Term>,
    verbs: Vec<(Action, Vec<Term>)>,
    /// How often two terms stand in a row in the tools' summaries.
    pairs: IndexMap<[Term; 2], usize>,
}

impl Vocabulary {
    pub fn new() -> Self {
        let mut vocabulary = Self {
            stemmer: Stemmer::create(Algorithm::English),
            stems: IndexSet::new(),
            known: FILLERS.split(' ').map(|word| (word.to_owned(), None)).collect(),
            operation_words: Vec::new(),
            verbs: Vec::new(),
            pairs: IndexMap::new(),
        };
        vocabulary.operation_words = vocabulary.terms(OPERATION_WORDS);
        vocabulary.verbs = VERBS.iter().map(|(action, verbs)| (*action, vocabulary.terms(verbs))).collect();
        vocabulary
    }

    /// The terms of a name or a sentence, in their order.
    pub fn terms(&mut self, text: &str) -> Vec<Term> {
        let Self { stemmer, stems, known, .. } = self;
        let mut stem = |word: &String| {
            let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
            (!is_number).then(|| stems.insert_full(stemmer.stem(word).into_owned()).0)
        };
        words(text).into_iter().filter_map(|word| *known.entry(word).or_insert_with_key(&mut stem)).collect()
    }

    pub fn count_pairs(&mut self, summary: &str) {
        for pair in self.terms(summary).windows(2) {
            if !pair.iter().any(|term| self.is_operation_word(*term)) {
                *self.pairs.entry([pair[0], pair[1]]).or_default() += 1;
            }
        }
    }

    /// The commonest two terms in a row that have these initials, unless the tools use the initials as much.
    pub fn spelt_out(&self, initials: [char; 2]) -> Option<[Term; 2]> {
        let has_initials = |pair: &[Term; 2]| (0..2).all(|at| self.stems[pair[at]].starts_with(initials[at]));
        let (pair, count) =
            self.pairs.iter().filter(|(pair, _)| has_initials(pair)).max_by_key(|(_, count)| **count)?;
        let word = self.stems.get_index_of(&String::from_iter(initials));
        let uses = self.pairs.iter().filter(|(pair, _)| word.is_some_and(|word| pair.contains(&word)));
        (*count > uses.map(|(_, count)| count).sum::<usize>().max(1)).then_some(*pair)
    }

    pub fn is_operation_word(&self, term: Term) -> bool {
        self.operation_words.contains(&term)
    }

    pub fn actions_of(&self, term: Term) -> impl Iterator<Item = Action> {
        self.verbs.iter().filter(move |(_, verbs)| verbs.contains(&term)).map(|(action, _)| *action)
    }

    /// Whether the word asks for something to be undone, as `unpin` does.
    pub fn undoes(&self, term: Term) -> bool {
        self.stems[term].strip_prefix("un").is_some_and(|done| self.stems.contains(done))
    }

    /// The terms that are probably the same word, cut short or with a prefix: `org` for `organisation`, `hook` for `webhook`.
    pub fn kindred(&self, term: Term) -> impl Iterator<Item = Term> {
        let own = self.stems[term].as_str();
        let is_kindred = move |other: &str| {
            let is_longer_form = own.len() >= 4 && other.starts_with(own);
            let is_abbreviation = other.len() >= 3 && own.len() >= other.len() + 2 && own.starts_with(other);
            let is_root = other.len() >= 4 && own.len() <= other.len() + 3 && own.ends_with(other);
            other != own && (is_longer_form || is_abbreviation || is_root)
        };
        self.stems.iter().enumerate().filter(move |(_, other)| is_kindred(other)).map(|(other, _)| other)
    }
}
