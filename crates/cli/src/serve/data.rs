//! The made-up weather and facts behind the sample API.

use serde::Serialize;

use super::refusal::Refusal;

#[derive(Serialize, Clone, Copy)]
pub struct Weather {
    condition: &'static str,
    temperature: f64,
    humidity: f64,
}

const fn weather_of(condition: &'static str, temperature: f64, humidity: f64) -> Weather {
    Weather { condition, temperature, humidity }
}

/// Only the weather report knows it, so that there is a failure which another tool can mend.
pub const STATIONLESS_CITY: &str = "longyearbyen";

const CITIES: [(&str, Weather); 7] = [
    (STATIONLESS_CITY, weather_of("Snowy", -12.5, 0.74)),
    ("berlin", weather_of("Sunny", 21.5, 0.45)),
    ("london", weather_of("Rainy", 13.5, 0.88)),
    ("paris", weather_of("Cloudy", 17.5, 0.62)),
    ("oslo", weather_of("Snowy", -3.5, 0.79)),
    ("tokyo", weather_of("Clear", 24.5, 0.55)),
    ("new york", weather_of("Windy", 15.5, 0.51)),
];

/// Every city has weather, and always the same: for one not listed, it is derived from the name.
pub fn weather(city: &str) -> Weather {
    let city = city.trim().to_lowercase();
    if let Some((_, listed)) = CITIES.iter().find(|(name, _)| *name == city) {
        return *listed;
    }
    let seed = city.bytes().fold(0_u16, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
    let conditions = ["Sunny", "Cloudy", "Rainy", "Windy", "Foggy"];
    let condition = conditions[usize::from(seed) % conditions.len()];
    weather_of(condition, f64::from(seed % 23) + 6.5, f64::from(seed % 61 + 30) / 100.0)
}

#[derive(Serialize)]
pub struct Entry {
    info: &'static str,
    uid: &'static str,
    /// In the singular.
    #[serde(skip)]
    topic: &'static str,
    #[serde(skip)]
    location: Option<&'static str>,
}

const fn entry(uid: &'static str, topic: &'static str, location: Option<&'static str>, info: &'static str) -> Entry {
    Entry { info, uid, topic, location }
}

/// Each topic starts with its general entry.
static ENTRIES: [Entry; 10] = [
    entry("birds-1", "bird", None, "Sparrows, blackbirds and pigeons are the most common birds in town."),
    entry("birds-2", "bird", Some("berlin"), "Nightingales and goshawks nest in Berlin's parks."),
    entry("birds-3", "bird", Some("london"), "Green parakeets roost in London's plane trees."),
    entry("birds-4", "bird", Some("paris"), "Kestrels hunt from the church towers of Paris."),
    entry("trees-1", "tree", None, "Limes, maples and planes line most streets."),
    entry("trees-2", "tree", Some("berlin"), "One street tree in three in Berlin is a lime."),
    entry("trees-3", "tree", Some("tokyo"), "Ginkgos turn Tokyo's avenues yellow in autumn."),
    entry("fish-1", "fish", None, "Perch, roach and pike live in most city rivers."),
    entry("fish-2", "fish", Some("oslo"), "Salmon swim up the river through Oslo each autumn."),
    entry("insects-1", "insect", None, "Wild bees do well on balconies and green roofs."),
];

/// The entry on `topic` with that id; else the one about `location`; else the topic's general entry.
pub fn look_up(topic: &str, location: Option<&str>, uid: Option<&str>) -> Result<&'static Entry, Refusal> {
    let wanted = topic.to_lowercase();
    let names_topic =
        |entry: &&Entry| wanted.split(|c: char| !c.is_alphabetic()).any(|word| word.starts_with(entry.topic));
    let on_topic = || ENTRIES.iter().filter(names_topic);
    let general = on_topic().next().ok_or_else(|| Refusal::NoTopic(topic.to_owned()))?;
    if let Some(uid) = uid {
        let found = on_topic().find(|entry| entry.uid == uid);
        return found.ok_or_else(|| Refusal::NoEntry { topic: topic.into(), uid: uid.into(), general: general.uid });
    }
    let location = location.map(|location| location.trim().to_lowercase());
    Ok(on_topic().find(|entry| entry.location == location.as_deref()).unwrap_or(general))
}
