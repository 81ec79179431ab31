//! How much of a step's list the other steps read.

use planwire_python_syntax::tree::{Expr, Kind};
use std::collections::HashMap;

use planwire_language::Channel;
use planwire_value::{Path, Segment};
use serde_json::Value;

use crate::pagination::names::{self, is_in};
use crate::{Document, Step};

/// The places in one reply of a step that other steps read.
#[derive(Debug, Clone, Default)]
pub struct Reads(pub Vec<Path>);

impl Reads {
    pub fn of(document: &Document, step: &Step) -> Self {
        Self::by_step(document, |id| id == step.id()).remove(step.id()).unwrap_or_default()
    }

    /// By id, for the steps that are `wanted` and read.
    pub fn by_step(document: &Document, wanted: impl Fn(&str) -> bool) -> HashMap<&str, Self> {
        let mut found: HashMap<&str, Self> = HashMap::new();
        for (reader, (at, wire)) in
            document.steps().iter().flat_map(|reader| reader.references().map(move |it| (reader, it)))
        {
            if wire.channel == Channel::Output && wanted(&wire.step) {
                // The first segment after a loop picks one of its replies, or the pair that holds it.
                let source = document.step(&wire.step);
                let skipped = source.map_or(0, |step| usize::from(step.is_loop()) + usize::from(step.is_paired()));
                let read = |within: Path| Path(wire.path.0.iter().chain(&within.0).skip(skipped).cloned().collect());
                found.entry(&wire.step).or_default().0.extend(read_by_code(reader, at).into_iter().map(read));
            }
        }
        found
    }

    /// Whether `reply`, which was gathered for these, also has all that `others` read.
    pub fn cover(&self, others: &Self, reply: &Value) -> bool {
        let takes_all = |path: &Path| {
            names::of(path).len() == path.0.len()
                && path.get(reply).is_none_or(|held| held.is_array() || held.is_object())
        };
        self.0.is_empty() || self.0.iter().any(takes_all) || others.0.iter().all(|path| self.0.contains(path))
    }

    /// Whether they are only the first item or the total, which the first page has.
    pub fn fit_first_page(&self) -> bool {
        let fits = |path: &Path| match path.0.iter().find(|segment| matches!(segment, Segment::Index(_))) {
            Some(index) => *index == Segment::Index(0),
            None => is_in(names::TOTAL, &names::last(path)),
        };
        !self.0.is_empty() && self.0.iter().all(fits)
    }
}

/// The places that a step's code reads in the variable at `at`. The last item of `[:n]` stands for all before it.
fn read_by_code(reader: &Step, at: &Path) -> Vec<Path> {
    let (Some(Ok(program)), [_, Segment::Key(name)]) = (reader.program(), &at.0[..]) else {
        return vec![Path::default()];
    };
    let (mut found, mut lines) = (Vec::new(), Vec::from_iter(&program.body));
    while let Some(line) = lines.pop() {
        lines.extend(line.blocks().into_iter().flatten());
        let mut open = line.expressions();
        while let Some(expr) = open.pop() {
            match place_in(expr, name) {
                Some((path, _)) => found.push(path),
                None => open.extend(expr.parts()),
            }
        }
    }
    // A loop or a line that hands the variable on may leave any of it to be read.
    let hands_on = reader.keys().changes.is_some() || found.is_empty();
    if hands_on { vec![Path::default()] } else { found }
}

/// The place, and whether more of a path may follow.
fn place_in(expr: &Expr, variable: &str) -> Option<(Path, bool)> {
    let position = |expr: &Expr| if let Kind::Int(number) = expr.kind { usize::try_from(number).ok() } else { None };
    let (whole, segment, goes_on): (_, Segment, _) = match &expr.kind {
        Kind::Name(name) => return (name == variable).then(|| (Path::default(), true)),
        Kind::Attribute(whole, field) => (whole, field.text.as_str().into(), true),
        Kind::Subscript(whole, index) => match &index.kind {
            Kind::Text(key) => (whole, key.as_str().into(), true),
            Kind::Slice([start, Some(stop), None]) if start.as_deref().is_none_or(|it| position(it).is_some()) => {
                (whole, position(stop)?.saturating_sub(1).into(), false)
            }
            _ => (whole, position(index)?.into(), true),
        },
        _ => return None,
    };
    let (path, is_open) = place_in(whole, variable)?;
    Some(if is_open { (path.join(segment), goes_on) } else { (path, false) })
}
