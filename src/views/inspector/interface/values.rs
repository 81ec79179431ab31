//! What goes along when a field of the input or output is removed: the values that are given for it.

use planwire_document::{Document, Edit};
use planwire_value::{Path, Segment};
use serde_json::{Map, Value};

/// The objects at `owner` in a value: one for each element of the lists on the way.
pub fn objects_at<'a>(value: &'a mut Value, owner: &[Segment]) -> Vec<&'a mut Map<String, Value>> {
    match (value, owner) {
        (Value::Object(fields), []) => vec![fields],
        (Value::Object(fields), [Segment::Key(key), rest @ ..]) => {
            fields.get_mut(key).map(|field| objects_at(field, rest)).unwrap_or_default()
        }
        (Value::Array(items), [Segment::Index(_), rest @ ..]) => {
            items.iter_mut().flat_map(|item| objects_at(item, rest)).collect()
        }
        _ => Vec::new(),
    }
}

/// Makes `change` to each object that a step's arguments have at `owner`.
pub fn remap_arguments(
    document: &Document,
    step: &str,
    owner: &Path,
    change: &dyn Fn(&mut Map<String, Value>),
) -> Option<Edit> {
    let before = document.step(step)?.args();
    let mut mapping = before.clone();
    objects_at(&mut mapping, &owner.0).into_iter().for_each(change);
    (mapping != *before).then(|| Edit::SetValue { step: step.to_owned(), at: Path::args(), value: Some(mapping) })
}
