//! The evidence that a result is meant for an argument, and the choice of wires for one step.

use planwire_document::INPUT_ID;
use planwire_language::Reference;
use planwire_value::schema::Kind;
use planwire_value::schema::fit::{Doubt, misfit};
use planwire_value::schema::shape::shapes_of;

use super::profile::{Port, Profile};
use super::terms::{Term, likeness, share};
use super::{best_first, given, weights};

/// A step, or the run's input, that a later step could read.
pub struct Source<'p, 'a> {
    pub id: String,
    pub profile: &'p Profile<'a>,
    /// What tells it from other calls of the same tool.
    pub subject: Vec<Term>,
    /// Which of its results something reads.
    pub read: Vec<bool>,
}

#[derive(Clone, Copy)]
pub struct Wire {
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
pub fn confidence(evidence: f64) -> f64 {
    0.5 + 0.5 * evidence / (1.0 + evidence.abs())
}

/// `None` when the kinds differ or the two have no word in common.
fn evidence(giver: &Profile<'_>, output: usize, to: &Port<'_>, subject: &[Term]) -> Option<f64> {
    let from = &giver.outputs[output];
    let kinds = match (from.kind, to.kind) {
        (None, _) | (_, None) => weights::UNKNOWN_KIND.get(),
        (Some(one), Some(other)) if one == other => match one {
            Kind::Array | Kind::Object => weights::STRUCTURED.get(),
            Kind::Boolean => weights::BOTH_FLAGS.get(),
            Kind::Integer | Kind::Number => weights::BOTH_NUMBERS.get(),
            _ => 0.0,
        },
        (Some(Kind::Integer), Some(Kind::Number)) => weights::OTHER_KIND.get(),
        (Some(Kind::Integer), Some(Kind::String)) if to.is_id => weights::OTHER_KIND.get(),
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
    let words = given(from.path.0.last() == to.path.0.last(), weights::SAME_NAME.get())
        + weights::NAMES.get() * likeness(&from.name, &to.name).max(about)
        + weights::DESCRIPTIONS.get()
            * if from.description.is_empty() || to.description.is_empty() {
                all
            } else {
                likeness(&from.description, &to.description)
            }
        + weights::ALL_WORDS.get() * all
        + weights::NAME_IN_SOURCE.get() * share(&to.name, &from.all).max(about)
        + weights::NAME_IN_TARGET.get() * share(&from.name, &to.all)
        + given(from.name.last() == to.name.last(), weights::SAME_HEAD.get())
        + weights::SOURCE_TOOL.get() * tool
        + weights::SOURCE_PURPOSE.get() * share(&to.topic, &giver.description)
        + weights::TOPICS.get() * topic
        + given(topic + about == 0.0, weights::NO_TOPIC.get())
        + weights::ALSO_TAKEN.get() * also_taken;
    let roles = given(to.is_required, weights::REQUIRED.get())
        + given(from.is_id && to.is_id, weights::BOTH_IDS.get())
        + given(from.is_id != to.is_id, weights::ONE_ID.get())
        + given(to.is_typed_in && !from.is_typed_in, weights::TYPED_IN.get())
        + given(to.has_choices && !from.has_choices && from.kind.is_some(), weights::NOT_A_CHOICE.get())
        + given(output == 0, weights::FIRST_RESULT.get())
        + given(from.is_in_list(), weights::FROM_A_LIST.get())
        + given(!from.is_required, weights::MAY_BE_ABSENT.get());
    Some(weights::WIRE_BIAS.get() + kinds + words + roles)
}

/// The confidence in the best wire from one tool to another, or 0 if it is far from being made.
pub fn link(giver: &Profile<'_>, taker: &Profile<'_>) -> f64 {
    let mut best = f64::MIN;
    for to in &taker.inputs {
        best = (0..giver.outputs.len()).filter_map(|output| evidence(giver, output, to, &[])).fold(best, f64::max);
    }
    given(best > weights::FAR_FETCHED.get(), confidence(best))
}

/// Every wire that `inputs` could have, however unlikely. The last of `sources` is the nearest.
pub fn candidates(sources: &[Source<'_, '_>], inputs: &[Port<'_>]) -> Vec<Wire> {
    let mut wires = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let standing = if source.id == INPUT_ID {
            weights::RUN_INPUT.get()
        } else {
            weights::STEP_BEFORE.get() / (sources.len() - index) as f64
                + given(source.is_unread(), weights::UNREAD_STEP.get())
        };
        for (input, to) in inputs.iter().enumerate() {
            for (output, &is_read) in source.read.iter().enumerate() {
                let Some(own) = evidence(source.profile, output, to, &source.subject) else { continue };
                let evidence = own + standing + given(is_read && source.id != INPUT_ID, weights::READ_RESULT.get());
                wires.push(Wire { source: index, output, input, evidence });
            }
        }
    }
    wires
}

pub fn fits(sources: &[Source<'_, '_>], inputs: &[Port<'_>], wire: &Wire) -> bool {
    let (from, to) = (&sources[wire.source].profile.outputs[wire.output], &inputs[wire.input]);
    misfit(&shapes_of(&[from.schema]), &shapes_of(&[to.schema])).is_none_or(|found| found.doubt != Doubt::Never)
}

/// The wires to make, best first: one at most for an argument, and no result twice. `against` is the evidence that
/// each argument gets its value in another way.
pub fn assign(sources: &mut [Source<'_, '_>], inputs: &[Port<'_>], against: &[f64]) -> Vec<Wire> {
    let (mut open, mut made) = (candidates(sources, inputs), Vec::new());
    // A value that the task spells out is meant in place of the run's input, however well that fits.
    let is_overruled = |wire: &Wire| sources[wire.source].id == INPUT_ID && against[wire.input] > 0.0;
    open.retain(|wire| wire.evidence + weights::FIRST_WIRE.get() > against[wire.input] && !is_overruled(wire));
    loop {
        let margin =
            |wire: &Wire| wire.evidence - against[wire.input] + given(made.is_empty(), weights::FIRST_WIRE.get());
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
