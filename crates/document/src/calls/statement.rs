//! One statement: the names assigned, the call, and the clauses after it.

use planwire_language::{Reference, default_id};
use planwire_value::{Path, Segment, compare::Op, limits::MAX_STEPS, path::depth};
use serde_json::{Map, Value, json};

use super::scan::{Parsed, Parser, Stop};
use super::value::{sole_reference, whole_output};
use crate::{ITEM_ID, OUTPUT_ID, fresh_id};

type Fields = Map<String, Value>;
/// Where it starts, its name if it has one, and its value.
type Argument = (usize, Option<String>, Value);

fn tool_of(step: &Fields) -> &str {
    step.get("name").and_then(Value::as_str).unwrap_or_default()
}

pub(super) fn id_of(step: &Fields) -> String {
    step.get("id").and_then(Value::as_str).map_or_else(|| default_id(tool_of(step)), str::to_owned)
}

impl<'a> Parser<'a> {
    pub fn statement(&mut self) -> Parsed<()> {
        if !self.is_reply && self.rest().starts_with('[') {
            return Err(
                self.stop("This tab takes one call to a line. To open a list of steps, paste it on the canvas.")
            );
        }
        if self.rest().starts_with('{') {
            self.json_step()?;
        } else {
            self.assignment()?;
        }
        if self.is_reply && self.eat(";") {
            return Ok(());
        }
        self.take_while(&|character| character == '`');
        self.skip_spaces();
        if self.rest_of_line().is_empty() {
            return Ok(());
        }
        Err(self.expected("`for`, `if`, `unless`, `after`, `with` or the end of the line"))
    }

    /// The form of a step that is too faulty to be a call.
    fn json_step(&mut self) -> Parsed<()> {
        let line = self.rest_of_line();
        let Ok(Value::Object(step)) = serde_json::from_str(line) else {
            return Err(self.stop("A line that starts with `{` has to be one whole step in JSON."));
        };
        self.check_depth(step.values().map(depth).max().unwrap_or(0))?;
        self.at += line.len();
        self.add(step)
    }

    /// The names before `=`, if there is one.
    pub fn targets(&mut self) -> Vec<String> {
        let start = self.at;
        let mut targets = Vec::new();
        let is_bracketed = self.eat("(");
        while let Some(name) = self.name() {
            targets.push(name);
            if !self.eat(",") {
                break;
            }
        }
        if (is_bracketed && !self.eat(")")) || self.eat("==") || !self.eat("=") || targets.is_empty() {
            self.at = start;
            targets.clear();
        }
        targets
    }

    fn assignment(&mut self) -> Parsed<()> {
        let is_exact = !self.is_reply || self.is_at_quote();
        let targets = self.targets();
        if is_exact && targets.len() > 1 {
            return Err(self.stop("A step has one name. Read its fields as `name.field`."));
        }
        if self.is_reply {
            self.eat_word("await");
        }
        let (start, count) = (self.at, self.steps.len());
        let Some(mut step) = self.step(true)? else {
            if !self.is_reply || targets.is_empty() {
                return Err(self.stop("Expected a call, such as `w = get_weather(city=\"Berlin\")`."));
            }
            self.at = start;
            self.steps.truncate(count);
            let value = self.value()?;
            return self.bind(&targets, &value);
        };
        match targets.as_slice() {
            [id] if is_exact => {
                self.put(&mut step, "id", id.as_str().into())?;
                self.add(step)
            }
            _ if targets.is_empty() || tool_of(&step) == OUTPUT_ID => self.add(step),
            _ => {
                let wanted = if let [only] = targets.as_slice() { only.clone() } else { id_of(&step) };
                let id = self.add_named(step, &wanted)?;
                self.bind(&targets, &whole_output(&id))
            }
        }
    }

