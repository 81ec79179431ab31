//! Which tools a task asks for, and in what order.

use planwire_check::wiring::{best_first, given, profile::Profile, terms::likeness, weights, wires::link};

use super::relevance::{IN_DESCRIPTION, Relevance};
use super::task::Task;

const MOST_CANDIDATES: usize = 40;

pub(super) struct Choice<'p, 'a> {
    pub profile: &'p Profile<'a>,
    /// The clause that asks for it.
    pub clause: usize,
}

/// Takes the best tool, lets it claim its words in its clause, and so on until no tool has enough left to explain.
pub(super) fn choose<'p, 'a>(task: &Task<'_>, profiles: &'p [&'p Profile<'a>]) -> Vec<Choice<'p, 'a>> {
    let relevance = Relevance::new(task, profiles);
    let overlaps: Vec<f64> = (0..profiles.len()).map(|tool| relevance.overlap(tool)).collect();
    let mut open: Vec<Candidate<'_, '_>> = Vec::new();
    for tool in best_first(&overlaps, MOST_CANDIDATES) {
        let profile = profiles[tool];
        let alone = weights::TOOL_BIAS.get()
            + weights::SMALL_CATALOG.get() / (profiles.len() as f64).sqrt()
            + weights::OVERLAP.get() * overlaps[tool]
            + given(
                profile.name.len() > 1 && relevance.coverage(&profile.name[1..]) == 0.0,
                weights::OBJECT_ABSENT.get(),
            )
            + weights::NAME_COVERED.get() * relevance.coverage(&profile.name)
            + weights::DESCRIPTION_COVERED.get() * relevance.coverage(&profile.description);
        let hits = hits(task, &relevance, tool);
        open.push(Candidate { tool, profile, alone, hits, kinship: 0.0, wireable: 0.0, feeds: 0.0, twin: 0.0 });
    }
    let (mut chosen, mut claimed) = (Vec::<Choice<'p, 'a>>::new(), vec![0.0; task.words.len()]);
    loop {
        let bids: Vec<(f64, usize)> = open.iter().map(|candidate| candidate.bid(task, &claimed, &chosen)).collect();
        let Some(&best) = best_first(&Vec::from_iter(bids.iter().map(|bid| bid.0)), 1).first() else { break };
        let (winner, clause) = (open.remove(best), bids[best].1);
        for hit in winner.hits.iter().filter(|hit| hit.clause == clause) {
            claimed[hit.word] = hit.weight.max(claimed[hit.word]);
        }
        let kinship = Relevance::kinship(profiles, winner.tool);
        for other in &mut open {
            other.kinship = other.kinship.max(kinship[other.tool]);
            other.wireable = other.wireable.max(link(winner.profile, other.profile));
            other.feeds = other.feeds.max(link(other.profile, winner.profile));
            other.twin = other.twin.max(twinship(winner.profile, other.profile));
        }
        let place = chosen.partition_point(|other| other.clause <= clause);
        chosen.insert(place, Choice { profile: winner.profile, clause });
    }
    follow_wires(&mut chosen);
    chosen
}

struct Candidate<'p, 'a> {
    tool: usize,
    profile: &'p Profile<'a>,
    /// The evidence that does not depend on the other choices.
    alone: f64,
    hits: Vec<Hit>,
    kinship: f64,
    /// The best wire from a chosen tool, and the best to one.
    wireable: f64,
    feeds: f64,
    /// How much its arguments and purpose are those of a chosen tool, which then does its job.
    twin: f64,
}

/// A word of the task that a tool has.
struct Hit {
    word: usize,
    clause: usize,
    weight: f64,
    rarity: f64,
    is_verb: bool,
}

fn hits(task: &Task<'_>, relevance: &Relevance<'_, '_>, tool: usize) -> Vec<Hit> {
    let (profile, mut hits) = (relevance.profiles[tool], Vec::new());
    for (clause, words) in task.clauses.iter().enumerate() {
        let mut seen = Vec::new();
        for word in words.clone() {
            for term in &task.words[word].terms {
                let place = relevance.place(*term);
                let found = relevance.hits[tool].iter().find(|hit| Some(hit.0) == place && !seen.contains(&hit.0));
                let Some(&(place, weight)) = found else { continue };
                seen.push(place);
                let is_verb = [profile.name.first(), profile.description.first()].contains(&Some(term));
                hits.push(Hit { word, clause, weight, rarity: relevance.rarity[place], is_verb });
            }
        }
    }
    hits
}

