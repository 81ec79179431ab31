//! cURL commands, judged by the requests that their tools send.

use planwire_engine::{
    host::Request,
    http::Secrets,
    import::{ImportError, Imported, Options, import},
    run::RunOptions,
    trial,
};
use serde_json::{Value, json};

use crate::{
    fake_host::Reply,
    running::{options, run_with, workflow},
};

pub fn imported(command: &str) -> Imported {
    import(command, &Options::default()).unwrap()
}

/// The request that the command's tool sends with no arguments.
fn replayed(command: &str) -> Request {
    sent(&imported(command), &json!({}))
}

/// The request that the first tool sends with its lifted secrets.
pub fn sent(Imported { tools, secrets: lifted, .. }: &Imported, args: &Value) -> Request {
    let mut secrets = Secrets::default();
    lifted.iter().for_each(|secret| drop(secrets.insert(&secret.name, &secret.origin, &secret.value).unwrap()));
    let document = trial::document(&tools[0], None, args).unwrap();
    let ran = run_with(&document, RunOptions { secrets, ..options() }, |_| Reply::json(json!({})));
    ran.host.requests().first().unwrap_or_else(|| panic!("{tools:?}: {:?}", ran.outcome)).clone()
}

pub fn summary(request: &Request) -> String {
    let body = String::from_utf8_lossy(request.body.as_deref().unwrap_or_default());
    format!("{} {} {body}", request.method, request.url).trim_end().to_owned()
}

fn remarks(imported: &Imported) -> String {
    format!("{:?} {:?}", imported.notes, imported.skipped)
}

