//! The grammar of one reference and of one braced group.

use std::collections::HashSet;

use planwire_value::{Path, Segment, path::is_word_char};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Alternative, Channel, Reference, is_valid_id};

pub(super) const KEYWORD: &str = "source:";

/// Bounds the search for a tool's name, which keeps parsing linear.
const LONGEST_TOOL_NAME: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Names that may stand for a step although they are not ids, as in a plain list.
    pub tool_names: Option<&'a HashSet<&'a str>>,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn eat(&mut self, expected: &str) -> Option<()> {
        self.rest().starts_with(expected).then(|| self.at += expected.len())
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !wanted(character)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    pub fn skip_spaces(&mut self) {
        self.take_while(|character| matches!(character, ' ' | '\t' | '\u{a0}'));
    }

    /// Runs `parse`, and moves on only if it succeeds.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let parsed = parse(&mut ahead)?;
        *self = ahead;
        Some(parsed)
    }

    fn json<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut values = serde_json::Deserializer::from_str(self.rest()).into_iter();
        let value = values.next()?.ok()?;
        self.at += values.byte_offset();
        Some(value)
    }

    fn channel(&mut self) -> Option<Channel> {
        self.eat(".")?;
        let word = self.take_while(is_word_char);
        Channel::ALL.into_iter().find(|channel| channel.word() == word)
    }

    fn tool_name(&mut self) -> Option<&'a str> {
        let (names, rest) = (self.tool_names?, self.rest());
        let dots = rest.bytes().take(LONGEST_TOOL_NAME).enumerate().filter(|(_, byte)| *byte == b'.');
        let is_call =
            |end: &usize| names.contains(&rest[..*end]) && Self { at: self.at + end, ..*self }.channel().is_some();
        let end = dots.map(|(end, _)| end).rfind(is_call)?;
        self.at += end;
        Some(&rest[..end])
    }

    fn step(&mut self) -> Option<&'a str> {
        self.tool_name().or_else(|| {
            let id = self.take_while(|character| is_word_char(character) || character == '-');
            is_valid_id(id).then_some(id)
        })
    }

    fn segment(&mut self) -> Option<Segment> {
        if self.eat(".").is_some() {
            let field = self.take_while(is_word_char);
            return (!field.is_empty()).then(|| field.into());
        }
        self.eat("[")?;
        let segment = if self.rest().starts_with('"') {
            Segment::Key(self.json()?)
        } else {
            Segment::Index(self.take_while(|character| character.is_ascii_digit()).parse().ok()?)
        };
        self.eat("]").map(|()| segment)
    }

    pub fn reference(&mut self) -> Option<Alternative> {
        let start = self.at;
        self.eat(KEYWORD)?;
        self.skip_spaces();
        let step = self.step()?.to_owned();
        let channel = self.channel()?;
        let path = Path(std::iter::from_fn(|| self.attempt(Self::segment)).collect());
        Some(Alternative::Reference { reference: Reference { step, channel, path }, span: start..self.at })
    }

    /// `{REFERENCE ?? REFERENCE ?? LITERAL}`, with one alternative or more.
    pub fn group(&mut self) -> Option<Vec<Alternative>> {
        self.eat("{")?;
        self.skip_spaces();
        let mut alternatives = vec![self.reference()?];
        loop {
            self.skip_spaces();
            if self.eat("}").is_some() {
                return Some(alternatives);
            }
            self.eat("??")?;
            self.skip_spaces();
            let start = self.at;
            let literal = |cursor: &mut Self| {
                let value: Value = cursor.json()?;
                Some(Alternative::Literal { value, span: start..cursor.at })
            };
            alternatives.push(self.attempt(Self::reference).or_else(|| literal(self))?);
        }
    }
}
