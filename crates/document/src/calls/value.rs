//! Values: literals, references, `+` and `??`. Each is read straight into the form that the document holds.

use planwire_language::{Channel, Reference, Template, default_id};
use planwire_value::path::{depth, visit_strings};
use planwire_value::{Path, Segment};
use serde_json::{Map, Value};

use super::scan::{Parsed, Parser, Stop, is_name_char};
use super::text::{Joined, alternatives};
use crate::INPUT_ID;

const MOST_COPIED: usize = 4 * 1024 * 1024;

pub(super) fn whole_output(id: &str) -> Value {
    Reference::output(id, Path::default()).source().into()
}

impl Parser<'_> {
    pub fn value(&mut self) -> Parsed<Value> {
        let first = self.sum()?;
        if !self.eat("??") {
            return Ok(first);
        }
        let mut chain = alternatives(&first).ok_or_else(|| self.stop("Only a reference can stand before `??`."))?;
        loop {
            let next = self.sum()?;
            let mut is_plain = true;
            visit_strings(&next, &mut Path::default(), &mut |_, text| is_plain &= Template::parse(text).is_none());
            let more = alternatives(&next).or_else(|| is_plain.then(|| vec![next.to_string()]));
            chain.extend(more.ok_or_else(|| self.stop("After `??` comes one reference, or a value that holds none."))?);
            if !self.eat("??") {
                return Ok(format!("{{{}}}", chain.join(" ?? ")).into());
            }
        }
    }

    fn sum(&mut self) -> Parsed<Value> {
        let mut term = self.term()?;
        if !self.eat("+") {
            return Ok(term);
        }
        let (at, mut joined, mut has_text) = (self.at - 1, Joined::default(), false);
        let mut add = |term: &Value| {
            has_text |= term.is_string() && alternatives(term).is_none();
            joined.push(term);
        };
        add(&term);
        loop {
            term = self.term()?;
            add(&term);
            if !self.eat("+") {
                break;
            }
        }
        let message = "`+` joins text. Write f\"{a.x}{b.y}\" for that, or add a `calculate` step to add numbers.";
        if has_text { Ok(joined.finish()) } else { Err(Stop { at, message: message.into() }) }
    }

    fn term(&mut self) -> Parsed<Value> {
        if self.is_at_quote() {
            return self.string();
        }
        if self.rest().starts_with("f\"") || self.rest().starts_with("f'") {
            self.at += 1;
            return Ok(self.quoted(true)?.finish());
        }
        if self.eat("[") {
            return self.list("]").map(Value::Array);
        }
        if self.eat("(") {
            let mut items = self.list(")")?;
            return Ok(if items.len() == 1 { items.remove(0) } else { items.into() });
        }
        if self.eat("{") {
            let mut fields = Map::new();
            self.entries("}", &mut |parser| parser.named_value(&mut fields))?;
            return Ok(fields.into());
        }
        if self.rest().strip_prefix('-').unwrap_or(self.rest()).starts_with(|first: char| first.is_ascii_digit()) {
            return self.number();
        }
        if let Some(tool) = self.name_before(&["("]) {
            return self.nested_call(&tool);
        }
        match self.word() {
            "" => Err(self.expected("a value")),
            "true" | "True" => Ok(true.into()),
            "false" | "False" => Ok(false.into()),
            "null" | "None" => Ok(Value::Null),
            name => {
                let base = self.meaning(name)?;
                self.follow(base)
            }
        }
    }

    fn list(&mut self, close: &str) -> Parsed<Vec<Value>> {
        let mut items = Vec::new();
        self.entries(close, &mut |parser| parser.value().map(|item| items.push(item)))?;
        Ok(items)
    }

    pub fn named_value(&mut self, fields: &mut Map<String, Value>) -> Parsed<()> {
        let key = self.name_before(&["=", ":"]).ok_or_else(|| self.expected("a name with its value"))?;
        let value = self.value()?;
        self.put(fields, &key, value)
    }

    fn number(&mut self) -> Parsed<Value> {
        let at = self.at;
        let written = self.take_while(&|character| is_name_char(character) || ".+-".contains(character));
        let message = || format!("`{written}` is not a number. If it is text, put it in quotes.");
        serde_json::from_str(&written.replace('_', "")).map_err(|_| Stop { at, message: message() })
    }

    fn nested_call(&mut self, tool: &str) -> Parsed<Value> {
        if !self.is_reply {
            return Err(self.stop("A call cannot stand inside another. Give it a line of its own, and a name."));
        }
        // The runner turns a value into text where text is wanted.
        if tool == "str" && self.catalog.tool(tool).is_none() {
            return self.list(")")?.pop().ok_or_else(|| self.stop("`str` needs a value."));
        }
        let step = self.call(tool)?;
        let id = self.add_named(step, &format!("{tool}_result"))?;
        self.follow(whole_output(&id))
    }

    /// A name that nothing was assigned to is a reference all the same, so that the checker reports it.
    pub fn meaning(&mut self, name: &str) -> Parsed<Value> {
        let Some(value) = self.names.get(name) else {
            return Ok(whole_output(&default_id(if name == "input" { INPUT_ID } else { name })));
        };
        self.copied += value.to_string().len();
        if self.copied > MOST_COPIED {
            return Err(self.stop("The variables grow too large."));
        }
        self.check_depth(self.depth + depth(value))?;
        Ok(value.clone())
    }

    /// Reads `@status`, `.field`, `[0]` and `["any key"]` after `base`.
    fn follow(&mut self, base: Value) -> Parsed<Value> {
        let mut channel = None;
        if self.eat_here("@") {
            let word = self.word();
            let named = Channel::ALL.into_iter().find(|channel| channel.word() == word);
            channel = Some(named.ok_or_else(|| self.stop("After `@` comes `status`, `headers` or `error`."))?);
        }
        let mut path = Path::default();
        while let Some(segment) = self.segment()? {
            path.0.push(segment);
        }
        let Some(mut reference) = sole_reference(&base) else {
            return path.get(&base).cloned().ok_or_else(|| self.stop(&format!("This value has no `{path}`.")));
        };
        if self.is_reply && reference.path.is_empty() && path.is_under("output") && !self.has_output_field(&reference) {
            path.0.remove(0);
        }
        reference.channel = channel.unwrap_or(reference.channel);
        reference.path.0.extend(path.0);
        Ok(reference.source().into())
    }

    fn segment(&mut self) -> Parsed<Option<Segment>> {
        if self.eat_here(".") {
            let field = self.take_while(&is_name_char);
            return if field.is_empty() { Err(self.expected("a field's name")) } else { Ok(Some(field.into())) };
        }
        if !self.eat_here("[") {
            return Ok(None);
        }
        let segment = if self.is_at_quote() {
            Segment::Key(self.plain_string()?)
        } else {
            let index = self.take_while(&|character| character.is_ascii_digit()).parse();
            Segment::Index(index.map_err(|_| self.stop("In `[ ]` comes a position from 0, or a key in quotes."))?)
        };
        self.require("]").map(|()| Some(segment))
    }

    /// Whether `.output` after this step is a field of its own. A step with no schema might have one, but seldom does.
    fn has_output_field(&self, reference: &Reference) -> bool {
        let schema = match self.ids.get(&reference.step) {
            Some(tool) => self.catalog.tool(tool).and_then(|tool| tool.output_schema()),
            None if reference.step == INPUT_ID => self.catalog.input_schema(),
            None => self.catalog.tool(&reference.step).and_then(|tool| tool.output_schema()),
        };
        self.field_names(schema).contains(&"output")
    }
}

pub(super) fn sole_reference(value: &Value) -> Option<Reference> {
    match Template::parse(value.as_str()?)?.whole()?.alternatives.as_slice() {
        [only] => only.reference().cloned(),
        _ => None,
    }
}
