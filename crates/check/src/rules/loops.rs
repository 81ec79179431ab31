//! The loop that is evidently meant where a list is wired into an argument that takes one of its elements.

use planwire_document::step::{StepKeys, Wire};
use planwire_document::types::source_schema;
use planwire_document::{Document, Edit, ITEM_ID, Step};
use planwire_language::Reference;
use planwire_value::Path;
use planwire_value::schema::Kind;
use planwire_value::schema::fit::misfit;
use planwire_value::schema::shape::{Shape, enter, follow};

use crate::wire_fit;

/// The edit that calls the step for each element of `from`, with `at` taking the element, or its field of that name.
/// `None` where the list fits as it is, or the step is already called for something else.
pub fn loop_over(document: &Document, from: &Reference, key: &str, at: &Path) -> Option<Edit> {
    let step = step_to_loop(document, from, key)?;
    let list = follow(source_schema(document, from)?, &from.path).ok()?.shapes;
    if !list.iter().any(|shape| shape.kind == Some(Kind::Array)) || wire_fit(document, from, key, at).is_ok() {
        return None;
    }
    let wanted = follow(document.args_schema(step), &at.within_args()?).ok()?.shapes;
    let fits = |given: &[Shape<'_>]| misfit(given, &wanted).is_none();
    let (element, name) = (enter(&list, &0.into())?, at.0.last()?);
    let path = if fits(&element) { Vec::new() } else { fits(&enter(&element, name)?).then(|| vec![name.clone()])? };
    let connect = |from, at| Edit::Connect { from, step: key.to_owned(), at };
    let item = Reference::output(ITEM_ID, Path(path));
    Some(Edit::Batch { edits: vec![connect(from.clone(), Path::key("for_each")), connect(item, at.clone())] })
}

/// The same where `wire` goes on from a list, after `depth` segments, to a field that each element has.
pub(super) fn loop_for_field(
    document: &Document,
    wire: &Reference,
    depth: usize,
    key: &str,
    at: &Path,
) -> Option<Edit> {
    let (head, tail) = wire.path.0.split_at(depth);
    let list = Reference { path: Path(head.to_vec()), ..wire.clone() };
    step_to_loop(document, &list, key).filter(|_| wire.step != ITEM_ID && at.within_args().is_some())?;
    let to = Reference::output(ITEM_ID, Path(tail.to_vec()));
    let edits = vec![
        Edit::Connect { from: list, step: key.to_owned(), at: Path::key("for_each") },
        Edit::Retarget { step: key.to_owned(), at: at.clone(), from: wire.clone(), to },
    ];
    Some(Edit::Batch { edits })
}

fn step_to_loop<'a>(document: &'a Document, list: &Reference, key: &str) -> Option<&'a Step> {
    let step = document.step(key).filter(|step| !step.is_output() && list.step != key)?;
    let control = Some(step.keys())
        .filter(|keys| !step.repeats() && StepKeys::control().all(|key| keys.fault_in(key).is_none()))?;
    control.for_each.as_ref().is_none_or(|Wire(each)| each.reference().as_ref() == Some(list)).then_some(step)
}
