//! The page around a form, its thanks or its result.

use std::sync::LazyLock;

use axum::http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use axum::response::{Html, IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use planwire_value::Segment;
use planwire_value::binary::Binary;
use planwire_value::schema::Schema;
use ring::digest::{SHA256, digest};
use serde_json::Value;

use super::control::label;

const STYLE: &str = include_str!("form.css");

/// No script at all, and no style but that sheet.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    let hash = BASE64_STANDARD.encode(digest(&SHA256, STYLE.as_bytes()));
    format!(
        "default-src 'none'; style-src 'sha256-{hash}'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
});

pub fn page(title: &str, content: Markup) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="robots" content="noindex";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { main { h1 dir="auto" { (title) } (content) } }
        }
    };
    let headers = [
        (CONTENT_SECURITY_POLICY, POLICY.as_str()),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
    ];
    (headers, Html(page.into_string())).into_response()
}

pub fn good_news(heading: &str, text: &str) -> Markup {
    html! { div.notice.good role="status" { h2 { (heading) } p { (text) } } }
}

pub fn bad_news(text: &str) -> Markup {
    html! { div.notice.bad role="alert" { p { (text) } } }
}

/// A run's result, labelled by the output schema.
pub fn shown(value: &Value, schema: Schema<'_>) -> Markup {
    let part = |segment: Segment, value| shown(value, schema.child(&segment));
    html! {
        @if let Some((file, bytes)) = Binary::of(value).and_then(|file| Some((file, file.bytes()?))) {
            // Under its own type, a file could open as a page.
            a download=(file.name_or("result")) href={ "data:application/octet-stream;base64," (BASE64_STANDARD.encode(bytes)) } {
                "Download " (file.name_or("result"))
            }
        } @else {
            @match value {
                Value::Object(fields) if !fields.is_empty() => dl {
                    @for (name, field) in fields {
                        @let key = Segment::from(name.as_str());
                        dt { (label(schema.child(&key), &key)) }
                        dd { (part(key, field)) }
                    }
                },
                Value::Array(items) if !items.is_empty() => ul {
                    @for (index, item) in items.iter().enumerate() { li { (part(index.into(), item)) } }
                },
                Value::String(text) => p.text dir="auto" { (text) },
                Value::Number(number) => p { (number) },
                Value::Bool(is_so) => p { (if *is_so { "Yes" } else { "No" }) },
                _ => p.hint { "None" },
            }
        }
    }
}
