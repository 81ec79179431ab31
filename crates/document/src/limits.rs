//! The document's `limits`: how long a run may take, how much it may spend, and how fast it may call a host.

use std::collections::BTreeMap;

use planwire_value::schema::excerpt;
use schemars::JsonSchema;
use serde_json::Value;

use crate::Document;

#[derive(Debug, Clone, Default, PartialEq, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Limits {
    /// The run's time in milliseconds, less that spent waiting for a person.
    #[schemars(range(min = 1))]
    pub timeout_ms: Option<u64>,
    /// Its requests, retries and pages included.
    #[schemars(range(min = 1))]
    pub calls: Option<u64>,
    /// The model tokens that replies report.
    #[schemars(range(min = 1))]
    pub tokens: Option<u64>,
    /// The rate for each host. `*` stands for each of the others.
    #[schemars(with = "Option<BTreeMap<String, f64>>", extend("additionalProperties" = {"type": "number", "exclusiveMinimum": 0}))]
    pub calls_per_second: Vec<(String, f64)>,
}

/// One call a day.
const LOWEST_RATE: f64 = 1.0 / 86_400.0;

impl Limits {
    /// The limits that are well formed, and the key and a message for each of the others.
    pub fn read(document: &Document) -> (Self, Vec<(String, String)>) {
        let (mut limits, mut faults) = (Self::default(), Vec::new());
        let mut fault = |key: &str, wanted: &str, given: &Value| {
            let place = ["limits", key].join(".");
            let message = format!("`{}` should be {wanted}, but is {}.", place.trim_end_matches('.'), excerpt(given));
            faults.push((key.to_owned(), message));
        };
        let written = document.field("limits");
        if let Some(other) = written.filter(|written| !written.is_object()) {
            fault("", "an object", other);
        }
        for (key, value) in written.and_then(Value::as_object).into_iter().flatten().filter(|(_, it)| !it.is_null()) {
            let count = match (key.as_str(), value) {
                ("timeout_ms", _) => &mut limits.timeout_ms,
                ("calls", _) => &mut limits.calls,
                ("tokens", _) => &mut limits.tokens,
                ("calls_per_second", Value::Object(hosts)) => {
                    for (host, rate) in hosts {
                        match rate.as_f64().filter(|rate| *rate >= LOWEST_RATE) {
                            Some(rate) => limits.calls_per_second.push((authority(host), rate)),
                            None => fault(key, &format!("a number above 0 for `{host}`"), rate),
                        }
                    }
                    continue;
                }
                ("calls_per_second", _) => {
                    fault(key, "a rate for each host, as in {\"api.example.com\": 5}", value);
                    continue;
                }
                _ => {
                    fault(key, "absent: the limits are `timeout_ms`, `calls`, `tokens` and `calls_per_second`", value);
                    continue;
                }
            };
            *count = value.as_u64().filter(|count| *count > 0);
            if count.is_none() {
                fault(key, "a whole number above 0", value);
            }
        }
        (limits, faults)
    }

    /// The least time between two calls to this origin.
    pub fn gap_ms(&self, origin: &str) -> f64 {
        let with_port = authority(origin);
        let host = with_port.rsplit_once(':').map_or(with_port.as_str(), |(host, _)| host);
        let rate_of = |name: &str| self.calls_per_second.iter().find(|(host, _)| host == name);
        [with_port.as_str(), host, "*"].into_iter().find_map(rate_of).map_or(0.0, |(_, rate)| 1000.0 / rate)
    }
}

/// People paste a whole address where a host is asked for.
fn authority(address: &str) -> String {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    rest.split('/').next().unwrap_or_default().trim().to_ascii_lowercase()
}
