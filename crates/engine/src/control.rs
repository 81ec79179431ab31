//! The typed reading of the keys that say when and how a step runs. Checker, scheduler and forms all read them here.

use serde_json::Value;

use crate::{
    document::Step,
    path::Path,
    reference::{Reference, Template},
    schema::excerpt,
};

pub const KEYS: [&str; 9] =
    ["when", "unless", "for_each", "concurrency", "retry", "on_error", "approve", "repeat", Pages::KEY];

pub const DEFAULT_CONCURRENCY: usize = 6;
pub const DEFAULT_MAX_PAGES: usize = 1000;
pub const DEFAULT_RETRY_DELAY_MS: u64 = 500;

/// A key that is `null` counts as absent.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Control {
    pub when: Option<Condition>,
    pub unless: Option<Condition>,
    pub for_each: Option<ForEach>,
    pub retry: Option<Retry>,
    /// `on_error: "continue"`.
    pub continues_on_error: bool,
    /// `approve: true`.
    pub needs_approval: bool,
    pub repeat: Option<Repeat>,
}

/// A value as it is written, which may hold references, and its place in the step.
#[derive(Debug, Clone, PartialEq)]
pub struct Operand {
    pub at: Path,
    pub value: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    /// A whole reference to a boolean.
    Flag(Operand),
    Compare {
        left: Operand,
        op: Op,
        right: Operand,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Contains,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ForEach {
    /// A whole reference.
    pub list: Operand,
    pub concurrency: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retry {
    /// The first call counts.
    pub attempts: u32,
    /// The wait before the second call. It doubles each time.
    pub delay_ms: u64,
}

/// It has `until`, `paging` or both.
#[derive(Debug, Clone, PartialEq)]
pub struct Repeat {
    pub max: usize,
    pub until: Option<Condition>,
    /// With it the step's output is the list of its replies, and without it the last reply.
    pub paging: Option<Paging>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Paging {
    /// The argument `arg` takes `from`, a whole reference into the latest reply.
    Cursor { arg: String, from: Operand },
    /// The argument `arg` counts up by one until `items`, a whole reference into the latest reply, is an empty list.
    Page { arg: String, items: Operand },
    /// The next request goes to the address that the latest reply's `Link` header calls `next`.
    Link,
}

/// How much of a paged tool's list each call reads. A step that does not say reads one page, and is warned of that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pages {
    One,
    /// The step fails if this many pages do not reach the end.
    All {
        max: usize,
    },
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("`{at}` {problem}.")]
pub struct ControlFault {
    pub at: Path,
    /// What follows the place's name in a sentence.
    pub problem: String,
}

impl Op {
    pub const ALL: [Self; 7] = [
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::LessOrEqual,
        Self::Greater,
        Self::GreaterOrEqual,
        Self::Contains,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Contains => "contains",
        }
    }
}

impl Operand {
    /// The one reference that is all of it, if it is no more than that.
    pub fn reference(&self) -> Option<Reference> {
        let template = Template::parse(self.value.as_str()?)?;
        match template.whole()?.alternatives.as_slice() {
            [only] => only.reference().cloned(),
            _ => None,
        }
    }
}

impl Paging {
    /// The argument that changes from call to call. Empty for [`Self::Link`].
    pub fn arg(&self) -> &str {
        match self {
            Self::Cursor { arg, .. } | Self::Page { arg, .. } => arg,
            Self::Link => "",
        }
    }
}

impl Pages {
    pub const KEY: &str = "pages";
    pub const ALL: &str = "all";
    pub const ONE: &str = "one";

    /// `None` also where the key is malformed.
    pub fn of(step: &Step) -> Option<Self> {
        Place { at: Path::default(), value: step.json() }.optional(Self::KEY, Place::pages).ok()?
    }
}

impl Repeat {
    /// Whether the argument of `page` counts items, and so goes up by the length of each list.
    pub fn is_by_offset(step: &Step) -> bool {
        step.json()["repeat"]["page"]["offset"] == true
    }

    /// The pause that the step asks for between its rounds.
    pub fn delay_ms(step: &Step) -> Option<u64> {
        step.json()["repeat"]["delay_ms"].as_u64()
    }
}

impl Control {
    pub fn of(step: &Step) -> Result<Self, ControlFault> {
        let (control, faults) = Self::read(step);
        faults.into_iter().next().map_or(Ok(control), Err)
    }

    /// The keys that are well formed, and a fault for each of the others.
    pub fn read(step: &Step) -> (Self, Vec<ControlFault>) {
        fn keep<T>(faults: &mut Vec<ControlFault>, read: Read<Option<T>>) -> Option<T> {
            read.map_err(|fault| faults.push(fault)).ok().flatten()
        }
        if step.json().as_object().is_some_and(|keys| !keys.keys().any(|key| KEYS.contains(&key.as_str()))) {
            return Default::default();
        }
        let (root, mut faults) = (Place { at: Path::default(), value: step.json() }, Vec::new());
        let concurrency = keep(&mut faults, root.optional("concurrency", Place::count)).unwrap_or(DEFAULT_CONCURRENCY);
        let list = keep(&mut faults, root.optional("for_each", |list| list.wire("a reference to a list")));
        let control = Self {
            when: keep(&mut faults, root.optional("when", Place::condition)),
            unless: keep(&mut faults, root.optional("unless", Place::condition)),
            for_each: list.map(|list| ForEach { list, concurrency }),
            retry: keep(&mut faults, root.optional("retry", Place::retry)),
            continues_on_error: keep(&mut faults, root.optional("on_error", Place::continues)).unwrap_or(false),
            needs_approval: keep(&mut faults, root.optional("approve", Place::switch)).unwrap_or(false),
            repeat: keep(&mut faults, root.optional("repeat", Place::repeat)),
        };
        keep(&mut faults, root.optional(Pages::KEY, Place::pages));
        if control.for_each.is_some() && control.repeat.is_some() {
            faults.push(root.child("repeat").fault("cannot be used together with `for_each`. Keep one of the two"));
        }
        (control, faults)
    }
}

type Read<T> = Result<T, ControlFault>;

struct Place<'a> {
    at: Path,
    value: &'a Value,
}

impl Place<'_> {
    fn child(&self, key: &str) -> Self {
        Self { at: self.at.join(key), value: &self.value[key] }
    }

