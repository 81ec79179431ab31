//! Numbers, times and names as they stand in a sentence.

use planwire_document::{INPUT_ID, OUTPUT_ID};
use planwire_value::schema::some_of;
use wasm_bindgen::JsValue;

/// "1 step", "2 steps".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn duration(ms: u64) -> String {
    let (seconds, minutes, hours) = (ms / 1000, ms / 60_000, ms / 3_600_000);
    match seconds {
        0 => format!("{ms} ms"),
        1..120 => format!("{seconds}.{} s", ms % 1000 / 100),
        120..3600 => format!("{minutes} min {} s", seconds % 60),
        3600..86_400 => format!("{hours} h {} min", minutes % 60),
        _ => format!("{} d {} h", hours / 24, hours % 24),
    }
}

/// Step ids for a sentence.
pub fn named<'a>(ids: impl IntoIterator<Item = &'a String>) -> String {
    let ids: Vec<String> = ids.into_iter().map(|id| format!("`{id}`")).collect();
    some_of(ids.into_iter())
}

/// What the node with this key is called.
pub fn node_name(key: &str) -> String {
    match key {
        INPUT_ID => "Input",
        OUTPUT_ID => "Output",
        _ => key,
    }
    .to_owned()
}

pub fn local_time(ms: u64) -> String {
    js_sys::Date::new(&(ms as f64).into()).to_locale_string("default", &JsValue::UNDEFINED).into()
}
