//! A command's words as browsers and Postman write them.

#[derive(Debug, Clone, Copy)]
pub enum Quoting {
    /// Single quotes, or `$'…'` with `\u` escapes.
    Chrome,
    /// Single quotes, or `$'…'` with a `\x` escape for each byte.
    Firefox,
    Postman,
    PostmanDoubleQuotes,
    /// `^"…^"`, as browsers write it today.
    CmdCarets,
    /// Carets inside plain quotes.
    CmdPlainQuotes,
    /// The oldest, with doubled quotes.
    CmdDoubledQuotes,
}

impl Quoting {
    pub const ALL: [Self; 7] = [
        Self::Chrome,
        Self::Firefox,
        Self::Postman,
        Self::PostmanDoubleQuotes,
        Self::CmdCarets,
        Self::CmdPlainQuotes,
        Self::CmdDoubledQuotes,
    ];

    /// If not, no shell here can read it, and curl is given the words that were copied.
    pub fn is_for_bash(self) -> bool {
        !matches!(self, Self::CmdCarets | Self::CmdPlainQuotes | Self::CmdDoubledQuotes)
    }

    /// With no doubled quote to tell them apart, `"a^|"` is `a^|` in the oldest form and `a|` in the next.
    pub fn is_ambiguous_for(self, words: &[String]) -> bool {
        let has = |marks: &[char]| words.iter().any(|word| word.contains(marks));
        matches!(self, Self::CmdDoubledQuotes) && has(&['^']) && !has(&['"', '%', '\n'])
    }

    pub fn command(self, words: &[String]) -> String {
        let gap = if self.is_for_bash() { " \\\n  " } else { " ^\r\n  " };
        let is_option =
            |word: &str| word.starts_with('-') && word.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
        let written =
            |word: &String| if is_option(word) { format!("{gap}{word}") } else { format!(" {}", self.word(word)) };
        format!("curl{}", String::from_iter(words.iter().map(written)))
    }

    fn word(self, word: &str) -> String {
        let each = |write: &dyn Fn(char) -> String| String::from_iter(word.chars().map(write));
        let is_awkward = |it: char| it.is_control() || matches!(it, '\'' | '!');
        match self {
            Self::Chrome if word.contains(is_awkward) => format!(
                "$'{}'",
                each(&|it| match it {
                    '\\' | '\'' => format!("\\{it}"),
                    '\n' => "\\n".into(),
                    _ if is_awkward(it) => format!("\\u{:04x}", it as u32),
                    _ => it.into(),
                })
            ),
            Self::Firefox if word.contains(is_awkward) || !word.is_ascii() => format!(
                "$'{}'",
                each(&|it| match it {
                    '\\' | '\'' => format!("\\{it}"),
                    '!' => "\\041".into(),
                    ' '..='~' => it.into(),
                    _ => it.to_string().bytes().map(|byte| format!("\\x{byte:02x}")).collect(),
                })
            ),
            Self::Chrome | Self::Firefox | Self::Postman => format!("'{}'", word.replace('\'', r"'\''")),
            Self::PostmanDoubleQuotes => {
                format!("\"{}\"", each(&|it| if "\\\"$`".contains(it) { format!("\\{it}") } else { it.into() }))
            }
            Self::CmdCarets => format!("^\"{}^\"", with_carets(word)),
            Self::CmdPlainQuotes if word.contains('\n') => Self::CmdCarets.word(word),
            Self::CmdPlainQuotes => format!("\"{}\"", with_carets(word)),
            Self::CmdDoubledQuotes => format!("\"{}\"", with_doubled_quotes(word)),
        }
    }
}

fn with_carets(word: &str) -> String {
    let (mut written, mut previous) = (String::new(), ' ');
    for character in word.chars() {
        match character {
            '\\' | '"' => written.extend(['^', '\\', '^', character]),
            '\n' => written += "^\n\n",
            _ if previous == '%' && (character.is_ascii_alphanumeric() || character == '_') => {
                written.extend(['^', character])
            }
            _ if character.is_ascii_alphanumeric() || " \t_-:=+~'/.,?;()*`".contains(character) => {
                written.push(character)
            }
            _ => written.extend(['^', character]),
        }
        previous = character;
    }
    written
}

/// A backslash is doubled only before a quote, where the program halves it again.
fn with_doubled_quotes(word: &str) -> String {
    let (mut written, mut backslashes) = (String::new(), 0);
    for character in word.chars() {
        match character {
            '"' | '%' | '\n' => {
                written += &"\\".repeat(backslashes);
                written += if character == '"' {
                    "\"\""
                } else if character == '%' {
                    "\"%\""
                } else {
                    "\"^\n\n\""
                };
            }
            other => written.push(other),
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    written + &"\\".repeat(backslashes)
}
