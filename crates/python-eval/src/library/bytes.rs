//! Encodings, and the methods of bytes.

use std::rc::Rc;

use super::method;
use crate::{
    meter::{LEVEL, afford, charge, descend},
    value::{Args, Class, Items, Native, Res, Value, escape_beyond_ascii, native},
};

macro_rules! methods {
    ($($own:expr),+; $($shared:literal)+) => { &[$($own,)+ $(native(concat!($shared, " _ * **"), as_text)),+] };
}

pub const METHODS: &[Native] = methods! {
    native("decode _ encoding? errors?", decode),
    native("hex _", |a| {
        let bytes = a.bytes(0)?;
        charge(bytes.len().saturating_mul(8))?;
        Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into())
    });
    "count" "endswith" "find" "index" "isalnum" "isalpha" "isdigit" "isspace" "join" "ljust" "lower" "lstrip" "partition"
    "removeprefix" "removesuffix" "replace" "rfind" "rjust" "rpartition" "rsplit" "rstrip" "split" "splitlines"
    "startswith" "strip" "upper" "zfill"
};

pub const TEXT_METHODS: &[Native] = &[native("encode _ encoding? errors?", encode)];

pub static CLASS_FUNCTIONS: &[Native] = &[native("fromhex _", |a| {
    let pairs = a.text(0)?.split_ascii_whitespace().flat_map(|word| word.as_bytes().chunks(2));
    let byte =
        |pair: &[u8]| Some((char::from(pair[0]).to_digit(16)? * 16 + char::from(*pair.get(1)?).to_digit(16)?) as u8);
    match pairs.map(byte).collect::<Option<Vec<_>>>() {
        Some(bytes) => Ok(Value::bytes(&bytes)),
        None => raise!(ValueError, "non-hexadecimal number found in fromhex() arg"),
    }
})];

/// Bytes that are letters, spaces or line ends only in text hide among the private characters from here on.
const PRIVATE: u32 = 0xe000;

/// Calls the method of text that has the same name.
fn as_text(a: &Args<'_>) -> Res {
    let values = a.values.iter().map(|value| to_text(value, a.name)).collect::<Res<Vec<_>>>()?;
    let is_by_number = ["count", "find", "rfind", "index"].contains(&a.name) && a[1].is_int();
    match method(Class::Str, a.name).filter(|_| a.keywords.is_empty() && !is_by_number) {
        Some(method) => to_bytes(&method.call(&values, &[])?),
        None => unsupported!("`{}` of bytes takes neither keywords nor a byte's number.", a.name),
    }
}

fn mapped(value: &Value, map: impl Fn(&Value) -> Res) -> Res {
    let (_descent, mut items) = (descend(LEVEL)?, Items::default());
    value.each(|item| items.push(map(&item)?))?;
    Ok(if let Value::Tuple(_) = value { Value::tuple(items) } else { Value::list(items) })
}

fn to_text(value: &Value, method: &str) -> Res {
    let hides = |byte| matches!(byte, 0x1c..=0x1f | 0x80..) || (method == "splitlines" && matches!(byte, 0x0b | 0x0c));
    let hidden = |byte: char| char::from_u32(PRIVATE + byte as u32).filter(|_| hides(byte as u32)).unwrap_or(byte);
    match value {
        Value::Bytes(bytes) => {
            afford(bytes.len().saturating_mul(8))?;
            Ok(bytes.chars().map(hidden).collect::<String>().into())
        }
        Value::Text(_) => raise!(TypeError, "a bytes-like object is required, not 'str'"),
        _ if value.iterate().is_ok() => mapped(value, |item| to_text(item, method)),
        _ => Ok(value.clone()),
    }
}

