//! A trigger that people fill in.

use super::webhook::Reply;
use crate::keys::keys;

keys! {
    Closed,
    /// Shows a form at `/forms/PATH`, made from the input schema, and starts a run for each that is sent.
    pub struct Form {
        /// What follows `/forms/`.
        path: String,
        /// The form's heading. By default the workflow's name.
        title: Option<String>,
        /// What the sender is shown: thanks, which is the default, or the run's result.
        reply: Option<Reply>,
    }
}
