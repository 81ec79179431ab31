//! Python's classes, as far as they are told apart, and the groups of them that an operation takes.

use Sort::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Int,
    Float,
    /// An integer or a float.
    Number,
    /// The same, where a schema says `number`, so that the schemas which are made from it may too.
    Declared,
    Text,
    Bytes,
    List,
    Tuple,
    /// Frozen or not.
    Set,
    /// The keys, values or items of a dict.
    View,
    /// A generator or an iterator.
    Stream,
    Dict,
    Counter,
    DefaultDict,
    Date,
    DateTime,
    Time,
    Duration,
    Zone,
    Match,
    Pattern,
    Buffer,
    Exception,
    Function,
}

/// In the order of [`Sort`]: its name in tables and in a schema's `format`, its phrase, and its type in JSON.
const ROWS: [(Sort, &str, &str, &str); 25] = [
    (Bool, "bool", "a boolean", "boolean"),
    (Int, "int", "an integer", "integer"),
    // JSON does not tell 2.0 from 2, so an argument that wants an integer must not refuse these two.
    (Float, "float", "a float", ""),
    (Number, "number", "a number", ""),
    (Declared, "number", "a number", "number"),
    (Text, "str", "text", "string"),
    (Bytes, "bytes", "bytes", ""),
    (List, "list", "a list", "array"),
    (Tuple, "tuple", "a tuple", "array"),
    (Set, "set", "a set", "array"),
    (View, "view", "a view of a dict", "array"),
    (Stream, "iterator", "an iterator", "array"),
    (Dict, "dict", "an object", "object"),
    (Counter, "Counter", "a `Counter`", "object"),
    (DefaultDict, "defaultdict", "a `defaultdict`", "object"),
    (Date, "date", "a date", "string"),
    (DateTime, "datetime", "a datetime", "string"),
    (Time, "time", "a time of day", "string"),
    (Duration, "timedelta", "a timedelta", ""),
    (Zone, "timezone", "a time zone", ""),
    (Match, "match", "a match", ""),
    (Pattern, "pattern", "a pattern", ""),
    (Buffer, "StringIO", "a `StringIO`", ""),
    (Exception, "exception", "an error", ""),
    (Function, "function", "a function", ""),
];

impl Sort {
    pub fn named(name: &str) -> Option<Self> {
        ROWS.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        ROWS[self as usize].1
    }

    pub fn phrase(self) -> &'static str {
        ROWS[self as usize].2
    }

    /// Empty where it is not to be said.
    pub fn json_type(self) -> &'static str {
        ROWS[self as usize].3
    }

    pub fn is_number(self) -> bool {
        NUMBER.takes(self)
    }

    pub fn is_dict(self) -> bool {
        DICT.takes(self)
    }

    pub fn is_collection(self) -> bool {
        matches!(self.json_type(), "array" | "object")
    }

    /// Values of different families are never equal, and have no order.
    pub fn family(self) -> Self {
        match self {
            View => Set,
            _ if self.is_number() => Number,
            _ if self.is_dict() => Dict,
            _ => self,
        }
    }
}

/// What an operation takes, and its phrase.
#[derive(Clone, Copy)]
pub struct Wanted(pub &'static [Sort], pub &'static str);

impl Wanted {
    pub fn takes(self, sort: Sort) -> bool {
        self.0.contains(&sort)
    }
}

pub const TEXT: Wanted = Wanted(&[Text], "text");
pub const BYTES: Wanted = Wanted(&[Bytes], "bytes");
pub const TEXT_OR_BYTES: Wanted = Wanted(&[Text, Bytes], "text");
pub const INTEGER: Wanted = Wanted(&[Int, Bool, Number, Declared], "an integer");
pub const NUMBER: Wanted = Wanted(&[Int, Bool, Float, Number, Declared], "a number");
pub const SIGNED: Wanted = Wanted(&[Int, Bool, Float, Number, Declared, Duration, Counter], "a number");
pub const NUMBER_OR_TEXT: Wanted = Wanted(&[Int, Bool, Float, Number, Declared, Text, Bytes], "a number or text");
pub const DICT: Wanted = Wanted(&[Dict, Counter, DefaultDict], "a dict");
pub const MOMENT: Wanted = Wanted(&[Date, DateTime, Time], "a date");
pub const SIZED: Wanted =
    Wanted(&[List, Text, Bytes, Tuple, Set, View, Dict, Counter, DefaultDict], "a list, text, a dict or a set");
pub const ITERABLE: Wanted =
    Wanted(&[List, Text, Bytes, Tuple, Set, View, Stream, Dict, Counter, DefaultDict, Buffer], "a list of items");
pub const ORDERED: Wanted = Wanted(
    &[Int, Bool, Float, Number, Declared, Text, Bytes, List, Tuple, Set, View, Counter, Date, DateTime, Time, Duration],
    "values that have an order, such as numbers or text",
);
