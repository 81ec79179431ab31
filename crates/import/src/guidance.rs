//! The advice for the planner that a description of tools may hold.

use planwire_document::catalog::guidance::KEY;
use serde_json::Value;

use crate::read::read_json;

/// Where an OpenAPI description has it.
const EXTENSION_KEY: &str = "x-planwire-guidance";

/// The guidance in the text of a Planwire file, an OpenAPI description or a wrapped list of functions.
pub fn described(text: &str) -> Option<Value> {
    // Most descriptions have none, and are not worth reading a second time.
    let json = text.contains(KEY).then(|| read_json(text.as_bytes()).ok())??;
    json.get(EXTENSION_KEY).or(json.get(KEY)).cloned()
}
