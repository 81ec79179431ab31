//! What several test modules share.

use std::{io::Write, path::PathBuf};

use planwire_engine::Document;
use serde_json::Value;

pub fn document(json: Value) -> Document {
    Document::from_json(json).unwrap()
}

/// The bundled example with the three sample tools.
pub fn bird_report() -> Document {
    document(serde_json::from_str(include_str!("../../../../public/examples/bird-report.json")).unwrap())
}

/// The path of a file in the `shared` folder beside the project. Where it is absent, reports the test as skipped.
pub fn shared_data(relative: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(relative);
    if !path.exists() {
        // Written past the test harness's capture, so that it shows in a passing run.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        std::io::stderr().write_all(format!("SKIPPED {test}: ../shared/{relative} is absent\n").as_bytes()).unwrap();
    }
    path.exists().then_some(path)
}

/// A workflow that names things in every way that format 1 can.
pub fn help_desk() -> Document {
    document(serde_json::from_str(include_str!("../fixtures/help-desk.json")).unwrap())
}
