//! A pattern of Python's as one of fancy-regex's with the same meaning.

use super::syntax::{ASCII, Cursor, DOTALL, IGNORECASE, MULTILINE, UNICODE, VERBOSE, literal, word};
use crate::{meter::Halt, value::Res};

const MOST_NESTING: usize = 16;
const ANY: u64 = u64::MAX;

/// An assertion that always holds. What comes before it is run by the backtracking machine, whose work can be counted.
pub const COUNTED: &str = "(?=)";

/// The least and the most characters that a part matches.
type Width = (u64, u64);

#[derive(Default)]
pub struct Translation {
    pub text: String,
    pub names: Vec<(String, usize)>,
    /// `None` while the group is open.
    pub groups: Vec<Option<Width>>,
    /// With those that the pattern sets for itself.
    pub flags: i64,
    pub ignores_case: bool,
    /// Whether it may run far ahead and then forget that work, which the limit on backtracking would not see.
    pub rescans: bool,
    /// The most characters that it passes with no choice to come back to.
    pub stretch: u64,
}

pub fn translate(source: &str, flags: i64, is_text_ascii: bool) -> Res<Translation> {
    let mut this =
        Translator { cursor: Cursor::new(source), out: Translation { flags, ..<_>::default() }, is_text_ascii };
    while let Some((letters, rest)) = this.cursor.rest.strip_prefix("(?").and_then(|rest| rest.split_once(')'))
        && let Some(more) = flags_of(letters).filter(|more| *more != 0)
    {
        (this.out.flags, this.cursor.rest) = (this.out.flags | more, rest);
    }
    if this.out.flags & (ASCII | UNICODE) == ASCII | UNICODE {
        return raise!(ValueError, "ASCII and UNICODE flags are incompatible");
    }
    let text = this.choice(this.out.flags, 0)?.0;
    this.out.text = this.cased(&text, this.out.flags);
    if this.cursor.next().is_some() { this.cursor.fail("unbalanced parenthesis") } else { Ok(this.out) }
}

fn flags_of(letters: &str) -> Option<i64> {
    let flag = |letter| Some([IGNORECASE, MULTILINE, DOTALL, VERBOSE, ASCII, UNICODE]["imsxau".find(letter)?]);
    letters.chars().try_fold(0, |flags, letter| Some(flags | flag(letter)?))
}

struct Translator<'a> {
    cursor: Cursor<'a>,
    out: Translation,
    is_text_ascii: bool,
}

