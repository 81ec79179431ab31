//! The fields that a reply or the input may leave out, which a plan's Python reads as `None`.

use std::collections::{BTreeSet, HashSet};

use planwire_value::{Segment, schema::Schema};

use crate::Document;

impl Document {
    /// The names of the fields that are declared and not required, anywhere in the input or in a step's output.
    pub fn optional_fields(&self) -> &[String] {
        self.types.0.optional_fields.get_or_init(|| {
            let calls = self.keyed_steps().filter(|(_, step)| step.construct().is_none());
            let mut open: Vec<Schema<'_>> = calls.filter_map(|(key, _)| self.output_schema_of(key)).collect();
            open.push(self.schema(self.input_schema()));
            let (mut seen, mut names) = (HashSet::new(), BTreeSet::new());
            while let Some(schema) = open.pop() {
                if seen.insert(std::ptr::from_ref(schema.node)) {
                    let fields = schema.fields();
                    names.extend(fields.iter().filter(|field| !field.required).map(|field| field.name));
                    open.extend(fields.iter().map(|field| field.schema));
                    // No schema declares a field of this name, so it stands for the values of a map.
                    open.extend([Segment::Index(0), "*".into()].map(|segment| schema.child(&segment)));
                }
            }
            names.into_iter().map(str::to_owned).collect()
        })
    }
}
