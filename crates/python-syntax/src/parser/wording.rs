//! Syntax errors in plain words.

use ruff_python_ast::token::TokenKind as Token;
use ruff_python_parser::{LexicalErrorType as Lexical, ParseErrorType as Error};

pub(super) const TOO_DEEP: &str = "The code nests more than 100 levels deep, counting each bracket, operator, `elif` \
                                   and block. Give its parts names of their own, or use a list or a dict.";
pub(super) const NO_TARGET: &str =
    "Only a name, a field, an item or a tuple of them can be assigned to. To compare, write `==`.";

pub(super) fn of_error(error: &Error) -> String {
    let plain = match error {
        Error::ExpectedExpression => "A value is missing here.",
        Error::UnexpectedExpressionToken => {
            "The expression should end here. Write one expression, with nothing after it."
        }
        Error::UnexpectedIndentation => {
            "This line is indented, but no block begins above it. Line it up, and do not mix tabs with spaces."
        }
        Error::InvalidAssignmentTarget | Error::InvalidAugmentedAssignmentTarget => NO_TARGET,
        Error::SimpleStatementsOnSameLine | Error::SimpleAndCompoundStatementOnSameLine => {
            "The line should end here. Add the operator that is missing, or start a new line."
        }
        Error::PositionalAfterKeywordArgument => "An argument with no name follows one with a name. Give it its name.",
        Error::UnparenthesizedGeneratorExpression => "Put this `… for … in …` in brackets of its own.",
        Error::Lexical(Lexical::UnclosedStringError) => "This text has no closing quote. Add one.",
        Error::Lexical(Lexical::Eof) => "A bracket is still open at the end. Close it.",
        Error::Lexical(Lexical::IndentationError) => {
            "This line's indentation matches no block above it. Line it up with one, and do not mix tabs with spaces."
        }
        Error::Lexical(Lexical::UnrecognizedToken { tok }) => {
            return format!("Python has no `{tok}` outside quotes. Remove it, or put the text in quotes.");
        }
        Error::ExpectedToken { expected, found } => {
            return format!("Python expects {} here, not {}.", of_token(*expected), of_token(*found));
        }
        other => return format!("This is not valid Python. {}.", other.to_string().trim_end_matches('.')),
    };
    plain.to_owned()
}

fn of_token(token: Token) -> String {
    let plain = match token {
        Token::Newline | Token::NonLogicalNewline => "the end of the line",
        Token::EndOfFile => "the end of the code",
        Token::Indent => "an indented line",
        Token::Dedent => "the end of the block",
        Token::Identifier => "a name",
        Token::Int | Token::Float | Token::Complex => "a number",
        Token::String | Token::FStringStart | Token::FStringMiddle => "text",
        Token::FStringEnd => "a closing quote",
        other => return other.to_string(),
    };
    plain.to_owned()
}
