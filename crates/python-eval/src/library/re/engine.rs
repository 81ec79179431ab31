//! Compiled patterns, and searches whose work is paid for.

use std::{
    cell::{Cell, OnceCell, RefCell},
    hash::BuildHasher,
    ops::Range,
    rc::Rc,
};

use fancy_regex::{Input, Regex, RegexBuilder, RegexInput};

use super::{
    syntax::{ASCII, DOTALL, IGNORECASE, MULTILINE, UNICODE, VERBOSE},
    translate::{COUNTED, translate},
};
use crate::{
    meter::{Halt, Held, afford, charge, could_pay, descend},
    value::{Class, Object, Res, Text, Value},
};

const MOST_LENGTH: usize = 10_000;
const REMEMBERED: usize = 32;
/// In steps, for each job. It covers the few patterns of most, which are mostly compiled already.
const FREE_COMPILING: usize = 1_000_000;
/// A search cannot be stopped, so it is tried with ever higher limits, each only if its worst case could be paid for.
const BACKTRACKS: [usize; 6] = [1 << 9, 1 << 12, 1 << 15, 1 << 18, 1 << 21, 1 << 24];

thread_local! {
    static RECENT: RefCell<Vec<Rc<Compiled>>> = const { RefCell::new(Vec::new()) };
    /// The number of the job on this thread, and what is left of its [`FREE_COMPILING`].
    static JOB: Cell<(u64, usize)> = const { Cell::new((0, 0)) };
}

pub fn begin_job() {
    JOB.set((JOB.get().0 + 1, FREE_COMPILING));
}

/// The job that has last paid for compiling something. Each does so once, whether or not that is compiled already, so
/// that its steps do not depend on what the thread has done before.
#[derive(Default)]
struct Paid(Cell<u64>);

impl Paid {
    fn pay(&self, price: usize) -> Res<()> {
        let (job, free) = JOB.get();
        if self.0.replace(job) == job {
            return Ok(());
        }
        JOB.set((job, free.saturating_sub(price)));
        Ok(charge(price.saturating_sub(free))?)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Anywhere,
    Start,
    Whole,
    /// At the start, and not empty.
    Onward,
}

type Variant = OnceCell<Box<Built>>;

struct Built {
    regex: Regex,
    price: usize,
    paid: Paid,
    _held: Held,
}

pub struct Compiled {
    pub source: Text,
    pub given_flags: i64,
    pub names: Vec<(String, usize)>,
    pub groups: usize,
    flags: i64,
    ignores_case: bool,
    rescans: bool,
    stretch: u64,
    paid: Paid,
    /// By mode, by whether the text is ASCII, and by try.
    variants: [[[Variant; BACKTRACKS.len()]; 2]; 4],
}

impl Compiled {
    pub fn of(source: &Text, given_flags: i64) -> Res<Rc<Self>> {
        charge(20 + source.len() / 16)?;
        let is_it = |it: &Rc<Self>| it.source == *source && it.given_flags == given_flags;
        let price = source.len() * 40;
        let known = RECENT.with_borrow_mut(|recent| {
            let index = recent.iter().position(is_it)?;
            recent[..=index].rotate_right(1);
            recent.first().cloned()
        });
        if let Some(known) = known {
            return known.paid.pay(price).map(|()| known);
        }
        if given_flags & !(IGNORECASE | MULTILINE | DOTALL | UNICODE | VERBOSE | ASCII) != 0 {
            return unsupported!("The flags of `re` are `I`, `M`, `S`, `X` and `A`.");
        }
        if source.len() > MOST_LENGTH {
            return Err(Halt::Pattern.into());
        }
        let paid = Paid::default();
        paid.pay(price)?;
        let _descent = descend(100)?;
        let it = translate(source, given_flags, true)?;
        let compiled = Rc::new(Self {
            source: source.clone(),
            given_flags,
            names: it.names,
            groups: it.groups.len(),
            flags: it.flags,
            ignores_case: it.ignores_case,
            rescans: it.rescans,
            stretch: it.stretch.saturating_add(source.len() as u64),
            paid,
            variants: Default::default(),
        });
        RECENT.with_borrow_mut(|recent| {
            recent.truncate(REMEMBERED - 1);
            recent.insert(0, compiled.clone());
        });
        Ok(compiled)
    }

    fn variant(&self, mode: Mode, is_text_ascii: bool, attempt: usize) -> Res<&Regex> {
        let shape = if mode == Mode::Start { Mode::Anywhere } else { mode };
        let cell = &self.variants[shape as usize][usize::from(is_text_ascii)][attempt];
        if let Some(built) = cell.get() {
            return built.paid.pay(built.price).map(|()| &built.regex);
        }
        let _descent = descend(100)?;
        let text = translate(&self.source, self.given_flags, is_text_ascii)?.text;
        let size = 2000 + text.len() * 100 + text.matches('[').count() * 2000 + text.matches(r"\p").count() * 20_000;
        afford(size * 4)?;
        let paid = Paid::default();
        paid.pay(size)?;
        let end = match mode {
            Mode::Whole => r"\z",
            Mode::Onward => r"(?!\G)",
            _ => "",
        };
        let mut builder = RegexBuilder::new(&format!("{text}{end}{COUNTED}"));
        builder.backtrack_limit(BACKTRACKS[attempt]).optimize(false).seek(false).delegate_size_limit(1 << 20);
        let built = builder.backref_fold(Some(|letter| letter.to_lowercase().next().unwrap_or(letter))).build();
        let regex = built.map_err(|_| Halt::Pattern)?;
        Ok(&cell.get_or_init(|| Box::new(Built { regex, price: size, paid, _held: Held::new(size * 4) })).regex)
    }

