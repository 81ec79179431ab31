//! A line that calls a tool, or returns.

use planwire_builtin::Construct;
use planwire_document::step::{Pages, TEMPLATE_KEYS};
use planwire_document::{ITEM_ID, OUTPUT_ID, Step};
use planwire_language::{Reference, default_id};
use planwire_python_syntax::names::identifier_for;
use planwire_python_syntax::tree::{Expr, Kind, Line};
use planwire_value::Path;
use serde_json::{Map, Value, json};

use super::{Draft, Reader};
use crate::callees::{KEYS, ToolCall};
use crate::literal::{entries, literal};
use crate::preface::Declaration;
use crate::scope::Binding;

impl<'a> Reader<'a> {
    pub(super) fn call(&mut self, line: &'a Line, name: Option<&'a str>, value: &'a Expr) {
        let (call, each) = match (self.callees.tool(value), self.callees.call_for_each(value)) {
            (Some(call), _) => (call, None),
            (_, Some((call, item, list))) => (call, Some((item, list))),
            _ => return self.spelt(line, name, value),
        };
        if Declaration::named(&call.tool, self.document).is_some() && self.callees.wire(value).is_none() {
            let message = format!("`{}` stands alone on a line, outside any block. The event is `input`.", call.tool);
            self.refuse(line.span.start, message);
        }
        let keys = call.keywords.iter().filter(|(name, _)| name.as_ref().is_some_and(|it| it.text == KEYS));
        let keys = Vec::from_iter(keys.flat_map(|(_, keys)| self.entries_of(keys, "`_step`")));
        let id = match keys.iter().find(|(key, _)| *key == "id").and_then(|(_, id)| literal(id)) {
            Some(Value::String(id)) => self.earlier.reserve(id),
            _ => self.earlier.call(&call.tool, name, &self.callees),
        };
        let json = Step::call(&call.tool, &id).json().clone();
        let mut draft = Draft { json, at: line.span.start, head: Some(line.span.clone()), ..Draft::default() };
        draft.variable = name.filter(|name| *name != id || id == default_id(&call.tool)).map(str::to_owned);
        let whole = |id: &str| Some(Binding::of(vec![(0, Reference::output(id, Path::default()))], true));

        let list = each.map(|(_, list)| self.value(list, Path::key("for_each"), &mut Draft::default()));
        let hidden = each.map(|(item, _)| (item, self.scope.replace(item, whole(ITEM_ID))));
        for (argument, value) in self.arguments(&call) {
            draft.json["args"][&argument] = self.value(value, Path::arg(&argument), &mut draft);
        }
        if let Some(((item, outer), list)) = hidden.zip(list) {
            self.scope.replace(item, outer);
            // An expression's step could not read the item.
            draft.wired.clear();
            draft.json["for_each"] = list;
            if self.document.tool(&call.tool).is_some_and(|tool| self.document.writes(tool)) {
                draft.json["concurrency"] = 1.into();
            }
        }
        for (key, value) in keys.iter().filter(|(key, _)| *key != "id") {
            // In `repeat`, the step's own name means its latest reply.
            let hidden = name.filter(|_| *key == "repeat").map(|name| (name, self.scope.replace(name, whole(&id))));
            self.key(key, value, &mut draft);
            hidden.into_iter().for_each(|(name, outer)| _ = self.scope.replace(name, outer));
        }
        if keys.iter().all(|(key, _)| *key != Pages::KEY) {
            self.document.give_all_pages(&mut draft.json);
        }
        self.add(draft);
        name.into_iter().for_each(|name| self.assign(name, Reference::output(&id, Path::default())));
    }

    /// `None` takes away a key that the step would otherwise get.
    fn key(&mut self, key: &str, value: &'a Expr, draft: &mut Draft) {
        let wired = draft.wired.len();
        let written =
            if TEMPLATE_KEYS.contains(&key) { Some(self.value(value, Path::key(key), draft)) } else { literal(value) };
        draft.wired.truncate(wired);
        draft.has_own_order |= key == "after";
        match written {
            _ if ["name", "args"].contains(&key) => {
                self.refuse(value.span.start, format!("`_step` cannot give `{key}`. The call does."))
            }
            None => self.refuse(value.span.start, format!("`{key}` in `_step` has to be written out, not computed.")),
            // A change of a plan keeps an option that is left out, and drops one that is `null`.
            Some(Value::Null)
                if self.document.step(super::step_of(&draft.json).id()).is_some_and(|old| old.has(key)) =>
            {
                draft.json[key] = Value::Null
            }
            Some(written) if written.is_null() || (key == "after" && written == json!([])) => {
                _ = Path::key(key).remove(&mut draft.json)
            }
            Some(written) => draft.json[key] = written,
        }
    }

