//! Operators, built-in functions, methods and modules.

mod access;
mod arithmetic;
mod base64;
mod builtins;
mod bytes;
mod construct;
mod csv;
mod dicts;
mod format;
mod iterators;
mod json;
mod lists;
mod math;
mod numbers;
mod operators;
mod re;
mod sets;
mod slices;
mod sort;
mod string_io;
mod text;
mod time;

use std::{ptr, rc::Rc};

pub use self::{
    access::{attribute, delete_item, item, set_item},
    arithmetic::unary,
    dicts::fill,
    format::{converted, format},
    json::json_key,
    operators::{binary, in_place},
    re::begin_job,
    sets::set_of,
    slices::{set_slice, slice},
};
use crate::{
    meter::{LEVEL, charge, descend},
    value::{Class, Exception, Keywords, List, Module, Native, Res, Value},
};

static MODULES: &[&Module] = &[
    &base64::MODULE,
    &COLLECTIONS,
    &csv::MODULE,
    &string_io::MODULE,
    &json::MODULE,
    &math::MODULE,
    &re::MODULE,
    &time::ZONEINFO,
];

static COLLECTIONS: Module = Module {
    name: "collections",
    functions: &[],
    constant: |name| {
        [Class::Counter, Class::DefaultDict, Class::OrderedDict]
            .into_iter()
            .find(|it| it.name() == name)
            .map(Value::Class)
    },
};

/// The classes that are there by their own names, beside most exceptions.
const GLOBAL_CLASSES: &[Class] = {
    use Class::*;
    &[
        Bool,
        Bytes,
        Counter,
        Date,
        DateTime,
        DefaultDict,
        Dict,
        Enumerate,
        Filter,
        Float,
        FrozenSet,
        Int,
        List,
        Map,
        OrderedDict,
        Range,
        Set,
        Str,
        TimeDelta,
        TimeZone,
        Tuple,
        Type,
        Zip,
        ZoneInfo,
    ]
};

fn named(natives: &'static [Native], name: &str) -> Option<&'static Native> {
    natives.iter().find(|native| native.name == name)
}

/// What a name means if the program has not assigned it.
pub fn global(name: &str) -> Option<Value> {
    let class = || GLOBAL_CLASSES.iter().copied().find(|class| class.name() == name);
    let error = || Class::named(name).filter(|class| class.is_a(Class::BaseException));
    match name {
        "true" | "false" => Some(Value::Bool(name == "true")),
        "null" => Some(Value::None),
        _ => (named(builtins::FUNCTIONS, name).or_else(|| named(iterators::FUNCTIONS, name)).map(Value::Native))
            .or_else(|| class().or_else(error).map(Value::Class))
            .or_else(|| MODULES.iter().find(|module| module.name == name).map(|module| Value::Module(module))),
    }
}

fn member(module: &Module, name: &str) -> Option<Value> {
    named(module.functions, name).map(Value::Native).or_else(|| (module.constant)(name))
}

/// What a dotted path stands for.
pub fn imported(path: &str) -> Res {
    let mut names = path.split('.');
    let root = names.next().and_then(global);
    let found = root.and_then(|root| names.try_fold(root, |owner, name| attribute(&owner, &name.into()).ok()));
    found.map_or_else(|| unsupported!("`{path}` is not available."), Ok)
}

/// The path of a module, or of a function of the library.
pub fn path_of(value: &Value) -> Option<String> {
    let native = match value {
        Value::Module(module) => return Some(module.name.to_owned()),
        Value::Native(native) => *native,
        _ => return None,
    };
    let of_modules = MODULES.iter().map(|module| (module.name, module.functions));
    let mut owners = of_modules.chain(Class::ALL.iter().map(|class| (class.shown(), class_functions(*class))));
    let owner = owners.find(|(_, functions)| functions.iter().any(|it| ptr::eq(it, native)));
    Some(owner.map_or_else(|| native.name.to_owned(), |(owner, _)| format!("{owner}.{}", native.name)))
}

fn own_methods(class: Class) -> &'static [&'static [Native]] {
    match class {
        Class::Str => &[
            text::characters::METHODS,
            text::split::METHODS,
            text::search::METHODS,
            text::layout::METHODS,
            text::METHODS,
            format::METHODS,
            bytes::TEXT_METHODS,
        ],
        Class::Bytes => &[bytes::METHODS],
        Class::List => &[lists::CHANGING, lists::READING],
        Class::Tuple => &[lists::READING],
        Class::Dict => &[dicts::METHODS],
        Class::Counter => &[dicts::COUNTER_METHODS],
        Class::OrderedDict => &[dicts::ORDERED_METHODS],
        Class::Set => &[sets::CHANGING, sets::READING],
        Class::FrozenSet => &[sets::READING],
        Class::Int => &[numbers::INT_METHODS],
        Class::Float => &[numbers::FLOAT_METHODS],
        Class::Date => &[time::DATE_METHODS],
        Class::DateTime => &[time::DATETIME_METHODS],
        Class::Time => &[time::TIME_METHODS],
        Class::TimeDelta => &[time::DELTA_METHODS],
        Class::Pattern => &[re::PATTERN_METHODS],
        Class::Match => &[re::MATCH_METHODS],
        Class::StringIo => &[string_io::METHODS],
        Class::Writer => &[csv::METHODS],
        Class::DictWriter => &[csv::METHODS, csv::DICT_METHODS],
        _ => &[],
    }
}

