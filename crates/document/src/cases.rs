//! Test cases: the inputs and expected results under a document's `tests`.

use serde_json::{Map, Value, json};

use crate::keys::{InPlace, KeyFault, Parsed, Problem, keys};
use crate::{Document, Edit, OUTPUT_ID};

/// The top-level field that holds the cases.
pub const KEY: &str = "tests";
keys! {
    Open,
    #[derive(Default)]
    #[schemars(rename = "Case", deny_unknown_fields)]
    pub struct CaseKeys {
        /// What reports call it.
        name: Option<String> = "text",
        /// The run's input. By default `{}`.
        #[schemars(with = "Option<Value>")]
        input: InPlace,
        /// The result that the run should give.
        #[schemars(with = "Value")]
        expect: InPlace,
        /// Whether the result's objects may have fields that `expect` does not name.
        partial: Option<bool> = "`true` or `false`",
        /// What the `ask` and `read_file` steps are told, by step.
        answers: Option<Map<String, Value>> = "an object, from step to answer,",
    }
}

/// A case as it was written, however faulty.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Case<'a> {
    pub json: &'a Value,
    /// Its place in `tests`, from 0.
    pub index: usize,
}

/// The document's cases. A `tests` that is not a list counts as one case, which has a fault.
pub fn all(document: &Document) -> Vec<Case<'_>> {
    let written = match document.field(KEY) {
        Some(Value::Array(cases)) => cases.as_slice(),
        other => other.map(std::slice::from_ref).unwrap_or_default(),
    };
    written.iter().enumerate().map(|(index, json)| Case { json, index }).collect()
}

impl<'a> Case<'a> {
    pub fn name(self) -> String {
        let given = self.json["name"].as_str().filter(|name| !name.trim().is_empty());
        given.map_or_else(|| format!("Case {}", self.index + 1), str::to_owned)
    }

    pub fn input(self) -> Value {
        self.field("input").cloned().unwrap_or_else(|| json!({}))
    }

    pub fn expect(self) -> Option<&'a Value> {
        self.field("expect")
    }

    /// Whether the result's objects may have fields that `expect` does not name.
    pub fn is_partial(self) -> bool {
        self.json["partial"] == true
    }

    /// What its `ask` and `read_file` steps are told, by step.
    pub fn answers(self) -> Option<&'a Map<String, Value>> {
        self.json["answers"].as_object()
    }

    /// The keys of what it expects, where those are ids, as nothing in the document maps the result.
    pub fn expected_steps(self, document: &Document) -> impl Iterator<Item = &'a str> + use<'a> {
        let expected = self.json["expect"].as_object().filter(|_| document.step(OUTPUT_ID).is_none());
        expected.into_iter().flat_map(Map::keys).map(String::as_str)
    }

    /// Why this case cannot be run, and so cannot pass.
    pub fn fault(self) -> Option<String> {
        let faults = Parsed::<CaseKeys>::of(self.json).faults;
        let mut keys = self.json.as_object().into_iter().flat_map(Map::keys);
        let fault = if !self.json.is_object() {
            "must be an object with `name`, `input` and `expect`".to_owned()
        } else if let Some(stray) = keys.find(|key| !CaseKeys::KEYS.contains(&key.as_str())) {
            format!("has the key `{stray}`. A case takes `{}`", CaseKeys::KEYS.join("`, `"))
        } else if let Some(KeyFault { at, problem: Problem::ShouldBe { wanted, .. } }) = faults.first() {
            format!("must have {wanted} as its `{at}`")
        } else if self.expect().is_none_or(|expect| self.is_partial() && *expect == json!({})) {
            "expects nothing, so it cannot pass. Put the result that it should give in `expect`".to_owned()
        } else {
            return None;
        };
        Some(format!("The test case “{}” {fault}.", self.name()))
    }

    fn field(self, key: &str) -> Option<&'a Value> {
        self.json.get(key).filter(|value| !value.is_null())
    }
}

/// The edit that puts `case` in the place of the one at `index`, or past the end adds it. `None` removes that one.
pub fn put(document: &Document, index: usize, case: Option<Value>) -> Edit {
    let mut cases: Vec<Value> = all(document).iter().map(|case| case.json.clone()).collect();
    cases.splice(index.min(cases.len())..index.saturating_add(1).min(cases.len()), case);
    Edit::SetField { key: KEY.to_owned(), value: (!cases.is_empty()).then(|| cases.into()) }
}

/// Whether the two would run alike: they differ in their layout and their cases at most.
pub fn same_workflow(one: &Document, other: &Document) -> bool {
    let without_cases = |document: &Document| {
        let mut rest = document.clone();
        rest.remove_field(KEY);
        rest
    };
    without_cases(one).same_but_for_layout(&without_cases(other))
}
