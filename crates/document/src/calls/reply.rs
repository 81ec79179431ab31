//! Finds the calls in a model's reply, among fences, numbering and prose.

use std::collections::HashSet;

use serde_json::Value;

use super::Places;
use super::scan::{Parsed, Parser, is_name_char};
use crate::Document;

/// The words that start a statement or a clause, in the languages that models write.
const KEYWORDS: [&str; 16] = [
    "if", "elif", "else", "unless", "for", "while", "with", "after", "try", "except", "raise", "assert", "break",
    "continue", "and", "or",
];
/// Lines of code that a plan has no use for, and that change nothing in it.
const IDLE_OPENINGS: [&str; 5] = ["import ", "from ", "def ", "async def ", "function "];
/// What starts a sentence that governs the calls below it.
const GOVERNING_WORDS: [&str; 10] =
    ["if", "else", "unless", "for", "while", "when", "only", "otherwise", "until", "repeat"];
const STRAY_CODE: &str = "This is no call. A condition or loop stands after its call, on the same line, as in \
    `f(x=1) if a.n > 2`. All other work is done by calls.";
const LONGEST_SHOWN_LINE: usize = 200;

/// Why a reply is no plan. It is worded for both the user and the model.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ReplyError {
    #[error("The reply holds no calls. Write one to a line, as `name = tool(argument=value)`.")]
    NoCalls,
    #[error("Line {line}, `{shown}`: {message}")]
    Line { line: usize, shown: String, message: String },
}

/// What a model wrote, as a plain list of steps.
pub fn read_reply(text: &str, catalog: &Document) -> Result<Vec<Value>, ReplyError> {
    Ok(read(text, catalog)?.0)
}

/// The prose and the comments of a reply that can be read, a line each.
pub fn reply_notes(text: &str, catalog: &Document) -> Vec<String> {
    read(text, catalog).map(|(_, notes)| notes).unwrap_or_default()
}

/// The reply with what is not its plan blanked: all outside its fences, and any earlier version.
pub fn code_of_reply(answer: &str, catalog: &Document) -> String {
    fenced_code(answer, catalog).unwrap_or_else(|| last_statement(answer, catalog))
}

/// Each line is a step, a note or a fault, unless a later version of the plan has replaced it.
fn read(text: &str, catalog: &Document) -> Result<(Vec<Value>, Vec<String>), ReplyError> {
    let answer = text.rsplit("</think>").next().unwrap_or(text);
    let code = fenced_code(answer, catalog);
    let loose = code.is_none().then(|| last_statement(answer, catalog));
    let text = code.as_deref().or(loose.as_deref()).unwrap_or(answer);
    let fault = |line: usize, rest: &str, message: &str| {
        let shown: String = rest.chars().take_while(|next| *next != '\n').take(LONGEST_SHOWN_LINE).collect();
        ReplyError::Line { line, shown: shown.trim_end().into(), message: message.into() }
    };
    let (mut parser, mut notes) = (Parser::new(text, catalog, true), Vec::new());
    while parser.next_line() {
        let start = parser.at;
        match parser.reply_line(code.is_some()) {
            Ok(prose) => {
                notes.extend(prose.filter(|line| !parser.steps.is_empty() || !announces(line)).map(str::to_owned))
            }
            Err(stop) => {
                return Err(fault(Places { text, at: 0, line: 1 }.line_of(start), &text[start..], &stop.message));
            }
        }
    }
    if parser.steps.is_empty() {
        return Err(ReplyError::NoCalls);
    }
    notes.extend(text.lines().filter_map(comment).map(str::to_owned));
    let planned: HashSet<&str> = text.lines().map(str::trim).collect();
    let mut follows_code = false;
    for (index, (line, is_outside)) in answer.split('\n').zip(outside_fences(answer)).enumerate() {
        let is_prose = is_outside && code.is_some();
        follows_code |= !is_outside;
        if planned.contains(line.trim()) || is_fence(line) || (is_prose && !follows_code && announces(line)) {
            continue;
        }
        if !is_prose {
            notes.extend(is_whole_call(line, catalog).then(|| replaced(line.trim())));
        } else if follows_code && (is_whole_call(line, catalog) || parser.lacks_call_in(line)) {
            return Err(fault(index + 1, line, "This call stands outside the code block. Put all of the plan in one."));
        } else if follows_code && parser.is_stray_code(line.trim()) {
            return Err(fault(index + 1, line, STRAY_CODE));
        } else {
            notes.push(line.to_owned());
        }
    }
    Ok((parser.steps.into_iter().map(Value::Object).collect(), notes))
}

