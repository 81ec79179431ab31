//! From types to the schemas of their JSON. What JSON cannot tell is marked by `format`, for the next piece of code.

use planwire_value::schema::Copier;
use planwire_value::schema::compose::combined;
use serde_json::{Map, Value};

use super::{Heap, MAPPING, MARK, Slot};
use crate::sort::Sort;
use crate::types::{Absence, Alternative, Atom, Step, Type};

/// What lies deeper, or comes after so many parts, is unchecked.
const DEEPEST: usize = 12;
const MOST_PARTS: usize = 4_000;

struct Exporter<'e, 'a> {
    heap: &'e mut Heap<'a>,
    copier: &'e mut Copier,
    parts: usize,
}

impl<'a> Heap<'a> {
    pub fn export(&mut self, types: &[Type<'a>], copier: &mut Copier) -> Vec<Value> {
        let mut exporter = Exporter { heap: self, copier, parts: 0 };
        types.iter().map(|it| exporter.union(it, 0)).collect()
    }

    fn is_empty(&self, id: usize) -> bool {
        let cell = &self.cells[id];
        cell.source.is_none() && cell.fields.is_empty() && cell.rest.held.is_never()
    }

    /// Whether its schema still says all that there is to say of it.
    fn is_as_given(&self, value: &Alternative<'a>, depth: usize) -> bool {
        let Atom::Cell(_, id) = value.atom else { return true };
        let cell = &self.cells[id];
        let is_same = |step, slot: &Slot<'a>| {
            let narrowed = value.narrow(step, slot.held.clone());
            narrowed.0.iter().map(|it| &it.atom).eq(slot.held.0.iter().map(|it| &it.atom))
                && narrowed.0.iter().all(|it| self.is_as_given(it, depth + 1))
        };
        (cell.source.is_some() && !cell.is_changed && !cell.is_mixed && depth < DEEPEST)
            && cell.fields.iter().all(|(name, slot)| is_same(Step::Key(name), slot))
            && is_same(Step::Everything, &cell.rest)
    }
}

fn typed(json_type: &str, mark: Option<&str>) -> Map<String, Value> {
    let mut schema = Map::new();
    if !json_type.is_empty() {
        schema.insert("type".into(), json_type.into());
    }
    if let Some(mark) = mark {
        schema.insert("format".into(), format!("{MARK}{mark}").into());
    }
    schema
}

fn of_sort(sort: Sort) -> Map<String, Value> {
    let is_json = matches!(sort, Sort::Bool | Sort::Int | Sort::Declared | Sort::Text | Sort::List);
    typed(sort.json_type(), (!is_json).then(|| sort.name()))
}

