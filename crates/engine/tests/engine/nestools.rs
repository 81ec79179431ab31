//! The NesTools gold plans as documents.

use planwire_engine::evaluate::{DataSet, Sample, nestools};
use serde_json::{Value, json};

use crate::support::shared_data;

/// `None` where the data is absent.
pub fn data_set() -> Option<DataSet> {
    let lines = std::fs::read_to_string(shared_data("data/nestools/samples.jsonl")?).unwrap();
    Some(nestools::read(&lines).unwrap())
}

/// Each plan as a document's JSON, with steps `s0`, `s1` and so on.
pub fn gold_plans() -> Option<Vec<Value>> {
    let document = |sample: &Sample| {
        let tools = Vec::from_iter(sample.tools.iter().map(|tool| tool.json()));
        json!({"planwire": 1, "task": sample.task, "tools": tools, "steps": sample.steps})
    };
    Some(data_set()?.samples.iter().map(document).collect())
}
