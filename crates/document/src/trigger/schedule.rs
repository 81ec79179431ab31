//! A trigger that is due at the times of a cron line.

use serde_json::{Map, Value};

use crate::keys::keys;

keys! {
    Closed,
    /// Starts a run at set times.
    pub struct Schedule {
        /// Five cron fields, or six with seconds first, such as `0 8 * * MON-FRI`.
        cron: String,
        /// A time zone, such as `Europe/Berlin`. By default UTC.
        zone: Option<String>,
        /// The input of each run.
        input: Option<Map<String, Value>>,
    }
}
