//! Kinds of characters, and their cases.

use unicode_general_category::{GeneralCategory as Category, get_general_category as category};

use crate::{
    meter::{afford, charge},
    value::{Args, Native, Res, Value, is_printable, native},
};

pub const METHODS: &[Native] = &[
    native("lower _", |a| Ok(read(a)?.to_lowercase().into())),
    native("upper _", |a| Ok(read(a)?.to_uppercase().into())),
    native("casefold _", |a| recased(a, |_, _| Case::Fold)),
    native("title _", |a| recased(a, |before, _| if before.is_some_and(is_cased) { Case::Lower } else { Case::Title })),
    native("capitalize _", |a| recased(a, |before, _| if before.is_some() { Case::Lower } else { Case::Title })),
    native("swapcase _", |a| {
        recased(a, |_, it| {
            if it.is_uppercase() {
                Case::Lower
            } else if it.is_lowercase() {
                Case::Upper
            } else {
                Case::Same
            }
        })
    }),
    native("isalpha _", |a| every(a, is_letter)),
    native("isalnum _", |a| every(a, |it| is_letter(it) || it.is_numeric())),
    native("isdecimal _", |a| every(a, |it| digit_of(it).is_some())),
    native("isdigit _", |a| {
        let is_known = |it: char| category(it) != Category::OtherNumber || is_digit_sign(it) || "¼½¾".contains(it);
        every_known(a, |it| digit_of(it).is_some() || is_digit_sign(it), is_known)
    }),
    native("isnumeric _", |a| {
        // Some ideographs are numerals, which only CPython's own table tells.
        every_known(a, char::is_numeric, |it| it < '\u{3400}' || category(it) != Category::OtherLetter)
    }),
    native("isspace _", |a| every(a, is_space)),
    native("isascii _", |a| Ok(a.text(0)?.is_ascii().into())),
    native("isprintable _", |a| Ok(read(a)?.chars().all(is_printable).into())),
    native("islower _", |a| cased_only(a, char::is_lowercase)),
    native("isupper _", |a| cased_only(a, char::is_uppercase)),
    native("istitle _", |a| {
        let text = read(a)?;
        let follows_cased = [false].into_iter().chain(text.chars().map(is_cased));
        let fits = text.chars().zip(follows_cased).all(|(it, follows)| !is_cased(it) || it.is_lowercase() == follows);
        Ok((fits && text.contains(is_cased)).into())
    }),
];

pub fn is_space(letter: char) -> bool {
    letter.is_whitespace() || ('\x1c'..='\x1f').contains(&letter)
}

/// The value of a decimal digit of any script. Unicode keeps them in runs of ten.
pub fn digit_of(letter: char) -> Option<u8> {
    let is_digit = |it: &char| category(*it) == Category::DecimalNumber;
    let run = ('0'..=letter).rev().take_while(is_digit).count();
    run.checked_sub(1).map(|before| (before % 10) as u8)
}

fn is_digit_sign(letter: char) -> bool {
    matches!(letter, '²' | '³' | '¹' | '⁰' | '⁴'..='⁹' | '₀'..='₉' | '①'..='⑨')
}

fn is_letter(letter: char) -> bool {
    use Category::{LowercaseLetter, ModifierLetter, OtherLetter, TitlecaseLetter, UppercaseLetter};
    matches!(category(letter), UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter)
}

fn is_cased(letter: char) -> bool {
    letter.is_lowercase() || letter.is_uppercase() || category(letter) == Category::TitlecaseLetter
}

/// Pays for looking each character up in Unicode's tables.
fn read<'a>(a: &Args<'a>) -> Res<&'a str> {
    let text = a.text(0)?;
    charge(4 + text.len() / 4)?;
    if !text.is_ascii() {
        afford(text.len().saturating_mul(3))?;
        charge(text.len().saturating_mul(3))?;
    }
    Ok(text)
}

fn every(a: &Args<'_>, test: fn(char) -> bool) -> Res {
    every_known(a, test, |_| true)
}

fn every_known(a: &Args<'_>, test: fn(char) -> bool, is_known: fn(char) -> bool) -> Res {
    let text = read(a)?;
    if text.chars().any(|it| !test(it) && is_known(it)) {
        return Ok(false.into());
    }
    match text.chars().find(|it| !is_known(*it)) {
        Some(letter) => unsupported!("`{}` cannot tell about `{letter}`. Use `isdecimal`.", a.name),
        None => Ok((!text.is_empty()).into()),
    }
}

fn cased_only(a: &Args<'_>, test: fn(char) -> bool) -> Res {
    let mut cased = read(a)?.chars().filter(|it| is_cased(*it)).peekable();
    Ok((cased.peek().is_some() && cased.all(test)).into())
}

enum Case {
    Same,
    Lower,
    Upper,
    Title,
    Fold,
}

/// `choose` gets each character with the one before it.
fn recased(a: &Args<'_>, choose: fn(Option<char>, char) -> Case) -> Res {
    let (text, mut out, mut before) = (read(a)?, String::new(), None);
    charge(text.len())?;
    // How a sigma is lowered depends on its neighbours, so the text is lowered as a whole.
    let lowered = text.to_lowercase();
    let mut lowered = lowered.chars();
    for letter in text.chars() {
        let lower: smol_str::SmolStr = lowered.by_ref().take(letter.to_lowercase().len()).collect();
        match (choose(before.replace(letter), letter), letter) {
            (Case::Same, _) | (Case::Fold, 'ı') | (Case::Title, 'ა'..='ჿ') => out.push(letter),
            (Case::Lower, _) => out.push_str(&lower),
            (Case::Title, 'Ǆ'..='ǌ' | 'Ǳ'..='ǳ' | 'ŉ' | '\u{1f80}'..='\u{1fff}')
            | (Case::Fold, '\u{13a0}'..='\u{13ff}' | '\u{ab70}'..='\u{abbf}') => {
                return unsupported!("`{}` cannot change the case of `{letter}`. Use `lower` or `upper`.", a.name);
            }
            (Case::Upper, _) => out.extend(letter.to_uppercase()),
            (Case::Fold, _) => out.extend(lower.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase)),
            (Case::Title, _) if letter.is_lowercase() => {
                out.extend(letter.to_uppercase().take(1));
                out.extend(letter.to_uppercase().skip(1).flat_map(char::to_lowercase));
            }
            (Case::Title, _) => out.push(letter),
        }
    }
    Ok(Value::from(out))
}
