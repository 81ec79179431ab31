//! A plan's Python as its nodes show it: the titles of `python:` steps, their lines, and the expressions in arguments.

use std::collections::HashMap;
use std::sync::Arc;

use planwire_builtin::Construct;
use planwire_document::{Document, Step, pin::pin_of};
use planwire_language::Reference;
use planwire_value::Path;

// `style/node.css` draws code to this same measure.
pub const LINE_HEIGHT: f64 = 16.0;
const MOST_LINES: usize = 5;
const LONGEST_LINE: usize = 36;
const LONGEST_TITLE: usize = 32;
const LONGEST_EXPRESSION: usize = 22;

/// The Python that one node shows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Code {
    /// `None` for a call that only has expressions.
    pub construct: Option<Construct>,
    /// The start of its code, cut to fit. They stand below the ports.
    pub lines: Vec<String>,
    pub expressions: Vec<Expression>,
}

/// A `python:value` that has no node, as it is drawn in the row of the argument that it gives.
#[derive(Debug, Clone, PartialEq)]
pub struct Expression {
    /// The argument's place in the step that reads it.
    pub at: Path,
    pub step: Arc<Step>,
}

impl Expression {
    pub fn excerpt(&self) -> String {
        one_line(self.step.code(), LONGEST_EXPRESSION)
    }
}

impl Code {
    pub(crate) fn of(step: &Step, expressions: Vec<Expression>) -> Option<Self> {
        let construct = step.construct();
        let has_lines = matches!(construct, Some(Construct::Lines | Construct::Value));
        let lines = if has_lines { first_lines(step.code()) } else { Vec::new() };
        (construct.is_some() || !expressions.is_empty()).then_some(Self { construct, lines, expressions })
    }

    /// Whether the title is a line of Python, rather than an id.
    pub fn is_headed_by_code(&self) -> bool {
        self.construct.is_some_and(|it| !matches!(it, Construct::Lines | Construct::Value | Construct::EndFor))
    }

    pub fn expression_at(&self, at: &Path) -> Option<&Expression> {
        self.expressions.iter().find(|expression| expression.at == *at)
    }
}

/// Whether any step is a `python:` step.
pub fn is_program(document: &Document) -> bool {
    document.steps().iter().any(|step| step.construct().is_some())
}

/// What a step is called on the screen: the head of its block or its keyword, or else its id.
pub fn title(step: &Step) -> String {
    let head = |word: &str| one_line(&format!("{word} {}", step.code()), LONGEST_TITLE);
    match step.construct() {
        Some(Construct::If) => head("if"),
        Some(Construct::For) => head("for"),
        Some(Construct::Except) if !step.code().is_empty() => head("except as"),
        Some(Construct::Except) => "except".to_owned(),
        Some(Construct::Else) => "else".to_owned(),
        Some(Construct::Try) => "try".to_owned(),
        Some(Construct::EndFor) => "after the loop".to_owned(),
        Some(Construct::Continue) => "continue".to_owned(),
        Some(Construct::Break) => "break".to_owned(),
        Some(Construct::Return) => "return".to_owned(),
        Some(Construct::Lines | Construct::Value) | None => step.id().to_owned(),
    }
}

/// By the key of their reader, the expressions that are all of one argument and that nothing else reads.
/// One that is pinned keeps a node, where the pin can be seen.
pub fn expressions(document: &Document) -> HashMap<Arc<str>, Vec<Expression>> {
    let (steps, blocks) = (document.steps(), document.blocks());
    let mut sole_readers = std::collections::BTreeMap::new();
    for (reader, (key, step)) in document.keyed_steps().enumerate() {
        for (at, wire) in step.references().filter(|(_, wire)| document.is_value(&wire.step)) {
            let Some(value) = document.step_index(&wire.step) else { continue };
            let whole = Reference::output(&wire.step, Path::default()).source();
            let fits = at.is_under("args")
                && at.get(step.json()).is_some_and(|written| *written == whole)
                && step.construct().is_none_or(|it| it == Construct::Return)
                && blocks.parent(value) == blocks.parent(reader)
                && pin_of(document, &steps[value]).is_none();
            sole_readers.entry(value).and_modify(|only| *only = None).or_insert(fits.then_some((key, at)));
        }
    }
    let mut by_reader = HashMap::<_, Vec<_>>::new();
    for (value, (key, at)) in sole_readers.into_iter().filter_map(|(value, reader)| Some((value, reader?))) {
        by_reader.entry(key.clone()).or_default().push(Expression { at: at.clone(), step: steps[value].clone() });
    }
    by_reader
}

fn one_line(code: &str, longest: usize) -> String {
    let words = code.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut start: Vec<char> = words.take(longest + 1).collect();
    if start.len() > longest {
        start.splice(longest - 1.., ['…']);
    }
    start.into_iter().collect()
}

/// A long line goes on in the next, from a space where there is one.
fn first_lines(code: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for line in code.lines().filter(|line| !line.trim().is_empty()).take(MOST_LINES + 1) {
        let margin = " ".repeat(((line.len() - line.trim_start().len()) / 2).min(LONGEST_LINE / 3));
        let (mut rest, mut indent) = (line.trim(), margin.clone());
        while !rest.is_empty() && lines.len() <= MOST_LINES {
            let full = rest.char_indices().nth(LONGEST_LINE - indent.len()).map(|(at, _)| at);
            let end =
                full.map_or(rest.len(), |full| rest[..full].rfind(' ').filter(|at| *at > full / 2).unwrap_or(full));
            lines.push(format!("{indent}{}", &rest[..end]));
            (rest, indent) = (rest[end..].trim_start(), format!("{margin}  "));
        }
    }
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES);
        lines[MOST_LINES - 1] = lines[MOST_LINES - 1].chars().take(LONGEST_LINE - 2).chain([' ', '…']).collect();
    }
    lines
}