    pub fn number_of(&self, name: &str) -> Option<usize> {
        self.names.iter().find(|(known, _)| known == name).map(|(_, number)| *number)
    }

    fn all_flags(&self) -> i64 {
        if self.flags & ASCII == 0 { self.flags | UNICODE } else { self.flags }
    }
}

impl Object for Rc<Compiled> {
    fn class(&self) -> Class {
        Class::Pattern
    }

    fn attribute(&self, name: &str) -> Res<Option<Value>> {
        Ok(match name {
            "pattern" => Some(self.source.clone().into()),
            "groups" => Some(self.groups.into()),
            "flags" => Some(self.all_flags().into()),
            _ => None,
        })
    }

    fn key(&self) -> Option<(Class, i128)> {
        let hash = foldhash::quality::FixedState::default().hash_one(&*self.source);
        Some((Class::Pattern, i128::from(self.all_flags()) << 64 | i128::from(hash)))
    }

    fn parts(&self) -> Option<Vec<Value>> {
        Some(vec![self.source.clone().into(), self.given_flags.into()])
    }
}

/// The bytes that each group matched, the whole match first.
pub struct Spans(pub Vec<Option<Range<usize>>>);

impl Spans {
    pub fn whole(&self) -> Range<usize> {
        self.0.first().cloned().flatten().unwrap_or_default()
    }

    pub fn text<'a>(&self, text: &'a str, number: usize) -> Res<Option<&'a str>> {
        let group = self.0.get(number).cloned().flatten().and_then(|span| text.get(span));
        afford(group.map_or(0, str::len))?;
        Ok(group)
    }
}

pub struct Search {
    pub pattern: Rc<Compiled>,
    pub text: Text,
    pub at: usize,
    pub end: usize,
    is_ascii: bool,
    was_empty: bool,
}

impl Search {
    pub fn new(pattern: Rc<Compiled>, text: Text) -> Res<Self> {
        let is_ascii = text.len() == text.length();
        if pattern.ignores_case && !(is_ascii && pattern.source.is_ascii()) {
            charge(text.len())?;
            let is_cased = |it: char| !it.is_ascii() && (it.is_lowercase() || it.is_uppercase());
            let differs = |it: char| matches!(it, 'İ' | 'ı') || (pattern.flags & ASCII != 0 && is_cased(it));
            if let Some(letter) = text.chars().chain(pattern.source.chars()).find(|it| differs(*it)) {
                return unsupported!("This pattern cannot ignore the case of `{letter}`. Use `.lower()` on the text.");
            }
        }
        Ok(Self { pattern, at: 0, end: text.len(), text, is_ascii, was_empty: false })
    }

    /// A match may begin where an empty one was, but must not be empty too.
    pub fn next(&mut self, mode: Mode) -> Res<Option<Spans>> {
        let mut found = None;
        if self.was_empty && self.at <= self.end {
            found = self.attempt(Mode::Onward)?;
            self.at += self.text[self.at..].chars().next().map_or(1, char::len_utf8);
        }
        if found.is_none() && self.at <= self.end {
            found = self.attempt(mode)?;
        }
        let whole = found.as_ref().map_or(0..usize::MAX, Spans::whole);
        (self.at, self.was_empty) = (whole.end, whole.is_empty());
        Ok(found)
    }

    fn attempt(&self, mode: Mode) -> Res<Option<Spans>> {
        let text = Counted { text: &self.text[..self.end], looks: Cell::new(0) };
        let reach = self.pattern.stretch.saturating_add(if self.pattern.rescans { self.end as u64 } else { 0 });
        for (attempt, backtracks) in BACKTRACKS.into_iter().enumerate() {
            could_pay((backtracks as u64).saturating_mul(4 + reach / 8))?;
            let input = RegexInput::new(&text).from_pos(self.at).anchored(mode != Mode::Anywhere);
            let outcome = self.pattern.variant(mode, self.is_ascii, attempt)?.captures_input(input);
            charge(40 + self.pattern.groups * 4 + text.looks.take().saturating_mul(2))?;
            match outcome {
                Ok(found) => {
                    return Ok(found.map(|it| Spans((0..=self.pattern.groups).map(|group| it.get(group)).collect())));
                }
                Err(_) => charge(backtracks)?,
            }
        }
        Err(Halt::Pattern.into())
    }
}

/// Text that counts how often the engine looks at it.
struct Counted<'a> {
    text: &'a str,
    looks: Cell<usize>,
}

impl Counted<'_> {
    fn look(&self) -> &str {
        self.looks.set(self.looks.get().saturating_add(1));
        self.text
    }
}

impl Input for Counted<'_> {
    type Match<'t>
        = Range<usize>
    where
        Self: 't;

    fn len(&self) -> usize {
        self.look().len()
    }

    fn as_bytes(&self) -> &[u8] {
        self.look().as_bytes()
    }

    fn is_char_boundary(&self, offset: usize) -> bool {
        self.look().is_char_boundary(offset)
    }

    fn is_ascii(&self) -> bool {
        self.look().is_ascii()
    }

    fn prev_codepoint_ix(&self, offset: usize) -> usize {
        self.look().prev_codepoint_ix(offset)
    }

    fn make_match(&self, start: usize, end: usize) -> Range<usize> {
        start..end
    }

    fn advance_position(&self, offset: usize) -> usize {
        self.look().advance_position(offset)
    }
}
