//! The closed classes of English words that the audit knows. A word that is in none of them has to be a tool's or a value.

use planwire_check::wiring::terms::is_among;

use crate::matcher::task::Task;

/// Words that ask for nothing, wherever they stand.
const FILLERS: &str = "a an the and then but also please kindly thanks i i'd i’d me we us you it its this that which what \
    how there is are be has have do does can could would want need like let finally lastly afterwards afterward \
    additionally subsequently named called using information info details data result results";
pub(super) const PREPOSITIONS: &str = "of for in on at to from into with by about as via";
const BEFORE_AN_ORDER: &str = "and then but also please kindly i i'd i’d we you me us want need like let to first next \
    now finally lastly afterwards afterward additionally subsequently after that don't don’t do not forget in for on at the";
/// Verbs that any tool which only reads can answer.
pub(super) const READING: &str = "get show list give tell find look search query fetch retrieve obtain check read \
    display view see return know";
pub(super) const UNIVERSALS: &str = "all every each";
pub(super) const PLURAL_PRONOUNS: &str = "them both those these they";
/// Words that make a phrase a condition or a selection, and so more than a value.
const OPERATORS: &str = "if unless when whenever while until only or than more less fewer most least best worst last \
    first before after since over under above below all every each any that which who whose where";

/// Whether the word at `at` only holds the sentence together.
pub(super) fn is_filler(task: &Task<'_>, at: usize) -> bool {
    let (before, word, after) = (task.lower(at.wrapping_sub(1)), task.lower(at), task.lower(at + 1));
    let opens_clause = task.clauses[task.words[at].clause].start == at || is_among(before, "and then");
    is_among(word, FILLERS)
        || is_among(word, PREPOSITIONS)
        || (is_among(word, "first next now") && opens_clause)
        || matches!((before, word), ("look", "up") | ("find", "out") | ("don't" | "don’t" | "not", "forget"))
        || matches!((word, after), ("after", "that") | ("don't" | "don’t" | "not", "forget"))
}

/// Whether the verb at `verb` is an order, and not in a question or a statement about its action.
pub(super) fn is_order(task: &Task<'_>, verb: usize) -> bool {
    let sentence = task.words[verb].sentence;
    let start = task.words.partition_point(|word| word.sentence < sentence);
    let end = task.words.partition_point(|word| word.sentence <= sentence);
    let is_request = |at: usize| is_among(task.lower(at), "can could would") && task.lower(at + 1) == "you";
    let leads_to_order = |at: usize| {
        is_request(at)
            || is_among(task.lower(at), BEFORE_AN_ORDER)
            || (task.lower(at), task.lower(at + 1)) == ("would", "like")
    };
    let opening = (start..end).take_while(|&at| is_filler(task, at));
    let mut lead_in = opening.clone().chain(task.clauses[task.words[verb].clause].start..verb);
    lead_in.all(leads_to_order) && (!task.gap_before(end).contains('?') || opening.into_iter().any(is_request))
}

pub(super) fn is_operator(word: &str) -> bool {
    is_among(word, OPERATORS) || (word.len() > 5 && word.ends_with("est"))
}

pub(super) fn is_participle(word: &str) -> bool {
    (word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed")) || is_among(word, "made sent built given held")
}
