//! Exceptions, and the failures that no `except` catches.

use std::rc::Rc;

use super::{Class, Items, Res, Value};
use crate::meter::Halt;

pub struct Exception {
    pub class: Class,
    pub arguments: Items,
    /// That of the reply, if a tool call failed.
    pub status: Option<i64>,
    /// The dict that lacked a key. Its keys are told to the user, and are no part of `str(e)`.
    pub searched: Option<Items>,
}

impl Exception {
    pub fn new(class: Class, arguments: Vec<Value>) -> Self {
        Self { class, arguments: arguments.into(), status: None, searched: None }
    }

    pub fn message(&self) -> Res<String> {
        match &self.arguments[..] {
            [] => Ok(String::new()),
            [key] if self.class.is_a(Class::KeyError) => key.repr(),
            [only] => Ok(only.str()?.to_string()),
            several => Value::tuple(several.to_vec()).repr(),
        }
    }
}

pub enum Cause {
    Raised(Rc<Exception>),
    Unsupported(String),
    Halted(Halt),
}

/// With its line, which is 0 until that is known.
pub struct Fault(pub Box<(Cause, usize)>);

impl Fault {
    #[cold]
    pub fn new(class: Class, message: String) -> Self {
        Exception::new(class, vec![message.into()]).into()
    }

    #[cold]
    pub fn unsupported(message: String) -> Self {
        Cause::Unsupported(message).into()
    }

    #[cold]
    pub fn missing_key(class: Class, key: &Value, dict: &Value) -> Self {
        Exception { searched: Some(vec![dict.clone()].into()), ..Exception::new(class, vec![key.clone()]) }.into()
    }

    #[cold]
    pub fn at(mut self, line: usize) -> Self {
        if self.0.1 == 0 {
            self.0.1 = line;
        }
        self
    }

    pub fn exception(&self) -> Option<&Rc<Exception>> {
        if let Cause::Raised(exception) = &self.0.0 { Some(exception) } else { None }
    }

    pub fn is(&self, class: Class) -> bool {
        self.exception().is_some_and(|exception| exception.class.is_a(class))
    }
}

impl From<Cause> for Fault {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self(Box::new((cause, 0)))
    }
}

impl From<Halt> for Fault {
    #[cold]
    fn from(halt: Halt) -> Self {
        Cause::Halted(halt).into()
    }
}

impl From<Exception> for Fault {
    fn from(exception: Exception) -> Self {
        Cause::Raised(Rc::new(exception)).into()
    }
}
