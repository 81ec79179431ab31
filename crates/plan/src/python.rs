//! A reply that is a plan in Python.

use planwire_document::{Document, calls};
use planwire_program::{Fault, Reading, is_statement, read_python};

const MOST_TOLD: usize = 5;
const LONGEST_SHOWN_LINE: usize = 200;

/// A reply's code, with its other lines blanked.
pub(super) struct Code(String);

impl Code {
    /// Prose may stand before and after the code. `None` if there is no code.
    pub fn of(answer: &str, catalog: &Document) -> Option<Self> {
        let blanked = calls::code_of_reply(answer, catalog);
        let mut lines = Vec::from_iter(blanked.split('\n'));
        let is_code = |line: &&str| is_statement(line.trim_start());
        let (first, last) = (lines.iter().position(is_code)?, lines.iter().rposition(is_code)?);
        // A statement's later lines are indented, or close its brackets.
        let is_prose = |line: &str| {
            line.starts_with(|first: char| first.is_uppercase() || "*`".contains(first)) && line.contains(' ')
        };
        let end = (last + 1..lines.len()).find(|at| is_prose(lines[*at]) && !lines[*at..].concat().contains("\"\"\""));
        lines[..first].iter_mut().filter(|line| !line.starts_with('#')).for_each(|line| *line = "");
        lines.truncate(end.unwrap_or(lines.len()));
        Some(Self(lines.join("\n")))
    }

    pub fn read(&self, catalog: &Document) -> Result<Reading, String> {
        let tell = |fault: &Fault| {
            let shown = self.0.split('\n').nth(fault.line - 1).unwrap_or_default().trim();
            format!(
                "Line {}, `{}`: {}",
                fault.line,
                planwire_value::text::start_of(shown, LONGEST_SHOWN_LINE),
                fault.message
            )
        };
        read_python(&self.0, catalog)
            .map_err(|faults| Vec::from_iter(faults.iter().take(MOST_TOLD).map(tell)).join("\n"))
    }

    /// The prose of the reply, and the comments of its code.
    pub fn notes(&self, answer: &str) -> Vec<String> {
        let mut has_begun = false;
        let pairs = answer.split('\n').zip(self.0.split('\n').chain(std::iter::repeat("")));
        let note = |(said, code): (&str, &str)| {
            has_begun |= !code.trim().is_empty();
            let comment = code.trim_start().strip_prefix('#').or_else(|| Some(code.split_once("  # ")?.1));
            let prose = Some(said).filter(|said| code.is_empty() && (has_begun || !calls::announces(said)));
            comment.or(prose).map(str::to_owned)
        };
        pairs.filter_map(note).collect()
    }
}
