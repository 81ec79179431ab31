//! Where the sample API's emails end up: in memory, the latest hundred.

use std::sync::Arc;

use html_escape::encode_text;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::recent::Recent;

const CAPACITY: usize = 100;

#[derive(Serialize, Deserialize)]
pub struct Email {
    pub city: String,
    information: Vec<Point>,
}

#[derive(Serialize, Deserialize)]
struct Point {
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    content: String,
}

#[derive(Clone, Default)]
pub struct Outbox(Arc<Recent<Email, CAPACITY>>);

impl Outbox {
    pub fn add(&self, email: Email) {
        self.0.add(email);
    }

    pub fn to_json(&self) -> Value {
        json!({"emails": *self.0.entries()})
    }

    pub fn to_html(&self) -> String {
        let emails: String = self.0.entries().iter().rev().map(Email::to_html).collect();
        let empty = r#"<p class="empty">No emails yet. Run a workflow that calls send_report_email, then reload.</p>"#;
        include_str!("outbox.html").replace("<!-- emails -->", if emails.is_empty() { empty } else { &emails })
    }
}

impl Email {
    fn to_html(&self) -> String {
        let point = |point: &Point| {
            let title = point.title.as_deref().map(|title| format!("<h3>{}</h3>", encode_text(title)));
            format!("{}<p>{}</p>", title.unwrap_or_default(), encode_text(&point.content))
        };
        let points: String = self.information.iter().map(point).collect();
        format!("<article><h2>To {}</h2>{points}</article>", encode_text(&self.city))
    }
}
