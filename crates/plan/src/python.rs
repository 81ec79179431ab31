//! A reply that is a plan in Python.

use planwire_document::{Document, calls};
use planwire_program::{Fault, Reading, is_statement, read_python};
use planwire_value::text::start_of;

const AS_SIGNATURE: &str =
    "Leave out `->` and the type. To use a call's result, name it, as in `found = f(x=1)`, and read `found.field`.";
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

    pub fn read(&self, answer: &str, catalog: &Document) -> Result<Reading, String> {
        let tell = |line: usize, message: &str| {
            let shown = answer.split('\n').nth(line - 1).unwrap_or_default().trim();
            let message = if shown.contains(") ->") && !shown.starts_with("def ") { AS_SIGNATURE } else { message };
            format!("Line {line}, `{}`: {message}", start_of(shown, LONGEST_SHOWN_LINE))
        };
        let told = |faults: Vec<Fault>| {
            Vec::from_iter(faults.iter().take(MOST_TOLD).map(|it| tell(it.line, &it.message))).join("\n")
        };
        let reading = read_python(&self.0, catalog).map_err(told)?;
        let is_lacking =
            |name: &str| catalog.declared_tool(name).is_some() && reading.steps.iter().all(|step| step["name"] != name);
        let lacks_call = |line: &str| {
            line.match_indices('(').any(|(at, _)| line[..at].rsplit([' ', '`', '=']).next().is_some_and(is_lacking))
        };
        let mut later = answer.split('\n').zip(1..).skip(self.0.trim_end().split('\n').count());
        match later.find(|(line, _)| lacks_call(line)) {
            Some((_, number)) => {
                Err(tell(number, "This call stands outside the code block. Put all of the plan in one."))
            }
            None => Ok(reading),
        }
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