/// As "Here is the plan:" does.
pub fn announces(line: &str) -> bool {
    line.trim_end().ends_with(':')
}

/// The note on a call that only an earlier version of the plan has, within the same reply.
pub fn replaced(call: &str) -> String {
    format!("[Not used, since the plan starts over after it: {call}]")
}

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```") && line.matches("```").count() == 1
}

/// For each line, whether it is neither a fence nor between two.
fn outside_fences(answer: &str) -> impl Iterator<Item = bool> {
    answer.split('\n').scan(false, |is_inside, line| {
        *is_inside ^= is_fence(line);
        Some(!*is_inside && !is_fence(line))
    })
}

/// As opposed to a sentence that speaks of one.
fn is_whole_call(line: &str, catalog: &Document) -> bool {
    let mut probe = Parser::new(line, catalog, true);
    probe.is_at_code() && probe.statement().is_ok() && !probe.steps.is_empty()
}

/// What follows a `#` or `//` that stands outside quotes.
fn comment(line: &str) -> Option<&str> {
    let (mut quote, mut is_escaped) = (None, false);
    for (at, character) in line.char_indices() {
        let starts_word = at == 0 || line[..at].ends_with(char::is_whitespace);
        match (quote, character) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) if open == character => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, _) if starts_word && ["# ", "// "].iter().any(|mark| line[at..].starts_with(mark)) => {
                return Some(line[at..].trim_start_matches(['#', '/']));
            }
            _ => {}
        }
    }
    None
}

/// The reply with all but its fenced code blanked, which keeps the lines' numbers. `None` if no fence holds code.
/// A block that starts as the first did is the plan once more, and replaces what came before.
fn fenced_code(answer: &str, catalog: &Document) -> Option<String> {
    let (mut lines, mut blanked) = (Vec::new(), 0);
    let (mut is_inside, mut block_start, mut first) = (false, None, None);
    for line in answer.split('\n') {
        if is_fence(line) {
            is_inside = !is_inside;
            block_start = Some(lines.len());
            lines.push("");
            continue;
        }
        let mut probe = Parser::new(line, catalog, true);
        probe.skip_lead_in();
        if is_inside
            && probe.is_at_code()
            && let Some(start) = block_start.take()
            && first.get_or_insert_with(|| Opening::of(line)).is_restated_by(line)
        {
            lines[blanked..start].fill("");
            blanked = start;
        }
        lines.push(if is_inside { line } else { "" });
    }
    first.map(|_| lines.join("\n"))
}

/// A reply without fences, blanked up to where, after some prose, its plan starts over.
fn last_statement(answer: &str, catalog: &Document) -> String {
    let mut lines: Vec<&str> = answer.split('\n').collect();
    let (mut first, mut follows_prose, mut start) = (None, false, 0);
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let mut probe = Parser::new(line, catalog, true);
        probe.skip_lead_in();
        let is_code = probe.is_at_code();
        if is_code && first.get_or_insert_with(|| Opening::of(line)).is_restated_by(line) && follows_prose {
            start = index;
        }
        // The later lines of a long call, and comments, are no prose.
        follows_prose = !is_code && line.starts_with(char::is_alphabetic) && !line.contains('=');
    }
    if first.is_some_and(|first| lines[..start].contains(&first.line)) {
        lines[..start].fill("");
    }
    lines.join("\n")
}

/// A plan's first line, read once since every other is held against it.
struct Opening<'a> {
    line: &'a str,
    trimmed: &'a str,
    /// The step's name and its tool.
    head: Option<String>,
}

impl<'a> Opening<'a> {
    fn of(line: &'a str) -> Self {
        let head = line.split_once('(').map(|(head, _)| head.replace(' ', "")).filter(|head| head.contains('='));
        Self { line, trimmed: line.trim(), head }
    }

    /// Whether the line is this one once more: the same call, or the same name for a call of the same tool.
    fn is_restated_by(&self, line: &str) -> bool {
        let other = Opening::of(line);
        self.trimmed == other.trimmed || (self.head.is_some() && self.head == other.head)
    }
}

impl<'a> Parser<'a> {
    /// Moves past a line's number or bullet, and JavaScript's words.
    fn skip_lead_in(&mut self) {
        let start = self.at;
        self.eat_word("Step");
        self.skip_spaces();
        let is_numbered = !self.take_while(&|character| character.is_ascii_digit()).is_empty()
            && [".", ")", ":"].iter().any(|mark| self.eat_here(mark));
        if !is_numbered {
            self.at = start;
        }
        self.take_while(&|character| "-*>` \t".contains(character));
        let _ = ["const ", "let ", "var ", "await "].iter().any(|word| self.eat_here(word));
    }

