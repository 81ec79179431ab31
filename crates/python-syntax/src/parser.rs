//! From text to the tree, by way of Ruff's parser.

mod expression;
mod literal;
mod nesting;
mod recursion;
mod source;
mod statement;
mod tabs;
mod wording;

use ruff_python_ast::{self as ast, PythonVersion, token::TokenKind};
use ruff_python_parser::{Mode, ParseOptions, Parsed, parse_unchecked};
use ruff_text_size::{Ranged, TextRange};

use self::source::Source;
use crate::tree::{Form, Line, Name, Program, Refusal, Span, Statement};

const MOST_BYTES: usize = 4 << 20;
/// Whoever walks the tree may recurse this far, on the page's stack of 1 MB.
const DEEPEST: usize = 100;
const MOST_REFUSALS: usize = 100;

pub(crate) fn parse(text: &str, form: &Form) -> Result<Program, Vec<Refusal>> {
    let whole = |message: &str| vec![Refusal { span: 0..0, is_syntax: false, message: message.to_owned() }];
    if text.len() > MOST_BYTES {
        return Err(whole("The code is longer than 4 MB. Give large data to the run as `input`."));
    }
    let source = Source::new(text);
    if nesting::is_excessive(&source.text, mode_of(*form)) {
        return Err(whole(wording::TOO_DEEP));
    }
    let mut reader = Reader { source: &source, refusals: Vec::new(), depth: 0, is_in_loop: false, is_too_deep: false };
    let program = reader.program(*form).map_err(|refusal| vec![refusal])?;
    let mut refusals = reader.refusals;
    recursion::refuse(&program.body, &mut refusals);
    refusals.sort_by_key(|refusal| refusal.span.start);
    if let Some(first) = refusals.iter().find(|refusal| refusal.is_syntax) {
        return Err(vec![first.clone()]);
    }
    refusals.truncate(MOST_REFUSALS);
    if refusals.is_empty() { Ok(program) } else { Err(refusals) }
}

fn mode_of(form: Form) -> Mode {
    if form == Form::Lines { Mode::Module } else { Mode::ParenthesizedExpression }
}

fn parsed(text: &str, form: Form) -> Parsed<ast::Mod> {
    parse_unchecked(text, ParseOptions::from(mode_of(form)).with_target_version(PythonVersion::PY313))
}

/// Turns Ruff's tree into ours. What it refuses becomes `None` or `pass`, so that it can go on to find the rest.
struct Reader<'a> {
    source: &'a Source,
    refusals: Vec<Refusal>,
    depth: usize,
    is_in_loop: bool,
    is_too_deep: bool,
}

impl Reader<'_> {
    fn program(&mut self, form: Form) -> Result<Program, Refusal> {
        let whole = parsed(&self.source.text, form);
        let comments = whole.tokens().iter().filter(|token| token.kind() == TokenKind::Comment);
        let comments = comments.map(|token| self.span(token.range())).collect();
        let body = match (form, whole.syntax()) {
            (Form::Loop, _) => vec![self.loop_header(&whole)?],
            (_, ast::Mod::Module(module)) => {
                self.check_syntax(&whole)?;
                if let Some(range) = tabs::first_ambiguous(&self.source.text, whole.tokens()) {
                    self.reject(range, "This line's indentation mixes tabs with spaces. Use only spaces.");
                }
                self.block(&module.body)
            }
            (_, ast::Mod::Expression(only)) => {
                self.check_syntax(&whole)?;
                let value = self.expression(&only.body);
                vec![Line { span: value.span.clone(), statement: Statement::Expression(value) }]
            }
        };
        Ok(Program { body, comments })
    }

    /// Each side of the first `in` is parsed as an expression, in its place.
    fn loop_header(&mut self, whole: &Parsed<ast::Mod>) -> Result<Line, Refusal> {
        let source = self.source;
        let malformed = || Refusal {
            span: source.original(0..source.text.len()),
            is_syntax: true,
            message: "Write the loop as `item in items`.".to_owned(),
        };
        let word = whole.tokens().iter().find(|token| token.kind() == TokenKind::In).ok_or_else(malformed)?.range();
        let (start, end) = (word.start().to_usize(), word.end().to_usize());
        let left = parsed(source.text.get(..start).ok_or_else(malformed)?, Form::Value);
        let right = parsed(&(" ".repeat(end) + source.text.get(end..).ok_or_else(malformed)?), Form::Value);
        let (ast::Mod::Expression(target), ast::Mod::Expression(over)) = (left.syntax(), right.syntax()) else {
            return Err(malformed());
        };
        self.check_syntax(&left).map_err(|_| malformed())?;
        self.check_syntax(&right)?;
        let (target, over) = (self.target(&target.body), self.expression(&over.body));
        let span = target.span.start..over.span.end;
        Ok(Line { span, statement: Statement::For { target, over, body: Vec::new() } })
    }

    fn check_syntax(&self, parsed: &Parsed<ast::Mod>) -> Result<(), Refusal> {
        let error = parsed.errors().iter().min_by_key(|error| error.location.start());
        let error = error.map(|error| (error.location, wording::of_error(&error.error)));
        let too_new = || {
            let first = parsed.unsupported_syntax_errors().first()?;
            Some((first.range, "This is not valid in Python 3.13, which plans follow. Write it another way.".into()))
        };
        match error.or_else(too_new) {
            Some((range, message)) => Err(Refusal { span: self.span(range), is_syntax: true, message }),
            None => Ok(()),
        }
    }

    fn span(&self, range: TextRange) -> Span {
        self.source.original(range.into())
    }

    fn written(&self, range: TextRange) -> &str {
        self.source.text.get(Span::from(range)).unwrap_or_default()
    }

    fn name(&self, name: &ast::Identifier) -> Name {
        Name { span: self.span(name.range()), text: name.to_string() }
    }

    /// For Python that a plan may not use. Of a block, only the first line is marked.
    fn refuse(&mut self, range: TextRange, message: &str) {
        self.note(range, false, message);
    }

    /// For what Ruff's parser lets through, and CPython's compiler does not.
    fn reject(&mut self, range: TextRange, message: &str) {
        self.note(range, true, message);
    }

    fn note(&mut self, range: TextRange, is_syntax: bool, message: &str) {
        if self.refusals.len() < MOST_REFUSALS {
            let (start, first_line) =
                (range.start().to_usize(), self.written(range).lines().next().unwrap_or_default());
            let span = self.source.original(start..start + first_line.len());
            self.refusals.push(Refusal { span, is_syntax, message: message.to_owned() });
        }
    }

    /// Reads what lies `levels` further in, unless that is too deep.
    fn nested<T>(&mut self, range: TextRange, levels: usize, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth + levels > DEEPEST {
            if !std::mem::replace(&mut self.is_too_deep, true) {
                self.refuse(range, wording::TOO_DEEP);
            }
            return None;
        }
        self.depth += levels;
        let found = read(self);
        self.depth -= levels;
        Some(found)
    }
}
