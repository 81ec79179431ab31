//! The parser's state, and the smallest pieces of the syntax: spaces, marks and names.

use std::collections::HashMap;

use planwire_value::limits::MAX_DEPTH;
use serde_json::{Map, Value};

use crate::Document;

pub(super) struct Stop {
    pub at: usize,
    pub message: String,
}

pub(super) type Parsed<T> = Result<T, Stop>;

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    pub catalog: &'a Document,
    /// A model's reply may do more than a line of the editor, which has to stay one step.
    pub is_reply: bool,
    /// How many brackets are open.
    pub depth: usize,
    pub steps: Vec<Map<String, Value>>,
    /// What each assigned name stands for now.
    pub names: HashMap<String, Value>,
    /// The tool of each step that has been given an id.
    pub ids: HashMap<String, String>,
    /// The bytes copied out of `names`, which lines such as `x = x + x` would double without end.
    pub copied: usize,
}

pub(super) fn is_name_char(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, catalog: &'a Document, is_reply: bool) -> Self {
        let (names, ids) = (HashMap::new(), HashMap::new());
        Self { text, at: 0, catalog, is_reply, depth: 0, steps: Vec::new(), names, ids, copied: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn rest_of_line(&self) -> &'a str {
        self.rest().split('\n').next().unwrap_or_default()
    }

    pub fn stop(&self, message: &str) -> Stop {
        Stop { at: self.at, message: message.to_owned() }
    }

    pub fn expected(&mut self, what: &str) -> Stop {
        self.skip_spaces();
        self.stop(&match self.rest().chars().next() {
            None | Some('\n') => format!("The line ends where {what} should follow."),
            Some('-') if self.rest_of_line().trim_start().starts_with("->") => {
                "Leave out `->` and the type. To use a call's result, name it, as in `found = f(x=1)`, and read `found.field`."
                    .to_owned()
            }
            Some('+' | '-' | '*' | '/') => format!("Expected {what}. For arithmetic, add a `calculate` step."),
            Some(found) => format!("Expected {what}, but found `{found}`."),
        })
    }

    pub fn take_while(&mut self, wanted: &dyn Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !wanted(character)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// In the editor an open bracket carries on only to an indented line, so that a missing `)` spoils one call alone.
    fn continues_below(&self) -> bool {
        self.rest().strip_prefix('\n').is_some_and(|next| self.is_reply || next.starts_with([' ', '\t', ')', ']', '}']))
    }

    pub fn skip_spaces(&mut self) {
        loop {
            self.take_while(&|character| character != '\n' && (character.is_whitespace() || character == '\u{feff}'));
            if self.rest().starts_with('#') || (self.rest().starts_with("//") && self.depth == 0) {
                self.skip_line();
            }
            if self.depth == 0 || !self.continues_below() {
                return;
            }
            self.at += 1;
        }
    }

    pub fn skip_line(&mut self) {
        self.at += self.rest_of_line().len();
    }

    /// Moves past the rest of a broken call.
    pub fn skip_statement(&mut self) {
        self.skip_line();
        while self.depth > 0 && self.continues_below() {
            self.at += 1;
            self.skip_line();
        }
        self.depth = 0;
    }

    /// Moves to the next line that holds something, if there is one.
    pub fn next_line(&mut self) -> bool {
        while self.eat("\n") {}
        !self.rest().is_empty()
    }

    pub fn eat_here(&mut self, mark: &str) -> bool {
        let is_here = self.rest().starts_with(mark);
        self.at += if is_here { mark.len() } else { 0 };
        is_here
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        self.skip_spaces();
        self.eat_here(mark)
    }

    pub fn require(&mut self, mark: &str) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    /// A bare name, or `""`.
    pub fn word(&mut self) -> &'a str {
        self.skip_spaces();
        if !self.rest().starts_with(|first: char| first.is_alphabetic() || first == '_') {
            return "";
        }
        self.take_while(&|character| is_name_char(character) || character == '-')
    }

    pub fn eat_word(&mut self, wanted: &str) -> bool {
        let start = self.at;
        let is_here = self.word() == wanted;
        if !is_here {
            self.at = start;
        }
        is_here
    }

    pub fn is_at_quote(&mut self) -> bool {
        self.skip_spaces();
        self.rest().starts_with(['"', '\'', '“'])
    }

    /// A bare name, which may have dots in it, or any name in quotes.
    pub fn name(&mut self) -> Option<String> {
        if self.is_at_quote() {
            return self.plain_string().ok();
        }
        let start = self.at;
        if self.word().is_empty() {
            return None;
        }
        self.take_while(&|character| is_name_char(character) || matches!(character, '-' | '.'));
        Some(self.text[start..self.at].to_owned())
    }

    /// A name and then one of `marks`. Moves on only if both are there.
    pub fn name_before(&mut self, marks: &[&str]) -> Option<String> {
        let start = self.at;
        let name = self.name().filter(|_| !self.eat("==") && marks.iter().any(|mark| self.eat(mark)));
        if name.is_none() {
            self.at = start;
        }
        name
    }

    /// Entries with commas between them, up to `close`. The opening bracket has been read.
    pub fn entries(&mut self, close: &str, entry: &mut dyn FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.open()?;
        while !self.eat(close) {
            entry(self)?;
            if !self.eat(",") && !self.rest().starts_with(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        self.depth -= 1;
        Ok(())
    }

    pub fn open(&mut self) -> Parsed<()> {
        self.depth += 1;
        self.check_depth(self.depth)
    }

    pub fn check_depth(&self, depth: usize) -> Parsed<()> {
        // The document, its `steps` and the step are three levels.
        if depth + 3 < MAX_DEPTH {
            Ok(())
        } else {
            Err(self.stop("This is nested too deeply: the limit is 128 levels."))
        }
    }

    pub fn put(&self, fields: &mut Map<String, Value>, key: &str, value: Value) -> Parsed<()> {
        match fields.insert(key.to_owned(), value) {
            None => Ok(()),
            Some(_) => Err(self.stop(&format!("`{key}` is given twice. Remove one."))),
        }
    }
}