    fn optional<T>(&self, key: &str, read: impl FnOnce(&Self) -> Read<T>) -> Read<Option<T>> {
        (!self.value[key].is_null()).then(|| read(&self.child(key))).transpose()
    }

    fn fault(&self, problem: impl Into<String>) -> ControlFault {
        ControlFault { at: self.at.clone(), problem: problem.into() }
    }

    fn should_be(&self, wanted: &str) -> ControlFault {
        let given = if self.value.is_null() { "missing".to_owned() } else { excerpt(self.value) };
        self.fault(format!("should be {wanted}, but is {given}"))
    }

    /// Makes sure of an object with no keys but these.
    fn object(&self, keys: &[&str]) -> Read<()> {
        let listed = || format!("`{}`", keys.join("`, `"));
        let fields = self.value.as_object().ok_or_else(|| self.should_be(&format!("an object with {}", listed())))?;
        match fields.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(stray) => Err(self.child(stray).fault(format!("means nothing. `{}` takes {}", self.at, listed()))),
            None => Ok(()),
        }
    }

    fn count<T: TryFrom<u64>>(&self) -> Read<T> {
        let count = self.value.as_u64().filter(|count| *count > 0).and_then(|count| T::try_from(count).ok());
        count.ok_or_else(|| self.should_be("a whole number above 0"))
    }

    fn delay(&self) -> Read<u64> {
        self.value.as_u64().ok_or_else(|| self.should_be("a whole number, 0 or more"))
    }

    fn switch(&self) -> Read<bool> {
        self.value.as_bool().ok_or_else(|| self.should_be("true or false"))
    }

    fn continues(&self) -> Read<bool> {
        match self.value.as_str() {
            Some("continue") => Ok(true),
            Some("fail") => Ok(false),
            _ => Err(self.should_be("\"continue\" or \"fail\"")),
        }
    }

    fn operand(&self) -> Operand {
        Operand { at: self.at.clone(), value: self.value.clone() }
    }

    fn wire(&self, wanted: &str) -> Read<Operand> {
        let is_whole = self.value.as_str().and_then(Template::parse).is_some_and(|text| text.whole().is_some());
        if is_whole { Ok(self.operand()) } else { Err(self.should_be(wanted)) }
    }

    fn condition(&self) -> Read<Condition> {
        if !self.value.is_object() {
            return self.wire("a reference to a boolean, or an object with `left`, `op`, `right`").map(Condition::Flag);
        }
        self.object(&["left", "op", "right"])?;
        let side = |key| match self.child(key) {
            side if self.value.get(key).is_none() => Err(side.should_be("a value or a reference")),
            side => Ok(side.operand()),
        };
        let op = Op::ALL.into_iter().find(|op| self.value["op"] == op.word());
        let op = op.ok_or_else(|| self.child("op").should_be(&format!("one of {}", Op::ALL.map(Op::word).join(", "))));
        Ok(Condition::Compare { left: side("left")?, op: op?, right: side("right")? })
    }

    fn retry(&self) -> Read<Retry> {
        self.object(&["attempts", "delay_ms"])?;
        let delay_ms = self.optional("delay_ms", Self::delay)?.unwrap_or(DEFAULT_RETRY_DELAY_MS);
        Ok(Retry { attempts: self.child("attempts").count()?, delay_ms })
    }

    fn pages(&self) -> Read<Pages> {
        match self.value.as_str() {
            Some(Pages::ONE) => Ok(Pages::One),
            Some(Pages::ALL) => Ok(Pages::All { max: DEFAULT_MAX_PAGES }),
            _ if self.value.is_object() => {
                self.object(&["max"])?;
                Ok(Pages::All { max: self.child("max").count()? })
            }
            _ => Err(self.should_be("\"all\", \"one\" or an object with `max`")),
        }
    }

    /// The argument that paging changes, and the reference under `key` that steers it.
    fn paging(&self, key: &str, switches: &[&str], wanted: &str) -> Read<(String, Operand)> {
        self.object(&[&["arg", key], switches].concat())?;
        for switch in switches {
            self.optional(switch, Self::switch)?;
        }
        let arg = self.value["arg"].as_str().filter(|arg| !arg.is_empty());
        let arg = arg.ok_or_else(|| self.child("arg").should_be("the name of an argument"))?;
        Ok((arg.to_owned(), self.child(key).wire(wanted)?))
    }

    fn repeat(&self) -> Read<Repeat> {
        self.object(&["max", "until", "cursor", "page", "link", "delay_ms"])?;
        self.optional("delay_ms", Self::delay)?;
        let (max, until) = (self.child("max").count()?, self.optional("until", Self::condition)?);
        let cursor = self.optional("cursor", |it| it.paging("from", &[], "a reference to the reply's next cursor"))?;
        let page = self.optional("page", |it| it.paging("items", &["offset"], "a reference to the reply's list"))?;
        let follows_links = self.optional("link", Self::switch)?.unwrap_or(false);
        let paging = match (cursor, page) {
            (None, None) if follows_links => Some(Paging::Link),
            _ if follows_links => return Err(self.fault("has `link` and another way to page. Keep one of the two")),
            (Some(_), Some(_)) => return Err(self.fault("has both `cursor` and `page`. Keep one of the two")),
            (Some((arg, from)), None) => Some(Paging::Cursor { arg, from }),
            (None, Some((arg, items))) => Some(Paging::Page { arg, items }),
            (None, None) if until.is_none() => {
                return Err(self.fault("has no end. Give it `until`, `cursor`, `page` or `link`"));
            }
            (None, None) => None,
        };
        Ok(Repeat { max, until, paging })
    }
}
