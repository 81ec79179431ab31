//! Drafts, shortlists and wires made with no model.

use planwire_engine::{
    Document, Tool,
    check::check,
    evaluate::{Totals, catalog, score},
    matcher::{auto_wire, best_source, draft, shortlist},
    plan,
};
use serde_json::{Value, json};

use crate::{
    nestools::data_set,
    support::{bird_report, document},
};

fn tool(name: &str, description: &str, takes: &Value, gives: &Value) -> Value {
    let object = |fields: &Value| {
        let names = Vec::from_iter(fields.as_object().unwrap().keys());
        json!({"type": "object", "properties": fields, "required": names})
    };
    json!({"name": name, "description": description, "input_schema": object(takes), "output_schema": object(gives)})
}

fn shop(steps: &Value) -> Document {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let customer = json!({"type": "object", "properties": {"email": text}, "required": ["email"]});
    let tools = [
        tool("get_order", "Look up an order.", &json!({"order_id": number}), &json!({"customer": customer})),
        tool("notify", "Notify a customer.", &json!({"customer_email": text}), &json!({"order_id": number})),
        tool(
            "book_table",
            "Book a table at a restaurant.",
            &json!({"restaurant": text, "date": text, "time": text, "guests": {"type": "integer", "maximum": 20}}),
            &json!({}),
        ),
    ];
    document(json!({"planwire": 1, "tools": tools, "steps": steps}))
}

fn args(task: &str, catalog: &Document) -> Value {
    draft(task, catalog)
        .steps
        .iter()
        .filter(|step| step["name"] != "output_model")
        .map(|step| step["args"].clone())
        .collect()
}

#[test]
fn the_bird_report_is_drafted_whole() {
    let catalog = bird_report();
    let (task, city) = (catalog.task().unwrap(), "source: input_model.output.city");
    let weather =
        "condition: {source: get_weather.output.condition}, temperature: {source: get_weather.output.temperature}";
    let information = json!([
        {"title": "Database", "content": "source: query_database.output.info"},
        {"title": "Weather", "content": weather},
    ]);
    assert_eq!(
        args(task, &catalog),
        json!([{"topic": "birds"}, {"city": city}, {"city": city, "information": information}])
    );
    assert_eq!(plan::draft(task, &catalog).plan.unwrap().diagnostics, []);
}

#[test]
fn a_named_value_beats_the_input_and_goes_to_later_steps() {
    let catalog = bird_report();
    assert_eq!(
        args("Get the weather in Berlin and New York", &catalog),
        json!([{"city": "Berlin"}, {"city": "New York"}])
    );
    assert_eq!(args("Get the weather for Oslo. Send a report email.", &catalog)[1]["city"], "Oslo");
}

#[test]
fn evident_literals_are_filled_and_the_rest_stay_blank() {
    let shop = shop(&json!([]));
    assert_eq!(
        args("Book a table at the restaurant “Luigi's Place” for four guests on 3rd of May 2027 at 7:30 pm.", &shop),
        json!([{"restaurant": "Luigi's Place", "guests": 4, "date": "2027-05-03", "time": "19:30"}]),
    );
    assert_eq!(args("Book a table for 50 guests soon", &shop), json!([{}]));
}

#[test]
fn wires_reach_nested_fields_and_unmatched_clauses_are_named() {
    let drafted = draft("Look up order 12, notify the customer, and water my plants.", &shop(&json!([])));
    assert_eq!(drafted.steps[0]["args"], json!({"order_id": 12}));
    assert_eq!(drafted.steps[1]["args"], json!({"customer_email": "source: get_order.output.customer.email"}));
    assert_eq!(drafted.uncovered, ["water my plants"]);
    assert!(draft("Translate this poem into French", &bird_report()).steps.is_empty());
}

