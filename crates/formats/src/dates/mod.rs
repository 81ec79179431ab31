//! The date steps. Their arguments have been validated against the built-ins' schemas.

mod moment;

use jiff::{
    Span, Timestamp, Unit,
    fmt::{strtime, temporal::DateTimeParser},
    tz::TimeZone,
};
use serde_json::Value;

use self::moment::{Moment, Place, out_of_range};

type Outcome<T = Value> = Result<T, String>;

const LONGEST_QUOTE: usize = 80;
/// A directive can be padded to 255 characters, so an endless format would multiply.
const LONGEST_FORMAT: usize = 1000;

fn quoted(text: &str) -> String {
    let start: String = text.chars().take(LONGEST_QUOTE).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

pub(crate) fn zone(name: &str) -> Outcome<TimeZone> {
    let name = name.trim();
    let found = match name.starts_with(['+', '-']) {
        true => DateTimeParser::new().parse_time_zone(name),
        false => TimeZone::get(&name.replace(' ', "_")),
    };
    found.ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
        let city = format!("/{}", name.rsplit('/').next().unwrap_or(name).replace(' ', "_").to_lowercase());
        let advice = match jiff::tz::db().available().find(|known| known.as_str().to_lowercase().ends_with(&city)) {
            Some(known) => format!("Did you mean `{known}`?"),
            None => "Use a name such as `Europe/Berlin` or `UTC`, or an offset such as `+05:30`.".to_owned(),
        };
        format!("{} is not a time zone. {advice}", quoted(name))
    })
}

fn place<'a>(args: &'a Value, key: &str) -> Outcome<Option<Place<'a>>> {
    args[key].as_str().map(|name| Ok(Place { zone: zone(name)?, choice: args["if_ambiguous"].as_str() })).transpose()
}

fn text<'a>(args: &'a Value, key: &str) -> Outcome<&'a str> {
    args[key].as_str().ok_or_else(|| format!("The argument `{key}` should be text."))
}

/// The date under `key`, in the step's `zone` if it has one.
fn date(args: &Value, key: &str) -> Outcome<Moment> {
    Moment::read(text(args, key)?)?.at(place(args, "zone")?.as_ref())
}

fn unit(args: &Value) -> Outcome<Unit> {
    Ok(match text(args, "unit")? {
        "years" => Unit::Year,
        "months" => Unit::Month,
        "weeks" => Unit::Week,
        "days" => Unit::Day,
        "hours" => Unit::Hour,
        "minutes" => Unit::Minute,
        "seconds" => Unit::Second,
        other => return Err(format!("`unit` cannot be {}.", quoted(other))),
    })
}

pub(crate) fn check(date: &str) -> Outcome {
    Moment::read(date).map(|_| Value::Null)
}

pub(crate) fn check_format(format: &str) -> Outcome {
    if format.len() > LONGEST_FORMAT {
        return Err(format!("The format is over the limit of {LONGEST_FORMAT} bytes."));
    }
    if !format.contains('%') {
        return Err(format!("The format {} has no directive. Write one such as `%Y-%m-%d %H:%M`.", quoted(format)));
    }
    let sample = Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC);
    let fault = |error| format!("The format {} cannot be used: {error}.", quoted(format));
    strtime::format(format, &sample).map(|_| Value::Null).map_err(fault)
}

/// `ms` is the host's clock.
pub(crate) fn now(args: &Value) -> Outcome {
    let timestamp = Timestamp::from_second(args["ms"].as_i64().unwrap_or_default() / 1000).map_err(out_of_range)?;
    Ok(Moment::Instant(timestamp.to_zoned_datetime(TimeZone::UTC)).at(place(args, "zone")?.as_ref())?.text().into())
}

pub(crate) fn parse(args: &Value) -> Outcome {
    let Some(format) = args["format"].as_str() else { return Ok(date(args, "text")?.text().into()) };
    check_format(format)?;
    Ok(Moment::read_as(text(args, "text")?, format)?.at(place(args, "zone")?.as_ref())?.text().into())
}

pub(crate) fn format(args: &Value) -> Outcome {
    let format = text(args, "format")?;
    check_format(format)?;
    let written = match date(args, "date")? {
        Moment::Instant(instant) => strtime::format(format, &instant),
        // Asked for an instant or an offset, the library refuses, as it should.
        local => strtime::format(format, local.clock()),
    };
    written.map(Value::from).map_err(|_| "The format needs a time zone, and `date` has none. Set `zone`.".to_owned())
}

pub(crate) fn convert(args: &Value) -> Outcome {
    let given = text(args, "date")?;
    match Moment::read(given)?.at(place(args, "from_zone")?.as_ref())? {
        instant @ Moment::Instant(_) => Ok(instant.at(place(args, "zone")?.as_ref())?.text().into()),
        _ => Err(format!("{} has no offset, so it could be anywhere. Set `from_zone`.", quoted(given))),
    }
}

pub(crate) fn add(args: &Value) -> Outcome {
    let amount = args["amount"].as_f64().filter(|amount| amount.fract() == 0.0);
    let (amount, unit) =
        (amount.ok_or("`amount` should be a whole number. Use a smaller `unit`.")? as i64, unit(args)?);
    let span = match unit {
        Unit::Year => Span::new().try_years(amount),
        Unit::Month => Span::new().try_months(amount),
        Unit::Week => Span::new().try_weeks(amount),
        Unit::Day => Span::new().try_days(amount),
        Unit::Hour => Span::new().try_hours(amount),
        Unit::Minute => Span::new().try_minutes(amount),
        _ => Span::new().try_seconds(amount),
    };
    let (span, keeps_clock) = (span.map_err(out_of_range)?, unit >= Unit::Day);
    let sum = match date(args, "date")? {
        Moment::Day(day) if keeps_clock => Moment::Day(day.checked_add(span).map_err(out_of_range)?),
        // The library would settle a skipped or repeated time without a word.
        Moment::Instant(instant) if keeps_clock && amount != 0 => {
            let place = Place { zone: instant.time_zone().clone(), choice: args["if_ambiguous"].as_str() };
            Moment::Instant(place.instant(instant.datetime().checked_add(span).map_err(out_of_range)?)?)
        }
        Moment::Instant(instant) => Moment::Instant(instant.checked_add(span).map_err(out_of_range)?),
        local => Moment::Clock(local.clock().checked_add(span).map_err(out_of_range)?),
    };
    Ok(sum.text().into())
}

pub(crate) fn difference(args: &Value) -> Outcome {
    let unit = unit(args)?;
    let total = match (date(args, "from")?, date(args, "to")?) {
        (Moment::Instant(from), Moment::Instant(to)) => {
            let to = to.with_time_zone(from.time_zone().clone());
            from.until((unit, &to)).and_then(|span| span.total((unit, &from)))
        }
        (Moment::Instant(_), _) | (_, Moment::Instant(_)) => {
            return Err("Only one of `from` and `to` has an offset. Set `zone`, to say where the other is.".to_owned());
        }
        (from, to) => from.clock().until((unit, to.clock())).and_then(|span| span.total((unit, from.clock()))),
    };
    let total = total.map_err(out_of_range)?;
    Ok(if args["whole"] == true || total.fract() == 0.0 { (total as i64).into() } else { total.into() })
}
