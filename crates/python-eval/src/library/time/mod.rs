//! The modules `datetime` and `zoneinfo`. The local zone is UTC.

mod delta;
mod iso;
mod methods;
mod moment;
mod strftime;
mod strptime;
mod zone;

use planwire_python_syntax::tree::Operator;

pub use self::methods::{
    DATE_FUNCTIONS, DATE_METHODS, DATETIME_FUNCTIONS, DATETIME_METHODS, TIME_FUNCTIONS, TIME_METHODS,
};
use self::{delta::Delta, moment::Moment, zone::Zone};
use crate::value::{Class, Module, Native, Res, Value, native};

pub static ZONEINFO: Module = Module {
    name: "zoneinfo",
    functions: &[],
    constant: |name| {
        [Class::ZoneInfo, Class::ZoneInfoNotFoundError].into_iter().find(|it| it.name() == name).map(Value::Class)
    },
};

pub const CLASSES: &[Native] = &[
    native("date year month day", |a| Moment::build(Class::Date, a, None)),
    native("datetime year month day hour? minute? second? microsecond? tzinfo? :fold", |a| {
        Moment::build(Class::DateTime, a, None)
    }),
    native("time hour? minute? second? microsecond? tzinfo? :fold", |a| Moment::build(Class::Time, a, None)),
    native("timedelta days? seconds? microseconds? milliseconds? minutes? hours? weeks?", Delta::build),
    native("timezone offset name?", |a| Zone::fixed_from(a).map(Value::object)),
    native("ZoneInfo key", |a| Zone::named(a.text(0)?).map(Value::object)),
];

pub const DELTA_METHODS: &[Native] =
    &[native("total_seconds _", |a| a.object::<Delta>(0)?.seconds().map(Value::Float))];

/// The name `datetime` is the class, which also has the members of its module.
pub fn class_constant(class: Class, name: &str) -> Option<Value> {
    use Class::{Date, DateTime, Time, TimeDelta, TimeZone};
    match (class, name) {
        (TimeZone, "utc") | (DateTime, "UTC") => Some(Value::object(Zone::UTC)),
        (Date | DateTime | Time, "min" | "max") => Some(Value::object(Moment::extreme(class, name == "max"))),
        (DateTime, _) => {
            [Date, DateTime, Time, TimeDelta, TimeZone].into_iter().find(|it| it.name() == name).map(Value::Class)
        }
        _ => None,
    }
}

/// `None` unless the operands are times or durations that have the operator.
pub fn operate(left: &Value, operator: Operator, right: &Value) -> Option<Res> {
    fn moment(value: &Value) -> Option<&Moment> {
        value.downcast::<Moment>().filter(|it| it.class != Class::Time)
    }
    Some(match (moment(left), left.downcast::<Delta>(), operator, moment(right), right.downcast::<Delta>()) {
        (Some(moment), _, Operator::Add, _, Some(delta)) | (_, Some(delta), Operator::Add, Some(moment), _) => {
            moment.moved(*delta, 1).map(Value::object)
        }
        (Some(moment), _, Operator::Subtract, _, Some(delta)) => moment.moved(*delta, -1).map(Value::object),
        (Some(later), _, Operator::Subtract, Some(earlier), _) if later.class == earlier.class => {
            later.since(earlier, "subtract").and_then(Delta::value)
        }
        (_, Some(delta), ..) => return delta.operate(operator, right),
        (_, _, Operator::Multiply, _, Some(delta)) => return delta.operate(operator, left),
        _ => return None,
    })
}

/// The last part of a `datetime` or a `time` is its fold, which only a keyword can give.
pub fn restore(class: Class, parts: &[Value]) -> Res {
    let (fold, values) = parts.split_last().unwrap_or((&Value::None, &[]));
    super::call_with(&Value::Class(class), values, &[("fold".into(), fold.clone())])
}

impl Moment {
    fn formatted(&self, format: &str) -> Res<String> {
        strftime::strftime(self, format)
    }
}
