//! Each schema is compiled once, in small pieces that mean what the whole does.

use planwire_engine::{Document, Edit, check::check};
use planwire_value::schema::{Validator, Work};
use serde_json::{Map, Value, json};

use crate::{
    fake_host::Reply,
    running::{run, tool},
    support::{document, shared_data},
};

const SHARED: &str = "planwire:definitions/";

/// Records that all reach one another, under addresses that begin with `prefix`.
fn ring(count: usize, prefix: &str) -> Value {
    let link = |to: usize| json!({"anyOf": [{"type": "string"}, {"$ref": format!("{prefix}R{}", to % count)}]});
    let record = |at: usize| {
        let fields = json!({"size": {"type": "integer"}, "next": link(at + 1), "far": link(at * 7)});
        (format!("R{at}"), json!({"type": "object", "properties": fields}))
    };
    (0..count).map(record).collect()
}

/// A step for each of `tools`, which takes and gives a record.
fn calling(tools: usize, definitions: Value) -> Document {
    let record = |at: usize| json!({"$ref": format!("{SHARED}R{at}")});
    let declared =
        |at| tool(&format!("t{at}"), "POST", json!({"input_schema": record(at), "output_schema": record(at)}));
    let steps = Value::from_iter((0..tools).map(|at| json!({"name": format!("t{at}"), "args": {"size": 1}})));
    let tools = Value::from_iter((0..tools).map(declared));
    document(json!({"planwire": 1, "definitions": definitions, "tools": tools, "steps": steps}))
}

fn work_of_checking(document: &Document) -> Work {
    assert_eq!(check(document), []);
    document.validator().work()
}

fn answer(_: &planwire_engine::host::Request) -> Reply {
    Reply::json(json!({"size": 2, "next": {"far": {"size": 3}}}))
}

#[test]
fn many_tools_share_their_compiled_definitions() {
    let mut with_lookahead = ring(100, SHARED);
    with_lookahead["R50"]["properties"]["code"] = json!({"pattern": "^(?!x)"});
    let mut with_anchor = ring(100, SHARED);
    with_anchor["R50"]["$anchor"] = "middle".into();
    for definitions in [ring(100, SHARED), with_lookahead, with_anchor] {
        let [one, many] = [1, 30].map(|tools| work_of_checking(&calling(tools, definitions.clone())).compiled);
        assert!(one >= 800 && many <= one + 30 * 5, "{one} and {many}");
    }
}

#[test]
fn no_batch_grows_with_the_definitions_or_the_depth_of_a_schema() {
    let nested = |count: usize| {
        let fields = |field: Value, count| Map::from_iter((0..count).map(|at| (format!("f{at}"), field.clone())));
        json!({"properties": fields(json!({"properties": fields(json!({"type": "integer"}), 60)}), count)})
    };
    let local = json!({"$ref": "#/$defs/R0", "$defs": ring(1200, "#/$defs/")});
    for (definitions, schema) in
        [(ring(1200, SHARED), json!({"$ref": format!("{SHARED}R0")})), (json!({}), local), (json!({}), nested(100))]
    {
        let document = document(json!({"planwire": 1, "definitions": definitions, "steps": []}));
        let value = json!({"far": {"far": {"size": "big"}}, "f99": {"f59": "big"}});
        assert_eq!(document.violations(&schema, &value).len(), 1);
        let work = document.validator().work();
        assert!(work.compiled > 6000 && work.largest_batch < 300, "{work:?}");
    }
}

#[test]
fn a_faulty_definition_is_named_for_each_tool_that_reaches_it() {
    for (faulty, cause) in [
        (json!({"type": "text"}), "`planwire:definitions/R9/properties/size/type` is not valid"),
        (json!({"$ref": "planwire:definitions/Gone"}), "`planwire:definitions/Gone` leads to nothing"),
    ] {
        let mut definitions = ring(20, SHARED);
        definitions["R9"]["properties"]["size"] = faulty;
        let found = check(&calling(3, definitions));
        assert_eq!(found.iter().filter(|found| found.message.contains(cause)).count(), 6, "{found:#?}");
    }
}

#[test]
fn items_bodies_and_later_runs_compile_nothing_more() {
    let mut json = calling(2, ring(20, SHARED)).to_json();
    let body = json!({"name": "both", "input_schema": {"type": "object"}, "workflow": {"steps": json["steps"]}});
    json["tools"].as_array_mut().unwrap().push(body);
    let mut work_for = |items: usize| {
        json["steps"] = json!([
            {"id": "list", "name": "set", "args": {"items": Vec::from_iter(0..items)}},
            {"name": "both", "for_each": "source: list.output.items"},
        ]);
        let document = document(json.clone());
        let [first, second] = [(); 2].map(|()| {
            assert_eq!(run(&document, answer).result()["both"].as_array().unwrap().len(), items);
            document.validator().work()
        });
        assert_eq!(first, second);
        first
    };
    let one = work_for(1);
    assert!(one.compiled > 160);
    assert_eq!(one, work_for(30));
}

#[test]
fn a_run_after_an_edit_validates_with_the_edited_schemas() {
    let mut document = calling(1, ring(2, SHARED));
    let warnings = |document: &Document| {
        let events = run(document, answer).events;
        events.iter().filter(|event| format!("{event:?}").contains("departs from")).count()
    };
    assert_eq!(warnings(&document), 0);
    let mut stricter = ring(2, SHARED);
    stricter["R0"]["properties"]["size"]["maximum"] = 1.into();
    document.apply(&Edit::SetField { key: "definitions".into(), value: Some(stricter) }).unwrap();
    assert_ne!(warnings(&document), 0);
    let tools = vec![tool("t0", "POST", json!({"output_schema": {"type": "object"}}))];
    document.apply(&Edit::PutTools { tools }).unwrap();
    assert_eq!(warnings(&document), 0);
}

