//! Text to steps.

mod calls;
mod comments;
mod earlier;
mod faithful;
mod frames;
mod lines;
mod liveness;
mod seams;
mod values;

use crate::exits::may_leave;
use std::collections::HashMap;
use std::sync::Arc;

use planwire_builtin::Construct;
use planwire_document::calls::{self as released, Fault};
use planwire_document::wording::{self, Wordings};
use planwire_document::{Document, Edit, Step, paged_steps::read_whole, step_list};
use planwire_language::Reference;
use planwire_python_syntax::tree::{Line, Span, Statement};
use planwire_value::{Path, limits::MAX_STEPS};
use serde_json::{Map, Value, json};

use self::earlier::Earlier;
use crate::callees::Callees;
use crate::preface::{self, Declaration, Preface, read::Taken};
use crate::scope::{Assignment, Scope};
use crate::{flatten::flattened, order, sharing::Sharing, source::Source};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    pub steps: Vec<Value>,
    /// The line on which each step starts, from 1, and then each trigger.
    pub lines: Vec<usize>,
    pub preface: Preface,
    pub wordings: Wordings,
    /// Whether the text only calls tools one after another, with literals and plain wires.
    pub is_plain: bool,
}

impl Reading {
    /// The edit that puts these steps and triggers in place of those of `document`. Nodes that stay keep their places.
    pub fn edit_for(&self, document: &Document) -> Edit {
        let ids: std::collections::HashSet<String> =
            self.steps.iter().map(|json| step_of(json).id().to_owned()).collect();
        let stays = |key: &str| ids.contains(key) || document.step(key).is_none();
        let positions =
            document.positions().filter(|(key, _)| stays(key)).map(|(key, at)| (key.to_owned(), at)).collect();
        let replace = Edit::ReplaceSteps { steps: self.steps.clone() };
        let edits = [replace, Edit::Move { positions }].into_iter().chain(self.preface.edits_for(document));
        Edit::Batch { edits: edits.chain([self.wording_edit()]).collect() }
    }

    pub fn wording_edit(&self) -> Edit {
        Edit::SetField { key: wording::KEY.to_owned(), value: wording::to_field(&self.wordings) }
    }
}

/// The steps that `text` spells, in Python or else in the call syntax of the first release. `document` gives the tools
/// and schemas, and its own steps keep what their text does not show.
pub fn read(text: &str, document: &Document) -> Result<Reading, Vec<Fault>> {
    match Source::parse(text) {
        Ok(source) => read_source(source, document),
        Err(faults) => {
            // That syntax has no triggers, so a text with one is faulty Python.
            let is_step = |(_, step): &(usize, Value)| {
                step["name"].as_str().is_none_or(|name| Declaration::named(name, document).is_none())
            };
            let calls = released::read_with_lines(text, document).ok().filter(|calls| calls.iter().all(is_step));
            let (lines, mut steps): (Vec<_>, Vec<_>) = calls.ok_or(faults)?.into_iter().unzip();
            match document.steps().is_empty() {
                true => steps = step_list::from_steps(steps.clone(), document).unwrap_or(steps),
                false => read_whole(&mut steps, document),
            }
            let wordings = comments::in_calls(text, &lines, &steps, document);
            Ok(Reading { steps, lines, preface: Preface::default(), wordings, is_plain: true })
        }
    }
}

/// As [`read`], for Python alone.
pub fn read_python(text: &str, document: &Document) -> Result<Reading, Vec<Fault>> {
    read_source(Source::parse(text)?, document)
}

fn read_source(source: Source, document: &Document) -> Result<Reading, Vec<Fault>> {
    let (Taken { preface, lines, wordings }, rest) = preface::read::take(source, document)?;
    // The steps read the input as the text's own triggers and fields have it.
    let mut typed = document.clone();
    let edits = preface.edits_for(document);
    typed.apply(&Edit::Batch { edits }).map_err(|refusal| vec![rest.fault(0, refusal.to_string())])?;
    let mut reading = read_steps(rest, &typed)?;
    reading.lines.extend(lines);
    reading.wordings.extend(wordings);
    Ok(Reading { is_plain: reading.is_plain && preface.is_empty(), preface, ..reading })
}

