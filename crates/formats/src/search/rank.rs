//! The best passages for a query: by BM25, and with a vector by meaning too.

use serde_json::{Value, json};

use super::{index::Index, terms, vectors::Vector};

/// BM25's usual constants: how soon a repeated word stops counting, and how much a passage's length does.
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;

pub(super) fn best(sources: &[&Index], query: &str, vector: Option<&Vector>, count: usize) -> Value {
    let mut scores = by_keyword(sources, query);
    if let Some(vector) = vector {
        for (score, closeness) in scores.iter_mut().zip(by_meaning(sources, vector)) {
            *score = (score.min(1.0) + closeness) / 2.0;
        }
    }
    let passages = sources.iter().flat_map(|source| source.passages.iter().map(move |passage| (source, passage)));
    let mut best = Vec::<(f32, _)>::new();
    for (score, found) in scores.into_iter().zip(passages).filter(|(score, _)| *score > 0.0) {
        // Of equals, the earlier stays ahead.
        let rank = best.partition_point(|(other, _)| *other >= score);
        if rank < count {
            best.insert(rank, (score, found));
            best.truncate(count);
        }
    }
    let shown = best.into_iter().map(|(score, (source, passage))| {
        let score = (f64::from(score) * 1000.0).ceil() / 1000.0;
        json!({"source": source.name, "place": passage.place, "text": passage.text, "score": score})
    });
    shown.collect()
}

/// Scaled so that a passage of average length with each of the query's terms once scores 1. A match on a minor word
/// therefore stays small beside a match in meaning, even where it is the best match.
fn by_keyword(sources: &[&Index], query: &str) -> Vec<f32> {
    let total: usize = sources.iter().map(|source| source.passages.len()).sum();
    let words: u64 = sources.iter().flat_map(|source| &source.lengths).map(|length| u64::from(*length)).sum();
    let average = words as f32 / total as f32;
    let (mut scores, mut weights) = (vec![0.0; total], f32::MIN_POSITIVE);
    for term in terms::of_query(query) {
        let holders = sources.iter().map(|source| source.postings(&term).len()).sum::<usize>() as f32;
        // A word that is nowhere counts as the rarest that is somewhere.
        let weight = ((total as f32 + 1.0) / (holders.max(1.0) + 0.5)).ln();
        weights += weight;
        let mut first = 0;
        for source in sources {
            for posting in source.postings(&term) {
                let (passage, count) = (posting.passage as usize, posting.count as f32);
                let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * source.lengths[passage] as f32 / average;
                scores[first + passage] += weight * count * (SATURATION + 1.0) / (count + SATURATION * length);
            }
            first += source.passages.len();
        }
    }
    scores.into_iter().map(|score| score / weights).collect()
}

/// From 0 for the farthest passage to 1 for the nearest, since each model has its own range of cosines.
fn by_meaning(sources: &[&Index], query: &Vector) -> impl Iterator<Item = f32> {
    let cosines: Vec<f32> = sources.iter().flat_map(|source| &source.vectors).map(|it| it.cosine(query)).collect();
    let (least, most) = cosines.iter().fold((f32::MAX, f32::MIN), |(least, most), it| (least.min(*it), most.max(*it)));
    cosines.into_iter().map(move |cosine| if most > least { (cosine - least) / (most - least) } else { 1.0 })
}
