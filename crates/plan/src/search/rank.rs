//! Scores each tool for a query: by its words, its API's, its verb, and the tools that need it.
//!
//! `docs/planning.md` says on which tasks the weights were set, and what they reach on others.

use std::collections::HashMap;

use planwire_document::Tool;

use super::api::Api;
use super::entry::Entry;
use super::query::Query;
use super::terms::{Action, Term};

/// What a kindred word counts for, beside the word itself.
const KINDRED: f64 = 0.3;
/// A small API says little about which words are rare, so it counts as having this many tools more.
const UNSEEN_TOOLS: f64 = 20.0;
/// The cost of each rare word in a tool's name or path that the query lacks.
const UNASKED_WORD: f64 = 0.7;
const CENTRALITY: f64 = 0.25;
/// What the tool that is nearest in meaning gains, where there are embeddings.
const MEANING: f64 = 1.0;

// What a tool's action is worth. One that reads counts for 1.
const WRITES_AS_ASKED: f64 = 1.25;
const WRITES_UNASKED: f64 = 0.75;
const WRITES_IN_A_QUESTION: f64 = 0.2;
const DEPRECATED: f64 = 0.5;

// What a tool of the right API is worth with no word in common, since people do not speak as APIs do.
const GUESS: f64 = 0.17;
const GUESS_CENTRALITY: f64 = 0.13;
const GUESS_PER_NEED: f64 = 0.09;
// Guesses fill the list only so far: one for every few tools of the catalog, within these bounds.
const TOOLS_PER_GUESS: usize = 12;
const FEWEST_GUESSES: usize = 16;
const MOST_GUESSES: usize = 40;

// The share of a leading tool's score that goes to those which it depends on.
const LEADERS: usize = 16;
const SUPPLIES_ID: f64 = 0.35;
const SUPPLIES_NAME: f64 = 0.16;
const NEXT_SUPPLIER: f64 = 0.5;
const MOST_SUPPLIERS: usize = 3;
const READS_BESIDE: f64 = 0.25;
/// What it counts for that a second leader depends on the same tool.
const FURTHER_SUPPORT: f64 = 0.15;
const PART_OF: f64 = 0.43;

// How an API's score follows from the query's words that it knows. A task may need a second API for a single word.
const UNKNOWN_WORD: f64 = 0.17;
const COMMON_WORD: f64 = 0.5;
const BEST_MATCH: f64 = 0.5;
/// For a task that calls the API by its name.
const NAMED_API: f64 = 4.0;
const SIZE_PRIOR: f64 = 0.1;
const API_SHARPNESS: f64 = 0.33;
const LEAST_API_SHARE: f64 = 0.14;
const API_SIZE: f64 = 0.55;

const SIGNATURE_SIZE: f64 = 0.34;
// Each further tool of an API for the same word, or on the same subject, is worth less, so that no part of a task is crowded out.
const SAME_WORD: f64 = 0.93;
const SAME_SUBJECT: f64 = 0.85;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Also the tools that an API's users commonly need.
    Guesses,
    Matches,
}

/// How a tool's words meet the query's.
#[derive(Clone, Copy, Default)]
struct Match {
    sum: f64,
    /// The query's term that counts most.
    chief: Option<Term>,
}

/// The tools that have to do with the query, best first. `nearness` gives how near a tool is in meaning, from 0 to 1.
pub(super) fn rank<'a>(
    apis: &[Api<'a>],
    query: &Query,
    nearness: &dyn Fn(&Tool) -> f64,
    reach: Reach,
) -> Vec<&'a Tool> {
    let matched: Vec<(Vec<Match>, f64)> = apis.iter().map(|api| match_words(api, query, nearness)).collect();
    let best = matched.iter().map(|(_, evidence)| *evidence).fold(f64::MIN, f64::max);
    let mut ranked = Vec::new();
    for (api, (matches, evidence)) in apis.iter().zip(&matched) {
        let likelihood = ((evidence - best) * API_SHARPNESS).exp();
        let scores = own_scores(api, query, matches, if reach == Reach::Guesses { likelihood } else { 0.0 });
        let support = support(api, &scores);
        let share = (LEAST_API_SHARE + (1.0 - LEAST_API_SHARE) * likelihood)
            * (api.entries.len() as f64 + UNSEEN_TOOLS).powf(-API_SIZE);
        let total = |(place, entry): (usize, &Entry<'_>)| {
            (scores[place] + support[place]) * share * (entry.size as f64).powf(-SIGNATURE_SIZE)
        };
        let totals: Vec<f64> = api.entries.iter().enumerate().map(total).collect();
        let (mut by_word, mut by_subject) = (HashMap::new(), HashMap::new());
        for place in best_first(&totals) {
            let (entry, Match { sum, chief }) = (&api.entries[place], matches[place]);
            let word = by_word.entry((chief, entry.action)).or_insert(1.0);
            let subject = by_subject.entry((&entry.subject, entry.action)).or_insert(1.0);
            ranked.push((totals[place] * *word * *subject, entry.tool, sum + support[place] == 0.0));
            *word *= if chief.is_some() { SAME_WORD } else { 1.0 };
            *subject *= SAME_SUBJECT;
        }
    }
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
    let tools: usize = apis.iter().map(|api| api.entries.len()).sum();
    let (mut guesses, most_guesses) = (0, (tools / TOOLS_PER_GUESS).clamp(FEWEST_GUESSES, MOST_GUESSES));
    ranked.retain(|(_, _, is_guess)| {
        guesses += usize::from(*is_guess);
        !is_guess || guesses <= most_guesses
    });
    ranked.into_iter().map(|(_, tool, _)| tool).collect()
}