fn read_steps(source: Source, document: &Document) -> Result<Reading, Vec<Fault>> {
    let is_plain = Callees::new(document, &source.program.body).are_plain_calls(&source.program.body);
    let source = flattened(source, document)?;
    let body = &source.program.body;
    let callees = Callees::new(document, body);
    let mut reader = Reader {
        source: &source,
        document,
        sharing: Sharing::of(body, &callees),
        callees,
        earlier: Earlier::of(document, &source.text),
        drafts: Vec::new(),
        scope: Scope::default(),
        assignments: Vec::new(),
        functions: HashMap::new(),
        frames: Vec::new(),
        ahead: Vec::new(),
        after_failure: Vec::new(),
        asides: source.program.comments.clone(),
        kept: Vec::new(),
        faults: Vec::new(),
    };
    if reader.sharing.is_partial {
        return Err(vec![
            source.fault(0, "This plan is too large to follow. Make its loops and functions less deeply nested."),
        ]);
    }
    reader.check_identity(body);
    reader.check_defaults(body);
    reader.block(body);
    if reader.drafts.len() > MAX_STEPS {
        reader.refuse(source.text.len(), "A workflow can have 20,000 steps at most.");
    }
    match reader.faults.is_empty() {
        true => Ok(Reading { is_plain, ..reader.finish() }),
        false => Err(reader.faults),
    }
}

/// A step in the making.
#[derive(Default)]
struct Draft {
    json: Value,
    /// Where its statement starts.
    at: usize,
    /// The text that it is written back as, to which comments attach.
    head: Option<Span>,
    variable: Option<String>,
    /// The arguments that are wires so far, and become expressions if their types ask for that.
    wired: Vec<Wired>,
    has_own_order: bool,
}

struct Wired {
    at: Path,
    code: String,
    variables: Map<String, Value>,
}

struct Reader<'a> {
    source: &'a Source,
    document: &'a Document,
    callees: Callees<'a>,
    sharing: Sharing<'a>,
    earlier: Earlier<'a>,
    drafts: Vec<Draft>,
    scope: Scope,
    /// All so far, in order, but for those inside loops that have ended.
    assignments: Vec<(String, Assignment)>,
    /// What each function reads from outside when it is called.
    functions: HashMap<&'a str, Vec<&'a str>>,
    /// The ids of the frames that it is in, outermost first.
    frames: Vec<String>,
    /// The lines that may run after the present one, nearest last, and whether they are sure to.
    ahead: Vec<(&'a [Line], bool)>,
    /// For each `try` that it is in, how much of `ahead` may run after a failure.
    after_failure: Vec<usize>,
    /// The comments, and the imports that change nothing.
    asides: Vec<Span>,
    /// The text that steps hold as it is, with the comments in it.
    kept: Vec<Span>,
    faults: Vec<Fault>,
}

fn step_of(json: &Value) -> Step {
    Step::new(json.as_object().cloned().unwrap_or_default())
}

impl<'a> Reader<'a> {
    fn refuse(&mut self, at: usize, message: impl Into<String>) {
        let fault = self.source.fault(at, message);
        if !self.faults.last().is_some_and(|last| last.line == fault.line && last.message == fault.message) {
            self.faults.push(fault);
        }
    }

    fn block(&mut self, lines: &'a [Line]) {
        let mut next = 0;
        while let Some(line) = lines.get(next).filter(|_| self.drafts.len() <= MAX_STEPS) {
            // A failure in a `try` keeps what the lines before it did, so there each is a step.
            let most = if self.is_in_try() { 1 } else { usize::MAX };
            let pure = lines[next..].iter().take(most).take_while(|line| !self.needs_steps(line)).count();
            let (own, rest) = lines[next..].split_at(pure.max(1));
            self.ahead.push((rest, !self.is_in_try()));
            match pure {
                0 => self.statement(line, rest.is_empty() && self.frames.is_empty()),
                _ => self.lines(own),
            }
            self.ahead.pop();
            next += own.len();
        }
    }

