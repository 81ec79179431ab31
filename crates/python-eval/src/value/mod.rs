//! Python's values, and what all of them can do: be compared, hashed, iterated over and written out.

mod class;
mod compare;
mod cycles;
mod fault;
mod function;
mod items;
mod iterate;
mod native;
mod number;
mod repr;
mod table;
mod text;

use std::{any::Any, cmp::Ordering, ops::Deref, rc::Rc};

pub use self::{
    class::Class,
    cycles::{break_cycles, has_changed_kept},
    fault::{Cause, Exception, Fault},
    function::{Definition, Frame, Function},
    items::{Items, List},
    iterate::{Iter, Lazy, Range, View},
    native::{Args, Keywords, Native, native},
    number::{Big, float_repr},
    repr::{escape_beyond_ascii, is_printable},
    table::{Dict, Table},
    text::{Text, push},
};
use crate::meter::Held;

pub type Res<T = Value> = Result<T, Fault>;

#[derive(Clone, Default)]
pub enum Value {
    /// Marks a variable with no value, an argument that was left out, or a deleted key. A program never sees it.
    Absent,
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Class(Class),
    Native(&'static Native),
    Module(&'static Module),
    /// Never one that `Int` can hold.
    Big(Rc<Big>),
    Text(Text),
    /// A character for each byte, so that it shares the operations of text.
    Bytes(Rc<Text>),
    List(Rc<List>),
    Tuple(Rc<List>),
    Dict(Rc<Dict>),
    /// Its members are the keys.
    Set(Rc<Dict>),
    View(View, Rc<Dict>),
    Range(Rc<Range>),
    Lazy(Rc<Lazy>),
    Function(Rc<Function>),
    /// With a list of its one receiver.
    Method(&'static Native, Rc<List>),
    Exception(Rc<Exception>),
    Object(Rc<Instance<dyn Object>>),
}

pub struct Module {
    pub name: &'static str,
    pub functions: &'static [Native],
    pub constant: fn(&str) -> Option<Value>,
}

/// An object whose memory is counted.
pub struct Instance<T: ?Sized> {
    _held: Held,
    object: T,
}

impl<T: ?Sized> Deref for Instance<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object
    }
}

/// A value of a class that a module brings.
pub trait Object: Any {
    fn class(&self) -> Class;

    fn repr(&self) -> Res<String> {
        unsupported!("A `{}` cannot be written as text.", self.class().name())
    }

    fn str(&self) -> Res<String> {
        self.repr()
    }

    /// What a format that is not empty makes of it.
    fn format(&self, _format: &str) -> Option<Res<String>> {
        None
    }

    fn item(&self, _index: &Value) -> Option<Res> {
        None
    }

    fn attribute(&self, _name: &str) -> Res<Option<Value>> {
        Ok(None)
    }

    /// Objects with the same key are equal. One with none equals only itself.
    fn key(&self) -> Option<(Class, i128)> {
        None
    }

    fn order(&self, _other: &Value) -> Res<Option<Ordering>> {
        Ok(None)
    }

    fn is_true(&self) -> bool {
        true
    }

    fn iterator(&self) -> Option<Value> {
        None
    }

    /// The arguments from which its module makes it again in another job.
    fn parts(&self) -> Option<Vec<Value>> {
        None
    }

    /// The text that a tool gets, if it is data.
    fn plain(&self) -> Option<String> {
        None
    }
}

impl Value {
    pub fn list(items: impl Into<Items>) -> Self {
        Self::List(List::new(items.into()))
    }

    pub fn tuple(items: impl Into<Items>) -> Self {
        Self::Tuple(List::new(items.into()))
    }

    pub fn pair(first: impl Into<Self>, second: impl Into<Self>) -> Self {
        Self::tuple(vec![first.into(), second.into()])
    }

    pub fn bytes(bytes: &[u8]) -> Self {
        Self::Bytes(Rc::new(bytes.iter().copied().map(char::from).collect::<String>().into()))
    }

    pub fn object(object: impl Object) -> Self {
        Self::Object(Rc::new(Instance { _held: Held::new(size_of_val(&object) + 48), object }))
    }

    /// A dict or a set, by its class.
    pub fn keyed(class: Class, table: Table) -> Self {
        let dict = Rc::new(Dict::new(class, table));
        if matches!(class, Class::Set | Class::FrozenSet) { Self::Set(dict) } else { Self::Dict(dict) }
    }

    pub fn downcast<T: Object>(&self) -> Option<&T> {
        if let Self::Object(object) = self { (&object.object as &dyn Any).downcast_ref() } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn class(&self) -> Class {
        match self {
            Self::Absent | Self::None => Class::NoneType,
            Self::Bool(_) => Class::Bool,
            Self::Int(_) | Self::Big(_) => Class::Int,
            Self::Float(_) => Class::Float,
            Self::Text(_) => Class::Str,
            Self::Bytes(_) => Class::Bytes,
            Self::List(_) => Class::List,
            Self::Tuple(_) => Class::Tuple,
            Self::Dict(dict) | Self::Set(dict) => dict.class,
            Self::View(View::Keys, _) => Class::Keys,
            Self::View(View::Values, _) => Class::Values,
            Self::View(View::Items, _) => Class::Items,
            Self::Range(_) => Class::Range,
            Self::Lazy(lazy) => lazy.class,
            Self::Function(_) => Class::Function,
            Self::Native(_) | Self::Method(..) => Class::Builtin,
            Self::Class(_) => Class::Type,
            Self::Module(_) => Class::Module,
            Self::Exception(exception) => exception.class,
            Self::Object(object) => object.class(),
        }
    }

    /// The name of its class, for messages.
    pub fn kind(&self) -> &'static str {
        self.class().shown()
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        match self {
            Self::Bool(truth) => *truth,
            Self::None => false,
            Self::Int(int) => *int != 0,
            Self::Float(float) => *float != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::Object(object) => object.is_true(),
            other => other.length() != Some(0),
        }
    }

    pub fn length(&self) -> Option<u64> {
        Some(match self {
            Self::Text(text) => text.length(),
            Self::Bytes(bytes) => bytes.length(),
            Self::List(list) | Self::Tuple(list) => list.read().len(),
            Self::Dict(dict) | Self::Set(dict) | Self::View(_, dict) => dict.read().len(),
            Self::Range(range) => return Some(range.length()),
            _ => return None,
        } as u64)
    }
}

macro_rules! conversions {
    ($($type:ty => |$it:ident| $value:expr;)+) => {
        $(impl From<$type> for Value {
            #[inline]
            fn from($it: $type) -> Self {
                $value
            }
        })+
    };
}

conversions! {
    () => |_nothing| Self::None;
    bool => |truth| Self::Bool(truth);
    i64 => |int| Self::Int(int);
    usize => |count| Self::Int(count as i64);
    f64 => |float| Self::Float(float);
    &str => |text| Self::Text(text.into());
    String => |text| Self::Text(text.into());
    char => |letter| Self::from(&*letter.encode_utf8(&mut [0; 4]));
    Text => |text| Self::Text(text);
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}
