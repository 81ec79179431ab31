//! Reading the objects of a document into types. A faulty key is left out of its type and named by a [`KeyFault`]. The
//! JSON stays as it was written, so nothing is lost.

use std::{
    num::{NonZeroU32, NonZeroU64, NonZeroUsize},
    ops::Deref,
};

use planwire_value::{Path, schema::excerpt};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Number, Value, json};

/// Declares an object of the format. From each field follow its reading, its place in `KEYS` and its JSON Schema, whose
/// description is the field's comment. `= "…"` says what it should be, where its type's own words will not do.
macro_rules! keys {
    (
        $strictness:ident $(and $conflict:path)?,
        $(#[$meta:meta])*
        pub struct $name:ident { $($(#[$about:meta])* $key:ident: $type:ty $(= $wanted:literal)?,)* }
    ) => {
        #[derive(Debug, Clone, PartialEq, schemars::JsonSchema)]
        $(#[$meta])*
        pub struct $name { $($(#[$about])* pub $key: $type,)* }

        impl $name {
            pub const KEYS: &[&str] = &[$(stringify!($key)),*];
        }

        impl $crate::keys::Read for $name {
            fn read(place: &$crate::keys::Place<'_>, faults: &mut Vec<$crate::keys::KeyFault>) -> Option<Self> {
                place.object(Self::KEYS, $crate::keys::Strictness::$strictness, faults, |faults| {
                    $(let $key = <$type>::read_key(place, stringify!($key), None$(.or(Some($wanted)))?, faults);)*
                    let read = Self { $($key: $key?,)* };
                    $(faults.extend($conflict(&read).map(|problem| place.fault($crate::keys::Problem::Other(problem.into()))));)?
                    Some(read)
                })
            }
        }
    };
}

/// Reads each type as serde does, and says what it should be otherwise.
macro_rules! plain {
    ($($type:ty: $wanted:expr,)*) => {$(
        impl $crate::keys::Read for $type {
            fn read(place: &$crate::keys::Place<'_>, faults: &mut Vec<$crate::keys::KeyFault>) -> Option<Self> {
                place.expect(place.plain(), $wanted, faults)
            }
        }
    )*};
}

pub(crate) use {keys, plain};

#[derive(Debug, Clone, PartialEq)]
pub struct KeyFault {
    pub at: Path,
    pub problem: Problem,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Problem {
    /// `given` is an excerpt of the value, or `missing`.
    ShouldBe {
        wanted: String,
        given: String,
    },
    /// The object that it is in has only these keys.
    Stray {
        takes: &'static [&'static str],
    },
    Other(String),
}

impl KeyFault {
    /// What follows the place's name in a sentence.
    pub fn predicate(&self) -> String {
        match &self.problem {
            Problem::ShouldBe { wanted, given } => format!("should be {wanted}, but is {given}"),
            Problem::Stray { takes } => {
                format!("means nothing. `{}` takes `{}`", self.at.parent().unwrap_or_default(), takes.join("`, `"))
            }
            Problem::Other(problem) => problem.clone(),
        }
    }
}

/// What is well formed of an object, and a fault for each other part, seen from that object.
#[derive(Debug, Clone, Default, PartialEq, JsonSchema)]
#[schemars(transparent, inline, description = "")]
pub struct Parsed<T> {
    keys: T,
    #[schemars(skip)]
    pub faults: Vec<KeyFault>,
}

impl<T: Read + Default> Parsed<T> {
    pub fn of(value: &Value) -> Self {
        let mut faults = Vec::new();
        Self { keys: T::read(&Place::of(value), &mut faults).unwrap_or_default(), faults }
    }
}

impl<T> Parsed<T> {
    pub fn fault_in(&self, key: &str) -> Option<&KeyFault> {
        self.faults.iter().find(|fault| fault.at.is_under(key))
    }
}

impl<T> Deref for Parsed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.keys
    }
}

pub trait Read: Sized {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self>;

    fn read_key(object: &Place<'_>, key: &str, wanted: Option<&str>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        Self::read(&object.child(key, wanted), faults)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strictness {
    /// One fault or unknown key spoils the whole object, and only the first is named.
    Whole,
    /// An unknown key is a fault unless it begins with `x-`, since a misspelt one must not pass for an absent one.
    Closed,
    Open,
}

pub struct Place<'a> {
    pub(crate) at: Path,
    pub(crate) value: &'a Value,
    wanted: Option<&'a str>,
}

impl<'a> Place<'a> {
    pub(crate) fn of(value: &'a Value) -> Self {
        Self { at: Path::default(), value, wanted: None }
    }

    pub(crate) fn child<'c>(&'c self, key: &str, wanted: Option<&'c str>) -> Place<'c> {
        Place { at: self.at.join(key), value: &self.value[key], wanted }
    }

    pub(crate) fn fault(&self, problem: Problem) -> KeyFault {
        KeyFault { at: self.at.clone(), problem }
    }

    /// `read`, and a fault if that is `None`.
    pub(crate) fn expect<T>(&self, read: Option<T>, wanted: &str, faults: &mut Vec<KeyFault>) -> Option<T> {
        if read.is_none() {
            let given = if self.value.is_null() { "missing".to_owned() } else { excerpt(self.value) };
            faults.push(self.fault(Problem::ShouldBe { wanted: self.wanted.unwrap_or(wanted).to_owned(), given }));
        }
        read
    }

    /// Serde would also take `{"word": null}` for a word.
    pub(crate) fn plain<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(self.value).ok().filter(|_| !self.value.is_object())
    }

    pub(crate) fn object<T>(
        &self,
        takes: &'static [&'static str],
        strictness: Strictness,
        faults: &mut Vec<KeyFault>,
        read: impl FnOnce(&mut Vec<KeyFault>) -> Option<T>,
    ) -> Option<T> {
        let (before, is_whole) = (faults.len(), strictness == Strictness::Whole);
        let Some(fields) = self.value.as_object() else {
            let keys = if is_whole { format!(" with `{}`", takes.join("`, `")) } else { String::new() };
            return self.expect(None, &format!("an object{keys}"), faults);
        };
        if strictness != Strictness::Open {
            let strays =
                fields.keys().filter(|key| !takes.contains(&key.as_str()) && (is_whole || !key.starts_with("x-")));
            faults.extend(strays.map(|key| self.child(key, None).fault(Problem::Stray { takes })));
        }
        let read = read(faults);
        if is_whole && faults.len() > before {
            faults.truncate(before + 1);
            return None;
        }
        read
    }
}

plain! {
    String: "text",
    bool: "true or false",
    Number: "a number",
    u64: "a whole number, 0 or more",
    NonZeroU32: "a whole number above 0",
    NonZeroU64: "a whole number above 0",
    NonZeroUsize: "a whole number above 0",
}

/// A key that is `null` counts as absent, and so does a faulty one.
impl<T: Read> Read for Option<T> {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        Some(if place.value.is_null() { None } else { T::read(place, faults) })
    }

    fn read_key(object: &Place<'_>, key: &str, wanted: Option<&str>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        Some(if object.value[key].is_null() { None } else { T::read_key(object, key, wanted, faults) })
    }
}

/// The entries that are well formed.
impl<T: Read> Read for Vec<T> {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        let entries = place.expect(place.value.as_array(), "a list", faults)?.iter().enumerate();
        let places = entries.map(|(index, value)| Place { at: place.at.join(index), value, wanted: None });
        Some(places.filter_map(|place| Option::read(&place, faults).flatten()).collect())
    }
}

impl Read for Map<String, Value> {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        place.expect(place.value.as_object().cloned(), "an object", faults)
    }
}

impl<T: Read + Default> Read for Box<Parsed<T>> {
    fn read(place: &Place<'_>, _: &mut Vec<KeyFault>) -> Option<Self> {
        Some(Box::new(Parsed::of(place.value)))
    }
}

/// A key whose value may be large, and so is read where it stands in the JSON and not copied.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct InPlace;

impl Read for InPlace {
    fn read(_: &Place<'_>, _: &mut Vec<KeyFault>) -> Option<Self> {
        Some(Self)
    }

    fn read_key(_: &Place<'_>, _: &str, _: Option<&str>, _: &mut Vec<KeyFault>) -> Option<Self> {
        Some(Self)
    }
}

/// A JSON Schema. A `$ref` points into it, or to `planwire:definitions/NAME`.
#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "schemas are read in place")]
pub(crate) enum Type {
    Keywords(Map<String, Value>),
    AnyOrNone(bool),
}

/// Allows one of these keys at most. As everywhere in a document, `null` counts as absent.
pub(crate) fn at_most_one(keys: &[&str]) -> impl FnMut(&mut schemars::Schema) + use<> {
    let present = json!({"not": {"type": "null"}});
    let pairs = keys.iter().enumerate().flat_map(|(index, one)| keys[..index].iter().map(move |other| (*other, *one)));
    let both: Vec<Value> = pairs
        .map(|(one, other)| json!({"required": [one, other], "properties": {one: present, other: present}}))
        .collect();
    move |schema| _ = schema.insert("not".to_owned(), json!({"type": "object", "anyOf": both}))
}
