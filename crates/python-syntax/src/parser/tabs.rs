//! CPython refuses indentation whose meaning depends on a tab's width. Ruff tries other widths than CPython does.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::{Ranged, TextRange};

const TAB_WIDTH: usize = 8;

/// The first token of the first line that lies in another block if a tab is eight columns wide.
pub(super) fn first_ambiguous(text: &str, tokens: &[Token]) -> Option<TextRange> {
    let (mut blocks, mut is_first, mut opens) = (vec![0], true, false);
    for token in tokens {
        match token.kind() {
            TokenKind::Newline => is_first = true,
            TokenKind::Indent => opens = true,
            TokenKind::Dedent => _ = blocks.pop(),
            TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            _ if std::mem::take(&mut is_first) => {
                let indent = text.get(..token.start().to_usize())?.rsplit(['\n', '\u{c}', '\u{feff}']).next()?;
                let advance = |column, it| if it == '\t' { (column / TAB_WIDTH + 1) * TAB_WIDTH } else { column + 1 };
                let (column, outer) = (indent.chars().fold(0, advance), *blocks.last()?);
                if if opens { column <= outer } else { column != outer } {
                    return Some(token.range());
                }
                blocks.extend(std::mem::take(&mut opens).then_some(column));
            }
            _ => {}
        }
    }
    None
}
