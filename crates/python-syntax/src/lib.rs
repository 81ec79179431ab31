//! The part of Python that plans are written in: its tree, and the names that are there without being assigned.

pub mod names;
mod parser;
pub mod tree;
pub mod vocabulary;
mod walk;

use self::tree::{Form, Program, Refusal};

planwire_on_demand::on_demand! {
    /// The tree, or every reason to refuse the text, in their order.
    pub fn parse(text: &str, form: &Form) -> Result<Program, Vec<Refusal>> = parser::parse;
}
