//! What OpenAPI's constructs become.

use planwire_engine::{
    import::{Imported, Options, import},
    schema::Validator,
};
use serde_json::{Value, json};

use crate::support::document;

fn imported(yaml: &str) -> Imported {
    import(yaml, &Options::default()).unwrap()
}

fn fits(imported: &Imported, side: &str, value: Value) -> bool {
    let catalog = document(json!({"planwire": 1, "definitions": imported.definitions, "steps": []}));
    let violations = Validator::default().validate(&catalog, &imported.tools[0][side], &value);
    assert!(!format!("{violations:?}").contains("faulty"), "{violations:?}");
    violations.is_empty()
}

/// One operation that takes and gives the schema `S`.
fn with_schemas(schemas: Value) -> String {
    let content = json!({"content": {"application/json": {"schema": {"$ref": "#/components/schemas/S"}}}});
    let paths = json!({"/s": {"post": {"requestBody": content, "responses": {"200": content}}}});
    json!({"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}}).to_string()
}

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

#[test]
fn names_are_unique_and_do_not_depend_on_order() {
    let mut paths = [
        "  /a/{id}: {get: {}}",
        "  /b: {get: {operationId: same}}",
        "  /c: {get: {operationId: same}}",
        "  /d: {get: {operationId: get_a_by_id}}",
        "  /e: {get: {operationId: output_model}}",
        "  /f: {get: {operationId: repos/list all}}",
    ];
    let names = |paths: &[&str]| -> Vec<Value> {
        imported(&format!("openapi: 3.1.0\npaths:\n{}", paths.join("\n")))
            .tools
            .iter()
            .map(|tool| tool["name"].clone())
            .collect()
    };
    let mut expected =
        ["get_a_by_id_2", "same_get_b", "same_get_c", "get_a_by_id", "output_model_get_e", "repos_list_all"];
    assert_eq!(names(&paths), expected);
    paths.reverse();
    expected.reverse();
    assert_eq!(names(&paths), expected);
}

#[test]
fn a_name_in_several_places_gives_several_arguments() {
    let api = imported(
        "openapi: 3.0.0
security: [{cookie: []}, {apiKey: []}]
components:
  securitySchemes: {cookie: {type: apiKey, in: cookie, name: s}, apiKey: {type: apiKey, in: query, name: key}}
paths:
  /a/{id}:
    parameters: [{name: id, in: header}, {name: key, in: query}, {name: theme, in: cookie}]
    put:
      parameters: [{name: id, in: query, explode: false, schema: {type: array}}]
      requestBody: {content: {application/x-www-form-urlencoded: {schema: {properties: {id: {}}}}}}
    get:
      parameters: [{name: theme, in: cookie, required: true}]",
    );
    let parameters = json!({
        "query_id": {"in": "query", "name": "id", "style": "form", "explode": false},
        "header_id": {"in": "header", "name": "id", "style": "simple"},
        "body_id": {"in": "body", "name": "id"},
    });
    let url = "/a/{id}?key={secret:API_KEY}";
    assert_eq!(api.tools[0]["http"], json!({"method": "PUT", "url": url, "parameters": parameters, "body": "form"}));
    assert!(api.skipped[0].reason.contains("cookie `theme`") && api.notes.concat().contains("cookie `theme`"));
}

#[test]
fn servers_resolve_or_are_asked_for() {
    let variables = "servers: [{url: '{s}://a.test/{v}/', variables: {s: {default: https}, v: {default: 2}}}]";
    for (servers, base, source, expected) in [
        (variables, None, None, "https://a.test/2/x"),
        (variables, Some("http://b.test"), None, "http://b.test/x"),
        ("servers: [{url: /v1}]", None, None, "/v1/x"),
        ("servers: [{url: /v1}]", Some("http://b.test"), None, "http://b.test/v1/x"),
        ("servers: [{url: /v1}]", Some("http://b.test/v2/"), None, "http://b.test/v2/x"),
        ("servers: [{url: v1}]", None, Some("https://c.test/docs/api.yaml?t=1"), "https://c.test/docs/v1/x"),
        ("servers: [{url: 'https://{tenant}.test'}]", None, None, "/x"),
        ("servers: [{url: 'https://{tenant}.test'}]", None, Some("https://c.test/api.yaml"), "/x"),
        ("", None, None, "/x"),
    ] {
        let options = Options { base_url: base.map(Into::into), source_url: source.map(Into::into) };
        let api = import(&format!("openapi: 3.0.0\n{servers}\npaths: {{/x: {{get: {{}}}}}}"), &options).unwrap();
        assert_eq!((&api.tools[0]["http"]["url"], api.needs_base_url), (&json!(expected), expected.starts_with('/')));
    }
}

#[test]
fn older_schema_forms_keep_their_meaning() {
    let api = imported(&with_schemas(json!({"S": {"properties": {
        "choice": {"type": "string", "enum": ["a", 1], "nullable": true},
        "next": {"allOf": [to("S")], "nullable": true},
        "above": {"type": "number", "minimum": 0, "exclusiveMinimum": true, "required": true},
        "pair": {"type": "array", "items": [{"type": "string"}], "additionalItems": false},
    }, "type": "object"}})));
    assert!(fits(&api, "input_schema", json!({"choice": null, "next": {"next": null, "choice": "1"}, "pair": ["a"]})));
    for wrong in [json!({"above": 0}), json!({"pair": [1]}), json!({"pair": ["a", "b"]}), json!({"next": {"next": 1}})]
    {
        assert!(!fits(&api, "input_schema", wrong.clone()), "{wrong}");
    }
}

#[test]
fn read_only_and_write_only_fields_are_on_one_side_each() {
    let api = imported(&with_schemas(json!({
        "Id": {"type": "integer", "readOnly": true},
        "Base": {"properties": {"id": to("Id"), "password": {"writeOnly": true}}},
        "S": {"allOf": [to("Base"), {"properties": {"parent": to("S")}, "required": ["id", "password"]}]},
    })));
    assert_eq!(api.tools[0]["input_schema"]["properties"].get("id"), None);
    assert!(fits(&api, "input_schema", json!({"password": 1, "parent": {"password": 2}})));
    assert!(!fits(&api, "input_schema", json!({"password": 1, "parent": {}})));
    assert!(fits(&api, "output_schema", json!({"id": 1})) && !fits(&api, "output_schema", json!({})));
}

#[test]
fn a_union_whose_members_inherit_from_it_is_one_body_argument() {
    let api = imported(&with_schemas(json!({
        "S": {"oneOf": [to("Cat")], "discriminator": {"propertyName": "kind"}},
        "Cat": {"allOf": [to("S"), {"required": ["lives"]}]},
    })));
    assert_eq!(api.tools[0]["http"]["body_argument"], "body");
    assert!(fits(&api, "input_schema", json!({"body": {"kind": "cat", "lives": 9}})));
    assert!(!fits(&api, "input_schema", json!({"body": {"lives": 9}})));
}

#[test]
fn what_expands_without_bound_is_refused_by_name() {
    let refusal = |text: &str| import(text, &Options::default()).unwrap_err().to_string();
    let doubling = |level: usize| json!({"allOf": [to(&format!("L{level}")), to(&format!("L{level}"))]});
    let mut schemas: Value = (0..40).map(|level| (format!("L{level}"), doubling(level + 1))).collect();
    schemas["S"] = to("L0");
    assert!(refusal(&with_schemas(schemas)).contains("limit of 100,000"));
    assert!(refusal(&with_schemas(json!({"S": to("S")}))).contains("circle"));

    let levels: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))).collect();
    assert!(refusal(&format!("openapi: 3.0.0\na0: &a0 x\n{levels}")).contains("aliases expand past the limit"));
    let nested = |depth: usize| format!("openapi: 3.0.0\na: {}{}\n", "[".repeat(depth), "]".repeat(depth));
    assert!(refusal(&nested(100_000)).contains("128 levels"), "{}", refusal(&nested(100_000)));
    // Unoptimised, the YAML parser needs a main thread's stack for this, which is larger than a test's.
    let deepest = std::thread::Builder::new().stack_size(8 << 20).spawn(move || refusal(&nested(126)));
    assert!(deepest.unwrap().join().unwrap().contains("no operations"));
}

