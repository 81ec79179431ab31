//! The validator's tree of errors as a flat list in plain words, one entry per cause.

use std::collections::HashSet;

use boon::{ErrorKind, InstanceToken, ValidationError};
use serde_json::Value;

use super::{Kind, excerpt, some_of};
use crate::{Path, Segment};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Breach {
    /// A required field is not there. The violation's place is the field's.
    Missing,
    /// A field is there that the schema forbids.
    Unexpected,
    /// The value is of another kind.
    Type,
    Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Violation {
    pub at: Path,
    /// A whole sentence that names the place, such as "`days` should be at least 1, but is 0."
    pub message: String,
    /// The same without its subject and full stop: "should be at least 1, but is 0".
    pub problem: String,
    pub breach: Breach,
}

impl Violation {
    pub(super) fn new(at: Path, breach: Breach, problem: String) -> Self {
        let message = if at.is_empty() { format!("The value {problem}.") } else { format!("`{at}` {problem}.") };
        Self { at, message, problem, breach }
    }
}

pub(super) fn innermost<'e, 's, 'v>(error: &'e ValidationError<'s, 'v>) -> &'e ValidationError<'s, 'v> {
    std::iter::successors(Some(error), |error| error.causes.first()).last().unwrap_or(error)
}

/// `unknown` lists, sorted, the places in `root` whose real values are not there yet.
pub(super) fn list(error: &ValidationError<'_, '_>, root: &Value, unknown: &[Path]) -> Vec<Violation> {
    let mut found = Reader { root, unknown }.read(error);
    let mut places = HashSet::new();
    found.retain(|violation| places.insert(violation.at.clone()));
    found
}

struct Reader<'a> {
    root: &'a Value,
    unknown: &'a [Path],
}

impl Reader<'_> {
    fn read(&self, error: &ValidationError<'_, '_>) -> Vec<Violation> {
        let segment = |token: &InstanceToken<'_>| match token {
            InstanceToken::Prop(key) => Segment::from(key.as_ref()),
            InstanceToken::Item(index) => Segment::Index(*index),
        };
        let at = Path(error.instance_location.tokens.iter().map(segment).collect());
        let next_unknown = self.unknown.get(self.unknown.partition_point(|place| *place < at));
        let holds_unknown = next_unknown.is_some_and(|place| place.starts_with(&at));
        // Which side of an `if` applies may hang on a value that is not there yet.
        let is_conditional = || error.schema_url.split('/').any(|part| part == "then" || part == "else");
        if next_unknown == Some(&at) || (!self.unknown.is_empty() && is_conditional()) {
            return Vec::new();
        }
        let each = |names: &mut dyn Iterator<Item = &str>, breach, problem: &str| {
            names.map(|name| Violation::new(at.join(name), breach, problem.to_owned())).collect()
        };
        match &error.kind {
            ErrorKind::Group | ErrorKind::Schema { .. } | ErrorKind::Reference { .. } | ErrorKind::AllOf => {
                error.causes.iter().flat_map(|cause| self.read(cause)).collect()
            }
            ErrorKind::AnyOf | ErrorKind::OneOf(None) => self.nearest_branch(error, at),
            ErrorKind::Required { want } => {
                each(&mut want.iter().copied(), Breach::Missing, "is required, but missing")
            }
            ErrorKind::Dependency { prop, missing } | ErrorKind::DependentRequired { prop, missing } => {
                each(&mut missing.iter().copied(), Breach::Missing, &format!("is required along with `{prop}`"))
            }
            ErrorKind::AdditionalProperties { got } => {
                each(&mut got.iter().map(AsRef::as_ref), Breach::Unexpected, "is not a field that the schema allows")
            }
            ErrorKind::Enum { .. }
            | ErrorKind::Const { .. }
            | ErrorKind::Not
            | ErrorKind::OneOf(_)
            | ErrorKind::Contains
            | ErrorKind::MinContains { .. }
            | ErrorKind::MaxContains { .. }
                if holds_unknown =>
            {
                Vec::new()
            }
            kind => {
                let breach = if matches!(kind, ErrorKind::Type { .. }) { Breach::Type } else { Breach::Value };
                let problem = problem(kind, at.get(self.root).unwrap_or(&Value::Null));
                vec![Violation::new(at, breach, problem)]
            }
        }
    }

    /// Of a union, what is wrong for the branch that the value comes closest to.
    fn nearest_branch(&self, error: &ValidationError<'_, '_>, at: Path) -> Vec<Violation> {
        let is_other_kind = |found: &Vec<Violation>| found.iter().any(|one| one.breach == Breach::Type && one.at == at);
        let (other_kinds, near): (Vec<_>, Vec<_>) =
            error.causes.iter().map(|branch| self.read(branch)).partition(is_other_kind);
        if let Some(nearest) = near.into_iter().min_by_key(Vec::len) {
            return nearest;
        }
        let wanted = other_kinds
            .iter()
            .flatten()
            .filter_map(|one| one.problem.strip_prefix("should be ")?.split(", but").next());
        let mut wanted: Vec<&str> = wanted.collect();
        wanted.dedup();
        let problem =
            format!("should be {}, but is {}", wanted.join(" or "), excerpt(at.get(self.root).unwrap_or(&Value::Null)));
        vec![Violation::new(at, Breach::Type, problem)]
    }
}

