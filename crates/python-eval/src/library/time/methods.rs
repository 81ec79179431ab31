//! The methods of `date`, `time` and `datetime`, and the functions of those classes.

use super::{
    delta::{DAY, Delta, SECOND},
    iso,
    moment::Moment,
    strftime::strftime,
    strptime::strptime,
    zone::Zone,
};
use crate::{
    meter::now_ms,
    value::{Args, Class, List, Native, Res, Value, native},
};

/// That of 1 January 1970.
const EPOCH_ORDINAL: i128 = 719_163;

const STRFTIME: Native = native("strftime _ format", |a| strftime(this(a)?, a.text(1)?).map(Value::from));

pub const DATE_METHODS: &[Native] = &[
    STRFTIME,
    native("isoformat _", |a| this(a)?.as_class(Class::Date)?.iso("", "auto").map(Value::from)),
    native("replace _ year? month? day?", replace),
    native("weekday _", |a| Ok(Value::Int(this(a)?.wall.weekday().to_monday_zero_offset().into()))),
    native("isoweekday _", |a| Ok(Value::Int(this(a)?.wall.weekday().to_monday_one_offset().into()))),
    native("isocalendar _", |a| {
        let it = this(a)?.wall.iso_week_date();
        let fields = [it.year().into(), it.week().into(), it.weekday().to_monday_one_offset().into()];
        Ok(Value::Tuple(List::iso_week(Vec::from(fields.map(Value::Int)).into())))
    }),
    native("toordinal _", |a| Ok(Value::Int((this(a)?.wall_micros().div_euclid(DAY) + EPOCH_ORDINAL) as i64))),
    native("ctime _", |a| strftime(this(a)?, "%a %b %e %T %4Y").map(Value::from)),
];

pub const TIME_METHODS: &[Native] = &[
    STRFTIME,
    native("isoformat _ timespec?", |a| this(a)?.iso("", a.text_or(1, "auto")?).map(Value::from)),
    native("replace _ hour? minute? second? microsecond? tzinfo? :fold", replace),
];

pub const DATETIME_METHODS: &[Native] = &[
    native("isoformat _ sep? timespec?", |a| match a.text_or(1, "T")? {
        between if between.chars().count() == 1 => this(a)?.iso(between, a.text_or(2, "auto")?).map(Value::from),
        _ => a.wrong(1, "a unicode character"),
    }),
    native("replace _ year? month? day? hour? minute? second? microsecond? tzinfo? :fold", replace),
    native("date _", |a| this(a)?.as_class(Class::Date).map(Value::object)),
    native("time _", |a| this(a)?.as_class(Class::Time).map(Value::object)),
    native("timestamp _", |a| match this(a)? {
        it if it.zone.is_some() => Delta(it.instant()).seconds().map(Value::Float),
        it => {
            local(it).map(|micros| (micros.div_euclid(SECOND) as f64 + micros.rem_euclid(SECOND) as f64 / 1e6).into())
        }
    }),
    native("astimezone _ tz?", |a| {
        match (this(a)?, Zone::given(&a[1])?.unwrap_or(Zone::Fixed(0, Some("UTC".into())))) {
            (it, zone) if it.zone.as_ref() == Some(&zone) => Ok(a[0].clone()),
            (it, zone) => {
                Moment::at(if it.zone.is_some() { it.instant() } else { local(it)? }, Some(zone)).map(Value::object)
            }
        }
    }),
    native("utcoffset _", |a| {
        this(a)?.offset().map_or(Ok(Value::None), |seconds| Delta::value(i128::from(seconds) * SECOND))
    }),
    native("tzname _", |a| {
        this(a).map(|it| it.zone.as_ref().map(|zone| zone.abbreviation(it.wall, it.is_later)).into())
    }),
];

