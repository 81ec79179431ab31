//! A list of things to do, from which the user picks one.

use std::sync::Arc;

#[derive(Clone)]
pub struct Choice {
    pub icon: icondata_core::Icon,
    pub title: String,
    pub detail: String,
    pub act: Arc<dyn Fn() + Send + Sync>,
}

impl Choice {
    pub fn new(
        icon: icondata_core::Icon,
        title: impl Into<String>,
        detail: impl Into<String>,
        act: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        Self { icon, title: title.into(), detail: detail.into(), act: Arc::new(act) }
    }
}

#[derive(Clone)]
pub struct Picking {
    pub title: String,
    pub when_empty: &'static str,
    pub choices: Arc<[Choice]>,
}

impl Picking {
    pub fn new(title: impl Into<String>, when_empty: &'static str, choices: impl IntoIterator<Item = Choice>) -> Self {
        Self { title: title.into(), when_empty, choices: choices.into_iter().collect() }
    }
}