#[test]
fn yaml_keeps_text_as_text_and_says_where_it_is_broken() {
    let api = imported(
        "openapi: 3.0.0
info:
  description: |
    ```json
    {}
    ```
x-base: &base {in: query}
paths:
  /a:
    get:
      parameters: [{<<: *base, name: n, schema: {enum: [NO, on, 0123, 1_000, 2024-01-02, 18446744073709551615]}}]",
    );
    let choices = json!(["NO", "on", "0123", "1_000", "2024-01-02", u64::MAX]);
    assert_eq!(api.tools[0]["input_schema"]["properties"]["n"]["enum"], choices);
    let refusal = import("openapi: 3.0.0\na: 1\na: 2\n", &Options::default()).unwrap_err().to_string();
    assert!(refusal.starts_with("The YAML is broken at line 3"), "{refusal}");
}

#[test]
fn a_number_beyond_64_bits_is_a_bound_like_any_other() {
    for (number, allows_zero) in
        [("-9223372036854776000", true), ("18446744073709551616", false), (&"9".repeat(60), false)]
    {
        let parameter = format!("{{name: n, in: query, schema: {{type: integer, minimum: {number}}}}}");
        let api = imported(&format!("openapi: 3.0.0\npaths: {{/a: {{get: {{parameters: [{parameter}]}}}}}}"));
        let is_noted = api.notes.concat().contains("`minimum`");
        assert!(is_noted || fits(&api, "input_schema", json!({"n": 0})) == allows_zero, "{number}");
        assert!(!fits(&api, "input_schema", json!({"n": "text"})));
    }
}

