//! The methods of text.

pub mod characters;
pub mod layout;
pub mod search;
pub mod split;

use crate::{
    meter::charge,
    value::{Args, Class, Native, Res, Table, Value, native, push},
};

pub const METHODS: &[Native] =
    &[native("translate _ _", translate), native("maketrans _ _ _? _?", |a| table(&a.values[1..]))];

pub static CLASS_FUNCTIONS: &[Native] = &[native("maketrans _ _? _?", |a| table(a.values))];

fn table(values: &[Value]) -> Res {
    let (mut table, code) = (Table::default(), |letter| Value::Int(letter as i64));
    match values {
        [Value::Dict(dict)] => {
            for (key, value) in dict.read().entries() {
                match key.as_str().map(str::parse::<char>) {
                    Some(Ok(letter)) => table.insert(&code(letter), value.clone())?,
                    Some(Err(_)) => return raise!(ValueError, "string keys in translate table must be of length 1"),
                    None => table.insert(&key.int()?.into(), value.clone())?,
                }
            }
        }
        [Value::Text(from), Value::Text(to), rest @ ..] if rest.iter().all(|it| it.as_str().is_some()) => {
            if from.length() != to.length() {
                return raise!(ValueError, "the first two maketrans arguments must have equal length");
            }
            from.chars().zip(to.chars()).try_for_each(|(from, to)| table.insert(&code(from), code(to)))?;
            let mut removed = rest.iter().filter_map(Value::as_str).flat_map(str::chars);
            removed.try_for_each(|letter| table.insert(&code(letter), Value::None))?;
        }
        _ => return raise!(TypeError, "maketrans() takes a dict, or two or three strings"),
    }
    Ok(Value::keyed(Class::Dict, table))
}

fn translate(a: &Args<'_>) -> Res {
    let (Value::Dict(dict), Class::Dict) = (&a[1], a[1].class()) else {
        return unsupported!("`translate` needs a dict, such as one from `str.maketrans`.");
    };
    let mut out = String::new();
    for letter in a.text(0)?.chars() {
        charge(2)?;
        match dict.read().get(&Value::Int(letter as i64))? {
            None => out.push(letter),
            Some(Value::None) => {}
            Some(Value::Text(text)) => push(&mut out, text)?,
            Some(code) => match u32::try_from(code.int()?).ok().and_then(char::from_u32) {
                Some(letter) => out.push(letter),
                None => return unsupported!("The table names a character that does not exist."),
            },
        }
    }
    Ok(out.into())
}