    /// Several names take a list's elements or an output's fields, by order unless each is a field's name.
    fn bind(&mut self, targets: &[String], value: &Value) -> Parsed<()> {
        if let [only] = targets {
            self.names.insert(only.clone(), value.clone());
            return Ok(());
        }
        let reference = sole_reference(value);
        let tool = reference.as_ref().filter(|whole| whole.path.is_empty()).and_then(|whole| self.ids.get(&whole.step));
        let fields = self.field_names(tool.and_then(|tool| self.catalog.tool(tool)?.output_schema()));
        let is_by_name = targets.iter().all(|name| fields.contains(&name.as_str()));
        for (index, name) in targets.iter().enumerate() {
            let segment: Option<Segment> = match fields.get(index) {
                _ if is_by_name => Some(name.as_str().into()),
                Some(field) => Some((*field).into()),
                None => fields.is_empty().then_some(index.into()),
            };
            let part = segment.and_then(|segment| match &reference {
                Some(whole) => Some(Reference { path: whole.path.join(segment), ..whole.clone() }.source().into()),
                None => Path(vec![segment]).get(value).cloned(),
            });
            let part = part.ok_or_else(|| self.stop(&format!("The result has no part left for `{name}`.")))?;
            self.names.insert(name.clone(), part);
        }
        Ok(())
    }

    fn add(&mut self, mut step: Fields) -> Parsed<()> {
        if self.steps.len() == MAX_STEPS {
            self.at = self.text.len();
            return Err(self.stop("A workflow can have 20,000 steps at most."));
        }
        if let Some(id) = step.shift_remove("id") {
            self.ids.extend(id.as_str().map(|id| (id.to_owned(), tool_of(&step).to_owned())));
            step.shift_insert(0, "id".into(), id);
        }
        self.steps.push(step);
        Ok(())
    }

    pub fn add_named(&mut self, mut step: Fields, wanted: &str) -> Parsed<String> {
        let is_taken = |id: &str| id == "input" || self.ids.contains_key(id);
        // Numbering from the count of steps keeps thousands of repeats from each trying all the earlier ones.
        let is_common = is_taken(&default_id(&format!("{wanted}_9")));
        let id = fresh_id(&if is_common { format!("{wanted}_{}", self.ids.len()) } else { wanted.into() }, is_taken);
        step.insert("id".into(), id.as_str().into());
        self.add(step).map(|()| id)
    }

    /// A call with its clauses. `None` if what follows is some other value, which may start with a call.
    fn step(&mut self, is_first_reading: bool) -> Parsed<Option<Fields>> {
        let (start, count) = (self.at, self.steps.len());
        let mut step = if self.eat_word("return") {
            self.result()?
        } else {
            match self.name_before(&["("]) {
                Some(tool) if !self.is_reply || tool != "str" || self.catalog.tool(&tool).is_some() => {
                    self.call(&tool)?
                }
                _ => return Ok(None),
            }
        };
        self.skip_spaces();
        if self.is_reply && self.rest().starts_with(['.', '[', '+', '?']) {
            return Ok(None);
        }
        // A loop names its element only after the call, which then has to be read again.
        match self.clauses(&mut step)? {
            Some(element) if is_first_reading && (element != ITEM_ID || self.names.contains_key(element)) => {
                let outer = self.names.insert(element.to_owned(), whole_output(ITEM_ID));
                self.at = start;
                self.steps.truncate(count);
                let again = self.step(false);
                self.names.remove(element);
                self.names.extend(outer.map(|outer| (element.to_owned(), outer)));
                let mut again = again?.unwrap_or_default();
                // In `for t in t.rows`, the second `t` is a step, and then only the arguments see the element.
                let sees_element: &[&str] = match self.is_reply && again.get("for_each") == step.get("for_each") {
                    true => &["args", "when", "unless"],
                    false => &["args"],
                };
                step.extend(sees_element.iter().filter_map(|key| again.remove_entry(*key)));
                Ok(Some(step))
            }
            _ => Ok(Some(step)),
        }
    }

    fn result(&mut self) -> Parsed<Fields> {
        if self.eat("(") {
            return self.call(OUTPUT_ID);
        }
        let mut args = Vec::new();
        while args.is_empty() || self.eat(",") {
            args.push(self.argument()?);
        }
        self.with_arguments(OUTPUT_ID, args)
    }

