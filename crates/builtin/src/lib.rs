//! The steps that need no declaration: the glue between APIs. Each is one [`Builtin`], in the module of its family.

mod args;
mod constructs;
mod control;
mod conversion;
mod dates;
mod documents;
mod entry;
mod error;
mod letter;
mod lists;
mod mail;
mod markup;
mod model;
mod numbers;
mod outside;
pub mod pair;
mod python;
mod spreadsheet;
mod targets;
mod text;
mod typing;

use std::sync::LazyLock;

pub use planwire_files::mail::Letter;
use serde_json::Value;

pub use self::args::Args;
pub use self::constructs::Construct;
pub use self::control::{answer_schema, picked_schema};
pub use self::conversion::serve;
pub use self::entry::{Builtin, Converting, Effect, Errand, Local, Objection, Page, Work};
pub use self::error::{AddressError, BuiltinError, CsvError};
pub use self::mail::MAILING;
pub use self::model::added_fields;
pub use self::spreadsheet::{Table, rows_of_pairs};
pub use self::targets::address;
pub use self::typing::{Scope, Stray, Type, Typing};

// The built-ins that other code has to know by name.
pub const WAIT: &str = "wait";
pub const END: &str = "end";
pub const LLM: &str = "llm";
pub const ASK: &str = "ask";
pub const SET_STATE: &str = "set_state";
pub const READ_FILE: &str = "read_file";

static ALL: LazyLock<Vec<Builtin>> = LazyLock::new(|| {
    let families = [
        lists::entries,
        numbers::entries,
        text::entries,
        spreadsheet::entries,
        documents::entries,
        dates::entries,
        outside::entries,
        mail::entries,
        control::entries,
        model::entries,
    ];
    families.into_iter().flat_map(|entries| entries()).collect()
});

/// In the order in which people and models are offered them.
pub fn all() -> &'static [Builtin] {
    &ALL
}

/// The entries of the [`Construct`]s, in that order. They are not among [`all`], since nobody is offered them.
pub fn constructs() -> &'static [Builtin] {
    static CONSTRUCTS: LazyLock<Vec<Builtin>> = LazyLock::new(|| {
        constructs::ALL.map(|(construct, name, help)| Builtin::new(name, help, Work::Python(construct))).into()
    });
    &CONSTRUCTS
}

pub fn named(name: &str) -> Option<&'static Builtin> {
    ALL.iter().find(|builtin| builtin.name == name)
}

/// As [`Builtin::compute`], by name.
pub fn compute(name: &str, args: &Value) -> Result<Value, BuiltinError> {
    named(name).ok_or_else(|| BuiltinError::Unknown(name.to_owned()))?.compute(args.into())
}
