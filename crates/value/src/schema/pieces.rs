//! Compiles plain schemas in small pieces, each of them once.
//!
//! boon compiles all that a schema reaches in one batch, in time that grows with the square of the batch. So each
//! target of a `$ref` is compiled alone, before those that refer to it. A reference that closes a circle cannot wait for
//! its target. It becomes a `$dynamicRef`, which finds the target during validation, in a scope that is entered first.

use std::collections::{BTreeSet, HashMap, HashSet};

use boon::{CompileError, Compiler, SchemaIndex, Schemas};
use serde_json::{Map, Value, json};

use super::keywords::{Role, role};
use super::patterns::loosen;
use super::{Schema, address_of};

/// Past this many schemas, the objects that are nested in a piece become pieces too.
const USUAL_SIZE: usize = 128;
const ANCHORS_PER_SCOPE: usize = 256;
const ENTRY: &str = "entry";

type Outcome = Result<SchemaIndex, Box<CompileError>>;

#[derive(Default)]
struct Piece {
    is_begun: bool,
    compiled: Option<SchemaIndex>,
    links: Vec<usize>,
    /// Those of `links` that close a circle.
    late_links: Vec<usize>,
}

/// The schemas must stay where they are in memory for as long as it is used.
#[derive(Default)]
pub(super) struct Pieces {
    all: Vec<Piece>,
    by_address: HashMap<usize, usize>,
    /// The number of each scope, by the scope that it leads into and the pieces that it names.
    scopes: HashMap<(Option<usize>, Vec<usize>), usize>,
    pub largest_batch: usize,
}

enum Task<'a> {
    Begin(usize, Schema<'a>),
    Compile(usize, Value),
}

impl Pieces {
    /// `loosens` leaves out the patterns that cannot be compiled. It must be the same for all calls, as must `schemas`.
    pub fn compile(&mut self, root: Schema<'_>, loosens: bool, schemas: &mut Schemas) -> Outcome {
        let first = self.number_of(root);
        self.compile_reached(first, root, loosens, schemas).inspect_err(|_| {
            self.all.iter_mut().filter(|piece| piece.compiled.is_none()).for_each(|piece| *piece = Piece::default());
        })?;
        let named = Vec::from_iter(self.late_within_reach(first));
        let mut outermost = None;
        for named in named.chunks(ANCHORS_PER_SCOPE) {
            outermost = Some(self.scope(outermost, named, schemas)?);
        }
        let entry = match (outermost, self.all[first].compiled) {
            (None, Some(index)) => return Ok(index),
            (None, None) => json!({"$ref": url("piece", first)}),
            (Some(scope), _) => json!({"$ref": url("scope", scope), "$defs": {ENTRY: anchor(ENTRY, first)}}),
        };
        self.add(&url(ENTRY, first), entry, schemas)
    }

