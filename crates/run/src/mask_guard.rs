//! Keeps the mask that stands for a secret in a reply from being sent on as if it were data.

use std::cell::Cell;

use planwire_connect::call::Output;
use planwire_connect::http::{HIDDEN, Mask, Secrets};
use serde_json::Value;

#[derive(Debug, thiserror::Error)]
#[error(
    "Nothing was sent: `{0}` holds {HIDDEN}, which stands where a reply had the value of a secret. Leave that part out. \
     To send the secret itself, put `{{secret:NAME}}` in the tool."
)]
pub(crate) struct HoldsMask(String);

pub(crate) const MASKED_REPLY: &str = "The reply has •••••• where the value of a secret stood. If that value is an \
    ordinary word, data has been masked with it: use a longer one.";

/// Until a mask has come into the run, the same characters are the user's own text.
pub(crate) struct MaskGuard {
    has_secrets: bool,
    has_met_mask: Cell<bool>,
}

impl MaskGuard {
    pub fn new(secrets: &Secrets) -> Self {
        Self { has_secrets: !secrets.is_empty(), has_met_mask: Cell::new(false) }
    }

    /// Takes note of a value that came from a secret's origin or from an earlier run, and says whether it is masked.
    pub fn meet(&self, value: &Value) -> bool {
        let is_masked = self.has_secrets && Mask::has_marked(value);
        self.has_met_mask.set(self.has_met_mask.get() || is_masked);
        is_masked
    }

    /// As [`Self::meet`]. A step can read headers too, but few that are masked are ever read.
    pub fn meet_output(&self, output: &Output) -> bool {
        output.headers.iter().for_each(|(_, value)| self.meet_text(value));
        self.meet(&output.value)
    }

    pub fn meet_text(&self, text: &str) {
        self.has_met_mask.set(self.has_met_mask.get() || (self.has_secrets && text.contains(HIDDEN)));
    }

    pub fn let_pass(&self, args: &Value) -> Result<(), HoldsMask> {
        let mut watched = args.as_object().filter(|_| self.has_met_mask.get()).into_iter().flatten();
        watched.find(|(_, value)| Mask::has_marked(value)).map_or(Ok(()), |(name, _)| Err(HoldsMask(name.clone())))
    }
}
