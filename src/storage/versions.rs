//! Which of a workflow's earlier saves are worth keeping: many recent ones, and ever fewer as they age.

use planwire_value::limits::MAX_BYTES;
use serde::{Deserialize, Serialize};

use super::{DAY_MS, HOUR_MS, MINUTE_MS, Record, Save};

const NEVER_THINNED: usize = 10;
const MOST_KEPT: usize = 50;
const MOST_BYTES: usize = 2 * MAX_BYTES;

/// An earlier save, as its record then stood.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub record: Record,
    pub bytes: usize,
}

impl Version {
    /// Where its document is stored.
    pub fn key(&self) -> String {
        format!("{}/{}/{}", self.record.id, self.record.revision.writer, self.record.revision.serial)
    }
}

/// Whether `stored` becomes a version when `save` replaces it. Within a burst of edits, most saves do not.
pub fn is_worth_keeping(stored: &Record, save: &Save, newest: Option<&Version>) -> bool {
    stored.revision.writer != save.record.revision.writer
        || save.record.steps < stored.steps
        || newest.is_none_or(|newest| save.record.saved_ms - newest.record.saved_ms >= MINUTE_MS)
}

/// Splits `versions`, newest first, into those to keep and those to drop.
pub fn thin(versions: Vec<Version>, now_ms: f64) -> (Vec<Version>, Vec<Version>) {
    let (mut kept, mut dropped, mut bytes) = (Vec::<Version>::new(), Vec::new(), 0);
    for version in versions {
        let period = match now_ms - version.record.saved_ms {
            ..HOUR_MS => 10.0 * MINUTE_MS,
            ..DAY_MS => HOUR_MS,
            _ => DAY_MS,
        };
        let period_of = |version: &Version| (version.record.saved_ms / period).floor();
        let is_crowded =
            kept.len() >= NEVER_THINNED && kept.last().is_some_and(|newer| period_of(newer) == period_of(&version));
        if is_crowded || kept.len() == MOST_KEPT || bytes + version.bytes > MOST_BYTES {
            dropped.push(version);
        } else {
            bytes += version.bytes;
            kept.push(version);
        }
    }
    (kept, dropped)
}
