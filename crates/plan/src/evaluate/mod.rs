//! Measuring a planner against public data sets of tasks with gold plans. The page does not carry this.

pub mod nestful;
pub mod nestools;
mod score;

use std::{collections::HashSet, sync::Arc};

use planwire_document::{Document, Tool};
use planwire_import::{LoadError, load::load};
use serde_json::{Value, json};

pub use self::score::{Counts, Score, Totals, score};

/// A task with its gold plan.
#[derive(Debug, Clone)]
pub struct Sample {
    pub task: String,
    /// The tools that the gold plan calls.
    pub tools: Vec<Arc<Tool>>,
    pub steps: Vec<Value>,
}

pub struct DataSet {
    pub samples: Vec<Sample>,
    /// Every tool of the set. Several may have one name.
    pub tools: Vec<Arc<Tool>>,
}

impl DataSet {
    /// The tools of sample `index` and others to make `count`, in an order that depends only on `index`.
    pub fn offered(&self, index: usize, count: usize) -> Vec<Arc<Tool>> {
        let mut random = Random(index as u64);
        let mut offered = self.samples.get(index).map(|sample| sample.tools.clone()).unwrap_or_default();
        let mut names: HashSet<String> = offered.iter().map(|tool| tool.name().to_owned()).collect();
        let mut others = self.tools.clone();
        random.shuffle(&mut others);
        let room = count.saturating_sub(offered.len());
        offered.extend(others.into_iter().filter(|tool| names.insert(tool.name().to_owned())).take(room));
        random.shuffle(&mut offered);
        offered
    }
}

#[derive(Debug, thiserror::Error)]
pub enum DataSetError {
    #[error("`{0}` is missing, or is not a list")]
    NoList(String),
    #[error("`{0}` is missing, or is not text")]
    NoText(String),
    #[error("`api` lacks `{0}`")]
    NoTool(String),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("line {0}: {1}")]
    Line(usize, Box<DataSetError>),
}

/// A document with these tools and no steps.
pub fn catalog(tools: &[Arc<Tool>]) -> Result<Document, LoadError> {
    let tools: Vec<&Value> = tools.iter().map(|tool| tool.json()).collect();
    let json = json!({"planwire": 1, "tools": tools, "steps": []});
    load(json.to_string().as_bytes(), None)
}

fn tool(json: Value) -> Arc<Tool> {
    Arc::new(Tool::new(if let Value::Object(fields) = json { fields } else { serde_json::Map::new() }))
}

fn list<'a>(holder: &'a Value, key: &str) -> Result<&'a Vec<Value>, DataSetError> {
    holder[key].as_array().ok_or_else(|| DataSetError::NoList(key.to_string()))
}

fn text<'a>(holder: &'a Value, key: &str) -> Result<&'a str, DataSetError> {
    holder[key].as_str().ok_or_else(|| DataSetError::NoText(key.to_string()))
}

/// SplitMix64. Published figures depend on the draw, so it must not change with a library's version.
struct Random(u64);

impl Random {
    fn shuffle(&mut self, tools: &mut [Arc<Tool>]) {
        for last in (1..tools.len()).rev() {
            self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            tools.swap(last, ((mixed ^ (mixed >> 31)) % (last as u64 + 1)) as usize);
        }
    }
}
