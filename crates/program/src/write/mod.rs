//! Steps to text.

mod arrange;
mod calls;
mod preface;
mod values;

use std::collections::{HashMap, HashSet};

use planwire_builtin::Construct;
use planwire_document::wording::{self, END, Wordings};
use planwire_document::{Document, Step};
use planwire_language::{Reference, Template};
use planwire_value::Path;

use self::arrange::Outline;
use crate::indent::{LEVEL, reindented, standing_alone};
use crate::order;
use crate::scope::Scope;
use crate::variables::{assigned_by, variable_of, variables};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Written {
    pub text: String,
    /// The line on which each of the document's steps starts, from 1, and then each trigger.
    pub lines: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// All that it takes to read the same steps back.
    Exact,
    /// Without any order but that of the lines.
    InLineOrder,
    /// As `InLineOrder`, and without pins or the fields of a ready-made trigger.
    Plan,
}

/// In the page, a document with Python needs the parser to have been fetched.
pub fn write(document: &Document, detail: Detail) -> Written {
    let outline = Outline::of(document);
    let mut in_lines = document.clone();
    in_lines.set_steps(outline.order.iter().map(|index| document.steps()[*index].clone()).collect());
    let implied = outline.order.iter().copied().zip(order::implied(&in_lines)).collect();
    let mut writer = Writer { implied, ..Writer::new(document, &outline, detail) };
    writer.preface();
    writer.block(None);
    writer.above(END);
    writer.written
}

/// The Python of one argument, as its step's line has it.
pub fn argument_text(document: &Document, key: &str, at: &Path) -> Option<String> {
    let (index, outline) = (document.step_index(key)?, Outline::of(document));
    let mut writer = Writer::new(document, &outline, Detail::Plan);
    outline.order.iter().take_while(|earlier| **earlier != index).for_each(|earlier| writer.assign(*earlier));
    Some(writer.value(at.get(document.steps()[index].json())?))
}

struct Writer<'a> {
    document: &'a Document,
    outline: &'a Outline,
    detail: Detail,
    wordings: Wordings,
    /// By step, what it would wait for if its line said nothing of that.
    implied: HashMap<usize, Vec<&'a str>>,
    read: HashSet<&'a str>,
    /// Every variable that the text may have.
    names: HashSet<String>,
    scope: Scope,
    /// The name of the item, while a step with `for_each` is being written.
    item: Option<String>,
    depth: usize,
    /// How many lines the text has.
    count: usize,
    written: Written,
}

impl<'a> Writer<'a> {
    fn new(document: &'a Document, outline: &'a Outline, detail: Detail) -> Self {
        Self {
            document,
            outline,
            detail,
            wordings: wording::read(document.field(wording::KEY)),
            implied: HashMap::new(),
            read: document.steps().iter().flat_map(|step| step.references()).map(|(_, wire)| &*wire.step).collect(),
            names: variables(document).into_iter().map(|(name, _)| name).collect(),
            scope: Scope::default(),
            item: None,
            depth: 0,
            count: 0,
            written: Written { text: String::new(), lines: vec![1; document.steps().len()] },
        }
    }

