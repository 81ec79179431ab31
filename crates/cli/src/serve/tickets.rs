//! The sample API's support tickets, which come a page at a time and can be labelled.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use super::{recent::Recent, refusal::Refusal};

const PAGE_SIZE: usize = 5;
const LABELLINGS_KEPT: usize = 1000;

/// Id, priority and subject.
const TICKETS: [(u32, &str, &str); 12] = [
    (101, "low", "Typo on the pricing page"),
    (102, "high", "Checkout fails with a saved card"),
    (103, "normal", "Invoice shows the old address"),
    (104, "low", "Dark mode for the order history"),
    (105, "normal", "Parcel tracking link is slow"),
    (106, "normal", "Cannot change my newsletter settings"),
    (107, "high", "Charged twice for one order"),
    (108, "low", "Gift wrap in more colours"),
    (109, "normal", "Discount code is not accepted"),
    (110, "low", "Export my orders as a spreadsheet"),
    (111, "high", "Password reset email never arrives"),
    (112, "normal", "Wrong size delivered"),
];

#[derive(Serialize)]
struct Labelling {
    ticket: u32,
    label: String,
}

/// Every labelling, oldest first. A repeat is listed again, so that a write which was sent twice shows.
#[derive(Clone, Default)]
pub struct Tickets(Arc<Recent<Labelling, LABELLINGS_KEPT>>);

impl Tickets {
    /// The first page, or the one that an earlier page's `next_cursor` stands for.
    pub fn page(&self, cursor: Option<&str>) -> Result<Value, Refusal> {
        let start = cursor.map_or(Ok(0), |cursor| {
            let found = TICKETS.iter().position(|(id, ..)| cursor_at(*id) == cursor);
            found.ok_or_else(|| Refusal::NoCursor(cursor.to_owned()))
        })?;
        let labellings = self.0.entries();
        let shown = TICKETS.iter().skip(start).take(PAGE_SIZE).map(|(id, priority, subject)| {
            let labels: Vec<&str> =
                labellings.iter().filter(|each| each.ticket == *id).map(|each| &*each.label).collect();
            json!({"id": id, "subject": subject, "priority": priority, "labels": labels})
        });
        let next_cursor = TICKETS.get(start + PAGE_SIZE).map(|(id, ..)| cursor_at(*id));
        Ok(json!({"tickets": shown.collect::<Vec<_>>(), "next_cursor": next_cursor}))
    }

    pub fn label(&self, id: &str, label: &str) -> Result<Value, Refusal> {
        let found = TICKETS.iter().find(|(ticket, ..)| ticket.to_string() == id);
        let (ticket, _, subject) = found.ok_or_else(|| Refusal::NoTicket(id.to_owned()))?;
        self.0.add(Labelling { ticket: *ticket, label: label.to_owned() });
        Ok(json!({"id": ticket, "subject": subject, "label": label}))
    }

    pub fn labels(&self) -> Value {
        json!({"labels": *self.0.entries()})
    }
}

fn cursor_at(id: u32) -> String {
    format!("from-{id}")
}
