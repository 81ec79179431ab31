//! The module `json`. It has a reader and a writer of its own, as serde_json knows neither `NaN` nor large integers.

mod read;
mod write;

pub use self::write::json_key;
use crate::value::{Class, Module, Value, native};

pub static MODULE: Module = Module {
    name: "json",
    functions: &[
        native("loads s **", read::loads),
        native("dumps obj :indent :sort_keys :ensure_ascii :separators :default :allow_nan", write::dumps),
    ],
    constant: |name| (name == "JSONDecodeError").then_some(Value::Class(Class::JSONDecodeError)),
};
