//! The NESTFUL plans, opened as bare lists: the clean ones get no error, and those with a structural fault get one.

use planwire_engine::{
    Severity,
    check::check,
    evaluate::{catalog, nestful},
    load::load,
};
use serde_json::Value;

use crate::support::shared_data;

#[test]
fn clean_plans_get_no_error_and_broken_ones_do() {
    let Some(folder) = shared_data("data/nestful") else { return };
    let read = |name: String| std::fs::read_to_string(folder.join(name)).unwrap();
    let expected: Value = serde_json::from_str(&read("expected.json".into())).unwrap();
    let structural = ["unknown_tool", "unknown_arg", "missing_required", "unknown_field", "undefined_ref"];
    let (mut clean, mut broken, mut wrong) = (0, 0, Vec::new());
    for (set, expected) in expected["sets"].as_object().unwrap() {
        let data = nestful::read(&read(format!("{set}-spec.json")), &read(format!("{set}-data.json"))).unwrap();
        let catalog = catalog(&data.tools).unwrap();
        for (index, sample) in data.samples.into_iter().enumerate() {
            let steps = Value::from(sample.steps);
            let found = check(&load(steps.to_string().as_bytes(), Some(&catalog)).unwrap());
            let errors = found.iter().filter(|found| found.severity == Severity::Error);
            let errors = Vec::from_iter(errors.map(|found| &found.message));
            match expected["findings"].as_array().unwrap().iter().find(|finding| finding["index"] == index) {
                None => {
                    clean += 1;
                    // "Clean" goes by top-level types alone. These two put letter grades in a list of numbers.
                    if set == "glaive" && [12, 111].contains(&index) {
                        assert!(!errors.is_empty() && errors.iter().all(|message| message.starts_with("`grades[")));
                    } else {
                        wrong.extend(errors.iter().map(|message| format!("{set} {index}: {message}")));
                    }
                }
                Some(finding) => {
                    let mut faults = finding["faults"].as_array().unwrap().iter();
                    if faults.any(|fault| structural.iter().any(|kind| fault["kind"] == *kind)) {
                        broken += 1;
                        wrong.extend(errors.is_empty().then(|| format!("{set} {index}: missed {finding}")));
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!((clean, broken), (104, 58));
}
