//! `planwire schema`: the document's JSON Schema.

use planwire_document::json_schema::json_schema;

use crate::terminal::{Failure, print_json};

pub fn schema() -> Result<(), Failure> {
    print_json(&json_schema())
}
