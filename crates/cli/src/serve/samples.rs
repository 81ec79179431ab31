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

// A handler takes what axum could not read too, so that this is refused in JSON like all else.
type InQuery<T> = Result<Query<T>, QueryRejection>;
type InBody<T> = Result<Json<T>, JsonRejection>;
type InPath<T> = Result<Path<T>, PathRejection>;
type Answer<T = Value> = Result<Json<T>, Refusal>;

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

async fn weather(query: InQuery<WeatherQuery>) -> Answer<Weather> {
    let city = query?.0.city;
    if city.trim().eq_ignore_ascii_case(data::STATIONLESS_CITY) {
        return Err(Refusal::NoStation(city));
    }
    Ok(Json(data::weather(required("city", &city)?)))
}

async fn weather_report(query: InQuery<WeatherQuery>) -> Answer<Weather> {
    Ok(Json(data::weather(required("city", &query?.city)?)))
}

#[derive(Deserialize)]
struct DatabaseQuery {
    #[serde(default)]
    topic: String,
    location: Option<String>,
    uid: Option<String>,
}

async fn database(query: InQuery<DatabaseQuery>) -> Answer<&'static Entry> {
    let query = query?;
    let uid = query.uid.as_deref().filter(|uid| !uid.is_empty());
    data::look_up(required("topic", &query.topic)?, query.location.as_deref(), uid).map(Json)
}

async fn email(State(outbox): State<Outbox>, body: InBody<Email>) -> Answer {
    let Json(email) = body?;
    let message = format!("Sample email to {} put in the outbox at samples/outbox.", required("city", &email.city)?);
    outbox.add(email);
    Ok(Json(json!({"email_sent": true, "message": message})))
}

#[derive(Deserialize)]
struct TicketsQuery {
    cursor: Option<String>,
}

async fn tickets(State(tickets): State<Tickets>, query: InQuery<TicketsQuery>) -> Result<Response, Refusal> {
    let page = Json(tickets.page(query?.cursor.as_deref().filter(|cursor| !cursor.is_empty()))?);
    let next = page["next_cursor"].as_str().map(|cursor| [(LINK, format!(r#"<tickets?cursor={cursor}>; rel="next""#))]);
    Ok((next, page).into_response())
}

#[derive(Deserialize)]
struct LabelBody {
    label: String,
}

async fn label(State(tickets): State<Tickets>, id: InPath<String>, body: InBody<LabelBody>) -> Answer {
    tickets.label(&id?, required("label", &body?.label)?).map(Json)
}

fn work(State(trucks): State<Trucks>, id: InPath<u64>, work: Work) -> Answer {
    Ok(Json(trucks.work(id?.0, work)?))
}

#[derive(Deserialize)]
struct LoadBody {
    cargo: String,
    weight_kg: std::num::NonZeroU32,
}

async fn load(trucks: State<Trucks>, id: InPath<u64>, body: InBody<LoadBody>) -> Answer {
    let Json(LoadBody { cargo, weight_kg }) = body?;
    required("cargo", &cargo)?;
    work(trucks, id, Work::Load { weight_kg: weight_kg.get() })
}

#[derive(Deserialize)]
struct DriveBody {
    destination: String,
}

async fn drive(trucks: State<Trucks>, id: InPath<u64>, body: InBody<DriveBody>) -> Answer {
    work(trucks, id, Work::Drive { destination: required("destination", &body?.destination)?.to_owned() })
}

async fn orders(source: InPath<String>) -> Answer {
    sales::orders(&source?).map(Json)
}

#[derive(Deserialize)]
struct CustomerQuery {
    #[serde(default)]
    customer: String,
}

async fn customer_orders(State(shop): State<Shop>, query: InQuery<CustomerQuery>) -> Answer {
    shop.orders(required("customer", &query?.customer)?).map(Json)
}

async fn refund(State(shop): State<Shop>, body: InBody<Claim>) -> Answer {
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
