//! What must follow when a field of the input or output is renamed or removed: its wires and its values.

use planwire_document::{Document, Edit};
use planwire_language::{Channel, Reference};
use planwire_value::{Path, Segment};
use serde_json::{Map, Value};

/// Whether `path` leads to the field at `field` or into it, through any element of the lists on the way.
fn passes_through(path: &Path, field: &Path) -> bool {
    let same = |(a, b): (&Segment, &Segment)| a == b || matches!((a, b), (Segment::Index(_), Segment::Index(_)));
    path.0.len() >= field.0.len() && path.0.iter().zip(&field.0).all(same)
}

/// Points the wires that leave the field `old` of `owner`, in the output of the step `from`, at `new`.
pub fn reread(document: &Document, from: &str, owner: &Path, old: &str, new: &str) -> Vec<Edit> {
    let field = owner.join(old);
    let reads_old =
        |wire: &Reference| wire.step == from && wire.channel == Channel::Output && passes_through(&wire.path, &field);
    let moved = |wire: &Reference| {
        let mut wire = reads_old(wire).then(|| wire.clone())?;
        *wire.path.0.get_mut(owner.0.len())? = new.into();
        Some(wire)
    };
    let mut edits = Vec::new();
    for (key, step) in document.keyed_steps() {
        for (at, template) in step.templates().iter().filter(|(_, template)| template.references().any(reads_old)) {
            let value = Some(template.rewrite(moved).into());
            edits.push(Edit::SetValue { step: key.to_string(), at: at.clone(), value });
        }
    }
    edits
}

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

/// Keeps the key's place among the others. Where `new` is there already, both stay, so that no value is lost.
pub fn rename_key(fields: &mut Map<String, Value>, old: &str, new: &str) {
    if !fields.contains_key(new) {
        let renamed = |(name, field): (String, Value)| (if name == old { new.to_owned() } else { name }, field);
        *fields = std::mem::take(fields).into_iter().map(renamed).collect();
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
