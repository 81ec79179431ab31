//! `csv.writer` and `csv.DictWriter`.

use std::rc::Rc;

use super::{
    super::string_io::{Buffer, StringIo},
    Dialect, Quoting,
};
use crate::{
    meter::charge,
    value::{Args, Class, Items, Native, Object, Res, Value, native, push},
};

pub const METHODS: &[Native] = &[
    native("writerow _ _", |a| this(a)?.row(&a[1])),
    native("writerows _ _", |a| a[1].each(|row| this(a)?.row(&row).map(drop)).map(Value::from)),
];

pub const DICT_METHODS: &[Native] = &[native("writeheader _", |a| this(a)?.line(&this(a)?.columns[0].collect()?))];

fn this<'a>(a: &Args<'a>) -> Res<&'a Writer> {
    a.object(0)
}

struct Writer {
    out: Rc<Buffer>,
    dialect: Dialect,
    /// For dicts: the names, what stands for a missing one, and whether others are ignored. Otherwise empty.
    columns: Items,
}

impl Object for Writer {
    fn class(&self) -> Class {
        if self.columns.is_empty() { Class::Writer } else { Class::DictWriter }
    }

    fn attribute(&self, name: &str) -> Res<Option<Value>> {
        Ok(self.columns.first().filter(|_| name == "fieldnames").cloned())
    }
}

pub fn writer(a: &Args<'_>) -> Res {
    Ok(Value::object(Writer {
        out: a.object::<StringIo>(0)?.0.clone(),
        dialect: Dialect::of(a, &[])?,
        columns: Items::default(),
    }))
}

pub fn dict_writer(a: &Args<'_>) -> Res {
    let ignores = match a.text_or(3, "raise")? {
        _ if matches!(a[1], Value::Lazy(_)) => return unsupported!("`fieldnames` must be a list."),
        action @ ("raise" | "ignore") => action == "ignore",
        other => return raise!(ValueError, "extrasaction ({other}) must be 'raise' or 'ignore'"),
    };
    let columns = vec![a[1].clone(), a.get(2).cloned().unwrap_or_else(|| "".into()), ignores.into()].into();
    let dialect = Dialect::of(a, &["f", "fieldnames", "restval", "extrasaction"])?;
    Ok(Value::object(Writer { out: a.object::<StringIo>(0)?.0.clone(), dialect, columns }))
}

impl Writer {
    fn row(&self, row: &Value) -> Res {
        let [names, missing, ignores] = &self.columns[..] else {
            return if row.iterate().is_ok() {
                self.line(&row.collect()?)
            } else {
                raise!(CsvError, "iterable expected, not {}", row.kind())
            };
        };
        let Value::Dict(dict) = row else {
            return raise!(AttributeError, "'{}' object has no attribute 'keys'", row.kind());
        };
        let mut fields = names.collect()?;
        for key in row.collect()?.iter().filter(|_| !ignores.is_true()) {
            if !names.contains(key)? {
                return raise!(ValueError, "dict contains fields not in fieldnames: {}", key.repr()?);
            }
        }
        for field in fields.iter_mut() {
            *field = dict.read().get(field)?.unwrap_or(missing).clone();
        }
        self.line(&fields)
    }

    fn line(&self, fields: &[Value]) -> Res {
        let (Dialect { delimiter, quote, quoting, line_end, .. }, mut line) = (&self.dialect, String::new());
        let quote = quote.to_string();
        for (place, field) in fields.iter().enumerate() {
            let text = if field.is_none() { "".into() } else { field.str()? };
            charge(10 + text.len())?;
            let is_special =
                |it| it == *delimiter || it == self.dialect.quote || matches!(it, '\n' | '\r') || line_end.contains(it);
            let must_quote = text.contains(is_special) || (text.is_empty() && fields.len() == 1);
            line.extend((place > 0).then_some(*delimiter));
            match quoting {
                Quoting::None if must_quote => return raise!(CsvError, "need to escape, but no escapechar set"),
                Quoting::None | Quoting::Minimal if !must_quote => push(&mut line, &text)?,
                Quoting::NonNumeric if !must_quote && field.is_number() => push(&mut line, &text)?,
                _ => push(&mut line, &[&*quote, &text.replace(&quote, &quote.repeat(2)), &quote].concat())?,
            }
        }
        self.out.write(&(line + line_end))
    }
}