#[test]
fn stripes_replies_are_not_compiled_to_check_a_workflow() {
    let Some(path) = shared_data("data/apps/stripe/openapi.json") else { return };
    let mut json = planwire_engine::load::load(&std::fs::read(path).unwrap(), None).unwrap().to_json();
    json["steps"] = json["tools"].as_array().unwrap().iter().step_by(8).map(|it| json!({"name": it["name"]})).collect();
    let document = document(json);
    assert!(check(&document).iter().all(|found| !found.message.contains("cannot be used")));
    let checking = document.validator().work();
    document.compile_schemas();
    let running = document.validator().work();
    assert!(checking.compiled * 3 < running.compiled && running.largest_batch < 300, "{checking:?} {running:?}");
}

fn any_schema(random: &mut fastrand::Rng, depth: usize, may_refer: bool) -> Value {
    let leaves = [json!(true), json!({"type": "integer"}), json!({"required": ["a"]}), json!({"maxLength": 1})];
    if may_refer && random.u8(..3) == 0 {
        let (reference, mut beside) = (format!("#/$defs/d{}", random.usize(..4)), any_schema(random, 0, false));
        beside = if beside.is_object() { beside } else { json!({}) };
        beside["$ref"] = reference.into();
        return beside;
    }
    if depth == 0 {
        return random.choice(leaves).unwrap();
    }
    let mut schema = json!({});
    for _ in 0..2 {
        let inside = ["properties", "properties", "items", "additionalProperties", "unevaluatedProperties", "contains"];
        let in_place = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "propertyNames"];
        let keyword = random.choice([&inside[..], &inside, &in_place].concat()).unwrap();
        let may_refer = may_refer || inside.contains(&keyword);
        let mut inner = || any_schema(random, depth - 1, may_refer);
        schema[keyword] = match keyword {
            "properties" => json!({"a": inner(), "bb": inner()}),
            "allOf" | "anyOf" | "oneOf" => json!([inner(), inner()]),
            _ => inner(),
        };
    }
    schema
}

fn any_value(random: &mut fastrand::Rng, depth: usize) -> Value {
    match random.u8(if depth == 0 { 0..2 } else { 0..8 }) {
        0 => 1.into(),
        1 => "text".into(),
        2 | 3 => json!([any_value(random, depth - 1)]),
        4 => json!({"bb": any_value(random, depth - 1)}),
        _ => json!({"a": any_value(random, depth - 1), "bb": any_value(random, depth - 1)}),
    }
}

#[test]
fn pieces_accept_what_the_library_does_of_the_whole() {
    let mut outcomes = [0; 2];
    for seed in 0..150 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let local = Map::from_iter((0..4).map(|at| (format!("d{at}"), any_schema(random, 2, false))));
        let as_shared = |value: &Value| serde_json::from_str(&value.to_string().replace("#/$defs/", SHARED)).unwrap();
        let (validator, shared) = (Validator::default(), std::sync::Arc::new(as_shared(&local.clone().into())));
        // Each enters the circles at another place, after the earlier ones have been compiled.
        for name in local.keys() {
            let root = json!({"$ref": format!("#/$defs/{name}")});
            let whole = json!({"$ref": root["$ref"], "$defs": local});
            let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
            compiler.add_resource("test://whole/", whole.clone()).unwrap();
            let index = compiler.compile("test://whole/", &mut schemas).unwrap();
            for value in (0..10).map(|_| any_value(random, 4)) {
                let fits = schemas.validate(&value, index).is_ok();
                outcomes[usize::from(fits)] += 1;
                for schema in [&whole, &as_shared(&root)] {
                    let found = validator.validate(Some(&shared), schema, &value);
                    assert_eq!(found.is_empty(), fits, "seed {seed}: {value} against {whole}: {found:?}");
                }
            }
        }
    }
    assert!(outcomes.iter().all(|count| *count > 1000), "{outcomes:?}");
}

#[test]
fn a_schema_has_a_fault_just_where_the_library_finds_one() {
    let keywords = "items contains additionalProperties propertyNames unevaluatedItems unevaluatedProperties not if \
        then else allOf anyOf oneOf prefixItems properties patternProperties dependentSchemas $defs definitions type \
        const enum pattern uniqueItems required dependentRequired multipleOf minimum maximum exclusiveMinimum \
        exclusiveMaximum minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties \
        title description $comment format contentEncoding contentMediaType contentSchema deprecated readOnly writeOnly \
        examples default dependencies additionalItems nullable $anchor $vocabulary";
    let values = json!([null, true, 0, -1, 2, 1.5, "string", "a b", [], ["null"], ["null", "null"], [1], [{}], {},
        {"a": 1}, {"a": {}}, {"a": ["b"]}, {"type": 1}]);
    for keyword in keywords.split_whitespace() {
        for value in values.as_array().unwrap() {
            let (schema, mut compiler) = (json!({"items": {keyword: value}}), boon::Compiler::new());
            compiler.add_resource("test://whole/", schema.clone()).unwrap();
            let is_sound = compiler.compile("test://whole/", &mut boon::Schemas::new()).is_ok();
            assert_eq!(Validator::default().compile(None, &schema).fault().is_none(), is_sound, "{schema}");
        }
    }
}