impl<'a> Exporter<'_, 'a> {
    fn union(&mut self, value: &Type<'a>, depth: usize) -> Value {
        self.parts += 1;
        let mut kept = value.clone().without_none();
        // The empty list of `xs or []` fits the type of `xs`.
        let is_filled = |sort| value.cells().iter().any(|&(other, id)| other == sort && !self.heap.is_empty(id));
        kept.0.retain(|it| !matches!(it.atom, Atom::Cell(sort, id) if self.heap.is_empty(id) && is_filled(sort)));
        if kept.0.len() > 1 && kept.is(Sort::is_number) {
            kept = Sort::Number.into();
        }
        let sorts = kept.sorts();
        let is_marked = |sort: &Sort| of_sort(*sort).contains_key("format");
        let is_ambiguous = sorts.iter().any(is_marked) && sorts.iter().any(|sort| *sort != sorts[0]);
        let is_cut = depth > DEEPEST || self.parts > MOST_PARTS;
        if is_cut || is_ambiguous || kept.may_be_anything() || sorts.contains(&Sort::Function) {
            return true.into();
        }
        let mut all: Vec<_> = kept.0.iter().map(|it| self.alternative(it, depth + 1)).collect();
        if value.absence() > Some(Absence::NotFound) {
            all.push(typed("null", None).into());
        }
        combined("anyOf", all)
    }

    fn alternative(&mut self, value: &Alternative<'a>, depth: usize) -> Value {
        match value.atom {
            Atom::Plain(sort) => of_sort(sort).into(),
            Atom::Choice(ref texts) => {
                let mut schema = of_sort(Sort::Text);
                match texts[..] {
                    [only] => schema.insert("const".into(), only.into()),
                    _ => schema.insert("enum".into(), texts[..].into()),
                };
                schema.into()
            }
            Atom::Cell(sort, id) => match &self.heap.cells[id].source {
                Some(source) if self.heap.is_as_given(value, 0) => {
                    let kind = (!source.is_whole).then(|| typed(sort.json_type(), None).into());
                    combined("allOf", [self.copier.copy(&source.schemas)].into_iter().chain(kind).collect())
                }
                _ if sort.is_dict() => self.object(value, sort, id, depth),
                _ => self.array(value, sort, id, depth),
            },
            _ => true.into(),
        }
    }

    /// Which of the values that were stored in turn is there at the end is not known.
    fn slot(&mut self, owner: &Alternative<'a>, step: Step<'a>, slot: &Slot<'a>, depth: usize) -> Value {
        let held = owner.narrow(step, slot.read());
        let is_unsure = slot.is_rewritten && held.0.len() > 1 && !held.is(Sort::is_number);
        if is_unsure { true.into() } else { self.union(&held, depth) }
    }

    fn array(&mut self, value: &Alternative<'a>, sort: Sort, id: usize, depth: usize) -> Value {
        let mut schema = of_sort(sort);
        let (places, rest) = (self.heap.places(id), self.heap.cells[id].rest.clone());
        let sorts = rest.held.sorts();
        let is_row = sort == Sort::Tuple || sorts.iter().any(|it| it.family() != sorts[0].family());
        match places.filter(|places| is_row && !places.is_empty()) {
            Some(places) => {
                let narrowed = places.into_iter().enumerate().map(|(at, place)| value.narrow(Step::Index(at), place));
                let narrowed = narrowed.map(|place| if sort == Sort::Tuple { place } else { place.widened() });
                schema.insert("prefixItems".into(), narrowed.map(|place| self.union(&place, depth)).collect());
            }
            None if rest.held.is_never() && self.heap.cells[id].is_gathered => {}
            None if rest.held.is_never() => schema = typed("array", Some(sort.name())),
            None => _ = schema.insert("items".into(), self.slot(value, Step::Everything, &rest, depth)),
        }
        schema.into()
    }

    fn object(&mut self, value: &Alternative<'a>, sort: Sort, id: usize, depth: usize) -> Value {
        let (names, keys) = (self.heap.names(id), self.heap.keys(id));
        let cell = &self.heap.cells[id];
        let has_text_keys = keys.is_never() || keys.is(|it| it == Sort::Text);
        let mark = if sort == Sort::Dict && !has_text_keys { MAPPING } else { sort.name() };
        let mut schema = typed("object", cell.is_made.then_some(mark));
        let marks_required = cell.is_made || cell.shapes().iter().any(|shape| shape.required().next().is_some());
        let (is_mixed, rest) = (cell.is_mixed, cell.rest.clone());
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for name in names {
            self.parts += 1;
            let cell = &self.heap.cells[id];
            let slot = cell.fields.iter().find(|(known, _)| *known == name).map(|(_, slot)| slot.clone());
            let is_declared_sure = cell.shapes().iter().all(|shape| shape.requires(name));
            if slot.as_ref().map_or(is_declared_sure, |it| !it.is_removed && (is_declared_sure || it.writer.is_some()))
            {
                required.push(name);
            }
            let field = match slot {
                _ if is_mixed || self.parts > MOST_PARTS => true.into(),
                Some(slot) => self.slot(value, Step::Key(name), &slot, depth),
                None => self.copier.copy(&self.heap.member_schemas(id, &name.into())),
            };
            properties.insert(name.to_owned(), field);
        }
        if !rest.held.is_never() {
            schema.insert("additionalProperties".into(), self.slot(value, Step::Everything, &rest, depth));
        }
        if !properties.is_empty() {
            schema.insert("properties".into(), properties.into());
        }
        if marks_required && !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        schema.into()
    }
}