fn to_bytes(value: &Value) -> Res {
    match value {
        Value::Text(text) => Ok(Value::bytes(&text.to_bytes()?)),
        Value::List(_) | Value::Tuple(_) => mapped(value, to_bytes),
        _ => Ok(value.clone()),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf8WithMark,
    Ascii,
    Latin1,
}

fn encoding(a: &Args<'_>) -> Res<Encoding> {
    let name = a.text_or(1, "utf-8")?;
    Ok(match &*name.to_ascii_lowercase().replace('_', "-") {
        "utf-8" | "utf8" => Encoding::Utf8,
        "utf-8-sig" => Encoding::Utf8WithMark,
        "ascii" | "us-ascii" => Encoding::Ascii,
        "latin-1" | "latin1" | "iso-8859-1" => Encoding::Latin1,
        _ => {
            return unsupported!(
                "The encoding `{name}` is not available. There are `utf-8`, `utf-8-sig`, `ascii` and `latin-1`."
            );
        }
    })
}

/// What stands for a part that cannot be converted. `None` if that is an error.
fn substitute(a: &Args<'_>, replacement: &'static str) -> Res<Option<&'static str>> {
    match a.text_or(2, "strict")? {
        "strict" => Ok(None),
        "ignore" => Ok(Some("")),
        "replace" => Ok(Some(replacement)),
        other => unsupported!("`errors=\"{other}\"` is not available. There are `strict`, `ignore` and `replace`."),
    }
}

pub fn encode(a: &Args<'_>) -> Res {
    let (text, substitute) = (a.text(0)?, substitute(a, "?")?);
    afford(text.len().saturating_mul(8))?;
    let (name, limit) = match encoding(a)? {
        Encoding::Utf8 => return Ok(Value::bytes(text.as_bytes())),
        Encoding::Utf8WithMark => return Ok(Value::bytes(format!("\u{feff}{text}").as_bytes())),
        Encoding::Ascii => ("ascii", 128),
        Encoding::Latin1 => ("latin-1", 256),
    };
    let mut out = String::new();
    for (place, letter) in text.chars().enumerate() {
        match substitute {
            _ if (letter as u32) < limit => out.push(letter),
            Some(substitute) => out.push_str(substitute),
            None => {
                let what = format!("character '{}' in position {place}", escape_beyond_ascii(&letter.to_string())?);
                return raise!(UnicodeEncodeError, "'{name}' codec can't encode {what}: ordinal not in range({limit})");
            }
        }
    }
    Ok(Value::Bytes(Rc::new(out.into())))
}

pub fn decode(a: &Args<'_>) -> Res {
    let (bytes, encoding, substitute) = (a.bytes(0)?, encoding(a)?, substitute(a, "\u{fffd}")?);
    let mut out = String::new();
    let bad = |out: &mut String, name: &str, byte: u8, place: usize, why: &str| match substitute {
        Some(substitute) => {
            out.push_str(substitute);
            Ok(())
        }
        None => raise!(UnicodeDecodeError, "'{name}' codec can't decode byte {byte:#04x} in position {place}: {why}"),
    };
    if matches!(encoding, Encoding::Ascii | Encoding::Latin1) {
        for (place, byte) in bytes.into_iter().enumerate() {
            if byte.is_ascii() || encoding == Encoding::Latin1 {
                out.push(byte.into());
            } else {
                bad(&mut out, "ascii", byte, place, "ordinal not in range(128)")?;
            }
        }
        return Ok(out.into());
    }
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").filter(|_| encoding == Encoding::Utf8WithMark).unwrap_or(&bytes);
    for chunk in bytes.utf8_chunks() {
        out.push_str(chunk.valid());
        if let Some(&byte) = chunk.invalid().first() {
            let (place, is_last) = (out.len(), out.len() + chunk.invalid().len() == bytes.len());
            let why = match byte {
                0xc2..=0xf4 if is_last => "unexpected end of data",
                0xc2..=0xf4 => "invalid continuation byte",
                _ => "invalid start byte",
            };
            bad(&mut out, "utf-8", byte, place, why)?;
        }
    }
    Ok(out.into())
}
