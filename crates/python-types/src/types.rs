//! A type: the alternatives that a value may be, each with what tests have shown of it.

use std::rc::Rc;

use crate::sort::Sort;

/// A type with more alternatives than this is unknown.
const MOST_ALTERNATIVES: usize = 32;
pub const MOST_CHOICES: usize = 64;
const MOST_TRAILS: usize = 64;

/// With no alternative it is that of no value, such as an item of an empty list, of which nothing is reported.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Type<'a>(pub Vec<Alternative<'a>>);

#[derive(Debug, Clone, PartialEq)]
pub struct Alternative<'a> {
    pub atom: Atom<'a>,
    /// The places in it that are not `None`. They travel with the value, into a list and out of it again.
    pub present: Vec<Trail<'a>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Atom<'a> {
    Any,
    None(Absence),
    Plain(Sort),
    /// Text that is one of these.
    Choice(Rc<[&'a str]>),
    /// A collection, by its place in the heap.
    Cell(Sort, usize),
    /// A `def` or a `lambda`, by its place among the closures.
    Closure(usize),
    /// A name of Python's, after that of its module or class, which may be empty.
    Global(&'a str, &'a str),
}

/// Where a `None` comes from, the least alarming first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Absence {
    NotFound,
    Written,
    Declared,
}

pub type Trail<'a> = Vec<Step<'a>>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
    /// An index or a key that is no literal, as it is written.
    Computed(&'a str),
    /// Ends a trail: a test that cannot be followed has looked at all that lies below.
    Everything,
    /// Ends a trail: a test has looked at the class of what lies here, so its type is not to be relied on.
    Unknown,
}

impl Atom<'_> {
    pub fn sort(&self) -> Option<Sort> {
        match self {
            Self::Any | Self::None(_) => None,
            Self::Plain(sort) | Self::Cell(sort, _) => Some(*sort),
            Self::Choice(_) => Some(Sort::Text),
            Self::Closure(_) | Self::Global(..) => Some(Sort::Function),
        }
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::None(_))
    }

    /// The one atom that stands for both, if there is one.
    fn merged(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            _ if self == other => Some(self.clone()),
            (Self::None(one), Self::None(other)) => Some(Self::None(*one.max(other))),
            (Self::Choice(one), Self::Choice(other)) if one.len() < MOST_CHOICES => {
                Some(Self::Choice(one.iter().chain(other.iter().filter(|it| !one.contains(it))).copied().collect()))
            }
            _ => [self, other].iter().all(|it| it.sort() == Some(Sort::Text)).then_some(Self::Plain(Sort::Text)),
        }
    }
}

impl<'a> Alternative<'a> {
    pub fn shows(&self, trail: &[Step<'a>]) -> bool {
        self.present.iter().any(|shown| match shown.split_last() {
            Some((Step::Everything, above)) => trail.starts_with(above),
            _ => shown == trail,
        })
    }

    /// The type of what lies one step in, given that it is `inner` for all that the heap knows.
    pub fn narrow(&self, step: Step<'a>, mut inner: Type<'a>) -> Type<'a> {
        for trail in &self.present {
            match trail.split_first() {
                Some((Step::Everything, _)) => inner.note(trail),
                Some((first, rest)) if *first == step => inner.note(rest),
                // Which item `row[-1]` is, is not worked out.
                Some((Step::Computed(index), rest)) if index.starts_with('-') && matches!(step, Step::Index(_)) => {
                    inner.note(rest)
                }
                _ => {}
            }
        }
        inner
    }
}

impl<'a> From<Atom<'a>> for Type<'a> {
    fn from(atom: Atom<'a>) -> Self {
        Self(vec![Alternative { atom, present: Vec::new() }])
    }
}

impl From<Sort> for Type<'_> {
    fn from(sort: Sort) -> Self {
        Atom::Plain(sort).into()
    }
}

impl<'a> Type<'a> {
    pub fn any() -> Self {
        Atom::Any.into()
    }

    pub fn none(absence: Absence) -> Self {
        Atom::None(absence).into()
    }

    pub fn is_never(&self) -> bool {
        self.0.is_empty()
    }

    pub fn may_be_anything(&self) -> bool {
        self.0.iter().any(|it| it.atom == Atom::Any)
    }

    pub fn absence(&self) -> Option<Absence> {
        self.0.iter().find_map(|it| if let Atom::None(absence) = it.atom { Some(absence) } else { None })
    }

    pub fn sorts(&self) -> Vec<Sort> {
        self.0.iter().filter_map(|it| it.atom.sort()).collect()
    }

    pub fn cells(&self) -> Vec<(Sort, usize)> {
        self.0
            .iter()
            .filter_map(|it| if let Atom::Cell(sort, id) = it.atom { Some((sort, id)) } else { None })
            .collect()
    }

    /// Whether it is sure to be of such a sort, unless it is `None`.
    pub fn is(&self, test: fn(Sort) -> bool) -> bool {
        let sorts = self.sorts();
        !self.may_be_anything() && !sorts.is_empty() && sorts.into_iter().all(test)
    }

    /// Tells whether that added anything.
    pub fn join(&mut self, other: &Self) -> bool {
        if self.0.len() > MOST_ALTERNATIVES {
            return false;
        }
        let before = self.clone();
        for new in &other.0 {
            match self.0.iter().enumerate().find_map(|(at, old)| Some((old.atom.merged(&new.atom)?, at))) {
                Some((atom, at)) => {
                    let old = &mut self.0[at];
                    let gained = new.present.iter().filter(|it| old.shows(it) && !old.present.contains(it));
                    let present = old.present.iter().filter(|it| new.shows(it)).chain(gained).cloned().collect();
                    *old = Alternative { atom, present };
                }
                None if self.0.len() < MOST_ALTERNATIVES => self.0.push(new.clone()),
                None if self.may_be_anything() => {}
                None => self.0.extend(Self::any().0),
            }
        }
        *self != before
    }

    pub fn or(mut self, other: &Self) -> Self {
        self.join(other);
        self
    }

    pub fn without_none(mut self) -> Self {
        self.0.retain(|it| !it.atom.is_none());
        self
    }

    /// With a written `None` taken as the sign that nothing was found.
    pub fn softened(mut self) -> Self {
        self.0.iter_mut().filter(|it| it.atom == Atom::None(Absence::Written)).for_each(|it| {
            it.atom = Atom::None(Absence::NotFound);
        });
        self
    }

    /// With any text in place of particular texts.
    pub fn widened(mut self) -> Self {
        self.0.iter_mut().filter(|it| matches!(it.atom, Atom::Choice(_))).for_each(|it| {
            it.atom = Atom::Plain(Sort::Text);
        });
        self
    }

    /// Takes in that nothing along `trail` is `None`.
    pub fn note(&mut self, trail: &[Step<'a>]) {
        if trail == [Step::Unknown] {
            *self = Self::any();
            return;
        }
        self.0.retain(|it| !it.atom.is_none());
        for Alternative { present, .. } in &mut self.0 {
            for part in (0..=trail.len()).map(|length| &trail[..length]) {
                if present.len() >= MOST_TRAILS {
                    *present = vec![vec![Step::Everything]];
                } else if !present.iter().any(|it| it == part) {
                    present.push(part.to_vec());
                }
            }
        }
    }

    pub fn phrase(&self) -> String {
        let mut phrases = Vec::new();
        let sorts = self.sorts();
        for phrase in sorts.iter().map(|sort| if sorts.len() > 1 { sort.family() } else { *sort }.phrase()) {
            if !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
        phrases.join(" or ")
    }
}
