//! The sample API's trucks, and the guidance that comes with them.

use serde_json::json;

use crate::support::{Served, finish, read_json, scratch};

#[test]
fn trucks_keep_to_the_order_and_the_limit() {
    let served = Served::samples();
    for (path, weight_kg, status, part) in [
        ("/1/load", 1, 404, "Prepare one first"),
        ("", 0, 200, r#""truck_id":1"#),
        ("/1/weigh", 0, 409, "Load it first"),
        ("/1/load", 0, 422, "weight_kg"),
        ("/1/load", 9_999, 200, ""),
        ("/1/weigh", 0, 200, ""),
        ("/1/load", 1, 200, ""),
        ("/1/drive", 0, 409, "Weigh it first"),
        ("/1/weigh", 0, 200, r#""weight_kg":10000,"within_limit":true"#),
        ("/1/unload", 0, 409, "Drive it first"),
        ("/1/drive", 0, 200, "Oslo"),
        ("/1/load", 1, 409, "can only be unloaded"),
        ("/1/unload", 0, 200, "Delivered 10000 kg to Oslo."),
        ("/1/unload", 0, 409, "finished"),
        ("", 0, 200, r#""truck_id":2"#),
        ("/2/load", 10_001, 200, ""),
        ("/2/weigh", 0, 200, r#""within_limit":false"#),
        ("/2/drive", 0, 409, "over the limit"),
    ] {
        let body = json!({"cargo": "sand", "weight_kg": weight_kg, "destination": "Oslo"});
        let answer = served.post(&format!("samples/trucks{path}"), &body);
        assert!(answer.0 == status && answer.1.contains(part), "{path}: {answer:?}");
    }
}

#[test]
fn the_description_brings_its_guidance_and_its_example_runs() {
    let served = Served::samples();
    let description = scratch("trucks").join("openapi.json");
    std::fs::write(&description, served.get("samples/openapi.json", &[]).1).unwrap();
    let description = description.to_str().unwrap();
    let guidance = &finish(&["import", description], "").json(0)["guidance"];
    let gallery = read_json(concat!(env!("CARGO_MANIFEST_DIR"), "/../../public/examples/truck-delivery.json"));
    assert_eq!(*guidance, gallery["guidance"]);
    let plan = guidance["examples"][0]["steps"].to_string();
    let ended = finish(&["run", "-", "--tools", description, "--base-url", &served.url], &plan);
    assert_eq!(ended.json(0)["unload"]["receipt"], "Delivered 3000 kg to Lyon.");
}