impl Candidate<'_, '_> {
    /// The evidence for it, and the clause where that is strongest.
    fn bid(&self, task: &Task<'_>, claimed: &[f64], chosen: &[Choice<'_, '_>]) -> (f64, usize) {
        let (mut best, mut best_clause, mut all_new) = (f64::MIN, 0, 0.0_f64);
        for hits in self.hits.chunk_by(|one, other| one.clause == other.clause) {
            let clause = hits[0].clause;
            let (mut new, mut lost, mut has_verb) = (0.0, 0.0, false);
            for hit in hits {
                let is_field = hit.weight < IN_DESCRIPTION;
                let worth = hit.rarity * if is_field { weights::FIELD_IN_CLAUSE.get() } else { 1.0 };
                new += worth * (hit.weight - claimed[hit.word]).max(0.0);
                lost += worth * hit.weight.min(claimed[hit.word]);
                has_verb |= hit.is_verb && claimed[hit.word] < hit.weight;
            }
            let is_taken = chosen.iter().any(|choice| choice.clause == clause);
            let sentence = |clause: usize| task.words[task.clauses[clause].start].sentence;
            let named =
                hits.iter().filter(|hit| hit.weight == 1.0).count() as f64 / self.profile.name.len().max(1) as f64;
            let score = weights::CLAUSE_WORDS.get() * new
                + weights::NAME_IN_CLAUSE.get() * named
                + given(
                    chosen.iter().all(|choice| sentence(choice.clause) != sentence(clause)),
                    weights::SENTENCE_FREE.get(),
                )
                + given(has_verb, weights::VERB_IN_CLAUSE.get())
                + given(is_taken, weights::CLAUSE_TAKEN.get() + weights::RIVAL.get() * lost / (new + lost).max(0.01));
            all_new += new;
            if new > 0.0 && score > best {
                (best, best_clause) = (score, clause);
            }
        }
        let has_verb = self.hits.iter().any(|hit| hit.is_verb && claimed[hit.word] < hit.weight);
        let writes = self.profile.tool.is_some_and(|tool| tool.http_method().is_some() && !tool.is_read_only());
        let verb = if has_verb { weights::VERB_UNCLAIMED.get() } else { given(writes, weights::UNASKED_WRITE.get()) };
        let company = given(chosen.is_empty(), weights::FIRST_TOOL.get())
            + weights::KINSHIP.get() * self.kinship.min(weights::CLOSE_KIN.get())
            + weights::WIREABLE.get() * self.wireable
            + weights::FEEDS.get() * self.feeds
            + weights::TWIN.get() * self.twin;
        (best + self.alone + company + weights::NEW_WORDS.get() * all_new.sqrt() + verb, best_clause)
    }
}

fn twinship(one: &Profile<'_>, other: &Profile<'_>) -> f64 {
    let arguments = |profile: &Profile<'_>| Vec::from_iter(profile.inputs.iter().flat_map(|port| &port.name).copied());
    likeness(&arguments(one), &arguments(other)).min(1.0) * likeness(&one.description, &other.description)
}

/// Moves a tool ahead of one that the task names earlier but that evidently needs its result.
fn follow_wires(chosen: &mut [Choice<'_, '_>]) {
    for late in 1..chosen.len() {
        let (mut gain, mut best) = (0.0, (weights::REORDER.get(), late));
        for early in (0..late).rev() {
            let (first, second) = (&chosen[early], &chosen[late]);
            gain += link(second.profile, first.profile) - link(first.profile, second.profile);
            let worth = gain + given(first.clause == second.clause, weights::REORDER.get());
            if worth > best.0 {
                best = (worth, early);
            }
        }
        chosen[best.1..=late].rotate_right(1);
    }
}
