//! A journal says which version wrote it.

use planwire_engine::run::Entry;
use serde_json::json;

#[test]
fn a_beginning_is_written_with_its_version_and_only_a_newer_one_is_refused() {
    let began = Entry::Began { workflow: "abc".into(), input: json!({"n": 1}) };
    let written = serde_json::to_string(&began).unwrap();
    assert!(written.contains(r#""version":2,"#), "{written}");

    let read = |version: &str| serde_json::from_str::<Entry>(&written.replace(r#""version":2,"#, version));
    assert_eq!(read(r#""version":1,"#).unwrap(), began);
    assert_eq!(read("").unwrap(), began);
    assert_eq!(read(r#""version":2,"#).unwrap(), began);
    assert!(read(r#""version":3,"#).unwrap_err().to_string().contains("in version 3"));
}
