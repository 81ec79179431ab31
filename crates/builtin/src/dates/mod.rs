//! The built-ins that deal with time.

mod moment;

use crate::entry::Local;
use jiff::{Span, Timestamp, Unit, fmt::strtime, tz::TimeZone};
use serde_json::{Value, json};

use self::moment::{Moment, Place, out_of_range, quoted, zone};
use crate::entry::{a, one_of, refused};
use crate::error::{DateError, Outcome};
use crate::typing::{Type, number};
use crate::{Args, Builtin, BuiltinError, Effect, Errand, Objection, WAIT, Work};

/// A directive can be padded to 255 characters, so an endless format would multiply.
const LONGEST_FORMAT: usize = 1000;

/// A year.
const LONGEST_WAIT_MS: u64 = 366 * 86_400_000;

const UNITS: [(&str, Unit); 7] = [
    ("years", Unit::Year),
    ("months", Unit::Month),
    ("weeks", Unit::Week),
    ("days", Unit::Day),
    ("hours", Unit::Hour),
    ("minutes", Unit::Minute),
    ("seconds", Unit::Second),
];

pub(crate) fn entries() -> Vec<Builtin> {
    const DATE: &str = "Such as 2026-03-14 or 2026-03-14T09:30:00Z.";
    const ZONE: &str = "A time zone, such as Europe/Berlin.";
    let (text, units) = (|| a("string"), || one_of(&UNITS.map(|(word, _)| word)));
    let on_dates = |name, help, function| Builtin {
        is_tried: true,
        objections,
        ..Builtin::new(name, help, Work::Compute(function))
    };
    let settling = |entry: Builtin| {
        let about = "For a time that the clocks skip or repeat. By default it is a failure.";
        entry.takes("if_ambiguous", one_of(&["earlier", "later"]), about)
    };
    let mut entries = vec![
        Builtin::new(WAIT, "Pause for a number of milliseconds.", Work::Wait)
            .needs("ms", json!({"type": "integer", "minimum": 0, "maximum": LONGEST_WAIT_MS}), "")
            .gives(a("null")),
        Builtin::new("now", "The current date and time.", Work::Errand(Effect::ReadClock, now))
            .takes("zone", text(), "A time zone, such as Europe/Berlin. By default UTC.")
            .gives(text())
            .objecting(objections),
    ];
    let on_dates = [
        on_dates("parse_date", "Read a date from text.", parse)
            .needs("text", text(), "")
            .takes("format", text(), "Such as %d/%m/%Y %H:%M. By default ISO 8601.")
            .takes("zone", text(), ZONE)
            .gives(text()),
        on_dates("format_date", "Write a date in a format.", format)
            .needs("date", text(), DATE)
            .needs("format", text(), "Such as %d/%m/%Y %H:%M.")
            .takes("zone", text(), ZONE)
            .gives(text()),
        on_dates("convert_zone", "Give a date and time in another time zone.", convert)
            .needs("date", text(), DATE)
            .needs("zone", text(), ZONE)
            .takes("from_zone", text(), "Where a date without an offset is.")
            .gives(text()),
        on_dates("add_to_date", "Move a date forward or back.", add)
            .needs("date", text(), DATE)
            .needs("amount", a("integer"), "Negative goes back.")
            .needs("unit", units(), "")
            .takes("zone", text(), ZONE)
            .gives(text()),
        on_dates("date_difference", "The time from one date to another.", difference)
            .needs("from", text(), DATE)
            .needs("to", text(), DATE)
            .needs("unit", units(), "")
            .takes("whole", a("boolean"), "Drop the fraction.")
            .takes("zone", text(), ZONE)
            .typed(|typing| Type::Made(number(typing.args["whole"] == true))),
    ];
    entries.extend(on_dates.map(settling));
    entries
}

fn objections(args: &Value) -> Vec<Objection> {
    let zones = ["zone", "from_zone"].map(|argument| refused(args, argument, |name| Ok(zone(name)?)));
    let dates = ["date", "from", "to"].map(|argument| refused(args, argument, |date| Ok(Moment::read(date)?)));
    zones.into_iter().chain([refused(args, "format", check_format)]).chain(dates).flatten().collect()
}

