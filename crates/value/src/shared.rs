//! A part of a value that many may hold without copying it.

use std::{ops::Deref, sync::Arc};

use serde_json::Value;

use crate::Path;

#[derive(Debug, Clone, Default)]
pub struct Shared {
    pub whole: Arc<Value>,
    pub at: Path,
}

/// `null` where the whole has no such place.
impl Deref for Shared {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.at.get(&self.whole).unwrap_or(&Value::Null)
    }
}
