//! `repr` and `str`.

use std::rc::Rc;

use unicode_general_category::{GeneralCategory, get_general_category};

use super::{Class, Dict, Res, Text, Value, View, float_repr, push};
use crate::meter::{Halt, LEVEL, charge, descend};

/// CPython's own limit.
const MOST_DIGITS: usize = 4300;

impl Value {
    pub fn str(&self) -> Res<Text> {
        Ok(match self {
            Self::Text(text) => text.clone(),
            Self::Exception(exception) => {
                let _descent = descend(LEVEL)?;
                exception.message()?.into()
            }
            Self::Object(object) => {
                charge(40)?;
                object.str()?.into()
            }
            other => other.repr()?.into(),
        })
    }

    pub fn repr(&self) -> Res<String> {
        let mut writer = Writer::default();
        writer.value(self)?;
        Ok(writer.out)
    }

    /// As a list would order them: stably, by count and from the highest.
    pub fn most_common(dict: &Dict) -> Res<Vec<(Self, Self)>> {
        let table = dict.read();
        charge(table.len() * (table.len().max(1).ilog2() as usize + 4))?;
        let mut entries = Vec::new();
        for (key, count) in table.entries() {
            if !count.is_number() || count.float()?.abs() > 9e15 || count.float()?.is_nan() {
                return unsupported!("The counts of a `Counter` must be ordinary numbers.");
            }
            entries.push((count.float()? + 0.0, key, count));
        }
        entries.sort_by(|left, right| right.0.total_cmp(&left.0));
        Ok(entries.into_iter().map(|(_, key, count)| (key.clone(), count.clone())).collect())
    }
}

#[derive(Default)]
struct Writer {
    out: String,
    /// The containers that are being written.
    open: Vec<*const ()>,
}

impl Writer {
    fn put(&mut self, text: &str) -> Res<()> {
        Ok(push(&mut self.out, text)?)
    }

    fn value(&mut self, value: &Value) -> Res<()> {
        charge(6)?;
        let (address, again) = match value {
            Value::List(list) => (Rc::as_ptr(list).cast::<()>(), "[...]"),
            Value::Tuple(list) => (Rc::as_ptr(list).cast(), "(...)"),
            Value::Dict(dict) if dict.class == Class::Dict => (Rc::as_ptr(dict).cast(), "{...}"),
            Value::Dict(_) | Value::Set(_) | Value::View(..) | Value::Exception(_) => (std::ptr::null(), ""),
            scalar => return self.scalar(scalar),
        };
        if !address.is_null() && self.open.contains(&address) {
            return self.put(again);
        }
        let _descent = descend(LEVEL)?;
        self.open.push(address);
        self.container(value)?;
        self.open.pop();
        Ok(())
    }

    fn container(&mut self, value: &Value) -> Res<()> {
        let name = value.class().name();
        match value {
            Value::List(list) => self.row("[", &list.read(), "]"),
            Value::Tuple(list)
                if list.is_iso_week
                    && let [year, week, day] = &list.read()[..] =>
            {
                self.put(&format!(
                    "datetime.IsoCalendarDate(year={}, week={}, weekday={})",
                    year.int()?,
                    week.int()?,
                    day.int()?
                ))
            }
            Value::Tuple(list) => self.row("(", &list.read(), if list.read().len() == 1 { ",)" } else { ")" }),
            Value::Exception(exception) => self.row(&format!("{name}("), &exception.arguments, ")"),
            Value::View(_, dict) if dict.class == Class::OrderedDict => {
                self.row(&format!("o{name}(["), &value.collect()?, "])")
            }
            Value::View(..) => self.row(&format!("{name}(["), &value.collect()?, "])"),
            Value::Dict(dict) => self.dict(dict),
            _ if !value.is_true() => self.put(&format!("{name}()")),
            _ if value.class() == Class::Set => self.row("{", &value.collect()?, "}"),
            _ => self.row("frozenset({", &value.collect()?, "})"),
        }
    }

    fn row(&mut self, before: &str, items: &[Value], after: &str) -> Res<()> {
        self.put(before)?;
        for (place, item) in items.iter().enumerate() {
            self.put(if place == 0 { "" } else { ", " })?;
            self.value(item)?;
        }
        self.put(after)
    }