    fn compile_reached(
        &mut self,
        first: usize,
        root: Schema<'_>,
        loosens: bool,
        schemas: &mut Schemas,
    ) -> Result<(), Box<CompileError>> {
        let mut tasks = vec![Task::Begin(first, root)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Begin(number, _) if self.all[number].is_begun => {}
                Task::Begin(number, schema) => {
                    self.all[number].is_begun = true;
                    let mut cutter = Cutter { pieces: self, number, size: 0, targets: Vec::new() };
                    let mut json = cutter.copy(schema, true);
                    let targets = cutter.targets;
                    if loosens {
                        loosen(&mut json);
                    }
                    // A `$dynamicRef` needs an anchor beside it, which the scope's then overrides.
                    for name in self.all[number].late_links.iter().map(|late| anchor_name(*late)) {
                        json["$defs"][&name] = json!({"$dynamicAnchor": name});
                    }
                    tasks.push(Task::Compile(number, json));
                    tasks.extend(targets);
                }
                Task::Compile(number, json) => {
                    self.all[number].compiled = Some(self.add(&url("piece", number), json, schemas)?);
                }
            }
        }
        Ok(())
    }

    fn number_of(&mut self, schema: Schema<'_>) -> usize {
        *self.by_address.entry(address_of(schema.node)).or_insert_with(|| {
            self.all.push(Piece::default());
            self.all.len() - 1
        })
    }

    fn late_within_reach(&self, first: usize) -> BTreeSet<usize> {
        let (mut late, mut unread, mut seen) = (BTreeSet::new(), vec![first], HashSet::from([first]));
        while let Some(piece) = unread.pop().map(|number| &self.all[number]) {
            late.extend(&piece.late_links);
            unread.extend(piece.links.iter().filter(|link| seen.insert(**link)));
        }
        late
    }

    /// The innermost scope hands the value back to the entry.
    fn scope(
        &mut self,
        inner: Option<usize>,
        named: &[usize],
        schemas: &mut Schemas,
    ) -> Result<usize, Box<CompileError>> {
        let (key, number) = ((inner, named.to_vec()), self.scopes.len());
        if let Some(known) = self.scopes.get(&key) {
            return Ok(*known);
        }
        let mut json = match inner {
            Some(inner) => json!({"$ref": url("scope", inner)}),
            None => json!({"$dynamicRef": format!("#{ENTRY}"), "$defs": {ENTRY: {"$dynamicAnchor": ENTRY}}}),
        };
        for piece in named {
            let name = anchor_name(*piece);
            json["$defs"][&name] = anchor(&name, *piece);
        }
        self.add(&url("scope", number), json, schemas)?;
        self.scopes.insert(key, number);
        Ok(number)
    }

    fn add(&mut self, url: &str, json: Value, schemas: &mut Schemas) -> Outcome {
        let (mut compiler, size_before) = (Compiler::new(), schemas.size());
        compiler.add_resource(url, json)?;
        let index = compiler.compile(url, schemas)?;
        self.largest_batch = self.largest_batch.max(schemas.size() - size_before);
        Ok(index)
    }
}

fn url(kind: &str, number: usize) -> String {
    format!("planwire://{kind}/{number}")
}

fn anchor_name(piece: usize) -> String {
    format!("piece{piece}")
}

fn anchor(name: &str, piece: usize) -> Value {
    json!({"$dynamicAnchor": name, "$ref": url("piece", piece)})
}

/// Copies what matters to validation in one piece.
struct Cutter<'p, 'a> {
    pieces: &'p mut Pieces,
    number: usize,
    size: usize,
    targets: Vec<Task<'a>>,
}

impl<'a> Cutter<'_, 'a> {
    fn copy(&mut self, schema: Schema<'a>, may_cut: bool) -> Value {
        let Value::Object(keywords) = schema.node else { return schema.node.clone() };
        self.size += 1;
        if may_cut && self.size > USUAL_SIZE && keywords.contains_key("properties") {
            return Value::from_iter([self.reference_to(schema)]);
        }
        let mut copy = Map::new();
        for (keyword, value) in keywords {
            // A violation's address tells whether it is under a condition, and names are validated outside the scope.
            let may_cut = may_cut && !["then", "else", "propertyNames"].contains(&keyword.as_str());
            let mut inner = |node| self.copy(schema.at(node), may_cut);
            let copied = match (role(keyword, value), value) {
                (Some(Role::Applies), _) => inner(value),
                (Some(Role::AppliesAll), Value::Array(all)) => all.iter().map(inner).collect(),
                (Some(Role::AppliesByName), Value::Object(all)) => {
                    all.iter().map(|(name, node)| (name.clone(), inner(node))).collect()
                }
                (Some(Role::Asserts), _) => value.clone(),
                (Some(Role::Refers), _) => {
                    copy.extend(schema.target().map(|target| self.reference_to(target)));
                    continue;
                }
                _ => continue,
            };
            copy.insert(keyword.clone(), copied);
        }
        copy.into()
    }

    /// The keyword and its value.
    fn reference_to(&mut self, target: Schema<'a>) -> (String, Value) {
        let number = self.pieces.number_of(target);
        let Piece { is_begun, compiled, .. } = self.pieces.all[number];
        let own = &mut self.pieces.all[self.number];
        own.links.push(number);
        if is_begun && compiled.is_none() && number != self.number {
            own.late_links.push(number);
            return ("$dynamicRef".to_owned(), format!("#{}", anchor_name(number)).into());
        }
        self.targets.push(Task::Begin(number, target));
        ("$ref".to_owned(), url("piece", number).into())
    }
}
