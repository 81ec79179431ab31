//! The HTTP side of the sample tools: weather, a database, email that goes to an outbox, tickets, sales, trucks
//! and a shop's orders.

use axum::{
    Json, Router,
    extract::{
        DefaultBodyLimit, Path, Query, State,
        rejection::{JsonRejection, PathRejection, QueryRejection},
    },
    http::{
        HeaderMap, Method,
        header::{ACCEPT, CONTENT_TYPE, LINK},
    },
    response::{Html, IntoResponse, Response},
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    data::{self, Entry, Weather},
    orders::{Claim, Shop},
    outbox::{Email, Outbox},
    refusal::Refusal,
    sales,
    tickets::Tickets,
    trucks::{Trucks, Work},
};

const MAX_BODY_BYTES: usize = 256 * 1024;

pub fn router() -> Router {
    let tickets = Router::new()
        .route("/tickets", get(tickets))
        .route("/tickets/{id}/labels", post(label))
        .route("/labels", get(async |State(tickets): State<Tickets>| Json(tickets.labels())))
        .with_state(Tickets::default());
    let trucks = Router::new()
        .route("/trucks", post(async |State(trucks): State<Trucks>| Json(trucks.prepare())))
        .route("/trucks/{id}/load", post(load))
        .route("/trucks/{id}/weigh", post(async |trucks, id| work(trucks, id, Work::Weigh)))
        .route("/trucks/{id}/drive", post(drive))
        .route("/trucks/{id}/unload", post(async |trucks, id| work(trucks, id, Work::Unload)))
        .with_state(Trucks::default());
    let shop = Router::new()
        .route("/orders", get(customer_orders))
        .route("/refunds", get(async |State(shop): State<Shop>| Json(shop.refunds())).post(refund))
        .with_state(Shop::default());
    Router::new()
        .merge(shop)
        .merge(tickets)
        .merge(trucks)
        .route("/sales/{source}", get(orders))
        .route("/status", get(async || Json(json!({"sample_api": true}))))
        .route("/openapi.json", get(async || ([(CONTENT_TYPE, "application/json")], include_str!("openapi.json"))))
        .route("/weather", get(weather))
        .route("/weather-report", get(weather_report))
        .route("/database", get(database))
        .route("/email", post(email))
        .route("/outbox", get(outbox))
        .route("/outbox.json", get(async |State(outbox): State<Outbox>| Json(outbox.to_json())))
        .method_not_allowed_fallback(async |method: Method| Refusal::Method(method))
        .fallback(async || Refusal::NoRoute)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(Outbox::default())
}

fn required<'a>(name: &'static str, value: &'a str) -> Result<&'a str, Refusal> {
    Some(value).filter(|value| !value.trim().is_empty()).ok_or(Refusal::Missing(name))
}

#[derive(Deserialize)]
struct WeatherQuery {
    #[serde(default)]
    city: String,
}

async fn weather(query: Result<Query<WeatherQuery>, QueryRejection>) -> Result<Json<Weather>, Refusal> {
    let city = query?.0.city;
    if city.trim().eq_ignore_ascii_case(data::STATIONLESS_CITY) {
        return Err(Refusal::NoStation(city));
    }
    Ok(Json(data::weather(required("city", &city)?)))
}

async fn weather_report(query: Result<Query<WeatherQuery>, QueryRejection>) -> Result<Json<Weather>, Refusal> {
    Ok(Json(data::weather(required("city", &query?.city)?)))
}

#[derive(Deserialize)]
struct DatabaseQuery {
    #[serde(default)]
    topic: String,
    location: Option<String>,
    uid: Option<String>,
}

async fn database(query: Result<Query<DatabaseQuery>, QueryRejection>) -> Result<Json<&'static Entry>, Refusal> {
    let query = query?;
    let uid = query.uid.as_deref().filter(|uid| !uid.is_empty());
    data::look_up(required("topic", &query.topic)?, query.location.as_deref(), uid).map(Json)
}

async fn email(State(outbox): State<Outbox>, body: Result<Json<Email>, JsonRejection>) -> Result<Json<Value>, Refusal> {
    let Json(email) = body?;
    let message = format!("Sample email to {} put in the outbox at samples/outbox.", required("city", &email.city)?);
    outbox.add(email);
    Ok(Json(json!({"email_sent": true, "message": message})))
}

#[derive(Deserialize)]
struct TicketsQuery {
    cursor: Option<String>,
}

async fn tickets(
    State(tickets): State<Tickets>,
    query: Result<Query<TicketsQuery>, QueryRejection>,
) -> Result<Response, Refusal> {
    let page = Json(tickets.page(query?.cursor.as_deref().filter(|cursor| !cursor.is_empty()))?);
    let next = page["next_cursor"].as_str().map(|cursor| [(LINK, format!(r#"<tickets?cursor={cursor}>; rel="next""#))]);
    Ok((next, page).into_response())
}

#[derive(Deserialize)]
struct LabelBody {
    label: String,
}

async fn label(
    State(tickets): State<Tickets>,
    id: Result<Path<String>, PathRejection>,
    body: Result<Json<LabelBody>, JsonRejection>,
) -> Result<Json<Value>, Refusal> {
    tickets.label(&id?, required("label", &body?.label)?).map(Json)
}

type TruckId = Result<Path<u64>, PathRejection>;

fn work(State(trucks): State<Trucks>, id: TruckId, work: Work) -> Result<Json<Value>, Refusal> {
    Ok(Json(trucks.work(id?.0, work)?))
}

#[derive(Deserialize)]
struct LoadBody {
    cargo: String,
    weight_kg: std::num::NonZeroU32,
}

async fn load(
    trucks: State<Trucks>,
    id: TruckId,
    body: Result<Json<LoadBody>, JsonRejection>,
) -> Result<Json<Value>, Refusal> {
    let Json(LoadBody { cargo, weight_kg }) = body?;
    required("cargo", &cargo)?;
    work(trucks, id, Work::Load { weight_kg: weight_kg.get() })
}

#[derive(Deserialize)]
struct DriveBody {
    destination: String,
}

async fn drive(
    trucks: State<Trucks>,
    id: TruckId,
    body: Result<Json<DriveBody>, JsonRejection>,
) -> Result<Json<Value>, Refusal> {
    work(trucks, id, Work::Drive { destination: required("destination", &body?.destination)?.to_owned() })
}

async fn orders(source: Result<Path<String>, PathRejection>) -> Result<Json<Value>, Refusal> {
    sales::orders(&source?).map(Json)
}

#[derive(Deserialize)]
struct CustomerQuery {
    #[serde(default)]
    customer: String,
}

async fn customer_orders(
    State(shop): State<Shop>,
    query: Result<Query<CustomerQuery>, QueryRejection>,
) -> Result<Json<Value>, Refusal> {
    shop.orders(required("customer", &query?.customer)?).map(Json)
}

async fn refund(State(shop): State<Shop>, body: Result<Json<Claim>, JsonRejection>) -> Result<Json<Value>, Refusal> {
    let Json(claim) = body?;
    required("reason", &claim.reason)?;
    shop.refund(claim).map(Json)
}

/// A page for a person, and JSON for a program.
async fn outbox(State(outbox): State<Outbox>, headers: HeaderMap) -> Response {
    let accepted = headers.get(ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if accepted.contains("text/html") {
        Html(outbox.to_html()).into_response()
    } else {
        Json(outbox.to_json()).into_response()
    }
}
