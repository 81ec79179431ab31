//! Both sides of a function that the page loads on demand.

fn repeated(text: &str, times: usize) -> String {
    text.repeat(times)
}

planwire_on_demand::on_demand! {
    pub fn repeat(text: &str, times: usize) -> String = repeated;
}

#[test]
fn a_module_serves_what_its_caller_would_compute() {
    assert_eq!(repeat("ab", 2).unwrap(), "abab");
    assert_eq!(serve("repeated", r#"["ab", 2]"#).unwrap(), r#""abab""#);
}

#[test]
fn a_module_of_another_version_serves_nothing() {
    assert_eq!(serve("reversed", r#"["ab", 2]"#), None);
    assert_eq!(serve("repeated", r#"[2, "ab"]"#), None);
}
