//! The module `base64`.

use base64::{
    Engine, alphabet,
    engine::{
        DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig,
        general_purpose::{STANDARD, URL_SAFE},
    },
};

use crate::value::{Args, Module, Res, Value, native};

pub static MODULE: Module = Module {
    name: "base64",
    functions: &[
        native("b64encode s", |a| Ok(Value::bytes(STANDARD.encode(a.bytes(0)?).as_bytes()))),
        native("urlsafe_b64encode s", |a| Ok(Value::bytes(URL_SAFE.encode(a.bytes(0)?).as_bytes()))),
        native("b64decode s :validate", |a| decode(a, false)),
        native("urlsafe_b64decode s", |a| decode(a, true)),
    ],
    constant: |_| None,
};

const LENIENT: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Python skips what is no digit, and stops at the first padding that completes a group.
fn decode(a: &Args<'_>, is_for_urls: bool) -> Res {
    let given = match &a[0] {
        Value::Text(text) if !text.is_ascii() => {
            return raise!(ValueError, "string argument should contain only ASCII characters");
        }
        Value::Text(_) => a.text(0)?.to_bytes()?,
        _ => a.bytes(0)?,
    };
    let (mut digits, mut padding) = (Vec::new(), 0);
    for &byte in &given {
        match byte {
            b'=' if digits.len() % 4 >= 2 => padding += 1,
            b'-' | b'_' if is_for_urls => digits.push(if byte == b'-' { b'+' } else { b'/' }),
            _ if byte.is_ascii_alphanumeric() || b"+/".contains(&byte) => digits.push(byte),
            _ => continue,
        }
        if byte != b'=' {
            padding = 0;
        } else if digits.len() % 4 + padding == 4 {
            break;
        }
    }
    if a.flag("validate") && digits.len() + padding != given.len() {
        if given
            .strip_prefix(&digits[..])
            .is_some_and(|rest| !digits.is_empty() && padding == 0 && rest.iter().all(|it| *it == b'='))
        {
            return unsupported!("This text has padding that it does not need. Leave out `validate`.");
        }
        return raise!(Base64Error, "Only base64 data is allowed");
    }
    match LENIENT.decode(&digits) {
        Ok(bytes) if (digits.len() + padding) % 4 == 0 => Ok(Value::bytes(&bytes)),
        Ok(_) => raise!(Base64Error, "Incorrect padding"),
        Err(_) => raise!(
            Base64Error,
            "Invalid base64-encoded string: number of data characters ({}) cannot be 1 more than a multiple of 4",
            digits.len()
        ),
    }
}
