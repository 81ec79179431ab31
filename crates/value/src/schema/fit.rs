//! Whether the values of one type can be used where another is wanted.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::shape::{Shape, identity, phrase, shapes_of};
use super::{Kind, Schema};
use crate::{Path, Segment};

/// Types that differ only below this depth, or after this many comparisons, are left unchecked.
const DEEPEST: usize = 64;
const MOST_COMPARISONS: usize = 100_000;

/// From worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// No value of the type fits.
    Never,
    /// Some of its alternatives fit, and others do not.
    Sometimes,
    /// It fits, unless an optional field inside it is left out.
    IfPresent,
}

#[derive(Debug, Clone)]
pub struct Misfit {
    pub doubt: Doubt,
    /// The place inside the value where the types part.
    pub at: Path,
    pub given: String,
    pub wanted: String,
}

/// `None` when `from` fits `to`. As a wire's whole value, a number or boolean may become text.
pub fn misfit(from: &[Shape<'_>], to: &[Shape<'_>]) -> Option<Misfit> {
    Comparison::default().unions(from, to, 0)
}

type Pair = (Vec<*const Value>, Vec<*const Value>);

#[derive(Default)]
struct Comparison {
    /// A pair that is still being compared counts as fitting, which is what ends recursive schemas.
    known: HashMap<Pair, Option<Misfit>>,
    count: usize,
}

fn worst(misfits: impl Iterator<Item = Misfit>) -> Option<Misfit> {
    misfits.min_by_key(|misfit| misfit.doubt)
}

fn here(doubt: Doubt, from: &[Shape<'_>], to: &[Shape<'_>]) -> Misfit {
    Misfit { doubt, at: Path::default(), given: phrase(from), wanted: phrase(to) }
}

impl Comparison {
    fn unions(&mut self, from: &[Shape<'_>], to: &[Shape<'_>], depth: usize) -> Option<Misfit> {
        // `null` is a missing value, which is judged along with optional fields.
        let has_others = from.iter().any(|shape| !shape.is_null());
        let given = from.iter().filter(|shape| !(has_others && shape.is_null()));
        let outcomes: Vec<Option<Misfit>> = given.map(|shape| self.best(shape, to, depth)).collect();
        let never_fits =
            outcomes.iter().all(|outcome| outcome.as_ref().is_some_and(|misfit| misfit.doubt == Doubt::Never));
        let mut misfit = worst(outcomes.into_iter().flatten())?;
        if !never_fits {
            misfit.doubt = misfit.doubt.max(Doubt::Sometimes);
        }
        Some(misfit)
    }

    /// How one alternative fits the alternative of `to` that suits it best.
    fn best(&mut self, from: &Shape<'_>, to: &[Shape<'_>], depth: usize) -> Option<Misfit> {
        self.count += to.len();
        let kind = from.kind.filter(|_| self.count < MOST_COMPARISONS && to.iter().all(|to| to.kind.is_some()))?;
        let becomes_text = depth == 0 && matches!(kind, Kind::Integer | Kind::Number | Kind::Boolean);
        let suits = |wanted: Kind| kind.is_within(wanted) || (becomes_text && wanted == Kind::String);
        let suitable: Vec<&Shape<'_>> = to.iter().filter(|to| to.kind.is_some_and(suits)).collect();
        let mismatch = |doubt| Some(here(doubt, std::slice::from_ref(from), to));
        if suitable.is_empty() {
            return mismatch(Doubt::Never);
        }
        if !matches!(kind, Kind::Array | Kind::Object) {
            let allowed = suitable.iter().map(|to| to.values.as_ref()).collect::<Option<Vec<_>>>()?;
            let allowed: HashSet<String> = allowed.into_iter().flatten().map(|value| as_text(value)).collect();
            let values = from.values.as_ref()?;
            return match values.iter().filter(|value| allowed.contains(&as_text(value))).count() {
                0 => mismatch(Doubt::Never),
                count if count < values.len() => mismatch(Doubt::Sometimes),
                _ => None,
            };
        }
        let compare = |to: &Shape<'_>| {
            if kind == Kind::Array { self.lists(from, to, depth) } else { self.objects(from, to, depth) }
        };
        suitable.into_iter().map(compare).collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|misfit| misfit.doubt)
    }

    fn lists(&mut self, from: &Shape<'_>, to: &Shape<'_>, depth: usize) -> Option<Misfit> {
        let element = |index: usize| {
            let segment = Segment::Index(index);
            self.members(&from.member(&segment)?, &to.member(&segment)?, segment, depth)
        };
        let count = match (from.tuple_length(), to.tuple_length()) {
            (0, 0) => 1,
            (0, length) | (length, _) => length,
        };
        worst((0..count).filter_map(element))
    }

    fn objects(&mut self, from: &Shape<'_>, to: &Shape<'_>, depth: usize) -> Option<Misfit> {
        let declared: HashSet<&str> = from.field_names().collect();
        let (given_always, wanted_always): (HashSet<&str>, HashSet<&str>) =
            (from.required().collect(), to.required().collect());
        let misfit = |doubt, name: &str, given: &str, wanted: &str| {
            Some(Misfit { doubt, at: Path::key(name), given: given.to_owned(), wanted: wanted.to_owned() })
        };
        let field = |name: &str| {
            let segment = Segment::from(name);
            let is_required = wanted_always.contains(name);
            match (from.member(&segment), to.member(&segment)) {
                (None, _) if is_required => misfit(Doubt::Never, name, "absent", "a value"),
                (Some(_), None) if to.forbids_other_fields() => {
                    let doubt = if given_always.contains(name) { Doubt::Never } else { Doubt::Sometimes };
                    misfit(doubt, name, "present", "no such field")
                }
                (Some(given), Some(wanted)) => self.members(&given, &wanted, segment, depth).or_else(|| {
                    let is_nullable =
                        |schemas| shapes_of(schemas).iter().any(|shape| shape.kind.is_none() || shape.is_null());
                    let may_lack = || {
                        !given_always.contains(name)
                            || (shapes_of(&given).iter().any(Shape::is_null) && !is_nullable(&wanted))
                    };
                    misfit(Doubt::IfPresent, name, "optional", "a value")
                        .filter(|_| is_required && declared.contains(name) && may_lack())
                }),
                _ => None,
            }
        };
        let names: indexmap::IndexSet<&str> = to.field_names().chain(to.required()).chain(from.field_names()).collect();
        let named = worst(names.into_iter().filter_map(field));
        // No schema declares a field of this name, so it stands for the values of a map.
        let any = Segment::from("*");
        let others = from
            .member(&any)
            .zip(to.member(&any))
            .and_then(|(given, wanted)| self.members(&given, &wanted, any, depth));
        worst(named.into_iter().chain(others))
    }

    fn members(&mut self, from: &[Schema<'_>], to: &[Schema<'_>], segment: Segment, depth: usize) -> Option<Misfit> {
        if depth >= DEEPEST || from.is_empty() || to.is_empty() {
            return None;
        }
        let pair = (identity(from), identity(to));
        if !self.known.contains_key(&pair) {
            self.known.insert(pair.clone(), None);
            let found = self.unions(&shapes_of(from), &shapes_of(to), depth + 1);
            self.known.insert(pair.clone(), found);
        }
        let mut misfit = self.known.get(&pair)?.clone()?;
        misfit.at.0.insert(0, segment);
        Some(misfit)
    }
}

/// A scalar as it would arrive in a text argument. `1.0` and `1` are the same value.
fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        _ => value.to_string().trim_end_matches(".0").to_owned(),
    }
}
