//! The keys by which one step makes many calls in a row: `repeat`, `pages` and `retry`.

use std::num::{NonZeroU32, NonZeroUsize};

use schemars::JsonSchema;

use super::{Condition, Operand, Wire};
use crate::keys::{KeyFault, Place, Read, keys};

pub const DEFAULT_MAX_PAGES: usize = 1000;
pub const DEFAULT_RETRY_DELAY_MS: u64 = 500;

keys! {
    Whole,
    #[schemars(deny_unknown_fields)]
    pub struct Retry {
        /// How many calls at most, the first among them.
        attempts: NonZeroU32,
        /// The wait before the second call, in milliseconds, which doubles each time. By default 500.
        delay_ms: Option<u64>,
    }
}

keys! {
    Whole and Repeat::conflict,
    #[schemars(deny_unknown_fields)]
    pub struct Repeat {
        /// The most calls. Reaching it before the end fails the step.
        max: NonZeroUsize,
        /// Ends when this holds. Here the step's own id means its latest reply.
        until: Option<Condition>,
        /// Passes each reply's cursor on, until one is absent, empty or seen before.
        cursor: Option<Cursor>,
        /// Counts an argument up by one, until a reply's list is empty.
        page: Option<Page>,
        /// Follows the `Link` header for as long as it has `rel="next"`.
        link: Option<bool>,
        /// The pause between calls, in milliseconds.
        delay_ms: Option<u64>,
    }
}

keys! {
    Whole,
    #[schemars(deny_unknown_fields)]
    pub struct Cursor {
        /// The argument that takes the cursor.
        arg: ArgumentName,
        /// A reference to the reply's next cursor.
        from: Wire = "a reference to the reply's next cursor",
    }
}

keys! {
    Whole,
    #[schemars(deny_unknown_fields)]
    pub struct Page {
        /// The argument that counts.
        arg: ArgumentName,
        /// A reference to the reply's list.
        items: Wire = "a reference to the reply's list",
        /// Whether the argument is an offset, which goes up by the length of each list.
        offset: Option<bool>,
    }
}

#[derive(Debug, Clone, PartialEq, JsonSchema)]
#[schemars(transparent)]
pub struct ArgumentName(String);

impl Read for ArgumentName {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        place.expect(
            place.plain().filter(|name: &String| !name.is_empty()).map(Self),
            "the name of an argument",
            faults,
        )
    }
}

/// The one way in which a `repeat` pages. With it the step's output is the list of its replies, and without it the last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Paging<'a> {
    Cursor { arg: &'a str, from: &'a Operand },
    Page { arg: &'a str, items: &'a Operand, is_offset: bool },
    Link,
}

impl Repeat {
    pub fn paging(&self) -> Option<Paging<'_>> {
        match (&self.cursor, &self.page) {
            (Some(Cursor { arg, from }), _) => Some(Paging::Cursor { arg: &arg.0, from: &from.0 }),
            (_, Some(Page { arg, items, offset })) => {
                Some(Paging::Page { arg: &arg.0, items: &items.0, is_offset: *offset == Some(true) })
            }
            _ => (self.link == Some(true)).then_some(Paging::Link),
        }
    }

    fn conflict(&self) -> Option<&'static str> {
        match (self.cursor.is_some(), self.page.is_some(), self.link == Some(true)) {
            (true, _, true) | (_, true, true) => Some("has `link` and another way to page. Keep one of the two"),
            (true, true, _) => Some("has both `cursor` and `page`. Keep one of the two"),
            (false, false, false) if self.until.is_none() => {
                Some("has no end. Give it `until`, `cursor`, `page` or `link`")
            }
            _ => None,
        }
    }
}

impl<'a> Paging<'a> {
    /// The argument that changes from call to call. Empty for [`Self::Link`].
    pub fn arg(self) -> &'a str {
        match self {
            Self::Cursor { arg, .. } | Self::Page { arg, .. } => arg,
            Self::Link => "",
        }
    }
}

/// How much of a paged tool's list each call reads. A step that does not say reads one page, and is warned of that.
#[derive(Debug, Clone, Copy, PartialEq, Eq, JsonSchema)]
#[schemars(untagged)]
pub enum Pages {
    #[schemars(with = "String", extend("enum" = [Pages::ALL, Pages::ONE]))]
    One,
    #[schemars(with = "PageCap")]
    All { max: usize },
}

impl Pages {
    pub const KEY: &str = "pages";
    pub const ALL: &str = "all";
    pub const ONE: &str = "one";
}

impl Read for Pages {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        match place.value.as_str() {
            Some(Self::ONE) => Some(Self::One),
            Some(Self::ALL) => Some(Self::All { max: DEFAULT_MAX_PAGES }),
            _ if place.value.is_object() => PageCap::read(place, faults).map(|cap| Self::All { max: cap.max.get() }),
            _ => place.expect(None, "\"all\", \"one\" or an object with `max`", faults),
        }
    }
}

keys! {
    Whole,
    /// All pages, with another cap.
    #[schemars(deny_unknown_fields)]
    pub struct PageCap {
        /// The most pages. Reaching it before the end fails the step. By default 1,000.
        max: NonZeroUsize,
    }
}
