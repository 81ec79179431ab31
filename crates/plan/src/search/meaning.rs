//! How near each tool is to a query in meaning, by an embedding model.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use planwire_connect::host::Host;
use planwire_connect::model::embed;
use planwire_connect::provider::{ModelError, ModelSettings};
use planwire_document::Tool;
use planwire_value::text::words;
use serde_json::Value;

use crate::wording::plain;

const BATCH: usize = 64;
const LONGEST_DESCRIPTION: usize = 200;
/// Only the few tools that stand out from the rest are to gain much.
const CONTRAST: i32 = 3;

type Vector = Rc<[f32]>;

/// The tools' vectors by their texts, for the model that was used last, so that a page makes them once.
#[derive(Default)]
struct Kept {
    model: Option<ModelSettings>,
    vectors: HashMap<String, Vector>,
}

thread_local!(static KEPT: RefCell<Kept> = RefCell::default());

/// By the tool's name: from 0 for one that is no nearer than the average, to 1 for the nearest.
pub(super) async fn nearness<'a>(
    host: &dyn Host,
    model: &ModelSettings,
    tools: &[&'a Tool],
    query: &str,
) -> Result<HashMap<&'a str, f64>, ModelError> {
    let asked = vectors(host, model, &[query]).await?.pop().unwrap_or_default();
    let texts: Vec<String> = tools.iter().map(|tool| text_of(tool)).collect();
    let lacking: Vec<&str> = KEPT.with_borrow_mut(|kept| {
        if kept.model.as_ref() != Some(model) {
            *kept = Kept { model: Some(model.clone()), vectors: HashMap::new() };
        }
        texts.iter().filter(|text| !kept.vectors.contains_key(*text)).map(String::as_str).collect()
    });
    for batch in lacking.chunks(BATCH) {
        let made = vectors(host, model, batch).await?;
        KEPT.with_borrow_mut(|kept| kept.vectors.extend(batch.iter().map(|text| (*text).to_owned()).zip(made)));
    }
    let cosine =
        |vector: &Vector| f64::from(vector.iter().zip(asked.iter()).map(|(one, other)| one * other).sum::<f32>());
    let cosines: Vec<f64> =
        KEPT.with_borrow(|kept| texts.iter().map(|text| kept.vectors.get(text).map_or(0.0, cosine)).collect());
    let mean = cosines.iter().sum::<f64>() / cosines.len() as f64;
    let lead = cosines.iter().fold(f64::EPSILON, |lead, cosine| lead.max(cosine - mean));
    let scaled = cosines.iter().map(|cosine| ((cosine - mean) / lead).max(0.0).powi(CONTRAST));
    Ok(tools.iter().map(|tool| tool.name()).zip(scaled).collect())
}

fn text_of(tool: &Tool) -> String {
    format!("{}: {}", words(tool.name()).join(" "), plain(tool.description(), LONGEST_DESCRIPTION))
}

/// Each of length 1.
async fn vectors(host: &dyn Host, model: &ModelSettings, texts: &[&str]) -> Result<Vec<Vector>, ModelError> {
    let unit = |vector: &Value| {
        let numbers = || vector.as_array().into_iter().flatten().filter_map(Value::as_f64);
        let length = numbers().map(|number| number * number).sum::<f64>().sqrt();
        numbers().map(|number| (number / length) as f32).collect()
    };
    let texts: Vec<Value> = texts.iter().copied().map(Value::from).collect();
    Ok(embed(host, model, &texts).await?.iter().map(unit).collect())
}
