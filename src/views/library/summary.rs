//! A saved workflow in a line.

use wasm_bindgen::JsValue;

use crate::storage::{MINUTE_MS, Record};
use crate::ui::counted;

pub fn summary(record: &Record) -> String {
    format!("{} · {}", counted(record.steps, "step"), when(record.saved_ms))
}

/// How long ago, or for an older save its date.
pub fn when(saved_ms: f64) -> String {
    match ((js_sys::Date::now() - saved_ms) / MINUTE_MS) as usize {
        0 => "just now".to_owned(),
        minutes @ 1..60 => format!("{} ago", counted(minutes, "minute")),
        minutes @ 60..1440 => format!("{} ago", counted(minutes / 60, "hour")),
        _ => js_sys::Date::new(&saved_ms.into()).to_locale_date_string("default", &JsValue::UNDEFINED).into(),
    }
}

/// Such as "2 versions, 1 past run". `None` where all counts are 0.
pub fn listed(counts: &[(usize, &str)]) -> Option<String> {
    let some = Vec::from_iter(counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun)));
    (!some.is_empty()).then(|| some.join(", "))
}