fn problem(kind: &ErrorKind<'_, '_>, value: &Value) -> String {
    let should_be = |wanted: String| format!("should be {wanted}, but is {}", excerpt(value));
    let should_have = |bound: &str, want: &usize, unit: &str, got: &usize| {
        format!("should have {bound} {want} {unit}{}, but has {got}", if *want == 1 { "" } else { "s" })
    };
    match kind {
        ErrorKind::Type { want, .. } => {
            let kinds: Vec<&str> =
                want.iter().filter_map(|kind| Kind::named(&kind.to_string())).map(Kind::phrase).collect();
            should_be(kinds.join(" or "))
        }
        ErrorKind::Enum { want } => should_be(format!("one of {}", some_of(want.iter().map(excerpt)))),
        ErrorKind::Const { want } => should_be(excerpt(want)),
        ErrorKind::Minimum { want, .. } => should_be(format!("at least {want}")),
        ErrorKind::Maximum { want, .. } => should_be(format!("at most {want}")),
        ErrorKind::ExclusiveMinimum { want, .. } => should_be(format!("more than {want}")),
        ErrorKind::ExclusiveMaximum { want, .. } => should_be(format!("less than {want}")),
        ErrorKind::MultipleOf { want, .. } => should_be(format!("a multiple of {want}")),
        ErrorKind::Format { want, .. } => should_be(format!("in the format `{want}`")),
        ErrorKind::Pattern { want, .. } => format!("should match the pattern `{want}`, but is {}", excerpt(value)),
        ErrorKind::MinLength { got, want } => should_have("at least", want, "character", got),
        ErrorKind::MaxLength { got, want } => should_have("at most", want, "character", got),
        ErrorKind::MinItems { got, want } => should_have("at least", want, "element", got),
        ErrorKind::MaxItems { got, want } => should_have("at most", want, "element", got),
        ErrorKind::MinProperties { got, want } => should_have("at least", want, "field", got),
        ErrorKind::MaxProperties { got, want } => should_have("at most", want, "field", got),
        ErrorKind::UniqueItems { got: [first, second] } => {
            format!("should not repeat itself, but elements {first} and {second} are equal")
        }
        ErrorKind::FalseSchema | ErrorKind::Not => format!("is {}, which the schema forbids", excerpt(value)),
        ErrorKind::OneOf(_) => "should fit exactly one of the schema's alternatives, but fits several".to_owned(),
        other => format!("does not fit the schema: {other}"),
    }
}