    fn is_in_try(&self) -> bool {
        !self.after_failure.is_empty()
    }

    /// Whether it cannot be a part of one step's code.
    fn needs_steps(&self, line: &'a Line) -> bool {
        let is_empty = |block: &[Line]| matches!(block, [Line { statement: Statement::Pass, .. }]);
        let is_frame = match &line.statement {
            Statement::If { body, otherwise, .. } => {
                self.is_in_try()
                    || self.source.of(&line.span).starts_with("elif")
                    || (is_empty(body) && (otherwise.is_empty() || is_empty(otherwise)))
            }
            Statement::For { body, .. } | Statement::Try { body, .. } => is_empty(body) || self.would_lose_work(line),
            Statement::While { .. } => self.would_lose_work(line),
            _ => false,
        };
        is_frame || may_leave(line) || line.has(&|expr| self.callees.needs_step(expr))
    }

    fn statement(&mut self, line: &'a Line, is_last: bool) {
        let header = line.span.start..line.span.start + 1;
        if !matches!(line.statement, Statement::Try { .. })
            && self.sharing.holders(&header).any(|holders| !holders.is_empty())
        {
            self.refuse(
                line.span.start,
                "This changes a list or a dict in passing. Do that on a line of its own, before.",
            );
        }
        match &line.statement {
            Statement::Expression(value) => self.call(line, None, value),
            Statement::Assign { targets, value } => self.call(line, targets.first().and_then(|it| it.name()), value),
            Statement::Return(value) => self.result(line, value.as_ref(), is_last),
            Statement::If { test, body, otherwise } => self.branch(line, test, body, otherwise),
            Statement::For { target, over, body } => self.repeat(line, target, over, body),
            Statement::Try { body, handlers, otherwise } => self.attempt(line, body, handlers, otherwise),
            Statement::Continue | Statement::Break => {
                let (kind, word) = if line.statement == Statement::Break {
                    (Construct::Break, "break")
                } else {
                    (Construct::Continue, "continue")
                };
                self.construct(kind, word, json!({}), line.span.start, Some(line.span.clone()));
                self.scope.is_left = true;
            }
            Statement::While { .. } => self.refuse(
                line.span.start,
                "Here a `while` could be left part-way. Write it as a `for` over a `range`, with a `break`.",
            ),
            _ => self.refuse(line.span.start, "Give the call a line of its own, as `name = tool(argument=value)`."),
        }
    }

    fn add(&mut self, mut draft: Draft) {
        if let Some(frame) = self.frames.last() {
            draft.json["inside"] = frame.as_str().into();
        }
        self.drafts.push(draft);
    }

    /// Adds a `python:` step with these further keys, and gives its id.
    fn construct(&mut self, kind: Construct, stem: &str, keys: Value, at: usize, head: Option<Span>) -> String {
        let (id, json) = self.earlier.construct(kind, stem, keys, &self.callees);
        self.add(Draft { json, at, head, ..Draft::default() });
        id
    }

    /// The latest step has assigned the variable.
    fn assign(&mut self, name: &str, wire: Reference) {
        let assignment = (self.drafts.len(), wire);
        self.assignments.push((name.to_owned(), assignment.clone()));
        self.scope.assign(name, assignment);
    }

    fn as_document(&self) -> Document {
        let mut document = self.document.clone();
        document.set_steps(self.drafts.iter().map(|draft| Arc::new(step_of(&draft.json))).collect());
        document
    }

    fn finish(mut self) -> Reading {
        self.keep_faithful();
        let document = self.as_document();
        for (draft, after) in self.drafts.iter_mut().zip(order::implied(&document)) {
            if !draft.has_own_order && !after.is_empty() {
                draft.json["after"] = after.into();
            }
        }
        let wordings = self.wordings(&document);
        let read = self.drafts.into_iter().map(|draft| (self.source.line(draft.at), draft.json)).collect();
        let (lines, steps) = self.earlier.restore(read, &document).into_iter().unzip();
        Reading { steps, lines, wordings, ..Reading::default() }
    }
}
