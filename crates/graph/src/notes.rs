//! Sticky notes, kept in the document as `notes: [{"text": "…", "at": [x, y]}]`.

use planwire_document::{Document, Edit, notes::Note as Written};
use serde_json::{Value, json};

use crate::geometry::{Point, point};
use crate::node::{Node, NodeKind};

/// No step's key can start like this, since an id has no colon.
const KEY_PREFIX: &str = "note:";
const WIDTH: f64 = 220.0;
const CHARACTERS_PER_LINE: usize = 27;
const LINE_HEIGHT: f64 = 19.0;

pub struct Note<'a> {
    pub index: usize,
    pub json: &'a Value,
}

impl Note<'_> {
    pub fn key(&self) -> String {
        key(self.index)
    }

    pub fn position(&self) -> Point {
        Point::from_position(Written::of(self.json).at)
    }

    pub(crate) fn node(&self) -> Node {
        let text = Written::of(self.json).text;
        let lines: usize = text.split('\n').map(|line| line.chars().count().div_ceil(CHARACTERS_PER_LINE).max(1)).sum();
        let size = point(WIDTH, lines.max(3) as f64 * LINE_HEIGHT + 24.0);
        Node { size, ..Node::new(NodeKind::Note, text, String::new()) }
    }
}

pub fn key(index: usize) -> String {
    format!("{KEY_PREFIX}{index}")
}

pub fn index_of(key: &str) -> Option<usize> {
    key.strip_prefix(KEY_PREFIX)?.parse().ok()
}

pub fn all(document: &Document) -> &[Value] {
    document.field("notes").and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

pub fn read(document: &Document) -> impl Iterator<Item = Note<'_>> {
    all(document).iter().enumerate().filter(|(_, json)| json.is_object()).map(|(index, json)| Note { index, json })
}

/// The edit that makes `change` to the list of notes.
pub fn edit(document: &Document, change: impl FnOnce(&mut Vec<Value>)) -> Edit {
    let mut notes = all(document).to_vec();
    change(&mut notes);
    Edit::SetField { key: "notes".to_owned(), value: (!notes.is_empty()).then(|| notes.into()) }
}

pub fn position_json(at: Point) -> Value {
    json!(at.position().map(|coordinate| coordinate as i64))
}

/// The edit that adds an empty note, and the note's key.
pub fn add(document: &Document, at: Point) -> (Edit, String) {
    (edit(document, |notes| notes.push(json!({"text": "", "at": position_json(at)}))), key(all(document).len()))
}

pub fn set_text(document: &Document, key: &str, text: &str) -> Edit {
    edit(document, |notes| set(notes, key, "text", text.into()))
}

pub(crate) fn set(notes: &mut [Value], key: &str, field: &str, value: Value) {
    if let Some(note) = index_of(key).and_then(|index| notes.get_mut(index)?.as_object_mut()) {
        note.insert(field.to_owned(), value);
    }
}
