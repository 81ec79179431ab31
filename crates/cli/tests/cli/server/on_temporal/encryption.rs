//! A Postgres that demands TLS and a password, as hosted ones do.

use serde_json::json;

use crate::server::harness::{Api, Server, strings};
use crate::server::services::{Service, TEMPORAL};
use crate::support::{Ended, planwire, scratch, start};

#[test]
fn a_database_is_reached_over_tls_and_each_fault_on_the_way_is_named() {
    let (api, postgres) = (Api::start(), Service::start("postgres-tls", "hosted"));
    postgres.tool(&["-c", "CREATE ROLE team LOGIN PASSWORD 'p@ss word'", "-c", "CREATE DATABASE flows OWNER team"]);
    let (url, certificate) =
        (format!("postgres://team:p%40ss%20word@localhost:{}/flows", postgres.port), postgres.file());
    let trusting = format!("{url}?sslrootcert={}&sslmode=verify-full", certificate.replace('/', "%2F"));
    let shared = strings(&["--database", &trusting, "--temporal", &TEMPORAL.address(), "--task-queue", "hosted"]);
    let server = Server::sharing(scratch("server-hosted"), shared, &[]);
    server.publish("w", api.workflow("go", &["send"], json!([{"name": "send"}])));
    server.run_when(&server.start("go", json!({})), "succeeded");

    let runs = |url: &str, system: &[(&str, &str)]| {
        Ended::of(start(planwire(&["runs", "--database", url]).envs(system.iter().copied()), ""))
    };
    assert_eq!(runs(&format!("{url}?sslrootcert={certificate}"), &[]).json(0)[0]["status"], "succeeded");
    for (url, status, why) in [
        (format!("{url}?sslmode=require"), 1, "invalid peer certificate"),
        (format!("{url}?sslrootcert=system"), 1, "invalid peer certificate"),
        (url.clone(), 1, "invalid peer certificate"),
        (url.clone(), 1, "Without TLS: FATAL: no pg_hba.conf entry"),
        (trusting.replace("localhost", "127.0.0.1"), 1, "not valid for name"),
        (trusting.replace("%20word", "%20ward"), 1, "password authentication failed"),
        (format!("{url}?sslrootcert=absent.pem"), 2, "absent.pem cannot be used"),
        (format!("{url}?sslrootcert={}", server.folder.join("log").display()), 2, "it has none"),
    ] {
        runs(&url, &[]).assert_failed(status, why);
    }
    if cfg!(target_os = "linux") {
        runs(&url.replace("%20word", "%20ward"), &[("SSL_CERT_FILE", &certificate)])
            .assert_failed(1, "password authentication failed");
    }
}
