//! An OAuth provider that is its own API and MCP server.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode, Uri},
};
use serde_json::{Value, json};

use crate::support::mock;

pub type Form = HashMap<String, String>;

#[derive(Default)]
pub struct Provider {
    /// The form of each request for tokens.
    pub asked: Vec<Form>,
    /// The number in the tokens that are good.
    pub issued: usize,
    pub is_expired: bool,
    pub is_revoked: bool,
    pub writes: usize,
}

impl Provider {
    /// Gives its origin too.
    pub fn start() -> (Arc<Mutex<Self>>, String) {
        let provider = Arc::<Mutex<Self>>::default();
        let served = provider.clone();
        let origin = mock(Router::new().fallback(async move |uri: Uri, headers: HeaderMap, body: String| {
            let (status, reply) = served.lock().unwrap().answer(uri.path(), &headers, &body);
            (StatusCode::from_u16(status).unwrap(), Json(reply))
        }));
        (provider, origin)
    }

    fn answer(&mut self, path: &str, headers: &HeaderMap, body: &str) -> (u16, Value) {
        let origin = format!("http://{}", headers["host"].to_str().unwrap());
        let bearer = format!("Bearer made-up-access-{}", self.issued);
        let is_allowed =
            headers.get("authorization").is_some_and(|sent| *sent == bearer) && !self.is_expired && !self.is_revoked;
        let reply = match path {
            "/token" => {
                return self.issue(url::form_urlencoded::parse(body.as_bytes()).into_owned().collect(), headers);
            }
            "/device" => {
                json!({"device_code": "made-up-device-code", "user_code": "WXYZ", "verification_uri": origin + "/enter", "interval": 1})
            }
            "/.well-known/oauth-authorization-server" => json!({
                "authorization_endpoint": format!("{origin}/authorize"), "token_endpoint": format!("{origin}/token"),
                "registration_endpoint": format!("{origin}/register"),
            }),
            "/register" => json!({"client_id": "registered"}),
            _ if !is_allowed => return (401, json!({})),
            "/mcp" => {
                let result = json!({"protocolVersion": "2025-06-18", "tools": [{"name": "find"}]});
                json!({"jsonrpc": "2.0", "id": serde_json::from_str::<Value>(body).unwrap_or_default()["id"], "result": result})
            }
            "/write" | "/revoke" => {
                (self.writes, self.is_revoked) = (self.writes + 1, path == "/revoke");
                json!({})
            }
            "/list" => json!([{"id": 1}]),
            _ => json!({"saw": bearer}),
        };
        (200, reply)
    }

    fn issue(&mut self, form: Form, headers: &HeaderMap) -> (u16, Value) {
        self.asked.push(form.clone());
        let fault = match form["grant_type"].as_str() {
            "refresh_token"
                if self.is_revoked || form["refresh_token"] != format!("made-up-refresh-{}", self.issued) =>
            {
                "invalid_grant"
            }
            // That is `app:made-up-secret`.
            "client_credentials"
                if headers.get("authorization").is_none_or(|sent| sent != "Basic YXBwOm1hZGUtdXAtc2VjcmV0") =>
            {
                "invalid_client"
            }
            _ if form.contains_key("device_code") && self.asked.len() == 1 => "authorization_pending",
            _ => "",
        };
        if !fault.is_empty() {
            return (400, json!({"error": fault}));
        }
        (self.issued, self.is_expired, self.is_revoked) = (self.issued + 1, false, false);
        let [access, refresh] = ["access", "refresh"].map(|kind| format!("made-up-{kind}-{}", self.issued));
        (200, json!({"access_token": access, "refresh_token": refresh, "token_type": "bearer", "expires_in": 3600}))
    }
}
