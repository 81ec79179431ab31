//! The evidence that a result is meant for an argument, and the choice of wires for one step.

use super::{
    best_first, given,
    profile::{Port, Profile},
    terms::{Term, likeness, share},
};
use crate::{
    Reference,
    document::INPUT_ID,
    schema::{
        Kind,
        fit::{Doubt, misfit},
        shape::shapes_of,
    },
};

// The evidence for a wire. It is made when the sum is above zero.
const WIRE_BIAS: f64 = -5.5;
const SAME_NAME: f64 = 0.5;
const NAMES: f64 = 1.5;
const DESCRIPTIONS: f64 = 1.5;
const ALL_WORDS: f64 = 2.0;
const NAME_IN_SOURCE: f64 = 1.0;
const NAME_IN_TARGET: f64 = 1.0;
const SAME_HEAD: f64 = 0.4;
const SOURCE_TOOL: f64 = 0.9;
const SOURCE_PURPOSE: f64 = 0.7;
const TOPICS: f64 = 1.0;
const NO_TOPIC: f64 = -0.5;
const NOT_A_CHOICE: f64 = -2.0;
const REQUIRED: f64 = 0.7;
const BOTH_IDS: f64 = 0.2;
const ONE_ID: f64 = -1.0;
const TYPED_IN: f64 = -0.8;
const STRUCTURED: f64 = 0.7;
const BOTH_FLAGS: f64 = 0.2;
const BOTH_NUMBERS: f64 = 0.1;
const OTHER_KIND: f64 = -1.1;
const FIRST_RESULT: f64 = 0.5;
const ALSO_TAKEN: f64 = -1.5;
const UNKNOWN_KIND: f64 = -0.5;
const FROM_A_LIST: f64 = -0.5;
const MAY_BE_ABSENT: f64 = -0.3;
const FAR_FETCHED: f64 = -2.5;
// The evidence from the rest of the plan.
const STEP_BEFORE: f64 = 0.4;
const UNREAD_STEP: f64 = 0.5;
const READ_RESULT: f64 = -0.9;
const FIRST_WIRE: f64 = 0.6;
const RUN_INPUT: f64 = 1.5;

/// A step, or the run's input, that a later step could read.
pub(super) struct Source<'p, 'a> {
    pub id: String,
    pub profile: &'p Profile<'a>,
    /// What tells it from other calls of the same tool.
    pub subject: Vec<Term>,
    /// Which of its results something reads.
    pub read: Vec<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Wire {
    pub source: usize,
    pub output: usize,
    pub input: usize,
    pub evidence: f64,
}

impl<'p, 'a> Source<'p, 'a> {
    pub fn new(id: &str, profile: &'p Profile<'a>) -> Self {
        Self { id: id.to_owned(), profile, subject: Vec::new(), read: vec![false; profile.outputs.len()] }
    }

    pub fn reference(&self, output: usize) -> Reference {
        Reference::output(&self.id, self.profile.outputs[output].path.clone())
    }

