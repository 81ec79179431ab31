//! Text that is cheap to copy, and is indexed by character.

use std::{fmt, ops::Deref, rc::Rc};

use smol_str::SmolStr;

use crate::meter::{Halt, Held, afford, charge, fits};

/// What `SmolStr` holds without allocating.
const SHORT: usize = 23;
const OVERHEAD: usize = 80;

#[derive(Clone)]
pub enum Text {
    Short(SmolStr),
    Long(Rc<Long>),
}

pub struct Long {
    text: String,
    characters: usize,
    held: Held,
}

impl Text {
    /// In characters.
    pub fn length(&self) -> usize {
        match self {
            Self::Short(text) => text.chars().count(),
            Self::Long(long) => long.characters,
        }
    }

    /// Where the character `index` begins, or the end.
    pub fn offset(&self, index: usize) -> Result<usize, Halt> {
        if index >= self.length() {
            return Ok(self.len());
        }
        if self.length() == self.len() {
            return Ok(index);
        }
        charge(index / 16)?;
        let mut rest = self.chars();
        if let Some(before) = index.checked_sub(1) {
            rest.nth(before);
        }
        Ok(self.len() - rest.as_str().len())
    }

    /// The index of the character that begins at `offset`.
    pub fn index(&self, offset: usize) -> Result<usize, Halt> {
        if self.length() == self.len() {
            return Ok(offset);
        }
        charge(offset / 32)?;
        Ok(self[..offset].chars().count())
    }

    /// In place if nothing else holds the text, so that `+=` in a loop takes linear time.
    pub fn append(&mut self, more: &str) -> Result<(), Halt> {
        if let Self::Long(long) = self
            && let Some(long) = Rc::get_mut(long)
        {
            afford(more.len())?;
            long.held.grow(more.len());
            long.text.push_str(more);
            long.characters += more.chars().count();
        } else {
            afford(self.len() + more.len())?;
            *self = [self, more].concat().into();
        }
        Ok(())
    }

    /// Of the text that stands for `bytes`.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Halt> {
        afford(self.len().saturating_mul(4))?;
        Ok(self.chars().map(|byte| byte as u8).collect())
    }
}

/// Adds to a text whose length the program chooses.
#[inline]
pub fn push(out: &mut String, more: &str) -> Result<(), Halt> {
    fits(out.len() + more.len())?;
    charge(more.len() / 16 + 1)?;
    out.push_str(more);
    Ok(())
}

impl From<&str> for Text {
    #[inline]
    fn from(text: &str) -> Self {
        if text.len() <= SHORT { Self::Short(SmolStr::new(text)) } else { text.to_owned().into() }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        if text.len() <= SHORT {
            return Self::Short(SmolStr::new(text));
        }
        Self::Long(Rc::new(Long {
            characters: text.chars().count(),
            held: Held::new(text.capacity() + OVERHEAD),
            text,
        }))
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Short(text) => text,
            Self::Long(long) => &long.text,
        }
    }
}

impl PartialEq for Text {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Short(left), Self::Short(right)) => left.len() == right.len() && left == right,
            (Self::Long(left), Self::Long(right)) => Rc::ptr_eq(left, right) || left.text == right.text,
            _ => false,
        }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self)
    }
}
