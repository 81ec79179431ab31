//! How much each tool of a catalog has to do with a task.

use planwire_check::wiring::{best_first, given, profile::Profile, terms::Term, weights, wires::link};

use super::task::Task;

// What a term counts for, by where the tool has it. In the tool's name it counts for 1.
pub(super) const IN_DESCRIPTION: f64 = 0.7;
const IN_FIELD_NAME: f64 = 0.6;
const IN_FIELD_DESCRIPTION: f64 = 0.45;
/// A small catalog says little about which words are rare, so it counts as having this many tools more.
const UNSEEN_TOOLS: f64 = 20.0;

/// The rarity assumed of a term that the task lacks.
const MISSING_TERM: f64 = 0.6;
const LENGTH_DAMPING: f64 = 0.025;
/// The best tools draw others in, by the words that they share and the wires that they could have.
const LEADERS: usize = 4;
const MOST_RERANKED: usize = 250;

pub(super) struct Relevance<'p, 'a> {
    pub profiles: &'p [&'p Profile<'a>],
    /// The task's distinct terms, sorted.
    asked: Vec<Term>,
    /// For each of them, from 1 when one tool has it down towards 0 when all do.
    pub rarity: Vec<f64>,
    /// For each tool, the places in `asked` of the terms that it has, with what they count for.
    pub hits: Vec<Vec<(usize, f64)>>,
}

/// Every term of a tool with what it counts for, the weightier first.
fn visit_terms(profile: &Profile<'_>, visit: &mut dyn FnMut(Term, f64)) {
    let mut each = |terms: &[Term], weight| terms.iter().for_each(|term| visit(*term, weight));
    each(&profile.name, 1.0);
    each(&profile.description, IN_DESCRIPTION);
    let ports = || profile.inputs.iter().chain(&profile.outputs);
    ports().for_each(|port| each(&port.name, IN_FIELD_NAME));
    ports().for_each(|port| each(&port.description, IN_FIELD_DESCRIPTION));
}

impl<'p, 'a> Relevance<'p, 'a> {
    pub fn new(task: &Task<'_>, profiles: &'p [&'p Profile<'a>]) -> Self {
        Self::of_terms(task.words.iter().flat_map(|word| &word.terms).copied().collect(), profiles)
    }

    fn of_terms(mut asked: Vec<Term>, profiles: &'p [&'p Profile<'a>]) -> Self {
        asked.sort();
        asked.dedup();
        let (mut holders, mut hits) = (vec![0.0_f64; asked.len()], Vec::new());
        for profile in profiles {
            let mut found: Vec<(usize, f64)> = Vec::new();
            visit_terms(profile, &mut |term, weight| {
                if let Ok(place) = asked.binary_search(&term)
                    && found.iter().all(|(other, _)| *other != place)
                {
                    found.push((place, weight));
                    holders[place] += 1.0;
                }
            });
            hits.push(found);
        }
        let count = profiles.len() as f64 + UNSEEN_TOOLS;
        let rarity = holders.iter().map(|holders| (count / holders.max(1.0)).ln() / count.ln()).collect();
        Self { profiles, asked, rarity, hits }
    }

    pub fn place(&self, term: Term) -> Option<usize> {
        self.asked.binary_search(&term).ok()
    }

    /// The share of `terms` that the task has, where a rare term counts for more.
    pub fn coverage(&self, terms: &[Term]) -> f64 {
        let found: Vec<f64> = terms.iter().filter_map(|term| Some(self.rarity[self.place(*term)?])).collect();
        let sum: f64 = found.iter().sum();
        sum / (sum + (terms.len() - found.len()) as f64 * MISSING_TERM).max(0.01)
    }

    /// The task's terms that the tool has, damped for a tool that has many.
    pub fn overlap(&self, tool: usize) -> f64 {
        let mut length = 0.0;
        visit_terms(self.profiles[tool], &mut |_, weight| length += weight);
        let sum: f64 = self.hits[tool].iter().map(|(place, weight)| self.rarity[*place] * weight).sum();
        sum / (1.0 + LENGTH_DAMPING * length.min(100.0))
    }

    /// How much of each tool's vocabulary is also that of `tool`, from 0 to 1.
    pub fn kinship(profiles: &'p [&'p Profile<'a>], tool: usize) -> Vec<f64> {
        let mut own = Vec::new();
        visit_terms(profiles[tool], &mut |term, _| own.push(term));
        let kin = Self::of_terms(own, profiles);
        let whole = kin.overlap(tool).max(0.01);
        (0..profiles.len()).map(|other| (kin.overlap(other) / whole).min(1.0)).collect()
    }

    pub fn shortlist(&self, most: usize) -> Vec<usize> {
        let alone = |(tool, profile): (usize, &&Profile<'_>)| {
            self.overlap(tool)
                + weights::LIST_NAME.get() * self.coverage(&profile.name)
                + weights::LIST_DESCRIPTION.get() * self.coverage(&profile.description)
        };
        let alone: Vec<f64> = self.profiles.iter().enumerate().map(alone).collect();
        let candidates = best_first(&alone, most.max(MOST_RERANKED));
        if candidates.is_empty() {
            return (0..most.min(self.profiles.len())).collect();
        }
        let (mut list, mut support) = (Vec::new(), vec![0.0; alone.len()]);
        let rivals: Vec<&Profile<'_>> = candidates.iter().map(|&tool| self.profiles[tool]).collect();
        let mut covered = vec![0.0_f64; self.asked.len()];
        while list.len() < most.min(candidates.len()) {
            // A term that the list has no tool for counts for more, so that no part of the task is crowded out.
            let score = |&tool: &usize| {
                let new = |&(place, weight): &(usize, f64)| self.rarity[place] * (weight - covered[place]).max(0.0);
                let new: f64 = self.hits[tool].iter().map(new).sum();
                given(!list.contains(&tool), alone[tool] + support[tool] + weights::LIST_NEW.get() * new)
            };
            let Some(&place) = best_first(&Vec::from_iter(candidates.iter().map(score)), 1).first() else { break };
            let best = candidates[place];
            list.push(best);
            self.hits[best].iter().for_each(|&(place, weight)| covered[place] = covered[place].max(weight));
            if list.len() <= LEADERS {
                let (kinship, leader) = (Relevance::kinship(&rivals, place), self.profiles[best]);
                for (&tool, kinship) in candidates.iter().zip(kinship) {
                    let wired = link(leader, self.profiles[tool]).max(link(self.profiles[tool], leader));
                    support[tool] += (weights::LIST_KINSHIP.get() * kinship + weights::LIST_LINK.get() * wired)
                        / (list.len() as f64).sqrt();
                }
            }
        }
        list
    }
}
