//! Lists that come in pages: how a tool's pages are asked for, and reading them all as one reply.

mod complaint;
mod fields;
mod gathered;
mod likeness;
mod names;
mod reads;
mod recognise;
mod reply;
mod steps;
mod walk;

use serde_json::{Map, Value};

pub(crate) use self::{
    names::is_offset_name,
    reads::Reads,
    recognise::recognise,
    reply::{Reply, link_may_be_hidden},
    walk::{Next, Walk},
};
use crate::{
    document::{Document, Tool},
    path::{Path, Segment},
};
pub use steps::read_whole;

/// What a tool's `paging` holds.
pub const KEYS: [&str; 8] = ["by", "arg", "first", "size", "items", "next", "key", "descending_arg"];

/// How the next page is asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum By {
    /// The argument counts pages.
    Page,
    /// The argument counts items.
    Offset,
    /// The argument takes a field of the latest reply.
    Cursor,
    /// The argument takes a field of the latest item.
    LastItem,
    /// A field of the latest reply is the next page's address.
    NextUrl,
    #[default]
    Link,
}

impl By {
    pub const ALL: [Self; 6] = [Self::Page, Self::Offset, Self::Cursor, Self::LastItem, Self::NextUrl, Self::Link];

    pub fn word(self) -> &'static str {
        match self {
            Self::Page => "page",
            Self::Offset => "offset",
            Self::Cursor => "cursor",
            Self::LastItem => "last_item",
            Self::NextUrl => "next_url",
            Self::Link => "link",
        }
    }
}

/// A tool's `paging`. A place in the reply that it leaves out is looked for in each reply.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Pagination {
    pub by: By,
    /// The argument that says which page.
    pub arg: Option<Path>,
    /// The number of the first page, or the offset of the first item.
    pub first: Option<i64>,
    /// The argument that says how many items a page has.
    pub size: Option<Path>,
    /// The reply's list.
    pub items: Option<Path>,
    /// The reply's cursor or address for the next page.
    pub next: Option<Path>,
    /// The field of an item that `arg` takes.
    pub key: Option<Path>,
    /// The argument that stands in for `arg` where the keys are numbers that count down.
    pub descending_arg: Option<Path>,
}

impl Pagination {
    /// The error follows a tool's name in a sentence.
    pub(crate) fn read(json: &Value) -> Result<Self, String> {
        let by = By::ALL.into_iter().find(|by| json["by"] == by.word());
        let by = by.ok_or_else(|| format!("needs one of {} in `paging.by`", By::ALL.map(By::word).join(", ")))?;
        let place = |key: &str| {
            let names = match &json[key] {
                Value::Null => return Ok(None),
                Value::Array(names) => names.as_slice(),
                name => std::slice::from_ref(name),
            };
            let names: Option<Vec<Segment>> = names.iter().map(|name| name.as_str().map(Segment::from)).collect();
            let path = names.map(Path).filter(|path| !path.is_empty() || ["items", "key"].contains(&key));
            path.map(Some).ok_or_else(|| format!("should have a name, or a list of names, in `paging.{key}`"))
        };
        if !json["first"].is_null() && !json["first"].is_i64() {
            return Err("should have a whole number in `paging.first`".into());
        }
        let arg = place("arg")?;
        if arg.is_none() && !matches!(by, By::NextUrl | By::Link) {
            return Err("needs the name of an argument in `paging.arg`".into());
        }
        Ok(Self {
            by,
            arg,
            first: json["first"].as_i64(),
            size: place("size")?,
            items: place("items")?,
            next: place("next")?,
            key: place("key")?,
            descending_arg: place("descending_arg")?,
        })
    }

    pub(crate) fn to_json(&self) -> Value {
        let place = |path: &Option<Path>| match names::of(path.as_ref()?).as_slice() {
            [only] => Some(Value::from(*only)),
            names => Some(Value::from(names)),
        };
        let values = [
            Some(self.by.word().into()),
            place(&self.arg),
            self.first.map(Value::from),
            place(&self.size),
            place(&self.items),
            place(&self.next),
            place(&self.key),
            place(&self.descending_arg),
        ];
        KEYS.into_iter()
            .zip(values)
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
            .collect::<Map<_, _>>()
            .into()
    }

    /// The arguments that do nothing but say which page.
    pub fn arguments(&self) -> Vec<&str> {
        // `before` and `after` also narrow a list.
        self.arg.iter().filter(|_| self.descending_arg.is_none()).filter_map(whole_argument).collect()
    }

    pub fn size_argument(&self) -> Option<&str> {
        self.size.as_ref().and_then(whole_argument)
    }

    /// The place in `args` that asks for a certain page, if there is one.
    pub fn chosen_page(&self, args: &Value) -> Option<&Path> {
        let is_given = |arg: &&Path| arg.get(args).is_some_and(|value| !value.is_null() && value != "");
        self.arg.iter().chain(&self.descending_arg).find(is_given)
    }
}

fn whole_argument(path: &Path) -> Option<&str> {
    if let [Segment::Key(name)] = path.0.as_slice() { Some(name) } else { None }
}

impl Tool {
    /// How its list is paged, if its `paging` says so.
    pub fn paging(&self) -> Option<Pagination> {
        Pagination::read(self.json().get("paging")?).ok()
    }
}

impl Document {
    /// The tool's own `paging`, or for an HTTP tool without that key, what its schemas suggest.
    pub fn paging_of(&self, tool: &Tool) -> Option<Pagination> {
        match tool.json()["paging"] {
            Value::Null => {
                // This is asked on every check, and a look at the arguments spares most tools that at their replies.
                let arguments = tool.http_method().map(|_| self.schema(tool.input_schema()).fields())?;
                let may_page = arguments.iter().any(|argument| names::may_ask_for_page(argument.name));
                may_page.then(|| recognise(tool.json(), self.field("definitions"), false))?
            }
            _ => tool.paging(),
        }
    }
}
