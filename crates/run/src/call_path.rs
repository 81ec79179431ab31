//! What a call's path, such as `each #2/send`, leads to in a workflow.

use planwire_builtin::Construct;
use planwire_document::{Document, Step};

/// One of the calls on a path.
pub(crate) struct Leg<'p> {
    /// The path up to its end.
    pub path: &'p str,
    /// The workflow or body that has its step, and the index there. An agent's calls are no steps of a document.
    pub place: Option<(Document, usize)>,
}

impl Leg<'_> {
    pub fn step(&self) -> Option<&Step> {
        self.place.as_ref().map(|(level, index)| &*level.steps()[*index])
    }

    pub fn is_outlived(&self) -> bool {
        self.place.as_ref().is_some_and(|(level, index)| level.outlives(*index))
    }

    pub fn is_item(&self) -> bool {
        self.step().is_some_and(|step| step.is_loop() || step.is(Construct::For))
    }

    pub fn talks_to_model(&self) -> bool {
        let tool = self.place.as_ref().and_then(|(level, index)| level.tool(level.steps()[*index].name()));
        tool.is_some_and(|tool| tool.talks_to_model())
    }
}

/// Outermost first.
pub(crate) fn legs<'p>(document: &Document, path: &'p str) -> impl Iterator<Item = Leg<'p>> {
    let (mut level, mut end) = (Some(document.clone()), 0);
    path.split('/').map(move |call| {
        end += usize::from(end > 0) + call.len();
        let id = call.split(' ').next().unwrap_or_default();
        let place = level.take().and_then(|level| level.step_index(id).map(|index| (level, index)));
        level = place.as_ref().and_then(|(level, index)| match &level.steps()[*index] {
            step if step.is(Construct::For) => Some(level.clone()),
            step => level.body_of(level.tool(step.name())?),
        });
        Leg { path: &path[..end], place }
    })
}

/// The path, and then those of the calls that it is inside.
pub(crate) fn outwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |inner| Some(inner.rsplit_once('/')?.0))
}
