//! The built-in steps that reach outside the run.

use serde_json::Value;
use url::Url;

use super::{Failure, Supervisor, call::Performed};
use crate::{host::Host, http::ShownRequest};

pub(super) fn is_effect(_name: &str) -> bool {
    false
}

pub(super) struct Effect;

impl Effect {
    pub fn prepare(name: &str, _args: &Value, _base: Option<&Url>) -> Result<Self, String> {
        Err(format!("There is no built-in step `{name}`."))
    }

    pub fn shown(&self) -> Option<ShownRequest> {
        None
    }

    /// Where it sends a request, if it does.
    pub fn origin(&self) -> Option<String> {
        None
    }

    pub async fn perform(&self, _host: &dyn Host, _supervisor: &dyn Supervisor) -> Performed {
        (None, Err(Failure::new("There is no such built-in step.")))
    }
}