    fn is_at_code(&mut self) -> bool {
        let start = self.at;
        let is_code = !self.targets().is_empty()
            || self.eat_word("return")
            // Prose has a space before its brackets.
            || self.name().is_some_and(|name| self.eat_here("(") || (self.catalog.tool(&name).is_some() && self.eat("(") && self.argument_follows()));
        self.at = start;
        is_code
    }

    fn argument_follows(&mut self) -> bool {
        self.is_at_quote() || self.eat(")") || self.name_before(&["="]).is_some()
    }

    /// The tools that are called somewhere on the line. In prose, naming a tool's parameters does not count.
    fn mentioned_calls(&self, is_code: bool) -> impl Iterator<Item = &'a str> {
        let (line, catalog) = (self.rest_of_line(), self.catalog);
        line.match_indices('(').filter_map(move |(at, _)| {
            let before = &line[..at];
            let name = &before[before.trim_end_matches(|last| is_name_char(last) || "-.".contains(last)).len()..];
            let has_arguments = || Parser::new(&line[at + 1..], catalog, true).argument_follows();
            (catalog.tool(name).is_some() && (is_code || has_arguments())).then_some(name)
        })
    }

    fn mentions_call(&self, is_code: bool) -> bool {
        self.mentioned_calls(is_code).next().is_some()
    }

    /// Whether a sentence writes out a call of a tool that no step calls.
    fn lacks_call_in(&self, line: &str) -> bool {
        let is_called = |name: &str| self.steps.iter().any(|step| step.get("name").is_some_and(|own| own == name));
        Parser::new(line, self.catalog, true).mentioned_calls(false).any(|name| !is_called(name))
    }

    /// Whether a line that is no call is still meant as code, and not as a sentence.
    fn is_stray_code(&self, line: &str) -> bool {
        let opening = line.split(|next| !is_name_char(next)).next().unwrap_or_default();
        let rest = line[opening.len()..].trim_start();
        let is_assigned = |name: &str| self.names.contains_key(name);
        let mut names = line.split(|next| !is_name_char(next) && next != '.');
        let reads_a_result =
            names.any(|name| name.trim_end_matches('.').split_once('.').is_some_and(|it| is_assigned(it.0)));
        let compares = ["==", "!=", "<", ">"].iter().any(|mark| line.contains(mark));
        let is_sentence = line.ends_with(['.', '!', '?']);
        let governs = GOVERNING_WORDS.contains(&opening.to_lowercase().as_str());
        (KEYWORDS.contains(&opening) && !is_sentence)
            || (governs && announces(line) && !self.steps.is_empty())
            || (reads_a_result && compares && (!is_sentence || governs))
            || (is_assigned(opening) && !is_sentence && rest.starts_with(['.', '[', '+', '-', '*', '/', '|']))
    }

    /// Gives the line if it is prose.
    fn reply_line(&mut self, is_fenced: bool) -> Parsed<Option<&'a str>> {
        let whole = self.rest_of_line();
        self.skip_lead_in();
        let line = self.rest_of_line().trim_end();
        let opens_block = ["for ", "if ", "elif ", "else", "while "].iter().any(|word| line.starts_with(word));
        if opens_block && (is_fenced || line.ends_with([':', '{'])) {
            return Err(self.stop(
                "Blocks are not allowed. Put the condition or loop after each call, as in `f(x=1) if a.n > 2` or \
                 `f(x=item.id) for item in a.rows`.",
            ));
        }
        let mut prose = None;
        if line.starts_with("print(") && self.catalog.tool("print").is_none() {
            if self.mentions_call(true) {
                self.at += "print(".len();
                self.call("print")?;
            }
        } else if line == "return" {
            // It returns nothing, so it makes no step.
        } else if self.is_at_code() {
            return self.statement().map(|()| None);
        } else if !line.starts_with("def ") && self.mentions_call(is_fenced) {
            return Err(self.stop("Write the call on a line of its own, as `name = tool(argument=value)`."));
        } else if self.is_stray_code(line) {
            return Err(self.stop(STRAY_CODE));
        } else if !IDLE_OPENINGS.iter().any(|opening| line.starts_with(opening)) {
            prose = Some(whole);
        }
        self.skip_line();
        Ok(prose)
    }
}