/// Each tool's match, and the evidence that the query is about this API at all.
fn match_words(api: &Api<'_>, query: &Query, nearness: &dyn Fn(&Tool) -> f64) -> (Vec<Match>, f64) {
    let count = api.entries.len() as f64;
    let near: Vec<f64> = api.entries.iter().map(|entry| MEANING * nearness(entry.tool)).collect();
    let mut matches: Vec<Match> = near.iter().map(|&sum| Match { sum, chief: None }).collect();
    let mut evidence = 2.0 * near.iter().copied().fold(0.0, f64::max);
    let mut chief_gains = vec![0.0; matches.len()];
    for asked in &query.terms {
        let weight_in = |entry: &Entry<'_>| {
            let weight = |term: &Term| entry.weights.get(term).copied().unwrap_or_default();
            asked.kindred.iter().map(|term| weight(term) * KINDRED).fold(weight(&asked.term), f64::max)
        };
        let weights: Vec<f64> = api.entries.iter().map(weight_in).collect();
        let mass: f64 = weights.iter().map(|weight| weight * weight).sum();
        // One passing mention in a large API shows little.
        let known = weights.iter().copied().fold(0.0, f64::max) * mass / (mass + 0.3 + count * 0.002);
        evidence += asked.weight * (UNKNOWN_WORD + known * (1.0 + COMMON_WORD * api.commonness(asked.term))).ln();
        evidence += if !asked.is_value && api.names.contains(&asked.term) { NAMED_API } else { 0.0 };
        let rarity = ((1.0 + (count + UNSEEN_TOOLS) / (1.0 + mass)).ln() / (1.0 + count + UNSEEN_TOOLS).ln()).sqrt();
        for ((found, chief_gain), weight) in matches.iter_mut().zip(&mut chief_gains).zip(weights) {
            let gain = weight * asked.weight * rarity;
            found.sum += gain;
            if gain > *chief_gain {
                (*chief_gain, found.chief) = (gain, Some(asked.term));
            }
        }
    }
    // Words that one tool has together say more than the same words all over the API.
    let best = matches.iter().map(|found| found.sum).fold(0.0, f64::max);
    (matches, evidence + BEST_MATCH * best + SIZE_PRIOR * count.ln())
}

fn own_scores(api: &Api<'_>, query: &Query, matches: &[Match], guessing: f64) -> Vec<f64> {
    let words = query.terms.iter().filter(|asked| !asked.is_value);
    let said: Vec<Term> = words.flat_map(|asked| asked.kindred.iter().copied().chain([asked.term])).collect();
    let score = |(entry, found): (&Entry<'_>, &Match)| {
        let action = match entry.action {
            _ if entry.is_deprecated => DEPRECATED,
            Action::Read => 1.0,
            action if query.actions.contains(&action) => WRITES_AS_ASKED,
            _ if query.is_question => WRITES_IN_A_QUESTION,
            _ => WRITES_UNASKED,
        };
        let unasked = entry.own.iter().filter(|term| !said.contains(term)).map(|term| 1.0 - api.commonness(*term));
        let centrality = api.centrality(entry);
        let guess = (GUESS + GUESS_CENTRALITY * centrality) / (1.0 + GUESS_PER_NEED * entry.needs.len() as f64);
        (found.sum * (1.0 + CENTRALITY * centrality) + guess * guessing) * action
            / (1.0 + UNASKED_WORD * unasked.sum::<f64>())
    };
    api.entries.iter().zip(matches).map(score).collect()
}

/// What each tool gains because a leading one needs an id that it supplies, or changes what it reads.
fn support(api: &Api<'_>, scores: &[f64]) -> Vec<f64> {
    let mut support = vec![0.0_f64; scores.len()];
    for leader in best_first(scores).into_iter().take(LEADERS) {
        let mut give = |place: usize, share: f64| {
            let (held, given) = (support[place], scores[leader] * share);
            support[place] = held.max(given) + FURTHER_SUPPORT * held.min(given);
        };
        for need in &api.entries[leader].needs {
            let aptness = |place: &usize| scores[*place] * if api.entries[*place].is_search { 2.0 } else { 1.0 };
            let mut suppliers: Vec<usize> = api.suppliers(need).collect();
            suppliers.sort_by(|one, other| aptness(other).total_cmp(&aptness(one)));
            let mut share = if need.is_id { SUPPLIES_ID } else { SUPPLIES_NAME };
            for supplier in suppliers.into_iter().take(MOST_SUPPLIERS) {
                give(supplier, share);
                share *= NEXT_SUPPLIER;
            }
        }
        api.readers_beside(&api.entries[leader]).for_each(|reader| give(reader, READS_BESIDE));
        api.parts_of(&api.entries[leader]).for_each(|part| give(part, PART_OF * api.centrality(&api.entries[part])));
    }
    support
}

/// The places of the scores above zero. Of equal ones the earlier comes first.
fn best_first(scores: &[f64]) -> Vec<usize> {
    let mut places: Vec<usize> = (0..scores.len()).filter(|place| scores[*place] > 0.0).collect();
    places.sort_by(|one, other| scores[*other].total_cmp(&scores[*one]));
    places
}
