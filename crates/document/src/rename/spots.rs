//! Where in a value the renamed thing is: the objects that have the field, or the places that may hold the option.

use planwire_value::{Path, Segment};

/// A loop can wrap a value in itself without end, so only so much is followed.
const MOST_SPOTS: usize = 64;
const DEEPEST: usize = 32;

/// Stands for a key that is computed.
pub(super) const ANY_KEY: &str = "\0any";
/// Leads to the keys of a dict, rather than to one of its values.
pub(super) const OWN_KEYS: &str = "\0keys";

/// In each path `[0]` stands for every element of a list, and `[n + 1]` for the one at `n` alone.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Spots(Vec<Path>);

impl Spots {
    pub fn at(path: Path) -> Self {
        Self(vec![path])
    }

    pub fn paths(&self) -> &[Path] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the value itself is one.
    pub fn is_here(&self) -> bool {
        self.0.iter().any(Path::is_empty)
    }

    /// Says whether any was new.
    pub fn add(&mut self, more: Self) -> bool {
        let before = self.0.len();
        for path in more.0 {
            if self.0.len() < MOST_SPOTS && path.0.len() <= DEEPEST && !self.0.contains(&path) {
                self.0.push(path);
            }
        }
        self.0.len() > before
    }

    pub fn and(mut self, more: Self) -> Self {
        self.add(more);
        self
    }

    fn inner(&self, leads_in: &dyn Fn(&Segment) -> bool) -> Self {
        let split = self.0.iter().filter_map(|path| path.0.split_first());
        Self(split.filter(|(first, _)| leads_in(first)).map(|(_, rest)| Path(rest.to_vec())).collect())
    }

    pub fn key(&self, name: &str) -> Self {
        self.inner(&|first| matches!(first, Segment::Key(key) if key == name || (key == ANY_KEY && name != OWN_KEYS)))
    }

    pub fn position(&self, index: usize) -> Self {
        self.inner(&|first| matches!(first, Segment::Index(held) if *held == 0 || *held - 1 == index))
    }

    pub fn elements(&self) -> Self {
        self.inner(&|first| matches!(first, Segment::Index(_)))
    }

    pub fn enter(&self, segment: &Segment) -> Self {
        match segment {
            Segment::Key(name) => self.key(name),
            Segment::Index(index) => self.position(*index),
        }
    }

    pub fn descend(&self, path: &[Segment]) -> Self {
        path.iter().fold(self.clone(), |spots, segment| spots.enter(segment))
    }

    fn behind(mut self, first: &Segment) -> Self {
        self.0.iter_mut().for_each(|path| path.0.insert(0, first.clone()));
        self
    }

    /// Those of an object that has this value under `key`.
    pub fn under(self, key: &str) -> Self {
        self.behind(&key.into())
    }

    /// Those of a list of such values.
    pub fn listed(self) -> Self {
        self.behind(&Segment::Index(0))
    }

    /// Those of a tuple that has this value at `index`.
    pub fn placed(self, index: usize) -> Self {
        self.behind(&Segment::Index(index + 1))
    }

    /// Those of a value that has this one at `path`. The elements of a list are taken to be alike.
    pub fn within(self, path: &[Segment]) -> Self {
        path.iter().rev().fold(self, |spots, segment| match segment {
            Segment::Key(key) => spots.under(key),
            Segment::Index(_) => spots.listed(),
        })
    }
}

impl FromIterator<Self> for Spots {
    fn from_iter<T: IntoIterator<Item = Self>>(all: T) -> Self {
        all.into_iter().fold(Self::default(), Self::and)
    }
}
