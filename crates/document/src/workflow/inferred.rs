//! The types that a document keeps for its steps. The module `types` works them out.

use std::sync::{Arc, OnceLock};

use planwire_builtin::Stray;
use serde_json::Value;

/// What is inferred for one step. Each schema stands alone, but for the document's shared definitions.
#[derive(Debug, Default, PartialEq)]
pub struct Inferred {
    pub(crate) output: Option<Arc<Value>>,
    pub(crate) item: Option<Arc<Value>>,
    pub strays: Vec<Stray>,
}

/// By step index, worked out on first use and shared by a document's clones. An edit starts a new one.
#[derive(Debug, Clone, Default)]
pub(crate) struct Types(pub Arc<OnceLock<Vec<Option<Arc<Inferred>>>>>);

/// It follows from the rest of the document, so it never tells two documents apart.
impl PartialEq for Types {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