impl Translator<'_> {
    fn cased(&mut self, text: &str, flags: i64) -> String {
        self.out.ignores_case |= flags & IGNORECASE != 0;
        format!("(?{}i:{text})", if flags & IGNORECASE == 0 { "-" } else { "" })
    }

    fn choice(&mut self, flags: i64, nesting: usize) -> Res<(String, Width)> {
        if nesting > MOST_NESTING {
            return Err(Halt::Pattern.into());
        }
        let (mut text, mut width) = self.sequence(flags, nesting)?;
        while self.cursor.takes("|") {
            let (other, (least, most)) = self.sequence(flags, nesting)?;
            (text, width) = (text + "|" + &other, (width.0.min(least), width.1.max(most)));
        }
        Ok((text, width))
    }

    fn skip_comments(&mut self, flags: i64) -> Res<()> {
        loop {
            if flags & VERBOSE != 0 {
                self.cursor.rest = self.cursor.rest.trim_start_matches([' ', '\t', '\n', '\r', '\x0b', '\x0c']);
            }
            if flags & VERBOSE != 0 && self.cursor.takes("#") {
                self.cursor.rest = self.cursor.rest.split_once('\n').unwrap_or_default().1;
            } else if self.cursor.takes("(?#") {
                self.cursor.until(')')?;
            } else {
                return Ok(());
            }
        }
    }

    fn sequence(&mut self, flags: i64, nesting: usize) -> Res<(String, Width)> {
        let (mut text, mut total) = (String::new(), (0_u64, 0_u64));
        self.skip_comments(flags)?;
        while !self.cursor.rest.is_empty() && !self.cursor.rest.starts_with(['|', ')']) {
            if self.repetition()?.is_some() {
                return self.cursor.fail("nothing to repeat");
            }
            let is_group = self.cursor.rest.starts_with('(');
            let (mut part, mut width) = self.atom(flags, nesting)?;
            self.skip_comments(flags)?;
            if let Some((least, most)) = self.repetition()? {
                if width.1 == 0 && !is_group {
                    return self.cursor.fail("nothing to repeat");
                }
                // Engines differ on when a repetition that matched nothing ends.
                if width.1 == 0 || (width.0 == 0 && most > 1) || (most == 0 && is_group) {
                    return unsupported!(
                        "A pattern repeats a group that may match nothing. Make the group need a character."
                    );
                }
                part += &if most == ANY { format!("{{{least},}}") } else { format!("{{{least},{most}}}") };
                width = (width.0.saturating_mul(least), width.1.saturating_mul(most));
                if self.cursor.takes("?") {
                    part.push('?');
                } else if self.cursor.takes("+") {
                    part = self.at_once("(?>", &part, width);
                }
                self.skip_comments(flags)?;
            }
            (text, total) = (text + &part, (total.0.saturating_add(width.0), total.1.saturating_add(width.1)));
        }
        self.out.stretch = self.out.stretch.max(total.0);
        Ok((text, total))
    }

    fn repetition(&mut self) -> Res<Option<Width>> {
        let mut ahead = Cursor { ..self.cursor };
        let count = |ahead: &mut Cursor<'_>| ahead.digits(10, 18).parse::<u64>().ok();
        let (least, most) = match ahead.next() {
            Some('*') => (0, ANY),
            Some('+') => (1, ANY),
            Some('?') => (0, 1),
            Some('{') => {
                let least = count(&mut ahead);
                let most = if ahead.takes(",") { count(&mut ahead).or(Some(ANY)) } else { least };
                let Some(most) = most.filter(|_| ahead.takes("}")) else { return Ok(None) };
                (least.unwrap_or(0), most)
            }
            _ => return Ok(None),
        };
        self.cursor = ahead;
        if least > 100_000 || (most > 100_000 && most != ANY) {
            return Err(Halt::Pattern.into());
        }
        if least > most { self.cursor.fail("min repeat greater than max repeat") } else { Ok(Some((least, most))) }
    }

    fn atom(&mut self, flags: i64, nesting: usize) -> Res<(String, Width)> {
        let assertion = |text: &str| Ok((text.to_owned(), (0, 0)));
        let one = match self.cursor.next().unwrap_or_default() {
            '(' => return self.group(flags, nesting + 1),
            '^' => return assertion(if flags & MULTILINE == 0 { r"\A" } else { "(?m:^)" }),
            '$' => return assertion(if flags & MULTILINE == 0 { r"(?=\n?\z)" } else { "(?m:$)" }),
            '.' => if flags & DOTALL == 0 { "." } else { "(?s:.)" }.to_owned(),
            '[' => self.cursor.set(flags, self.is_text_ascii)?,
            '\\' if self.cursor.takes("A") => return assertion(r"\A"),
            '\\' if self.cursor.takes("Z") => return assertion(r"\z"),
            '\\' if self.cursor.takes("b") => return assertion(&self.boundary(flags)),
            '\\' if self.cursor.takes("B") => return assertion(&format!(r"(?!\A\z|{})", self.boundary(flags))),
            '\\' if let Some(number) = self.cursor.group_number() => return self.reference(number),
            '\\' if let Some(category) = self.cursor.category(flags, self.is_text_ascii) => category,
            '\\' => literal(self.cursor.escaped()?),
            letter => literal(letter),
        };
        Ok((one, (1, 1)))
    }

    /// The library's own counts marks as parts of words, and Python's does not.
    fn boundary(&self, flags: i64) -> String {
        let word = word(flags, false);
        if self.is_text_ascii {
            r"\b".into()
        } else {
            format!("(?:(?<=[{word}])(?![{word}])|(?<![{word}])(?=[{word}]))")
        }
    }

    fn reference(&mut self, number: usize) -> Res<(String, Width)> {
        match self.out.groups.get(number - 1).copied() {
            Some(Some(width)) => {
                self.out.rescans |= width.1 > 100;
                Ok((format!(r"(?:\{number})"), width))
            }
            Some(None) => self.cursor.fail("cannot refer to an open group"),
            None => self.cursor.fail(&format!("invalid group reference {number}")),
        }
    }

    /// A group into which there is no backtracking.
    fn at_once(&mut self, opener: &str, text: &str, width: Width) -> String {
        self.out.rescans |= width.1 > 100;
        self.out.stretch = self.out.stretch.max(width.1.min(100));
        if width.0 == width.1 { format!("{opener}{text})") } else { format!("{opener}(?:{text}){COUNTED})") }
    }

    fn inside(&mut self, flags: i64, nesting: usize) -> Res<(String, Width)> {
        let inside = self.choice(flags, nesting)?;
        if self.cursor.takes(")") { Ok(inside) } else { self.cursor.fail("missing ), unterminated subpattern") }
    }

    fn group(&mut self, flags: i64, nesting: usize) -> Res<(String, Width)> {
        if let Some(kind) = ["?=", "?!", "?<=", "?<!", "?>"].into_iter().find(|kind| self.cursor.takes(kind)) {
            let (text, width) = self.inside(flags, nesting)?;
            if kind.contains('<') && width.0 != width.1 {
                return raise!(PatternError, "look-behind requires fixed-width pattern");
            }
            let text = self.at_once(&format!("({kind}"), &text, width);
            // Python never backtracks into a look-around, which the library would do.
            return Ok(if kind == "?>" { (text, width) } else { (format!("(?>{text})"), (0, 0)) });
        }
        if self.cursor.takes("?P=") {
            let name = self.cursor.until(')')?;
            return match self.out.names.iter().find(|(known, _)| known == name) {
                Some((_, number)) => self.reference(*number),
                None => self.cursor.fail(&format!("unknown group name '{name}'")),
            };
        }
        if self.cursor.takes("?P<") {
            let name = self.cursor.until('>')?;
            let is_name = name.starts_with(|it: char| !it.is_numeric())
                && name.chars().all(|it| it.is_alphanumeric() || it == '_');
            if !is_name || self.out.names.iter().any(|(known, _)| known == name) {
                return self.cursor.fail(&format!("bad or repeated group name '{name}'"));
            }
            self.out.names.push((name.to_owned(), self.out.groups.len() + 1));
        } else if self.cursor.takes("?") {
            return self.with_flags(flags, nesting);
        }
        let place = self.out.groups.len();
        self.out.groups.push(None);
        let (text, width) = self.inside(flags, nesting)?;
        self.out.groups[place] = Some(width);
        Ok((format!("({text})"), width))
    }

    fn with_flags(&mut self, flags: i64, nesting: usize) -> Res<(String, Width)> {
        if self.cursor.takes("(") {
            return unsupported!("A pattern cannot hold a condition such as `(?(1)…)`. Write both cases with `|`.");
        }
        let letters = self.cursor.until(':').unwrap_or("?");
        let (on, off) = letters.split_once('-').unwrap_or((letters, ""));
        match flags_of(on).zip(flags_of(off)) {
            Some((on, off)) if (on | off) & (ASCII | UNICODE) != 0 => {
                unsupported!("The flags `a` and `u` must be set for the whole pattern.")
            }
            Some((on, off)) if on & off == 0 && !letters.ends_with('-') => {
                let (text, width) = self.inside((flags | on) & !off, nesting)?;
                Ok((self.cased(&text, (flags | on) & !off), width))
            }
            _ => self.cursor.fail("unknown extension, or global flags not at the start of the expression"),
        }
    }
}
