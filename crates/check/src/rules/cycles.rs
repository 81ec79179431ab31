//! Rule: no step waits for itself. A knot of steps is one fault, however many circles run through it.

use std::collections::{HashMap, VecDeque};

use planwire_document::{Edit, OUTPUT_ID};
use planwire_value::Path;

use super::report::{Report, disconnect, error, fix};
use crate::Code;

const LONGEST_SHOWN: usize = 8;

pub(super) fn check(report: &mut Report<'_>) {
    let document = report.document;
    let steps = document.steps();
    let is_certain = |id: &&str| *id != OUTPUT_ID && !report.shared_ids.contains(id);
    let waited =
        |index| document.awaited_by(index).into_iter().filter(|source| is_certain(&steps[*source].id())).collect();
    let waits: Vec<Vec<usize>> = (0..steps.len()).map(waited).collect();
    let knots = knots(&waits);
    let mut is_seen = vec![false; steps.len()];
    for (start, (key, step)) in document.keyed_steps().enumerate() {
        let is_tied = waits[start].iter().any(|&other| knots[other] == knots[start]);
        if !is_tied || std::mem::replace(&mut is_seen[knots[start]], true) {
            continue;
        }
        // The knot's first step waits for a later one: of the circle's wires, that is the likely mistake.
        let circle = shortest_circle(&waits, &knots, start);
        let waited = steps[circle.get(1).copied().unwrap_or(start)].id();
        let mut shown: Vec<String> =
            circle.iter().skip(1).take(LONGEST_SHOWN).map(|&index| format!("`{}`", steps[index].id())).collect();
        if circle.len() > LONGEST_SHOWN + 1 {
            shown.push(format!("{} more", circle.len() - LONGEST_SHOWN - 1));
        }
        let message = if shown.is_empty() {
            format!("`{key}` waits for itself, so it can never start.")
        } else {
            format!(
                "These steps wait for each other in a cycle, so none can start: `{key}` → {} → `{key}`.",
                shown.join(" → ")
            )
        };
        let found = error(Code::Cycle, message);
        report.add(match step.references().find(|(_, wire)| wire.step == waited) {
            Some((at, wire)) => found.at(key, at).wire(Some(wire)).fixes([disconnect(key, at, wire)]),
            None => {
                let edit = Edit::SetOrder { step: key.to_string(), after: waited.to_owned(), waits: false };
                found.at(key, &Path::key("after")).fixes([fix(format!("Stop waiting for `{waited}`"), edit)])
            }
        });
    }
}

/// For each step, one step that stands for its strongly connected component (Kosaraju's algorithm, without recursion).
fn knots(waits: &[Vec<usize>]) -> Vec<usize> {
    let (mut finished, mut is_visited) = (Vec::new(), vec![false; waits.len()]);
    let mut waiters = vec![Vec::new(); waits.len()];
    for root in 0..waits.len() {
        if std::mem::replace(&mut is_visited[root], true) {
            continue;
        }
        let mut trail = vec![(root, waits[root].iter())];
        while let Some((step, rest)) = trail.last_mut() {
            let Some(&next) = rest.next() else {
                finished.push(*step);
                trail.pop();
                continue;
            };
            waiters[next].push(*step);
            if !std::mem::replace(&mut is_visited[next], true) {
                trail.push((next, waits[next].iter()));
            }
        }
    }
    let mut knots = vec![None; waits.len()];
    for root in finished.into_iter().rev() {
        let mut open = vec![root];
        while let Some(step) = open.pop() {
            if knots[step].is_none() {
                knots[step] = Some(root);
                open.extend(&waiters[step]);
            }
        }
    }
    knots.into_iter().flatten().collect()
}

/// The steps of a shortest circle from `start`, each waiting for the next and the last for `start`.
fn shortest_circle(waits: &[Vec<usize>], knots: &[usize], start: usize) -> Vec<usize> {
    let (mut came_from, mut open) = (HashMap::new(), VecDeque::from([start]));
    while let Some(step) = open.pop_front() {
        for &next in waits[step].iter().filter(|&&next| knots[next] == knots[start]) {
            if next == start {
                let mut circle: Vec<usize> =
                    std::iter::successors(Some(step), |step| came_from.get(step).copied()).collect();
                circle.reverse();
                return circle;
            }
            came_from.entry(next).or_insert_with(|| {
                open.push_back(next);
                step
            });
        }
    }
    vec![start]
}
