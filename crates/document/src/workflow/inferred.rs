//! The types that a document keeps for its steps. The module `types` works them out.

use super::Blocks;
use planwire_language::Reference;
use planwire_python_types::Finding;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use planwire_builtin::Stray;
use serde_json::Value;

/// What is inferred for one step. Each schema stands alone, but for the document's shared definitions.
#[derive(Debug, Default, PartialEq)]
pub struct Inferred {
    pub(crate) output: Option<Arc<Value>>,
    pub(crate) item: Option<Arc<Value>>,
    pub strays: Vec<Stray>,
    /// The faults in its code.
    pub findings: Vec<Finding>,
    /// The places that are not `None` if its test fails, and if that holds or its lines have run.
    pub(crate) not_none: [Vec<Reference>; 2],
}

/// What follows from the steps, worked out on first use and shared by a document's clones. An edit starts a new one.
#[derive(Debug, Clone, Default)]
pub(crate) struct Types(pub Arc<Derived>);

#[derive(Debug, Default)]
pub(crate) struct Derived {
    pub inferred: OnceLock<Vec<Option<Arc<Inferred>>>>,
    pub implied_input: OnceLock<Option<(Value, bool)>>,
    pub blocks: OnceLock<Blocks>,
    pub optional_fields: OnceLock<Vec<String>>,
    pub variables_read: OnceLock<HashMap<String, BTreeSet<String>>>,
}

/// It follows from the rest of the document, so it never tells two documents apart.
impl PartialEq for Types {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