#[test]
fn every_way_to_write_a_command_gives_the_same_tool() {
    let clean = imported(r#"curl https://api.test/v1/notes -H 'X-Mode: a b' -d '{"text":"it is é","n":1}'"#);
    assert_eq!(clean.tools[0]["name"], "post_notes");
    for command in [
        "\u{feff}$ curl -sSL -XPOST \\ \r\n  --url https://api.test/v1/notes \\\r\n -H\"X-Mode: a b\" \\\r\n --data \"{\\\"text\\\":\\\"it is é\\\",\\\"n\\\":1}\" | jq .\r\n",
        "```bash\n# Add a note\ncurl 'https://api.test/v1/notes'\n  --header 'X-Mode: a b'\n  --data-raw $'{\"text\":\"it\\x20is \\xc3\\xa9\",\"n\":1}' --compressed -o out.json\n```",
        "curl ^\"https://api.test/v1/notes^\" ^\r\n  -H ^\"X-Mode: a b^\" ^\r\n  --data-raw ^\"^{^\\^\"text^\\^\":^\\^\"it is é^\\^\",^\\^\"n^\\^\":1^}^\"",
        r#"curl "https://api.test/v1/notes" -H "X-Mode: a b" --data-raw "{""text"":""it is é"",""n"":1}""#,
        "curl\u{a0}“https://api.test/v1/notes” –H ‘X-Mode: a b’ —data ‘{“text”:“it is é”,“n”:1}’",
        "PS> curl.exe https://api.test/v1/notes `\n -sH 'X-Mode: a b' `\n -d $'{\"text\":\"it is \\u00e9\",\"n\":1}' > out.txt",
    ] {
        assert_eq!(imported(command), clean, "{command}");
    }
}

#[test]
fn the_tool_sends_what_the_command_would() {
    for (options, expected) in [
        (
            "'a.test/s?q=a+b%26c&zip=007&v=1.10&t=x&t=y&raw'",
            "GET http://a.test/s?q=a%20b%26c&zip=007&v=1.10&t=x&t=y&raw",
        ),
        ("-G a.test/s -d n=2 --data-urlencode 'q=a&b #+'", "GET http://a.test/s?n=2&q=a%26b%20%23%2B"),
        ("a.test/s?a=1&b=2", "GET http://a.test/s?a=1&b=2"),
        ("\"a.test/s?$top=2\"", "GET http://a.test/s?%24top=2"),
        ("a.test/s -d a=1 -d 'b[]=x'", "POST http://a.test/s a=1&b%5B%5D=x"),
        (
            "a.test/s?id=1 --json '{\"id\":18446744073709551615}'",
            "POST http://a.test/s?id=1 {\"id\":18446744073709551615}",
        ),
        ("a.test/s -d '{\"t\":\"source: a.output\\n\"}'", "POST http://a.test/s {\"t\":\"source: a.output\\n\"}"),
        ("-X put a.test/s -d '[1,2]'", "PUT http://a.test/s [1,2]"),
        ("-X DELETE a.test/s -d '{\"a\":null}'", "DELETE http://a.test/s {\"a\":null}"),
        ("-X POST a.test/s?a=1", "POST http://a.test/s?a=1"),
        ("a.test/s -H 'Content-Type: text/xml' -d '<a>1</a>'", "POST http://a.test/s <a>1</a>"),
        ("-I a.test", "HEAD http://a.test/"),
    ] {
        assert_eq!(summary(&replayed(&format!("curl {options}"))), expected);
    }
    let written = "-H 'content-type: multipart/form-data; boundary=b' --data-raw $'--b\\r\\nContent-Disposition: form-data; name=\"a\"\\r\\n\\r\\nx y\\r\\n--b--\\r\\n'";
    for form in ["-F 'a=\"x y\"'", written] {
        assert!(summary(&replayed(&format!("curl a.test {form}"))).contains("name=\"a\"\r\n\r\nx y\r\n"), "{form}");
    }
}

#[test]
fn a_step_changes_only_the_values_that_it_gives() {
    let weather = imported("curl 'a.test/w?q=Rome&appid=k1&units=metric&lang=it'");
    assert_eq!(
        summary(&sent(&weather, &json!({"lang": "de", "q": "a&b"}))),
        "GET http://a.test/w?q=a%26b&appid=k1&units=metric&lang=de"
    );
    let form = imported("curl a.test -d a=1 -d token=k1 -d 'b=<B>' -d c=3");
    assert_eq!(summary(&sent(&form, &json!({"c": 4, "b": "x"}))), "POST http://a.test/ a=1&token=k1&b=x&c=4");
}

#[test]
fn what_must_differ_from_call_to_call_has_no_default() {
    let once = imported("curl a.test -H 'Idempotency-Key: order-1' -d a=1");
    assert!(sent(&once, &json!({})).headers.iter().all(|(name, _)| name != "Idempotency-Key"));
    assert!(remarks(&once).contains("`Idempotency-Key`"));
    let varying = imported(r#"curl a.test -H "X-Env: on $STAGE" -d "text=Hello $NAME""#);
    assert_eq!(varying.tools[0]["input_schema"]["required"], json!(["text", "X-Env"]));
}

#[test]
fn reading_all_pages_starts_at_the_first_whichever_the_command_had() {
    for (position, paging, first) in [
        ("page=3", json!({"by": "page", "arg": "page"}), "?page=1"),
        ("offset=40", json!({"by": "offset", "arg": "offset"}), "?offset=0"),
        ("cursor=abc", json!({"by": "cursor", "arg": "cursor", "next": "next"}), ""),
    ] {
        let mut tool = imported(&format!("curl a.test/rows?{position}")).tools.remove(0);
        tool["paging"] = paging;
        let document = workflow(json!([tool]), json!([{"name": "get_rows", "pages": "all"}]));
        let ran = run_with(&document, options(), |_| Reply::json(json!({"rows": []})));
        assert_eq!(ran.host.requests()[0].url, format!("http://a.test/rows{first}"));
    }
}

#[test]
fn a_body_that_would_not_survive_being_taken_apart_is_sent_as_it_is() {
    for (option, body) in [
        ("--data-binary", "cpu,host=a v=0.5"),
        ("-d", "cpu,host=a v=0.5"),
        ("--data-binary", "a=b c"),
        ("--data-binary", "{\"a\": 1}\n"),
        ("-H 'Content-Type: application/x-ndjson' -d", "{\"a\": 1}\n"),
        ("-H 'X-Hub-Signature: sha256=1' -d", "{\"a\": 1}"),
        ("--json", "{\"a\":1,\"a\":2}"),
        ("--json", "{\"a\":0.12345678901234567890123}"),
    ] {
        assert_eq!(replayed(&format!("curl a.test {option} '{body}'")).body.unwrap(), body.as_bytes(), "{option}");
    }
    assert!(
        imported("curl a.test --json '{\"price\": 10.50}'").tools[0]["input_schema"]["properties"]["price"].is_object()
    );
}

#[test]
fn a_part_that_a_browser_wrote_keeps_its_type_and_file_name() {
    let part = |head: &str, content: &str| {
        format!("--b\\r\\nContent-Disposition: form-data; {head}\\r\\n\\r\\n{content}\\r\\n")
    };
    let parts = part(r#"name="a"\r\nContent-Type: text/csv"#, r"1\r\n2")
        + &part(r#"name="f"; filename="c.png"\r\nContent-Type: image/png"#, "");
    let upload = imported(&format!(
        "curl a.test -H 'content-type: multipart/form-data; boundary=b' --data-raw $'{parts}--b--\\r\\n'"
    ));
    let body = summary(&sent(&upload, &json!({"f": "x"})));
    assert!(body.contains("name=\"a\"\r\nContent-Type: text/csv\r\n\r\n1\r\n2\r\n"), "{body}");
    assert!(body.contains("name=\"f\"; filename=\"c.png\"\r\nContent-Type: image/png\r\n\r\nx\r\n"), "{body}");
}

#[test]
fn each_departure_from_curl_is_named() {
    for (options, named) in [
        ("-z yesterday", "`--time-cond`"),
        ("--made-up", "`--made-up`"),
        ("-H 'Accept:'", "`accept`"),
        ("-H $'X-A: 1\\n2'", "`X-A`"),
        ("-d '{}'", "`Content-Type`"),
        ("-F a=1 -H 'Content-Type: multipart/related'", "`Content-Type`"),
        ("-F 'a=1;2'", "`--form-string`"),
        ("-F 'a=1;headers=X: y'", "`headers`"),
        ("-F a=@one,two", "first file"),
        ("-d @file -d a=1", "beside the file"),
        ("-G -d sig=q7Zp2LmX+9vKt4RbN8wYc", "as a plus"),
        ("-X PURGE", "`PURGE`"),
        ("-d a=two words", "beside the URL"),
        ("--url-query '+n=1' -G -d a=1", "`--url-query`"),
        ("--json '{\"password\":1234}'", "sent as text"),
        ("--json '{\"private_key\":\"a\\nb\"}'", "several lines"),
    ] {
        let remarks = remarks(&imported(&format!("curl a.test {options}")));
        assert!(remarks.contains(named), "{options}: {remarks}");
    }
    assert!(remarks(&imported("curl 'a.test/{a,b}'")).contains("several URLs"));
    assert_eq!(remarks(&imported("curl -sSL --no-buffer --http1.1 a.test --retry 3 2>/dev/null")), "[] []");
}

#[test]
fn a_caret_that_no_browser_wrote_stays() {
    for pattern in ["^[a-z]+", "a^b", "^.*"] {
        let request = replayed(&format!("curl \"a.test\" -H \"X-A: {pattern}\""));
        assert_eq!(request.headers, [("X-A".into(), pattern.into())]);
    }
    assert_eq!(summary(&replayed(r"curl a.test -d $'\ud83d\ude00'")), "POST http://a.test/ 😀");
}

#[test]
fn next_starts_another_tool() {
    let tools = imported("curl a.test/a -d n=1 --next a.test/b").tools;
    assert_eq!([&tools[0]["name"], &tools[1]["name"]], ["post_a", "get_b"]);
}

#[test]
fn fields_become_typed_arguments() {
    let tool = &imported("curl 'https://a.test/{city}/:day/<USER_ID>?lat=52&page=2&on=true&t=a&t=b&q=<text>'").tools[0];
    let fields = tool["input_schema"]["properties"].as_object().unwrap();
    let types: Value = fields.iter().map(|(name, schema)| (name, schema["type"].clone())).collect();
    let expected = json!({"city": "string", "day": "string", "user_id": "string", "lat": "number", "page": "integer", "on": "boolean", "t": "array", "q": "string"});
    assert_eq!(types, expected);
    assert_eq!(tool["input_schema"]["required"], json!(["city", "day", "user_id", "q"]));
    assert_eq!(tool["http"]["url"], "https://a.test/{city}/{day}/{user_id}");
}

#[test]
fn a_token_is_lifted_from_wherever_it_stands_and_is_still_sent() {
    const TOKEN: &str = "q7Zp2LmX9vKt4RbN8wYc";
    for options in [
        "a.test -H 'Authorization: Bearer @@'",
        "a.test -H 'authorization: @@'",
        "a.test --oauth2-bearer @@",
        "a.test -H 'X-Api-Key: @@'",
        "a.test -H 'X-Acme: @@'",
        "'a.test?appid=@@&q=1'",
        "'a.test?next=https%3A%2F%2Fb.test%3Ftoken%3D@@'",
        "a.test/bot12:@@/getMe",
        "hooks.a.test/services/T1/@@",
        "a.test -d client_secret=@@ -d a=1",
        "a.test -F password=@@",
        r#"a.test -d '{"auth":{"user":"u","apiKey":"@@"}}'"#,
        r#"a.test -d '[{"token":"@@"}]'"#,
        r#"a.test -d '{"note":"sk-@@"}'"#,
        r#"'a.test?token=@@' -d '{"note":"mine is @@"}'"#,
        r#"a.test -H 'Content-Type: application/json' -d '{"token": "@@", "n": oops}'"#,
        "a.test -H 'Content-Type: text/xml' -d '<password>@@</password><a>1</a>'",
    ] {
        let command = format!("curl {}", options.replace("@@", TOKEN));
        let imported = imported(&command);
        assert!(!format!("{imported:?}").to_lowercase().contains(&TOKEN.to_lowercase()), "{imported:?}");
        let request = replayed(&command);
        assert!(format!("{} {:?}", summary(&request), request.headers).contains(TOKEN), "{command}");
        assert!(!request.follow_redirects, "{command}");
    }
    let nested = replayed(r#"curl a.test -d '{"auth":{"user":"u","password":"a\"b"}}'"#);
    assert_eq!(summary(&nested), r#"POST http://a.test/ {"auth":{"user":"u","password":"a\"b"}}"#);
    assert_eq!(imported("curl 'a.test?max_tokens=5&page_token=abc&key=colour&token_type=x'").secrets, []);
}

#[test]
fn a_login_becomes_basic_authentication() {
    for (options, login, sent) in [
        ("a.test -u ann:p@ss", "ann:{secret:PASSWORD}", "YW5uOnBAc3M="),
        ("http://ann:p%40ss@a.test", "ann:{secret:PASSWORD}", "YW5uOnBAc3M="),
        ("a.test -H 'Authorization: Basic YW5uOnBAc3M='", "ann:{secret:PASSWORD}", "YW5uOnBAc3M="),
        ("a.test -su key:", "{secret:API_KEY}:", "a2V5Og=="),
    ] {
        let command = format!("curl {options}");
        assert_eq!(
            imported(&command).tools[0]["http"],
            json!({"method": "GET", "url": "http://a.test/", "basic_auth": login})
        );
        assert_eq!(replayed(&command).headers, [("authorization".into(), format!("Basic {sent}"))]);
    }
}

#[test]
fn a_placeholder_is_a_secret_with_no_value() {
    for blank in
        ["$API_KEY", "${API_KEY}", "<YOUR_API_KEY>", "<your api key>", "YOUR_API_KEY", "{{apiKey}}", "%API_KEY%"]
    {
        let imported = imported(&format!("curl a.test -H \"Authorization: Bearer {blank}\""));
        assert_eq!(imported.tools[0]["http"]["headers"]["Authorization"], "Bearer {secret:API_KEY}", "{blank}");
        assert!(imported.secrets.is_empty() && remarks(&imported).contains("`API_KEY`"), "{blank}");
    }
}

#[test]
fn a_host_left_blank_asks_for_a_base_url() {
    let command = "curl \"$BASE_URL/v1/a\" -H 'X-Key: 0123456789abcdef'";
    assert!(imported(command).needs_base_url);
    let based =
        import(command, &Options { base_url: Some("https://b.test/v1/".into()), ..Options::default() }).unwrap();
    assert_eq!(based.tools[0]["http"]["url"], "https://b.test/v1/a");
    assert_eq!(based.secrets[0].origin, "https://b.test");
}

#[test]
fn what_a_page_cannot_do_is_named_and_left_out() {
    let command = "curl a.test -b 'sid=hunter2' -H 'Origin: o' -H 'sec-ch-ua: x' -H 'Accept: a/b' -x http://u:hunter2@p -F f=@cat.png";
    let imported = imported(command);
    assert_eq!(imported.tools[0]["http"]["headers"], json!({"Accept": "a/b"}));
    assert_eq!(imported.tools[0]["input_schema"]["required"], json!(["f"]));
    for named in ["`cookie`", "`origin`", "`sec-ch-ua`", "`--proxy`", "`@cat.png`"] {
        assert!(remarks(&imported).contains(named), "{named}");
    }
    assert!(!format!("{imported:?}").contains("hunter2"));
    assert!(remarks(&self::imported("curl a.test -d @order.json")).contains("`@order.json`"));
}

#[test]
fn several_commands_give_a_tool_each_and_keep_their_tokens_apart() {
    let imported =
        imported("export A=1\ncurl a.test/x?token=one\n\ncurl a.test/x?token=two && curl b.test/y?token=one");
    let names: Vec<&Value> = imported.tools.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["get_x", "get_x_2", "get_y"]);
    assert_eq!(format!("{:?}", imported.secrets), "[TOKEN@http://a.test, TOKEN_2@http://a.test, TOKEN@http://b.test]");
}

#[test]
fn a_broken_command_says_what_is_wrong() {
    for (command, words) in [
        ("curl 'a.test", "never closed"),
        ("curl -s", "no URL"),
        (r"curl a.test -d $'\xe9'", "not UTF-8"),
        ("curl a.test -H", "no value"),
        ("curl ftp://a.test", "http://"),
    ] {
        let outcome = import(command, &Options::default());
        assert!(matches!(&outcome, Err(ImportError::Invalid(message)) if message.contains(words)), "{outcome:?}");
    }
}

#[test]
fn no_text_makes_it_panic() {
    let pieces: Vec<&str> = "a.test/~ ~ ~ -d ~ -H ~ -F ~ -u ~ -G~-~'~\"~$'~\\~\\x~\\u~^~ ^\n~\n~$~${~}~{~<~>~@~=~:~&~?~%~%ff~é~“~’~–~token~key=~{secret:~[~]~/~;~curl ~1".split('~').collect();
    let (mut random, mut tools) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..20_000 {
        let rest: String = (0..random.usize(..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        tools +=
            import(&format!("curl http://a.test/{rest}"), &Options::default()).map_or(0, |found| found.tools.len());
    }
    assert!(tools > 2000, "only {tools} commands got as far as a tool");
}

#[test]
fn a_separator_that_leaves_escaped_is_noted() {
    assert!(remarks(&imported("curl 'a.test?ids=1,2'")).contains("in `ids` is sent as `%2C`"));
    assert!(!remarks(&imported("curl 'a.test?ids=1%2C2'")).contains("`ids`"));
}
