//! Pure functions that need a large library. The page fetches them on first need, so it calls those declared here.

pub mod html;
pub mod markdown;
pub mod search;
pub mod yaml;

use planwire_on_demand::on_demand;
use serde_json::Value;

use self::{
    search::{Batch, Content, IndexError},
    yaml::YamlError,
};

on_demand! {
    pub fn parse_yaml(text: &str, max_depth: usize, max_bytes: usize) -> Result<Value, YamlError> = yaml::parse;
    pub fn html_to_text(markup: &str) -> String = html::to_text;
    pub fn markdown_elements(text: &str) -> Value = markdown::elements;
    pub fn open_sources(keys: &[String]) -> Vec<usize> = search::open;
    pub fn add_source(at: usize, name: &str, content: &Content) -> Result<(), IndexError> = search::add;
    pub fn index_more() -> bool = search::index_more;
    pub fn next_batch(model: &str, dimensions: usize) -> Option<Batch> = search::next_batch;
    pub fn restore_batch(record: &Value) -> bool = search::restore;
    pub fn embed_batch(vectors: &[Value]) -> Result<Value, IndexError> = search::embed;
    pub fn best_passages(query: &str, vector: &Value, count: usize) -> Result<(Value, usize), IndexError> = search::best;
}
