//! What a draft says about itself. It is a key of the workflow, so it is saved, shared and undone with it.

use schemars::JsonSchema;
use serde_json::{Value, json};

use crate::{Document, Edit};

#[derive(Debug, Clone, Default, PartialEq, Eq, JsonSchema)]
#[schemars(rename = "Draft")]
#[non_exhaustive]
pub struct Label {
    /// The parts of the task that the steps do not use, as they are written.
    #[schemars(with = "Option<Vec<String>>")]
    pub unmatched: Vec<String>,
    /// Sentences about what the steps do and the task does not evidently say.
    #[schemars(with = "Option<Vec<String>>")]
    pub doubts: Vec<String>,
    /// The parts of the task that forbid something which the steps indeed do not do.
    #[schemars(with = "Option<Vec<String>>")]
    pub obeyed: Vec<String>,
    /// Whether a model was asked for the arguments' values.
    #[schemars(with = "Option<bool>")]
    pub values_by_model: bool,
}

impl Label {
    pub const KEY: &str = "draft";

    /// `None` if the workflow is no draft.
    pub fn of(document: &Document) -> Option<Self> {
        let label = document.field(Self::KEY).filter(|label| label.is_object())?;
        let texts = |key: &str| {
            label[key].as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
        };
        Some(Self {
            unmatched: texts("unmatched"),
            doubts: texts("doubts"),
            obeyed: texts("obeyed"),
            values_by_model: label["values_by_model"] == true,
        })
    }

    pub fn edit(&self) -> Edit {
        let mut label = json!({"unmatched": self.unmatched});
        for (key, texts) in [("doubts", &self.doubts), ("obeyed", &self.obeyed)] {
            if !texts.is_empty() {
                label[key] = texts.clone().into();
            }
        }
        if self.values_by_model {
            label["values_by_model"] = true.into();
        }
        Edit::SetField { key: Self::KEY.to_owned(), value: Some(label) }
    }

    /// Whether the steps may do less than the task says, or something else.
    pub fn is_unfinished(&self) -> bool {
        !self.unmatched.is_empty() || !self.doubts.is_empty()
    }

    /// All that it has to say about the task, in sentences.
    pub fn remarks(&self) -> Vec<String> {
        let quoted = |parts: &[String]| Vec::from_iter(parts.iter().map(|part| format!("“{part}”"))).join(", ");
        let unmatched = (!self.unmatched.is_empty())
            .then(|| format!("No tool matched {}, so the steps ignore that.", quoted(&self.unmatched)));
        let obeyed = (!self.obeyed.is_empty()).then(|| format!("A step is left out for {}.", quoted(&self.obeyed)));
        unmatched.into_iter().chain(self.doubts.iter().cloned()).chain(obeyed).collect()
    }
}