fn place<'a>(args: Args<'a>, key: &str) -> Outcome<Option<Place<'a>>> {
    args.option(key)?.map(|name| Ok(Place { zone: zone(name)?, choice: args.option("if_ambiguous")? })).transpose()
}

/// The date under `key`, in the step's `zone` if it has one.
fn date(args: Args<'_>, key: &str) -> Outcome<Moment> {
    Ok(Moment::read(args.text(key)?)?.at(place(args, "zone")?.as_ref())?)
}

fn unit(args: Args<'_>) -> Outcome<Unit> {
    let word = args.text("unit")?;
    let found = UNITS.into_iter().find(|(known, _)| *known == word);
    found.map(|(_, unit)| unit).ok_or_else(|| BuiltinError::NoChoice("unit", word.into()))
}

fn check_format(format: &str) -> Outcome {
    if format.len() > LONGEST_FORMAT {
        return Err(DateError::LongFormat(LONGEST_FORMAT).into());
    }
    if !format.contains('%') {
        return Err(DateError::NoDirective(quoted(format)).into());
    }
    let sample = Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC);
    Ok(strtime::format(format, &sample).map_err(|error| DateError::BadFormat(quoted(format), error))?.into())
}

fn now(args: Args<'_>) -> Outcome<Errand> {
    let zone = args.option("zone")?.map(str::to_owned);
    Ok(Errand::Local(Local::ReadClock(Box::new(move |ms| {
        let place = zone.as_deref().map(moment::zone).transpose()?.map(|zone| Place { zone, choice: None });
        let timestamp = Timestamp::from_second((ms / 1000) as i64).map_err(out_of_range)?;
        Ok(Moment::Instant(timestamp.to_zoned_datetime(TimeZone::UTC)).at(place.as_ref())?.text().into())
    }))))
}

fn parse(args: Args<'_>) -> Outcome {
    let Some(format) = args.option("format")? else { return Ok(date(args, "text")?.text().into()) };
    check_format(format)?;
    Ok(Moment::read_as(args.text("text")?, format)?.at(place(args, "zone")?.as_ref())?.text().into())
}

fn format(args: Args<'_>) -> Outcome {
    let format = args.text("format")?;
    check_format(format)?;
    let written = match date(args, "date")? {
        Moment::Instant(instant) => strtime::format(format, &instant),
        // Asked for an instant or an offset, the library refuses, as it should.
        local => strtime::format(format, local.clock()),
    };
    Ok(written.map_err(|_| DateError::FormatNeedsZone)?.into())
}

fn convert(args: Args<'_>) -> Outcome {
    let given = args.text("date")?;
    match Moment::read(given)?.at(place(args, "from_zone")?.as_ref())? {
        instant @ Moment::Instant(_) => Ok(instant.at(place(args, "zone")?.as_ref())?.text().into()),
        _ => Err(DateError::NoOffset(quoted(given)).into()),
    }
}

fn add(args: Args<'_>) -> Outcome {
    let amount = args.number("amount")?.as_f64().filter(|amount| amount.fract() == 0.0);
    let (amount, unit) = (amount.ok_or(DateError::Fraction)? as i64, unit(args)?);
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
            let place = Place { zone: instant.time_zone().clone(), choice: args.option("if_ambiguous")? };
            Moment::Instant(place.instant(instant.datetime().checked_add(span).map_err(out_of_range)?)?)
        }
        Moment::Instant(instant) => Moment::Instant(instant.checked_add(span).map_err(out_of_range)?),
        local => Moment::Clock(local.clock().checked_add(span).map_err(out_of_range)?),
    };
    Ok(sum.text().into())
}

fn difference(args: Args<'_>) -> Outcome {
    let unit = unit(args)?;
    let total = match (date(args, "from")?, date(args, "to")?) {
        (Moment::Instant(from), Moment::Instant(to)) => {
            let to = to.with_time_zone(from.time_zone().clone());
            from.until((unit, &to)).and_then(|span| span.total((unit, &from)))
        }
        (Moment::Instant(_), _) | (_, Moment::Instant(_)) => {
            return Err(DateError::OneOffset.into());
        }
        (from, to) => from.clock().until((unit, to.clock())).and_then(|span| span.total((unit, from.clock()))),
    };
    let total = total.map_err(out_of_range)?;
    Ok(if args.flag("whole")? || total.fract() == 0.0 { (total as i64).into() } else { total.into() })
}