    fn entries_of(&mut self, dict: &'a Expr, what: &str) -> Vec<(&'a str, &'a Expr)> {
        entries(dict).unwrap_or_else(|| {
            self.refuse(
                dict.span.start,
                format!("{what} takes a dict that is written out, so that each name can be checked."),
            );
            Vec::new()
        })
    }

    fn arguments(&mut self, call: &ToolCall<'a>) -> Vec<(String, &'a Expr)> {
        let document = self.document;
        let fields = document.schema(document.tool(&call.tool).and_then(|tool| tool.input_schema())).fields();
        let mut named: Vec<(String, &Expr)> = Vec::new();
        for (position, value) in call.arguments.iter().enumerate() {
            match fields.get(position).filter(|_| !matches!(value.kind, Kind::Starred(_))) {
                Some(field) => named.push((field.name.to_owned(), value)),
                // The checker says what is wrong with the tool's name.
                None if document.tool(&call.tool).is_none() => named.push((format!("value_{}", position + 1), value)),
                None => self.refuse(value.span.start, "Name each argument, as in `city=\"Rome\"`."),
            }
        }
        for (name, value) in call.keywords {
            match name.as_ref().map(|name| name.text.as_str()) {
                Some(KEYS) => {}
                Some(name) => {
                    let is_own = fields.iter().any(|field| field.name == name);
                    let respelt = fields.iter().find(|field| !is_own && identifier_for(field.name) == name);
                    named.push((respelt.map_or(name, |field| field.name).to_owned(), value));
                }
                None => named
                    .extend(self.entries_of(value, "`**`").into_iter().map(|(name, value)| (name.to_owned(), value))),
            }
        }
        let mut seen = std::collections::HashSet::new();
        if let Some((name, value)) = named.iter().find(|(name, _)| !seen.insert(name)) {
            self.refuse(value.span.start, format!("`{name}` is given twice. Remove one."));
        }
        named
    }

    /// `wire.step({…})`, or a wire that is given a name.
    fn spelt(&mut self, line: &'a Line, name: Option<&'a str>, value: &'a Expr) {
        let (at, head) = (line.span.start, Some(line.span.clone()));
        if let Some(("step", [written])) = self.callees.wire(value) {
            let Some(json @ Value::Object(_)) = literal(written) else {
                return self.refuse(at, "`wire.step` takes a step as the document has it, written out.");
            };
            self.earlier.reserve(super::step_of(&json).id().to_owned());
            return self.drafts.push(Draft { json, at, head, has_own_order: true, ..Draft::default() });
        }
        let Some(name) = name else {
            return self.refuse(at, "This does nothing. Assign it to a name, or pass it to a tool.");
        };
        let source = self.value(value, Path::arg(name), &mut Draft::default());
        if let Some(wires) = self.earlier.broken_variable(name, &source) {
            let assignments = wires.into_iter().map(|wire| (self.drafts.len(), wire)).collect();
            self.scope.replace(name, Some(Binding::of(assignments, true)));
            return;
        }
        let args = Map::from_iter([(name.to_owned(), source)]);
        let id =
            self.construct(Construct::Lines, name, json!({"code": format!("{name} = {name}"), "args": args}), at, head);
        self.assign(name, Reference::output(&id, Path::key(name)));
    }

    pub(super) fn result(&mut self, line: &'a Line, value: Option<&'a Expr>, is_last: bool) {
        let mut draft = Draft { at: line.span.start, head: Some(line.span.clone()), ..Draft::default() };
        draft.json = match is_last {
            true => Step::call(OUTPUT_ID, OUTPUT_ID).json().clone(),
            false => self.earlier.construct(Construct::Return, "return", json!({"args": {}}), &self.callees).1,
        };
        match value.and_then(entries).filter(|fields| !fields.is_empty()) {
            Some(fields) => {
                for (name, value) in fields {
                    draft.json["args"][name] = self.value(value, Path::arg(name), &mut draft);
                }
            }
            None => {
                let whole = value.map(|value| self.value(value, Path::arg(Step::WHOLE), &mut draft));
                (draft.json["args"][Step::WHOLE], draft.json["whole"]) = (whole.into(), true.into());
            }
        }
        self.add(draft);
        self.scope.is_left = true;
    }
}
