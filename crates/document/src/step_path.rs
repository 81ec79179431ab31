//! A step as it is named from outside the steps, by test cases and chat memory: `outer/inner`, or `each #2/ask`.

use crate::{Document, Step};

/// One part of such a path.
pub struct Hop<'a> {
    /// The tool whose body the step is in, or `None` for the main workflow.
    pub body: Option<&'a str>,
    pub id: &'a str,
    pub step: Option<&'a Step>,
}

impl Document {
    /// The step with this id in the body of a tool, or else in the main workflow.
    pub fn step_in(&self, body: Option<&str>, id: &str) -> Option<&Step> {
        match body {
            Some(tool) => self.declared_tool(tool)?.body_steps().find(|step| step.id() == id),
            None => self.step(id).map(AsRef::as_ref),
        }
    }
}

/// They end at a step that is not there, and at one that has no steps inside: an agent makes up its calls as it goes.
pub fn hops<'a>(document: &'a Document, path: &'a str) -> Vec<Hop<'a>> {
    let (mut hops, mut body) = (Vec::new(), None);
    for part in path.split('/') {
        let id = part.split(' ').next().unwrap_or(part);
        let step = document.step_in(body, id);
        hops.push(Hop { body, id, step });
        match step.map(|step| (step.construct(), document.declared_tool(step.name()))) {
            Some((Some(_), _)) => {}
            Some((_, Some(tool))) if tool.has_body() => body = Some(tool.name()),
            _ => break,
        }
    }
    hops
}
