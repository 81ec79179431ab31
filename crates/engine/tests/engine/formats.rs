//! HTML to text, and Markdown to elements.

use planwire_engine::formats;
use serde_json::{Value, json};

fn call(function: &str, text: &str) -> Value {
    formats::call(function, &text.into()).unwrap()
}

#[test]
fn a_page_gives_the_words_that_a_reader_sees() {
    let page = "<!doctype html><title>Caf&eacute;</title><style>p{}</style><script>if (a<b) '</p>'</script>
        <h1>Me<b>nu</b></h1><!-- no --><p>Tea\n  &amp; cake<br>1 &lt; 2<ul><li>a<li>b</ul><svg><title>icon</title></svg>
        <table><tr><th><th>x<th>y<tr><td>1</td> <td></td> <td>3</table><pre>a\n  b</pre>";
    assert_eq!(call("html_to_text", page), "Café\n\nMenu\n\nTea & cake\n1 < 2\na\nb\n\n\tx\ty\n1\t\t3\n\na\n  b");
    assert_eq!(call("html_to_text", &format!("{}deep", "<div>".repeat(100_000))), "deep");
}

#[test]
fn markdown_makes_only_safe_elements() {
    let inline = |text: &str| call("markdown", text)[0]["children"].clone();
    assert_eq!(inline("a <img src=x>"), json!(["a ", "<img src=x>"]));
    for address in ["javascript:alert(1)", "JAVASCRIPT&colon;x", "data:text/html,x", "//other.test", "page.html"] {
        assert_eq!(inline(&format!("[x]({address})")), json!([{"tag": "span", "attributes": {}, "children": ["x"]}]));
    }
    let image = &inline("![cat](https://pets.test/cat.png)")[0];
    assert_eq!((&image["tag"], &image["children"]), (&json!("a"), &json!(["[Image: ", "cat", "]"])));
    assert_eq!(inline("<me@pets.test>")[0]["attributes"]["href"], "mailto:me@pets.test");
}

#[test]
fn endless_nesting_in_markdown_keeps_its_text_and_can_be_read_back() {
    let json = call("markdown", &format!("{}deep", "> ".repeat(20_000))).to_string();
    assert!(json.contains("deep") && serde_json::from_str::<Value>(&json).is_ok());
}

/// The fixture holds what the first release gave, in this order.
#[test]
fn every_released_name_gives_what_it_gave() {
    let calls: Vec<Value> = serde_json::from_str(include_str!("../fixtures/calls-by-name.json")).unwrap();
    for call in calls {
        let expected = call["fails"].as_str().map_or(Ok(call["gives"].clone()), |fault| Err(fault.to_owned()));
        assert_eq!(formats::call(call["function"].as_str().unwrap(), &call["args"]), expected, "{call}");
    }
}