pub fn method(class: Class, name: &str) -> Option<&'static Native> {
    own_methods(class).iter().find_map(|methods| named(methods, name)).or_else(|| method(class.parent()?, name))
}

/// Those that are called on the class itself.
fn class_functions(class: Class) -> &'static [Native] {
    match class {
        Class::Dict => dicts::CLASS_FUNCTIONS,
        Class::OrderedDict => dicts::ORDERED_CLASS_FUNCTIONS,
        Class::Str => text::CLASS_FUNCTIONS,
        Class::Bytes => bytes::CLASS_FUNCTIONS,
        Class::Date => time::DATE_FUNCTIONS,
        Class::DateTime => time::DATETIME_FUNCTIONS,
        Class::Time => time::TIME_FUNCTIONS,
        _ => &[],
    }
}

fn class_attribute(class: Class, name: &str) -> Option<Value> {
    (named(class_functions(class), name).map(Value::Native))
        .or_else(|| time::class_constant(class, name))
        .or_else(|| Some(bound(method(class, name)?, &Value::Class(class))))
}

/// If the receiver is a class, as in `str.lower`, the first argument takes its place.
pub fn bound(method: &'static Native, receiver: &Value) -> Value {
    Value::Method(method, List::new(vec![receiver.clone()].into()))
}

fn constructor(class: Class) -> Option<&'static Native> {
    let name = class.name();
    [construct::CLASSES, iterators::CLASSES, time::CLASSES, string_io::CLASSES]
        .into_iter()
        .find_map(|all| named(all, name))
}

/// Makes an object again from its parts.
pub fn restore(class: Class, parts: &[Value]) -> Res {
    match class {
        Class::DateTime | Class::Time => time::restore(class, parts),
        Class::Pattern | Class::Match => re::restore(class, parts),
        Class::StringIo => string_io::restore(parts),
        Class::IsoCalendarDate => Ok(Value::Tuple(List::iso_week(parts.to_vec().into()))),
        _ => call(&Value::Class(class), parts),
    }
}

fn call(function: &Value, values: &[Value]) -> Res {
    let _descent = descend(2 * LEVEL)?;
    call_with(function, values, &[])
}

#[inline]
pub fn call_with(function: &Value, values: &[Value], keywords: &Keywords) -> Res {
    match function {
        Value::Native(native) => native.call(values, keywords),
        Value::Function(function) => function.call(values, keywords),
        Value::Class(class) => instantiate(*class, values, keywords),
        Value::Method(method, receiver) => {
            let mut all = receiver.read().clone();
            match (all.first(), values.first()) {
                (Some(Value::Class(class)), Some(first)) if first.class().is_a(*class) => method.call(values, keywords),
                (Some(Value::Class(class)), _) => {
                    raise!(TypeError, "descriptor '{}' requires a '{}' object", method.name, class.shown())
                }
                _ => all.extend(values).and_then(|()| method.call(&all, keywords)),
            }
        }
        other => raise!(TypeError, "'{}' object is not callable", other.kind()),
    }
}

fn instantiate(class: Class, values: &[Value], keywords: &Keywords) -> Res {
    charge(6)?;
    match constructor(class) {
        Some(constructor) => constructor.call(values, keywords),
        None if matches!(class, Class::JSONDecodeError | Class::UnicodeDecodeError | Class::UnicodeEncodeError)
            || (class.is_a(Class::OSError) && values.len() > 1)
            || !class.is_a(Class::BaseException) =>
        {
            unsupported!("A `{}` cannot be made this way.", class.name())
        }
        None if keywords.is_empty() => Ok(Value::Exception(Rc::new(Exception::new(class, values.to_vec())))),
        None => raise!(TypeError, "{}() takes no keyword arguments", class.name()),
    }
}

/// An operator on values of any class, for code that the operators themselves build on.
fn operate(left: &Value, operator: planwire_python_syntax::tree::Operator, right: &Value) -> Res {
    let _descent = descend(LEVEL)?;
    binary(left, operator, right)
}
