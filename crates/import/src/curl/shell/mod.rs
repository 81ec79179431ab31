//! Pasted text to commands and their words, as bash or Windows `cmd` would split it. Nothing is expanded or run.

mod bash;
mod cmd;

use std::{iter::Peekable, mem::take, str::Chars};

use super::CurlError;

/// A variable that the shell would expand comes out as `${NAME}`.
pub(super) fn commands(text: &str) -> Result<Vec<Vec<String>>, CurlError> {
    let text = text.replace("\r\n", "\n");
    let is_cmd = cmd::is_quoted_for_it(&text);
    let text = if is_cmd { cmd::without_carets(&text) } else { text };
    let mut splitter = Splitter { rest: text.chars().peekable(), word: None, words: Vec::new(), commands: Vec::new() };
    if is_cmd { splitter.split_cmd() } else { splitter.split_bash() }.ok_or(CurlError::OpenQuote)?;
    splitter.end_command();
    let as_text = |word| String::from_utf8(word).map_err(|_| CurlError::NotText);
    splitter.commands.into_iter().map(|words| words.into_iter().map(as_text).collect()).collect()
}

struct Splitter<'a> {
    rest: Peekable<Chars<'a>>,
    word: Option<Vec<u8>>,
    words: Vec<Vec<u8>>,
    commands: Vec<Vec<Vec<u8>>>,
}

impl Splitter<'_> {
    /// Bytes, since `$'\xc3\xa9'` spells one character in two escapes.
    fn word(&mut self) -> &mut Vec<u8> {
        self.word.get_or_insert_default()
    }

    fn push(&mut self, character: char) {
        self.word().extend(character.encode_utf8(&mut [0; 4]).bytes());
    }

    fn end_word(&mut self) {
        self.words.extend(self.word.take());
    }

    fn end_command(&mut self) {
        self.end_word();
        self.commands.push(take(&mut self.words));
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.rest.next_if(|next| wanted(*next))).collect()
    }

    /// Documentation often loses its backslashes, so a line that starts with an option goes on with the command.
    fn end_line(&mut self) {
        self.end_word();
        self.take_while(char::is_whitespace);
        if self.rest.peek() != Some(&'-') {
            self.end_command();
        }
    }
}
