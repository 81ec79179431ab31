//! A rough bound on nesting, from the tokens alone. Ruff's parser has none, and its tree is dropped recursively.

use ruff_python_ast::token::TokenKind as Token;
use ruff_python_parser::{Mode, lexer::lex};

/// Well above the tree's own limit, as operators that stand side by side are counted as if they nested.
const MOST_WEIGHT: usize = 1000;
/// A bracket or a block takes the parser through several functions, where an operator takes it through one or two.
const BRACKET_WEIGHT: usize = 5;

/// The inside of a bracket, or a line.
#[derive(Default)]
struct Level {
    closer: Option<Token>,
    /// The weight of all that encloses it.
    outer: usize,
    /// The operators of the item that is being read.
    chain: usize,
    /// The heaviest bracket in that item, which each further operator pushes down.
    inner: usize,
    heaviest: usize,
    /// The `lambda`s still in their parameters, and the `yield`s, both of which go on past a comma.
    unfinished: [usize; 2],
}

pub(super) fn is_excessive(text: &str, mode: Mode) -> bool {
    // After an unclosed bracket the parser reads indentation that the lexer alone passes over.
    let is_far_in = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len() > MOST_WEIGHT;
    if text.lines().any(is_far_in) {
        return true;
    }
    let (mut lexer, mut level, mut enclosing) = (lex(text, mode), Level::default(), Vec::new());
    loop {
        let token = lexer.next_token();
        match token {
            Token::EndOfFile => return false,
            Token::Indent => level.outer += BRACKET_WEIGHT,
            Token::Dedent => level.outer = level.outer.saturating_sub(BRACKET_WEIGHT),
            Token::Newline => level = Level { closer: level.closer, outer: level.outer, ..Level::default() },
            Token::Comma | Token::Semi if level.unfinished == [0, 0] => (level.chain, level.inner) = (0, 0),
            Token::Lpar | Token::Lsqb | Token::Lbrace | Token::FStringStart | Token::TStringStart => {
                // Fields follow one another in an f-string, as f-strings do in a row, with no comma between them.
                let is_in_string = matches!(level.closer, Some(Token::FStringEnd | Token::TStringEnd));
                level.chain += usize::from(!is_in_string && !matches!(token, Token::FStringStart));
                let outer = level.outer + level.chain + BRACKET_WEIGHT;
                let inside = Level { closer: Some(closer_of(token)), outer, ..Level::default() };
                enclosing.push(std::mem::replace(&mut level, inside));
            }
            _ if level.closer == Some(token) => {
                let weight = level.heaviest + BRACKET_WEIGHT;
                level = enclosing.pop().unwrap_or_default();
                level.inner = level.inner.max(weight);
            }
            Token::Colon => level.unfinished[0] = level.unfinished[0].saturating_sub(1),
            Token::Lambda | Token::Yield => {
                level.unfinished[usize::from(token == Token::Yield)] += 1;
                level.chain += 1;
            }
            _ => level.chain += usize::from(token.is_operator() || token.is_keyword()),
        }
        level.heaviest = level.heaviest.max(level.chain + level.inner);
        if level.outer + level.heaviest > MOST_WEIGHT {
            return true;
        }
    }
}

fn closer_of(opener: Token) -> Token {
    match opener {
        Token::Lpar => Token::Rpar,
        Token::Lsqb => Token::Rsqb,
        Token::Lbrace => Token::Rbrace,
        Token::FStringStart => Token::FStringEnd,
        _ => Token::TStringEnd,
    }
}