    /// The opening bracket has been read.
    pub fn call(&mut self, tool: &str) -> Parsed<Fields> {
        let mut args = Vec::new();
        self.entries(")", &mut |parser| parser.argument().map(|argument| args.push(argument)))?;
        self.with_arguments(tool, args)
    }

    fn argument(&mut self) -> Parsed<Argument> {
        self.skip_spaces();
        Ok((self.at, self.name_before(&["=", ":"]), self.value()?))
    }

    pub fn field_names(&self, schema: Option<&'a Value>) -> Vec<&'a str> {
        self.catalog.schema(schema).fields().iter().map(|field| field.name).collect()
    }

    fn with_arguments(&self, tool: &str, given: Vec<Argument>) -> Parsed<Fields> {
        let schema = match tool {
            _ if given.iter().all(|(_, name, _)| name.is_some()) => None,
            OUTPUT_ID => self.catalog.field("output_schema"),
            _ => self.catalog.tool(tool).and_then(|tool| tool.input_schema()),
        };
        let fields = self.field_names(schema);
        let mut args = Map::new();
        match given.as_slice() {
            [(_, None, Value::Object(whole))]
                if fields.is_empty() || whole.keys().any(|key| fields.contains(&key.as_str())) =>
            {
                args.clone_from(whole);
            }
            _ => {
                for (index, (at, name, value)) in given.into_iter().enumerate() {
                    let here = |stop: Stop| Stop { at, ..stop };
                    let name = match name.or_else(|| fields.get(index).map(|field| (*field).to_owned())) {
                        Some(name) => name,
                        None if !self.is_reply => {
                            return Err(here(self.stop("Name each argument, as in `city=\"Rome\"`.")));
                        }
                        None if tool == OUTPUT_ID && index == 0 => "result".to_owned(),
                        // The checker then says what is wrong, be it the tool or the count.
                        None => format!("value_{}", index + 1),
                    };
                    self.put(&mut args, &name, value).map_err(here)?;
                }
            }
        }
        Ok(Map::from_iter([("name".to_owned(), tool.into()), ("args".to_owned(), args.into())]))
    }

    /// Gives the name of a loop's element.
    fn clauses(&mut self, step: &mut Fields) -> Parsed<Option<&'a str>> {
        let mut element = None;
        loop {
            let start = self.at;
            let (key, value) = match self.word() {
                "for" => {
                    element = Some(self.word());
                    if !self.eat_word("in") {
                        return Err(self.expected("`item in` and a list"));
                    }
                    ("for_each", self.value()?)
                }
                "if" => (if self.eat_word("not") { "unless" } else { "when" }, self.condition()?),
                "unless" => ("unless", self.condition()?),
                "after" => ("after", self.awaited()?),
                "with" => {
                    self.named_value(step)?;
                    while self.eat(",") {
                        self.named_value(step)?;
                    }
                    continue;
                }
                _ => {
                    self.at = start;
                    return Ok(element);
                }
            };
            self.put(step, key, value)?;
        }
    }

    fn condition(&mut self) -> Parsed<Value> {
        let left = self.value()?;
        if self.eat_word("in") {
            return Ok(json!({"left": self.value()?, "op": Op::Contains.word(), "right": left}));
        }
        // Backwards, so that `<=` is tried before `<`.
        match Op::ALL.into_iter().rev().find(|op| self.eat(op.word())) {
            Some(op) => Ok(json!({"left": left, "op": op.word(), "right": self.value()?})),
            None => Ok(left),
        }
    }

    fn awaited(&mut self) -> Parsed<Value> {
        let mut ids = Vec::new();
        while ids.is_empty() || self.eat(",") {
            let name = self.name().ok_or_else(|| self.expected("a step's name"))?;
            ids.push(self.names.get(&name).and_then(sole_reference).map_or(name, |reference| reference.step));
        }
        Ok(ids.into())
    }
}
