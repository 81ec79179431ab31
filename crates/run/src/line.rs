//! A line of a stored journal: an [`Entry`], and what lets a run go on from it once the workflow has been edited.

use serde::{Deserialize, Serialize};

use crate::Entry;
use crate::digest::Digest;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Line {
    #[serde(flatten)]
    pub entry: Entry,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stamp: Option<Box<Stamp>>,
    /// On each beginning but the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pass: Option<Box<Pass>>,
}

impl From<Entry> for Line {
    fn from(entry: Entry) -> Self {
        Self { entry, stamp: None, pass: None }
    }
}

/// What a call was, apart from where it stood.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub kind: Kind,
    pub tool: String,
    /// Of the tool's binding, by which a write's tool is known after a rename.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<Digest>,
    /// Of the tool's binding and the resolved arguments.
    pub sent: Digest,
    /// Its path without the items' numbers and a plan's loops, whose ids change as lines are added: `each/send`.
    pub site: String,
    /// Of the arguments as its step has them written.
    pub written: Digest,
    /// One for each loop that it is in, outermost first. Each also covers those before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follows: Option<Follows>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Write,
    /// What it gives may change with a write before it.
    Read,
    /// What a person, a model or the clock has said. No write changes that.
    Told,
    /// A saved file, which takes the place of the earlier one.
    Saved,
    /// The approval of a step that sends nothing itself, such as the call of a body.
    Gate,
}

/// How a call relates to one of an earlier pass, which is named by the index of its first line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Follows {
    Keeps(usize),
    Replaces(usize),
}

/// A new walk over the workflow as it is now, in a journal that has an earlier one. It makes only the calls that have not
/// been made.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pass {
    /// The calls that failed in a loop's items are made again, though the run went on past them.
    pub retries: bool,
    /// It runs a part of the workflow, and keeps nothing. Its calls are there for the next pass to keep.
    pub is_aside: bool,
    /// The steps whose answers and files are asked for anew, by id.
    pub asks_anew: Vec<String>,
    /// For an earlier write that nothing has been decided about.
    pub otherwise: Again,
    /// By the index of each write's first line.
    pub(crate) decided: Vec<(usize, Again)>,
    /// The writes that are kept by another step or item than made them, and so are nobody's to repeat.
    pub(crate) moved: Vec<usize>,
    /// The writes that are known to be kept or repeated by their own item, and so by no other.
    pub(crate) claimed: Vec<usize>,
}

impl Pass {
    pub fn aside() -> Self {
        Self { is_aside: true, ..Self::default() }
    }

    pub fn retrying(retries: bool) -> Self {
        Self { retries, ..Self::default() }
    }
}

/// What becomes of a write that has been made, and is now due with another tool or other arguments.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Again {
    /// It needs an approval when its turn comes.
    #[default]
    Ask,
    Send,
    /// Nothing is sent, and the earlier result stands.
    Keep,
}