#[test]
fn an_odd_keyword_costs_only_itself_and_is_noted() {
    for (keyword, value) in [
        ("minimum", "\"low\""),
        ("maximum", "1e999"),
        ("maximum", "Infinity"),
        ("maxLength", "-1"),
        ("maxItems", "1e30"),
        ("multipleOf", "0"),
        ("pattern", "\"[a-\""),
        ("pattern", "7"),
        ("type", "\"int\""),
        ("enum", "\"a\""),
        ("required", "\"a\""),
        ("items", "\"string\""),
        ("properties", "3"),
        ("allOf", "{}"),
        ("$ref", "\"#/nowhere\""),
        ("$ref", "1"),
    ] {
        let properties = json!({"odd": {keyword: "VALUE"}, "sound": {"type": "integer"}});
        let json = with_schemas(json!({"S": {"properties": properties}})).replace("\"VALUE\"", value);
        for text in [format!("openapi: 3.0.3\n{}", as_yaml(&json)), json] {
            let api = imported(&text);
            assert!(api.notes.concat().contains(&format!("`{keyword}`")), "{text}: {:?}", api.notes);
            for side in ["input_schema", "output_schema"] {
                assert!(fits(&api, side, json!({"odd": "x", "sound": 1})) && !fits(&api, side, json!({"sound": "x"})));
            }
        }
    }
}

/// The text of [`with_schemas`], less its version, as lines of YAML.
fn as_yaml(json: &str) -> String {
    let (paths, components) = json.split_once("\"paths\":").unwrap().1.split_once(",\"components\":").unwrap();
    format!("paths: {paths}\ncomponents: {}", &components[..components.len() - 1]).replace("\":", "\": ")
}

#[test]
fn a_lost_keyword_makes_no_schema_stricter() {
    let api = imported(&with_schemas(json!({"S": {"properties": {
        "either": {"oneOf": [{"type": "int"}, {"type": "string"}]},
        "other": {"not": {"type": "nil"}},
    }}})));
    assert!(fits(&api, "input_schema", json!({"either": "x", "other": 1})));
}

#[test]
fn an_odd_parameter_body_or_server_does_not_cost_the_operation() {
    let api = imported(
        "openapi: 3.0.0
servers: [{url: 'wss://a.test'}]
paths:
  /a/{id}:
    post:
      parameters: [{$ref: '#/gone'}, {name: b, in: nowhere}, {in: query}, {name: kept, in: query}]
      requestBody: {$ref: '#/lost'}",
    );
    let arguments = Vec::from_iter(api.tools[0]["input_schema"]["properties"].as_object().unwrap().keys());
    assert_eq!(arguments, ["id", "kept", "body"]);
    assert!(api.needs_base_url && api.notes.len() == 5, "{:?}", api.notes);
}

#[test]
fn a_keyword_that_cannot_be_read_as_yaml_costs_only_itself() {
    for odd in [
        "example: !!timestamp 2020-01-01",
        "example: {null: x}",
        "example: {{a}}",
        "example:\n              - a: *nowhere\n              - b",
        "type: string",
        "description: a\u{80}b",
        "$ref: '#/paths/~1a/get/parameters/0/schema'",
    ] {
        let api = imported(&format!(
            "openapi: 3.1.0
paths:
  /a:
    get:
      parameters:
        - name: n
          in: query
          schema:
            type: integer
            {odd}
            minimum: 2"
        ));
        assert!(api.notes.len() == 1 && api.notes[0].contains(odd.split(':').next().unwrap()), "{:?}", api.notes);
        assert_eq!(
            [json!(2), json!(1), json!("2")].map(|n| fits(&api, "input_schema", json!({"n": n}))),
            [true, false, false]
        );
    }
}
