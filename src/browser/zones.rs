//! The time zones that the browser knows.

use js_sys::{Array, Intl, Object, Reflect};

/// Such as `Europe/Berlin`.
pub fn own_zone() -> String {
    let settings = Intl::DateTimeFormat::new(&Array::new(), &Object::new()).resolved_options();
    // A browser that cannot tell says `Etc/Unknown`.
    let zone = Reflect::get(&settings, &"timeZone".into()).ok().and_then(|zone| zone.as_string());
    zone.filter(|zone| zone != "Etc/Unknown").unwrap_or_else(|| planwire_schedule::DEFAULT_ZONE.to_owned())
}

pub fn all_zones() -> Vec<String> {
    let known = Intl::supported_values_of(Intl::SupportedValuesKey::TimeZone);
    let all =
        [planwire_schedule::DEFAULT_ZONE.to_owned()].into_iter().chain(known.iter().filter_map(|it| it.as_string()));
    indexmap::IndexSet::<String>::from_iter(all).into_iter().collect()
}
