//! `io.StringIO`, which `csv` reads and writes.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use crate::{
    meter::{afford, charge},
    value::{Args, Class, Module, Native, Object, Res, Text, Value, native},
};

pub static MODULE: Module = Module {
    name: "io",
    functions: &[],
    constant: |name| (name == "StringIO").then_some(Value::Class(Class::StringIo)),
};

pub const CLASSES: &[Native] = &[native("StringIO initial_value? newline?", |a| {
    let ends_at_return = match a.text_or(1, "\n") {
        Ok(newline @ ("\n" | "")) => newline.is_empty(),
        _ => return unsupported!("`newline` must be `\"\"` or `\"\\n\"`."),
    };
    let text = if a[0].is_none() { "".into() } else { a.text(0)?.clone() };
    Ok(Value::object(StringIo(Rc::new(Buffer { text: RefCell::new(text), offset: Cell::new(0), ends_at_return }))))
})];

pub const METHODS: &[Native] = &[
    native("getvalue _", |a| Ok(this(a)?.text.borrow().clone().into())),
    native("write _ _", |a| this(a)?.write(a.text(1)?)),
    native("read _", |a| this(a)?.take(str::len).map(Value::Text)),
    native("readline _", |a| this(a)?.line().map(Value::Text)),
    native("readlines _", |a| a[0].collect().map(Value::list)),
    native("tell _", |a| this(a)?.position()),
    native("seek _ _", |a| {
        let buffer = this(a)?;
        match usize::try_from(a[1].int()?) {
            Ok(index) if index <= buffer.text.borrow().length() => {
                buffer.offset.set(buffer.text.borrow().offset(index)?)
            }
            _ => return unsupported!("`seek` must stay within the text."),
        }
        buffer.position()
    }),
];

fn this<'a>(a: &Args<'a>) -> Res<&'a Buffer> {
    Ok(&a.object::<StringIo>(0)?.0)
}

pub struct StringIo(pub Rc<Buffer>);

pub struct Buffer {
    text: RefCell<Text>,
    offset: Cell<usize>,
    ends_at_return: bool,
}

impl Buffer {
    /// Gives the number of characters written.
    pub fn write(&self, more: &str) -> Res {
        let (mut text, offset, count) = (self.text.borrow_mut(), self.offset.get(), more.chars().count());
        if offset == text.len() {
            text.append(more)?;
        } else {
            afford(text.len().saturating_mul(2))?;
            *text = [&text[..offset], more, &text[text.offset(text.index(offset)? + count)?..]].concat().into();
        }
        self.offset.set(offset + more.len());
        Ok(count.into())
    }

    fn position(&self) -> Res {
        Ok(self.text.borrow().index(self.offset.get())?.into())
    }

    fn take(&self, length: impl Fn(&str) -> usize) -> Res<Text> {
        let text = self.text.borrow();
        let rest = &text[self.offset.get()..];
        let part = &rest[..length(rest)];
        afford(part.len())?;
        charge(part.len() / 4)?;
        self.offset.set(self.offset.get() + part.len());
        Ok(part.into())
    }

    fn line(&self) -> Res<Text> {
        self.take(|rest| match rest.find(|it| it == '\n' || (it == '\r' && self.ends_at_return)) {
            Some(end) => end + if rest[end..].starts_with("\r\n") { 2 } else { 1 },
            None => rest.len(),
        })
    }
}

impl Object for StringIo {
    fn class(&self) -> Class {
        Class::StringIo
    }

    fn iterator(&self) -> Option<Value> {
        let buffer = self.0.clone();
        Some(Value::lazy(Class::Iterator, move || Ok(Some(Value::Text(buffer.line()?)).filter(Value::is_true))))
    }

    /// Its text, its line end and its position.
    fn parts(&self) -> Option<Vec<Value>> {
        let newline = if self.0.ends_at_return { "" } else { "\n" };
        Some(vec![self.0.text.borrow().clone().into(), newline.into(), self.0.position().ok()?])
    }
}

pub fn restore(parts: &[Value]) -> Res {
    let (position, values) = parts.split_last().unwrap_or((&Value::None, &[]));
    let stream = super::call(&Value::Class(Class::StringIo), values)?;
    super::method(Class::StringIo, "seek")
        .map(|seek| seek.call(&[stream.clone(), position.clone()], &[]))
        .transpose()?;
    Ok(stream)
}
