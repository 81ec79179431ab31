//! A text with its tree, and the line of the author's text that each of its lines comes from.

use planwire_document::calls::Fault;
use planwire_python_syntax::names::spliced;
use planwire_python_syntax::tree::{Form, Program, Span};

pub(crate) struct Source {
    pub text: String,
    pub program: Program,
    starts: Vec<usize>,
    origins: Vec<usize>,
}

fn line_starts(text: &str) -> Vec<usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect()
}

fn without_margin(text: &str) -> String {
    let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let margin = &first[..first.len() - first.trim_start().len()];
    let has_it = text.lines().all(|line| line.starts_with(margin) || line.trim().is_empty());
    text.split_inclusive('\n').map(|line| line.strip_prefix(margin).filter(|_| has_it).unwrap_or(line)).collect()
}

impl Source {
    pub fn parse(text: &str) -> Result<Self, Vec<Fault>> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        // Text that is copied from a page or a mail is often indented as a whole.
        let text = without_margin(&text);
        let origins = (1..=line_starts(&text).len()).collect();
        Self::with_origins(text, origins)
    }

    fn with_origins(text: String, origins: Vec<usize>) -> Result<Self, Vec<Fault>> {
        let program = Program { body: Vec::new(), comments: Vec::new() };
        let source = Self { starts: line_starts(&text), text, program, origins };
        match planwire_python_syntax::parse(&source.text, &Form::Lines) {
            Ok(Ok(program)) => Ok(Self { program, ..source }),
            Ok(Err(refusals)) => Err(refusals.into_iter().map(|it| source.fault(it.span.start, it.message)).collect()),
            Err(absent) => Err(vec![source.fault(0, absent.to_string())]),
        }
    }

    /// New lines count as part of the line at which they are put in.
    pub fn changed(&self, mut changes: Vec<(Span, String)>) -> Result<Self, Vec<Fault>> {
        changes.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut origins, mut copied) = (Vec::new(), 0);
        for (span, replacement) in &changes {
            let row = self.row(span.start);
            origins.extend(&self.origins[copied.min(row + 1)..=row]);
            origins.extend(replacement.matches('\n').map(|_| self.origins[row]));
            copied = self.row(span.end) + 1;
        }
        origins.extend(&self.origins[copied..]);
        Self::with_origins(spliced(&self.text, changes), origins)
    }

    /// Counts from 0, in this text.
    pub fn row(&self, at: usize) -> usize {
        self.starts.partition_point(|start| *start <= at) - 1
    }

    /// Counts from 1, in the author's text.
    pub fn line(&self, at: usize) -> usize {
        self.origins[self.row(at)]
    }

    /// What stands before `at` on its line.
    pub fn before(&self, at: usize) -> &str {
        self.text.get(self.starts[self.row(at)]..at).unwrap_or_default()
    }

    pub fn follows_blank_line(&self, at: usize) -> bool {
        self.row(at)
            .checked_sub(1)
            .is_some_and(|row| self.text[self.starts[row]..self.starts[row + 1]].trim().is_empty())
    }

    pub fn of(&self, span: &Span) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    pub fn fault(&self, at: usize, message: impl Into<String>) -> Fault {
        Fault { line: self.line(at), column: 1 + self.before(at).chars().count(), message: message.into() }
    }
}