    fn dict(&mut self, dict: &Rc<Dict>) -> Res<()> {
        match dict.class {
            Class::Dict => return self.entries(dict.read().entries()),
            Class::DefaultDict => {
                self.row("defaultdict(", &[dict.factory.as_deref().cloned().into()], ", ")?;
                self.entries(dict.read().entries())?;
            }
            class if dict.read().len() == 0 => self.put(&format!("{}(", class.name()))?,
            Class::Counter => {
                self.put("Counter(")?;
                self.entries(Value::most_common(dict)?.iter().map(|(key, count)| (key, count)))?;
            }
            _ => self.row("OrderedDict([", &Value::View(View::Items, dict.clone()).collect()?, "]")?,
        }
        self.put(")")
    }

    fn entries<'a>(&mut self, entries: impl Iterator<Item = (&'a Value, &'a Value)>) -> Res<()> {
        self.put("{")?;
        for (place, (key, value)) in entries.enumerate() {
            self.put(if place == 0 { "" } else { ", " })?;
            self.value(key)?;
            self.put(": ")?;
            self.value(value)?;
        }
        self.put("}")
    }

    fn scalar(&mut self, value: &Value) -> Res<()> {
        let text = match value {
            Value::None => return self.put("None"),
            Value::Bool(truth) => return self.put(if *truth { "True" } else { "False" }),
            Value::Text(text) => return self.quoted("", text, is_printable),
            Value::Bytes(bytes) => return self.quoted("b", bytes, |byte| matches!(byte, ' '..='~')),
            Value::Int(int) => int.to_string(),
            Value::Float(float) => float_repr(*float),
            Value::Big(_) => match value.to_big()?.to_string() {
                digits if digits.trim_start_matches('-').len() <= MOST_DIGITS => digits,
                _ => {
                    return raise!(
                        ValueError,
                        "Exceeds the limit ({MOST_DIGITS} digits) for integer string conversion"
                    );
                }
            },
            Value::Range(range) if range.step == 1 => format!("range({}, {})", range.start, range.stop),
            Value::Range(range) => format!("range({}, {}, {})", range.start, range.stop, range.step),
            Value::Class(Class::Counter) => "<class 'collections.Counter'>".into(),
            Value::Class(Class::JSONDecodeError) => "<class 'json.decoder.JSONDecodeError'>".into(),
            Value::Class(class) => format!("<class '{}'>", class.shown()),
            Value::Object(object) => {
                charge(40)?;
                object.repr()?
            }
            Value::Lazy(_) => return unsupported!("An iterator cannot be written as text. Put `list(…)` around it."),
            other => return unsupported!("A `{}` cannot be written as text. Is a call's `()` missing?", other.kind()),
        };
        self.put(&text)
    }

    fn quoted(&mut self, prefix: &str, text: &str, stays: fn(char) -> bool) -> Res<()> {
        let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
        self.put(prefix)?;
        self.out.push(quote);
        for letter in text.chars() {
            match letter {
                '\n' => self.put("\\n")?,
                '\r' => self.put("\\r")?,
                '\t' => self.put("\\t")?,
                _ if letter == quote || letter == '\\' => self.put(&format!("\\{letter}"))?,
                _ if stays(letter) => self.put(letter.encode_utf8(&mut [0; 4]))?,
                _ => escape(&mut self.out, letter)?,
            }
        }
        self.out.push(quote);
        Ok(())
    }
}

fn escape(out: &mut String, letter: char) -> Result<(), Halt> {
    charge(8)?;
    match letter as u32 {
        code @ ..0x100 => push(out, &format!("\\x{code:02x}")),
        code @ ..0x10000 => push(out, &format!("\\u{code:04x}")),
        code => push(out, &format!("\\U{code:08x}")),
    }
}

/// What `ascii` does to a `repr`.
pub fn escape_beyond_ascii(text: &str) -> Res<String> {
    let mut out = String::new();
    for letter in text.chars() {
        if letter.is_ascii() { out.push(letter) } else { escape(&mut out, letter)? }
    }
    Ok(out)
}

pub fn is_printable(letter: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, SpaceSeparator, Unassigned};
    matches!(letter, ' '..='~')
        || !matches!(
            get_general_category(letter),
            Control | Format | PrivateUse | Unassigned | LineSeparator | ParagraphSeparator | SpaceSeparator
        )
}
