//! A workflow's blanks, which are required arguments with no value.

use indexmap::IndexMap;
use planwire_check::Diagnostic;
use planwire_value::Path;

use super::Request;

/// The key of the step, and the place in its arguments, of each blank.
pub fn blanks(diagnostics: &[Diagnostic]) -> impl Iterator<Item = (&String, Path)> {
    let missing = diagnostics.iter().filter(|found| found.code == "missing_argument" && found.inner_step().is_none());
    missing.filter_map(|found| Some((found.step.as_ref()?, found.at.as_ref()?.within_args()?)))
}

#[derive(Clone)]
pub struct Blanks {
    pub request: Request,
    pub by_step: IndexMap<String, Vec<Path>>,
}

impl Blanks {
    pub fn new(request: Request, diagnostics: &[Diagnostic]) -> Self {
        let mut by_step = IndexMap::<String, Vec<Path>>::new();
        blanks(diagnostics).for_each(|(key, at)| by_step.entry(key.clone()).or_default().push(at));
        Self { request, by_step }
    }
}
