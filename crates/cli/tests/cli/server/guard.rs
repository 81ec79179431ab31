//! Who gets at the owner's routes, and what health and metrics tell.

use serde_json::{Value, json};

use super::harness::{Server, TOKEN, until};
use super::sending::{JSON, echoing, post, publish_echo, send};

#[test]
fn the_owners_routes_need_the_token_and_the_servers_own_name_and_page() {
    let server = Server::new("guard", &["--public-url", "https://flows.example.com"]);
    let bearer = format!("Bearer {TOKEN}");
    let routes = [
        ("GET", "/api/runs"),
        ("POST", "/api/workflows"),
        ("POST", "/api/listen"),
        ("OPTIONS", "/api/runs"),
        ("GET", "/metrics"),
    ];
    for (method, path) in routes {
        for given in ["", "Bearer", "Bearer wrong", TOKEN, &bearer[..bearer.len() - 1]] {
            assert_eq!(send(&server, method, path, &[("authorization", given)], "").status, 401, "{path} {given}");
        }
    }
    let own = server.url.as_str();
    for (status, headers) in [
        (200, vec![("origin", own), ("sec-fetch-site", "same-origin")]),
        (200, vec![("host", "localhost:1"), ("origin", "http://localhost:1")]),
        (200, vec![("host", "[::1]:8080")]),
        (200, vec![("host", "flows.example.com"), ("origin", "https://flows.example.com")]),
        // A proxy that does not pass the host on.
        (200, vec![("origin", "https://flows.example.com")]),
        (403, vec![("host", "other.example"), ("origin", "http://other.example")]),
        (403, vec![("host", "localhost.other.example")]),
        (403, vec![("host", "127.0.0.1.other.example")]),
        (403, vec![("origin", "https://other.example")]),
        (403, vec![("origin", "http://127.0.0.1:1")]),
        (403, vec![("origin", "null")]),
        (403, vec![("sec-fetch-site", "cross-site")]),
        (403, vec![("sec-fetch-site", "same-site")]),
    ] {
        for path in ["/api/server", "/metrics"] {
            let answer = send(&server, "GET", path, &[&headers[..], &[("authorization", &bearer)]].concat(), "");
            assert!(
                answer.status == status && !answer.headers.contains_key("access-control-allow-origin"),
                "{headers:?} {answer:?}"
            );
        }
    }
    let guess = || send(&server, "GET", "/api/runs", &[("authorization", "Bearer wrong")], "").status;
    until(|| [(); 20].map(|()| guess()), |statuses| statuses.contains(&429));
    server.get("runs");

    publish_echo(&server, "open", Value::Null);
    let stranger = [("host", "other.example"), ("origin", "https://other.example")];
    assert_eq!(
        [post(&server, "/hooks/open", &stranger, "").status, send(&server, "GET", "/health", &stranger, "").status],
        [200, 200]
    );
}

#[test]
fn the_relay_and_the_pages_mail_need_the_token_once_others_may_reach_them() {
    let bearer = format!("Bearer {TOKEN}");
    let proxied = ("x-forwarded-for", "192.0.2.1");
    for (name, arguments, mark, without_token) in [
        ("local", &[][..], JSON, 200),
        ("proxied", &[], proxied, 403),
        ("public", &["--public-url", "https://flows.example.com"], JSON, 403),
    ] {
        let server = Server::new(&format!("page-{name}"), arguments);
        for path in ["/relay", "/mail"] {
            let ask = |token| {
                let headers = [mark, ("origin", &server.url), ("planwire-relay", "offer"), ("authorization", token)];
                send(&server, "GET", path, &headers, "").status
            };
            assert_eq!([ask(""), ask(&bearer)], [without_token, 200], "{name} {path}");
        }
    }
}

#[test]
fn the_metrics_count_runs_and_deliveries() {
    let server = Server::new("metrics", &[]);
    let document = echoing(json!({"type": "webhook", "path": "a", "reply": "result"}), Value::Null);
    server.ok("POST", "workflows", json!({"id": "a", "name": "say \"hi\"", "document": document}));
    for body in ["{}", "{}", "{"] {
        post(&server, "/hooks/a", &[JSON, ("idempotency-key", "k")], body);
    }
    let metrics = send(&server, "GET", "/metrics", &[("authorization", &format!("Bearer {TOKEN}"))], "");
    for line in [
        r#"planwire_runs{workflow="say \"hi\"",status="succeeded"} 1"#,
        r#"planwire_runs{workflow="say \"hi\"",status="failed"} 0"#,
        r#"planwire_run_duration_seconds_count{workflow="say \"hi\"",status="succeeded"} 1"#,
        r#"planwire_deliveries_total{route="/hooks/a",result="accepted"} 1"#,
        r#"planwire_deliveries_total{route="/hooks/a",result="repeated"} 1"#,
        r#"planwire_deliveries_total{route="/hooks/a",result="bad_input"} 1"#,
        "planwire_queue_length 0",
        "planwire_inbox_entries 0",
        "planwire_store_writable 1",
    ] {
        metrics.assert_says(200, &format!("\n{line}\n"));
    }
}
