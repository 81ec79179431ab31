//! The sample API's made-up orders, from three sources.

use serde_json::{Value, json};

use super::refusal::Refusal;

/// Source, product, quantity and amount.
const ORDERS: [(&str, &str, u32, f64); 10] = [
    ("web", "Coffee", 4, 50.0),
    ("web", "Tea", 3, 22.5),
    ("web", "Coffee", 1, 12.5),
    ("web", "Mugs", 2, 18.0),
    ("shop", "Tea", 2, 15.0),
    ("shop", "Coffee", 6, 75.0),
    ("shop", "Cocoa", 5, 41.25),
    ("wholesale", "Coffee", 40, 380.0),
    ("wholesale", "Mugs", 24, 144.0),
    ("wholesale", "Tea", 30, 165.0),
];

pub fn orders(source: &str) -> Result<Value, Refusal> {
    let orders: Vec<Value> = (ORDERS.iter().filter(|(from, ..)| *from == source))
        .map(|(_, product, quantity, amount)| json!({"product": product, "quantity": quantity, "amount": amount}))
        .collect();
    if orders.is_empty() {
        return Err(Refusal::NoSource(source.to_owned()));
    }
    Ok(json!({"orders": orders}))
}