pub static DATE_FUNCTIONS: &[Native] = &[
    native("today", |_| now(None)?.as_class(Class::Date).map(Value::object)),
    native("fromisoformat _", |a| iso::parse(Class::Date, a.text(0)?)),
    native("fromtimestamp _", |a| from_timestamp(&a[0], None, f64::floor)?.as_class(Class::Date).map(Value::object)),
    native("fromordinal _", |a| from_ordinal(a)?.as_class(Class::Date).map(Value::object)),
    native("fromisocalendar year week day", |a| from_week(Class::Date, a)),
];

pub static TIME_FUNCTIONS: &[Native] = &[native("fromisoformat _", |a| iso::parse(Class::Time, a.text(0)?))];

pub static DATETIME_FUNCTIONS: &[Native] = &[
    native("now tz?", |a| now(Zone::given(&a[0])?).map(Value::object)),
    native("utcnow", |_| now(None).map(Value::object)),
    native("today", |_| now(None).map(Value::object)),
    native("fromisoformat _", |a| iso::parse(Class::DateTime, a.text(0)?)),
    native("strptime _ _", |a| strptime(a.text(0)?, a.text(1)?).map(Value::object)),
    native("fromtimestamp timestamp tz?", |a| {
        from_timestamp(&a[0], Zone::given(&a[1])?, f64::round_ties_even).map(Value::object)
    }),
    native("utcfromtimestamp _", |a| from_timestamp(&a[0], None, f64::round_ties_even).map(Value::object)),
    native("fromordinal _", |a| from_ordinal(a).map(Value::object)),
    native("fromisocalendar year week day", |a| from_week(Class::DateTime, a)),
    native("combine date time tzinfo?", |a| {
        let (date, time) = (this(a)?, a.object::<Moment>(1)?);
        if date.class == Class::Time || time.class != Class::Time {
            return raise!(TypeError, "combine() takes a datetime.date and a datetime.time");
        }
        let zone = a.get(2).map_or(Ok(time.zone.clone()), Zone::given)?;
        let wall = date.wall.date().to_datetime(time.wall.time());
        Ok(Value::object(Moment { class: Class::DateTime, wall, zone, is_later: time.is_later }))
    }),
];

fn this<'a>(a: &Args<'a>) -> Res<&'a Moment> {
    a.object(0)
}

fn replace(a: &Args<'_>) -> Res {
    Moment::build(this(a)?.class, a, Some(this(a)?))
}

/// The instant of a time with no zone. CPython looks a day to each side of it, which fails at the ends of the calendar.
fn local(moment: &Moment) -> Res<i128> {
    match moment.fields() {
        [1, 1, 1, ..] | [9999, 12, 31, ..] => {
            unsupported!("The first and the last day of the calendar have no timestamp.")
        }
        _ => Ok(moment.instant()),
    }
}

fn now(zone: Option<Zone>) -> Res<Moment> {
    Moment::at(i128::from(now_ms()?) * 1000, zone)
}

fn from_timestamp(seconds: &Value, zone: Option<Zone>, round: fn(f64) -> f64) -> Res<Moment> {
    let (whole, micros) = match seconds {
        Value::Float(float) => (Value::whole(float.trunc())?.int()?, round(float.fract() * 1e6) as i128),
        other => (other.int()?, 0),
    };
    let moment = Moment::at(i128::from(whole) * SECOND + micros, zone);
    moment.or_else(|fault| {
        let year = 1970 + whole.div_euclid(31_556_952);
        if fault.is(Class::OverflowError) { raise!(ValueError, "year {year} is out of range") } else { Err(fault) }
    })
}

fn from_ordinal(a: &Args<'_>) -> Res<Moment> {
    match a[0].int()? {
        ordinal @ 1..=3_652_059 => Moment::at((i128::from(ordinal) - EPOCH_ORDINAL) * DAY, None),
        _ => raise!(ValueError, "ordinal must be in 1..3652059"),
    }
}

fn from_week(class: Class, a: &Args<'_>) -> Res {
    match iso::week_date(a[0].int()?, a[1].int()?, a[2].int()?) {
        Some([year, month, day]) => Moment::new(class, [year, month, day, 0, 0, 0, 0], None).map(Value::object),
        None => raise!(ValueError, "Invalid year, week or weekday"),
    }
}