    fn step(&self, index: usize) -> &'a Step {
        &self.document.steps()[index]
    }

    fn row(&mut self, row: &str) {
        let margin = if row.is_empty() { String::new() } else { LEVEL.repeat(self.depth) };
        self.written.text.extend([&margin, row, "\n"]);
        self.count += 1 + row.matches('\n').count();
    }

    /// A document may come from anyone, so what it calls a comment must not be able to become code.
    fn above(&mut self, id: &str) {
        let is_import =
            |row: &str| (row.starts_with("import ") || row.starts_with("from ")) && !row.contains([';', '\\']);
        let rows = self.wordings.get(id).map(|wording| wording.above.clone()).unwrap_or_default();
        for row in rows.iter().flat_map(|row| row.split(['\n', '\r'])) {
            let is_harmless = row.is_empty() || row.starts_with('#') || is_import(row);
            self.row(&if is_harmless { row.to_owned() } else { format!("# {row}") });
        }
    }

    /// A step's own line, with its comments.
    fn line(&mut self, index: usize, text: &str) {
        let line = self.commented(self.step(index).id(), text);
        for step in self.outline.values_of(index).iter().chain([&index]) {
            self.written.lines[*step] = line;
        }
    }

    /// Writes `text` with the comments of `id`, and gives the line on which it starts.
    fn commented(&mut self, id: &str, text: &str) -> usize {
        self.above(id);
        let line = self.count + 1;
        let beside = self.wordings.get(id).and_then(|wording| wording.beside.as_deref());
        let beside = beside
            .map(|comment| format!("  #{}", comment.strip_prefix('#').unwrap_or(comment).replace(['\n', '\r'], " ")));
        self.row(&format!("{text}{}", beside.unwrap_or_default()));
        line
    }

    fn assign(&mut self, index: usize) {
        for (name, wire) in assigned_by(self.step(index), &self.wordings) {
            self.scope.assign(&name, (index + 1, wire));
        }
    }

    /// The variables of a step that its line would not find under their names, as after rewiring.
    fn strangers(&self, index: usize) -> Vec<(&'a str, &'a serde_json::Value)> {
        let is_at_hand = |name: &str, source: &serde_json::Value| {
            let template = source.as_str().and_then(Template::parse)?;
            let (slot, binding) = (template.whole()?, self.scope.get(name)?);
            let is_among = |wire: Option<&Reference>| binding.wires().any(|bound| Some(bound) == wire);
            slot.alternatives.iter().all(|it| is_among(it.reference())).then_some(())
        };
        self.step(index).variables().filter(|(name, source)| is_at_hand(name, source).is_none()).collect()
    }

    fn introduce(&mut self, index: usize) -> Vec<String> {
        let strangers = self.strangers(index);
        let rows = Vec::from_iter(strangers.iter().map(|(name, source)| format!("{name} = {}", self.value(source))));
        strangers.iter().for_each(|(name, _)| _ = self.scope.replace(name, None));
        rows
    }

    fn block(&mut self, frame: Option<usize>) {
        let count = self.count;
        for &index in self.outline.block(frame) {
            let step = self.step(index);
            let values = self.outline.values_of(index).iter().copied();
            let mut rows =
                Vec::from_iter(values.chain(step.form().map(|_| index)).flat_map(|code| self.introduce(code)));
            let is_only_a_name =
                step.variables().next().is_some_and(|(name, _)| step.code() == format!("{name} = {name}"));
            let own = rows.pop_if(|_| is_only_a_name);
            rows.iter().for_each(|row| self.row(row));
            match step.construct() {
                Some(Construct::If) => self.branch(index, "if"),
                Some(Construct::For) => self.repeat(index),
                Some(Construct::Try) => self.attempt(index),
                Some(Construct::Lines) => {
                    let lines = step.program().into_iter().flatten().next().map_or(&[][..], |program| &program.body);
                    let code = reindented(step.code(), 0, lines, "", &LEVEL.repeat(self.depth));
                    self.line(index, &own.unwrap_or(code));
                }
                Some(Construct::Value) => self
                    .line(index, &format!("{} = {}", variable_of(step, &self.wordings), standing_alone(step.code()))),
                Some(Construct::Continue) => self.line(index, "continue"),
                Some(Construct::Break) => self.line(index, "break"),
                _ if self.call(index) => {}
                _ => continue,
            }
            self.scope.is_left |= step.construct().is_some_and(Construct::is_exit);
            if !step.construct().is_some_and(Construct::is_frame) {
                self.assign(index);
            }
        }
        if self.count == count && frame.is_some() {
            self.row("pass");
        }
    }

    fn frame(&mut self, index: usize, header: &str) {
        self.line(index, header);
        self.depth += 1;
        self.block(Some(index));
        self.depth -= 1;
    }

    fn branch(&mut self, index: usize, word: &str) {
        let before = self.scope.clone();
        self.frame(index, &format!("{word} {}:", standing_alone(self.step(index).code())));
        let taken = std::mem::replace(&mut self.scope, before);
        if let Some(otherwise) = self.outline.partner(index, Construct::Else) {
            let has_comments = self.wordings.contains_key(self.step(otherwise).id());
            match self.outline.block(Some(otherwise)) {
                [only] if self.step(*only).is(Construct::If) && self.strangers(*only).is_empty() && !has_comments => {
                    self.written.lines[otherwise] = self.count + 1;
                    self.branch(*only, "elif");
                }
                _ => self.frame(otherwise, "else:"),
            }
        }
        self.scope.join(taken);
    }

    fn repeat(&mut self, index: usize) {
        let (before, end) = (self.scope.clone(), self.document.end_of(index));
        self.assign(index);
        for (name, _) in end.iter().flat_map(|end| self.document.steps()[*end].variables()) {
            self.scope.assign(name, (index + 1, Reference::output(self.step(index).id(), Path::key(name))));
        }
        self.frame(index, &format!("for {}:", self.step(index).code()));
        self.scope = before;
        if let Some(end) = end {
            self.written.lines[end] = self.written.lines[index];
            self.assign(end);
        }
    }

    fn attempt(&mut self, index: usize) {
        let mut failed = self.scope.clone();
        self.frame(index, "try:");
        for &member in self.document.blocks().members(index) {
            let assigned = assigned_by(self.step(member), &self.wordings);
            assigned.into_iter().for_each(|(name, wire)| failed.may_assign(&name, (member + 1, wire)));
        }
        let passed = std::mem::replace(&mut self.scope, failed);
        match self.outline.partner(index, Construct::Except) {
            Some(except) => {
                let name = self.step(except).keys().code.as_ref().map(|name| format!(" as {name}"));
                self.assign(except);
                self.frame(except, &format!("except Exception{}:", name.unwrap_or_default()));
            }
            None => ["except Exception:".to_owned(), format!("{LEVEL}pass")].iter().for_each(|row| self.row(row)),
        }
        let handled = std::mem::replace(&mut self.scope, passed);
        self.outline.partner(index, Construct::Else).into_iter().for_each(|otherwise| self.frame(otherwise, "else:"));
        self.scope.join(handled);
    }
}
