//! Nodes as steps, and their templates as references.

use std::collections::{HashMap, HashSet};

use planwire_document::{INPUT_ID, OUTPUT_ID};
use planwire_value::path::is_word_char;
use serde_json::{Map, Value, json};

use super::{error::WorkflowError, order::Node, variables};
use crate::flows::{Piece, argument, reference};

pub(super) const INPUT: &str = "input";
pub(super) const TO_TEXT: &str = "to_text";
pub(super) const CUT_TEXT: &str = "cut_text";

#[derive(Default)]
pub(super) struct Steps<'a> {
    pub steps: Vec<Value>,
    /// The run's inputs that templates read.
    pub inputs: Vec<String>,
    /// The nodes that a template reads before they have run, or that there are not.
    pub unready: Vec<String>,
    pub reads_fields: bool,
    /// The output schema of each node that has run, as far as it is known.
    outputs: HashMap<String, &'a Value>,
    ids: HashMap<String, String>,
    taken: HashSet<String>,
    /// For each stem, the number that was last tried after it.
    numbers: HashMap<String, usize>,
    /// By reference, the step that writes it as text.
    texts: HashMap<String, String>,
    last: Option<String>,
}

impl<'a> Steps<'a> {
    pub fn new(calls: &[Node<'_>]) -> Self {
        let mut steps = Self { taken: [INPUT_ID, OUTPUT_ID, "item"].map(str::to_owned).into(), ..Self::default() };
        // The nodes have first choice of ids.
        for node in calls {
            steps.id_of(&node.id);
        }
        steps
    }

    pub fn call(
        &mut self,
        node: &Node<'_>,
        output: &'a Value,
        timeout_ms: Option<&Value>,
    ) -> Result<(), WorkflowError> {
        let args = match &node.json["arguments"] {
            Value::Null => json!({}),
            written @ Value::Object(_) => self.filled(written),
            _ => return Err(WorkflowError::Arguments(node.id.to_string())),
        };
        let id = self.id_of(&node.id);
        let mut step = json!({"id": id, "name": node.tool(), "args": args});
        if let Some(last) = self.last.replace(id) {
            step["after"] = json!([last]);
        }
        if let Some(ms) = timeout_ms {
            step["timeout_ms"] = ms.clone();
        }
        self.steps.push(step);
        self.outputs.insert(node.id.clone(), output);
        Ok(())
    }

    /// What Aglet answers when there is no final node.
    pub fn summary(&mut self, calls: &[Node<'_>]) -> String {
        let mut pieces = Vec::new();
        for node in calls {
            let id = self.id_of(&node.id);
            let text = json!({"value": reference(&id, &[]), "style": "python_json"});
            let text = self.helper(&format!("{id}_text"), TO_TEXT, text);
            let short =
                self.helper(&format!("{id}_short"), CUT_TEXT, json!({"text": text, "length": 60, "ending": "..."}));
            let separator = if pieces.is_empty() { "" } else { " | " };
            pieces.extend([Piece::Text(format!("{separator}{}=", node.id)), Piece::Reference(short)]);
        }
        if pieces.is_empty() { "(no output)".to_owned() } else { argument(&pieces) }
    }

    /// The loader has bounded how deep this goes.
    pub fn filled(&mut self, written: &Value) -> Value {
        match written {
            Value::String(template) => self.template(template).into(),
            Value::Array(items) => items.iter().map(|item| self.filled(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, field)| (key.clone(), self.filled(field))).collect::<Map<_, _>>().into()
            }
            other => other.clone(),
        }
    }

    fn template(&mut self, template: &str) -> String {
        let mut pieces = Vec::new();
        for (part, is_variable) in variables::parts(template) {
            if is_variable {
                pieces.push(self.input(part));
                continue;
            }
            let mut openings = part.split('{');
            pieces.extend(openings.next().map(|text| Piece::Text(text.to_owned())));
            for opened in openings {
                let found = opened.split_once('}').and_then(|(inside, rest)| {
                    let is_alone = template.len() == inside.len() + "{}".len();
                    Some([self.placeholder(inside.trim(), is_alone)?, Piece::Text(rest.to_owned())])
                });
                match found {
                    Some(found) => pieces.extend(found),
                    None => pieces.push(Piece::Text(format!("{{{opened}"))),
                }
            }
        }
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        argument(&pieces)
    }

    fn input(&mut self, name: &str) -> Piece {
        self.inputs.push(name.to_owned());
        Piece::Reference(reference(INPUT_ID, &[name]))
    }

    /// A value goes through `to_text`, unless it is known to read the same without.
    fn placeholder(&mut self, inside: &str, is_alone: bool) -> Option<Piece> {
        if inside == INPUT {
            return Some(self.input(INPUT));
        }
        let mut names = inside.strip_prefix("nodes.")?.split('.');
        let (node, keys) = (names.next()?, Vec::from_iter(names));
        let id = self.id_of(node);
        let wire = reference(&id, &keys);
        let Some(output) = self.outputs.get(node) else {
            self.unready.push(node.to_owned());
            return Some(Piece::Reference(wire));
        };
        self.reads_fields |= !keys.is_empty();
        let kind = &keys.iter().fold(*output, |schema, key| &schema["properties"][key])["type"];
        if kind == "string" || kind == "integer" && !is_alone {
            return Some(Piece::Reference(wire));
        }
        if !self.texts.contains_key(&wire) {
            let stem = [&[id.as_str()], keys.as_slice(), &["text"]].concat().join("_");
            let text = self.helper(&stem, TO_TEXT, json!({"value": wire, "style": "python"}));
            self.texts.insert(wire.clone(), text);
        }
        self.texts.get(&wire).cloned().map(Piece::Reference)
    }

    /// Adds a built-in step, and gives the reference to its output.
    fn helper(&mut self, stem: &str, name: &str, args: Value) -> String {
        let id = self.fresh_id(stem);
        self.steps.push(json!({"id": id, "name": name, "args": args}));
        reference(&id, &[])
    }

    fn id_of(&mut self, node: &str) -> String {
        let id = self.ids.get(node).cloned().unwrap_or_else(|| self.fresh_id(node));
        self.ids.insert(node.to_owned(), id.clone());
        id
    }

    fn fresh_id(&mut self, wanted: &str) -> String {
        let start =
            if wanted.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') { "" } else { "_" };
        let stem = start.to_owned() + &wanted.replace(|character| !is_word_char(character) && character != '-', "_");
        let (mut id, number) = (stem.clone(), self.numbers.entry(stem.clone()).or_insert(1));
        while !self.taken.insert(id.clone()) {
            *number += 1;
            id = format!("{stem}_{number}");
        }
        id
    }
}
