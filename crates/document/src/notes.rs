//! A sticky note on the canvas.

use schemars::JsonSchema;
use serde_json::Value;

#[derive(JsonSchema)]
pub struct Note<'a> {
    /// What the note says.
    #[schemars(with = "Option<String>")]
    pub text: &'a str,
    /// Its top left corner, as `[x, y]`.
    #[schemars(with = "Option<[f64; 2]>")]
    pub at: [f64; 2],
}

impl<'a> Note<'a> {
    pub fn of(json: &'a Value) -> Self {
        let at = [0, 1].map(|axis| json["at"][axis].as_f64().unwrap_or_default());
        Self { text: json["text"].as_str().unwrap_or_default(), at }
    }
}
