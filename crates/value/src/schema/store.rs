//! All that has been learnt about, and compiled from, the schemas that share one set of definitions.

use std::{collections::HashMap, sync::Arc};

use boon::{SchemaIndex, Schemas, ValidationError};
use serde_json::{Value, json};

use super::pieces::Pieces;
use super::survey::{Finding, Survey};
use super::{Expansions, Schema, SchemaError, whole};

#[derive(Default)]
pub(super) struct Store {
    definitions: Option<Arc<Value>>,
    /// Held because the fields below know schemas by their addresses.
    roots: Vec<Arc<Value>>,
    expansions: Expansions,
    survey: Survey,
    /// Those that are compiled as written, and those without the patterns that cannot be.
    shelves: [Shelf; 2],
    /// By `$ref`, for the shared definitions that are not plain.
    faults: HashMap<String, Option<SchemaError>>,
    largest_whole: usize,
}

#[derive(Default)]
struct Shelf {
    schemas: Schemas,
    pieces: Pieces,
}

pub(super) enum Verdict {
    Faulty(SchemaError),
    Compiled(Place),
    /// Sound, and not compiled yet.
    Plain {
        loosens: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    is_loosened: bool,
    index: SchemaIndex,
}

/// Counts of compiled schemas, nested ones included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Work {
    pub compiled: usize,
    /// The most that were compiled at once. The time for that grows with its square.
    pub largest_batch: usize,
}

impl Store {
    pub fn new(definitions: Option<Arc<Value>>) -> Self {
        Self { definitions, ..Self::default() }
    }

    pub fn admit(&mut self, root: &Arc<Value>) -> Verdict {
        self.roots.push(root.clone());
        let schema = Schema::new(root, self.definitions.as_deref());
        if let Err(fault) = self.expansions.check(schema) {
            return Verdict::Faulty(fault);
        }
        let Finding { has_unknown_pattern: loosens, odd } = self.survey.of(schema);
        let Some(odd) = odd else { return Verdict::Plain { loosens } };
        if let Some(fault) = odd.reference.and_then(|reference| self.fault_at(reference, loosens)) {
            return Verdict::Faulty(fault);
        }
        self.compile_whole(root, loosens).map_or_else(Verdict::Faulty, Verdict::Compiled)
    }

    /// Starting at a definition finds its fault at once, and for every schema that reaches it.
    fn fault_at(&mut self, reference: String, loosens: bool) -> Option<SchemaError> {
        if let Some(known) = self.faults.get(&reference) {
            return known.clone();
        }
        let fault = self.compile_whole(&json!({"$ref": reference}), loosens).err();
        self.faults.insert(reference, fault.clone());
        fault
    }

    fn compile_whole(&mut self, root: &Value, loosens: bool) -> Result<Place, SchemaError> {
        let schemas = &mut self.shelves[usize::from(loosens)].schemas;
        let size_before = schemas.size();
        let compiled = whole::compile(root, self.definitions.as_ref(), loosens, schemas);
        self.largest_whole = self.largest_whole.max(schemas.size() - size_before);
        match compiled {
            Ok(index) => Ok(Place { is_loosened: loosens, index }),
            Err(refusal) if refusal.is_about_a_pattern && !loosens => self.compile_whole(root, true),
            Err(refusal) => Err(refusal.fault),
        }
    }

    /// `verdict` is what [`Self::admit`] gave for `root`.
    pub fn place(&mut self, root: &Value, verdict: &Verdict) -> Result<Place, SchemaError> {
        let loosens = match verdict {
            Verdict::Faulty(fault) => return Err(fault.clone()),
            Verdict::Compiled(place) => return Ok(*place),
            Verdict::Plain { loosens } => *loosens,
        };
        let Shelf { schemas, pieces } = &mut self.shelves[usize::from(loosens)];
        let compiled = pieces.compile(Schema::new(root, self.definitions.as_deref()), loosens, schemas);
        let index = compiled.map_err(|error| SchemaError::Other(error.to_string()))?;
        Ok(Place { is_loosened: loosens, index })
    }

    pub fn misfit<'s, 'v>(&'s self, place: Place, value: &'v Value) -> Option<ValidationError<'s, 'v>> {
        self.shelves[usize::from(place.is_loosened)].schemas.validate(value, place.index).err()
    }

    pub fn work(&self) -> Work {
        let batches = self.shelves.iter().map(|shelf| shelf.pieces.largest_batch);
        Work {
            compiled: self.shelves.iter().map(|shelf| shelf.schemas.size()).sum(),
            largest_batch: batches.fold(self.largest_whole, usize::max),
        }
    }
}