#[test]
fn auto_wire_closes_no_cycle_and_keeps_values() {
    let email = "source: a.output.customer.email";
    let both = shop(&json!([{"id": "a", "name": "get_order"}, {"id": "b", "name": "notify"}]));
    assert_eq!(auto_wire(&both, &["b"])[0].reference, email);
    assert_eq!(auto_wire(&both, &["a"])[0].reference, "source: b.output.order_id");
    assert_eq!(auto_wire(&both, &["a", "b"])[0].reference, email);
    assert_eq!(auto_wire(&both, &["a", "b"]).len(), 1);
    let fixes: Vec<String> = check(&both).into_iter().flat_map(|found| found.fixes).map(|fix| fix.label).collect();
    assert!(fixes.iter().any(|label| label.contains("a.output.customer.email")), "{fixes:?}");

    let filled = shop(
        &json!([{"id": "a", "name": "get_order"}, {"id": "b", "name": "notify", "args": {"customer_email": "x"}}]),
    );
    assert_eq!(auto_wire(&filled, &["b"]), []);
    let (source, confidence) = best_source(&filled, "b", "customer_email").unwrap();
    assert!(source == email && confidence > 0.5, "{source} {confidence}");
}

#[test]
fn no_text_makes_it_panic() {
    let pieces = "book|table|weather|in|order| |  |\n|\"|'|'s|’s|“|”|‘|.|,|-|1|12:30|pm|May|2027|é|İ|天|@|://|and|of|Paris|source: a.output|{|$";
    let (pieces, mut random) = (Vec::from_iter(pieces.split('|')), fastrand::Rng::with_seed(1));
    for catalog in [shop(&json!([])), bird_report()] {
        for _ in 0..300 {
            let piece = |_| [pieces[random.usize(..pieces.len())], if random.bool() { " " } else { "" }].concat();
            let task: String = (0..24).map(piece).collect();
            let drafted = draft(&task, &catalog);
            assert!(drafted.uncovered.iter().all(|clause| task.contains(clause)), "{task}");
        }
    }
}

#[test]
fn gold_scores_whole_and_each_planted_fault_less() {
    let plan = |first: &str, id: &str, field: &str, count: Value| {
        [
            json!({"id": id, "name": first, "args": {"n": count}}),
            json!({"name": "g", "args": {"x": [format!("source: {id}.output.{field}")]}}),
        ]
    };
    let gold = plan("f", "a", "y", json!(1));
    let f1 = |steps: &[Value]| {
        let score = score(steps, &gold);
        (score.tools.f1(), score.wires.f1(), score.literals.f1(), score.right_graph, score.wholly_right)
    };
    assert_eq!(f1(&plan("f", "other_id", "y", json!(1.0))), (1.0, 1.0, 1.0, true, true));
    assert_eq!(f1(&plan("f", "a", "y", json!("1"))), (1.0, 1.0, 0.0, true, false));
    assert_eq!(f1(&plan("f", "a", "z", json!(1))), (1.0, 0.0, 1.0, false, false));
    assert_eq!(f1(&plan("h", "a", "y", json!(1))), (0.5, 0.0, 0.0, false, false));
    assert_eq!(f1(&[&gold[..], &gold[1..]].concat()), (0.8, 0.667, 1.0, false, false));
    assert_eq!(f1(&[]), (0.0, 0.0, 0.0, false, false));
}

#[test]
fn the_figures_on_nestools_hold() {
    let Some(data) = data_set() else { return };
    let (mut totals, mut listed) = (Totals::default(), 0);
    for (index, sample) in data.samples.iter().enumerate().step_by(2).take(100) {
        let steps = draft(&sample.task, &catalog(&data.offered(index, 30)).unwrap()).steps;
        totals.add(&score(&steps, &sample.steps));
        if totals.tasks <= 20 {
            let offered = data.offered(index, 500);
            let tools: Vec<&Tool> = offered.iter().map(AsRef::as_ref).collect();
            let list = shortlist(&sample.task, &tools, 20);
            listed +=
                usize::from(sample.tools.iter().all(|tool| list.iter().any(|&at| tools[at].name() == tool.name())));
        }
    }
    assert!(totals.right_graphs >= 52 && totals.wires.f1() >= 0.82 && totals.literals.f1() >= 0.6, "{totals:?}");
    assert!(listed >= 18, "{listed}");
}
