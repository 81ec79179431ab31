//! JSON Schema, with a document's definitions.

use planwire_document::Document;
pub use planwire_value::{
    sample::infer_output,
    schema::{Breach, Field, Kind, Schema, Violation, drop_default_nulls, excerpt, shared_definition_name, some_of},
};
use serde_json::Value;

#[deprecated = "use `planwire_value::schema::Validator`"]
#[derive(Default)]
pub struct Validator(planwire_value::schema::Validator);

impl Validator {
    pub fn validate(&mut self, document: &Document, schema: &Value, value: &Value) -> Vec<Violation> {
        self.0.validate(document.definitions(), schema, value)
    }
}

#[deprecated = "no pattern needs a fetch"]
#[derive(Default)]
pub struct PatternNeeds(());

impl PatternNeeds {
    pub fn needs_formats(&mut self, _: &Document) -> bool {
        false
    }
}