    pub fn is_unread(&self) -> bool {
        self.id != INPUT_ID && !self.read.contains(&true)
    }
}

/// Evidence as a number from 0 to 1, where a half is the least that makes a wire.
pub(super) fn confidence(evidence: f64) -> f64 {
    0.5 + 0.5 * evidence / (1.0 + evidence.abs())
}

/// `None` when the kinds differ or the two have no word in common.
fn evidence(giver: &Profile<'_>, output: usize, to: &Port<'_>, subject: &[Term]) -> Option<f64> {
    let from = &giver.outputs[output];
    let kinds = match (from.kind, to.kind) {
        (None, _) | (_, None) => UNKNOWN_KIND,
        (Some(one), Some(other)) if one == other => match one {
            Kind::Array | Kind::Object => STRUCTURED,
            Kind::Boolean => BOTH_FLAGS,
            Kind::Integer | Kind::Number => BOTH_NUMBERS,
            _ => 0.0,
        },
        (Some(Kind::Integer), Some(Kind::Number)) => OTHER_KIND,
        (Some(Kind::Integer), Some(Kind::String)) if to.is_id => OTHER_KIND,
        _ => return None,
    };
    let (all, tool) = (likeness(&from.all, &to.all), share(&giver.name, &to.all));
    let topic = likeness(&from.topic, &to.topic);
    let about = share(subject, &to.name);
    // An optional `id` or `name` that does not say whose it is would match any other.
    if all + tool + about == 0.0 || (!to.is_required && to.topic.is_empty()) {
        return None;
    }
    // What the giver itself had to be told is more likely told again than read from its result.
    let also_taken = giver.inputs.iter().map(|taken| likeness(&taken.all, &to.all) - all).fold(0.0, f64::max);
    let words = given(from.path.0.last() == to.path.0.last(), SAME_NAME)
        + NAMES * likeness(&from.name, &to.name).max(about)
        + DESCRIPTIONS
            * if from.description.is_empty() || to.description.is_empty() {
                all
            } else {
                likeness(&from.description, &to.description)
            }
        + ALL_WORDS * all
        + NAME_IN_SOURCE * share(&to.name, &from.all).max(about)
        + NAME_IN_TARGET * share(&from.name, &to.all)
        + given(from.name.last() == to.name.last(), SAME_HEAD)
        + SOURCE_TOOL * tool
        + SOURCE_PURPOSE * share(&to.topic, &giver.description)
        + TOPICS * topic
        + given(topic + about == 0.0, NO_TOPIC)
        + ALSO_TAKEN * also_taken;
    let roles = given(to.is_required, REQUIRED)
        + given(from.is_id && to.is_id, BOTH_IDS)
        + given(from.is_id != to.is_id, ONE_ID)
        + given(to.is_typed_in && !from.is_typed_in, TYPED_IN)
        + given(to.has_choices && !from.has_choices && from.kind.is_some(), NOT_A_CHOICE)
        + given(output == 0, FIRST_RESULT)
        + given(from.is_in_list(), FROM_A_LIST)
        + given(!from.is_required, MAY_BE_ABSENT);
    Some(WIRE_BIAS + kinds + words + roles)
}

/// The confidence in the best wire from one tool to another, or 0 if it is far from being made.
pub(super) fn link(giver: &Profile<'_>, taker: &Profile<'_>) -> f64 {
    let mut best = f64::MIN;
    for to in &taker.inputs {
        best = (0..giver.outputs.len()).filter_map(|output| evidence(giver, output, to, &[])).fold(best, f64::max);
    }
    given(best > FAR_FETCHED, confidence(best))
}

/// Every wire that `inputs` could have, however unlikely. The last of `sources` is the nearest.
pub(super) fn candidates(sources: &[Source<'_, '_>], inputs: &[Port<'_>]) -> Vec<Wire> {
    let mut wires = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let standing = if source.id == INPUT_ID {
            RUN_INPUT
        } else {
            STEP_BEFORE / (sources.len() - index) as f64 + given(source.is_unread(), UNREAD_STEP)
        };
        for (input, to) in inputs.iter().enumerate() {
            for (output, &is_read) in source.read.iter().enumerate() {
                let Some(own) = evidence(source.profile, output, to, &source.subject) else { continue };
                let evidence = own + standing + given(is_read && source.id != INPUT_ID, READ_RESULT);
                wires.push(Wire { source: index, output, input, evidence });
            }
        }
    }
    wires
}

pub(super) fn fits(sources: &[Source<'_, '_>], inputs: &[Port<'_>], wire: &Wire) -> bool {
    let (from, to) = (&sources[wire.source].profile.outputs[wire.output], &inputs[wire.input]);
    misfit(&shapes_of(&[from.schema]), &shapes_of(&[to.schema])).is_none_or(|found| found.doubt != Doubt::Never)
}

/// The wires to make, best first: one at most for an argument, and no result twice. `against` is the evidence that
/// each argument gets its value in another way.
pub(super) fn assign(sources: &mut [Source<'_, '_>], inputs: &[Port<'_>], against: &[f64]) -> Vec<Wire> {
    let (mut open, mut made) = (candidates(sources, inputs), Vec::new());
    // A value that the task spells out is meant in place of the run's input, however well that fits.
    let is_overruled = |wire: &Wire| sources[wire.source].id == INPUT_ID && against[wire.input] > 0.0;
    open.retain(|wire| wire.evidence + FIRST_WIRE > against[wire.input] && !is_overruled(wire));
    loop {
        let margin = |wire: &Wire| wire.evidence - against[wire.input] + given(made.is_empty(), FIRST_WIRE);
        let Some(&best) = best_first(&Vec::from_iter(open.iter().map(margin)), 1).first() else { return made };
        let wire = open.remove(best);
        if fits(sources, inputs, &wire) {
            open.retain(|other| {
                (other.source, other.output) != (wire.source, wire.output)
                    && !inputs[other.input].overlaps(&inputs[wire.input].path)
            });
            sources[wire.source].read[wire.output] = true;
            made.push(wire);
        }
    }
}
