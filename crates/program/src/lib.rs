//! A plan as Python text, both ways. docs/text.md says which lines become which steps.

mod callees;
mod changes;
mod exits;
mod flatten;
mod indent;
mod literal;
pub mod merge;
mod order;
mod preface;
mod read;
mod recognise;
mod renaming;
mod revise;
mod scope;
mod sharing;
mod source;
mod variables;
mod write;

pub use planwire_document::calls::Fault;

pub use self::preface::{Declaration, INPUT_FIELDS, Preface};
pub use self::read::{Reading, read, read_python};
pub use self::recognise::{is_program, is_statement};
pub use self::renaming::{Renaming, stranded_reader, unfinished_renaming};
pub use self::revise::{added, moved, with_code, with_expression};
pub use self::variables::{variable_of, variables};
pub use self::write::{Detail, Written, argument_text, write};
