//! The module `csv`. Python reads from any lines, lazily, and has rules of its own for stray quotes and blank lines.

mod read;
mod write;

pub use self::write::{DICT_METHODS, METHODS};
use crate::value::{Args, Class, Module, Res, Value, native};

pub static MODULE: Module = Module {
    name: "csv",
    functions: &[
        native("reader _ **", read::reader),
        native("DictReader f fieldnames? restkey? restval? **", read::dict_reader),
        native("writer _ **", write::writer),
        native("DictWriter f fieldnames restval? extrasaction? **", write::dict_writer),
    ],
    constant: |name| match ["QUOTE_MINIMAL", "QUOTE_ALL", "QUOTE_NONNUMERIC", "QUOTE_NONE"]
        .iter()
        .position(|it| *it == name)
    {
        Some(quoting) => Some(quoting.into()),
        None => (name == "Error").then_some(Value::Class(Class::CsvError)),
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    Minimal,
    All,
    NonNumeric,
    None,
}

struct Dialect {
    delimiter: char,
    quote: char,
    quoting: Quoting,
    skips_space: bool,
    line_end: crate::value::Text,
}

impl Dialect {
    /// `others` are the keywords that are not about the dialect.
    fn of(a: &Args<'_>, others: &[&str]) -> Res<Self> {
        let mut dialect =
            Self { delimiter: ',', quote: '"', quoting: Quoting::Minimal, skips_space: false, line_end: "\r\n".into() };
        for (name, value) in a.keywords.iter().filter(|(name, _)| !others.contains(&&**name)) {
            match (&**name, value, value.as_str().and_then(|text| text.parse().ok())) {
                ("delimiter", _, Some(letter)) => dialect.delimiter = letter,
                ("quotechar", _, Some(letter)) => dialect.quote = letter,
                ("lineterminator", Value::Text(text), _) if text.len() < 10 => dialect.line_end = text.clone(),
                ("skipinitialspace", ..) => dialect.skips_space = value.is_true(),
                ("quoting", Value::Int(code @ 0..4), _) => {
                    dialect.quoting =
                        [Quoting::Minimal, Quoting::All, Quoting::NonNumeric, Quoting::None][*code as usize];
                }
                _ => {
                    return unsupported!(
                        "`csv` cannot take this `{name}`. It takes `delimiter` and `quotechar`, of one character each, `lineterminator`, `quoting` and `skipinitialspace`."
                    );
                }
            }
        }
        Ok(dialect)
    }
}
