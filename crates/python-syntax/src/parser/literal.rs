//! Numbers, text and f-strings.

use ruff_python_ast::{self as ast, FStringPartRef, InterpolatedStringElement as Element};
use ruff_text_size::{Ranged, TextRange};

use super::Reader;
use crate::tree::{Kind, Piece};

impl Reader<'_> {
    pub(super) fn number(&self, number: &ast::ExprNumberLiteral) -> Result<Kind, &'static str> {
        match number.value {
            ast::Number::Int(_) => {
                let written = self.written(number.range()).replace('_', "").to_ascii_lowercase();
                let prefixed = |(prefix, radix)| Some((written.strip_prefix(prefix)?, radix));
                let (digits, radix) =
                    [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(prefixed).unwrap_or((&written, 10));
                let too_large = "This integer does not fit in 128 bits. Write it as text, in quotes.";
                u128::from_str_radix(digits, radix).map(Kind::Int).map_err(|_| too_large)
            }
            ast::Number::Float(value) if value.is_finite() => Ok(Kind::Float(value)),
            ast::Number::Float(_) => Err("This number is too large. For infinity, write `math.inf`."),
            ast::Number::Complex { .. } => Err("A plan has no complex numbers. Keep the two parts in a tuple."),
        }
    }

    /// Ruff reads half a surrogate pair as U+FFFD, where Python keeps it.
    pub(super) fn text(&mut self, value: &str, range: TextRange) -> String {
        if value.contains(char::REPLACEMENT_CHARACTER) {
            let written = self.written(range).to_ascii_lowercase();
            if written.contains("\\ud") || written.contains("\\u0000d") {
                self.refuse(range, "Text cannot hold half of a character. Write the character, or one `\\U` escape.");
            }
        }
        value.to_owned()
    }

    pub(super) fn f_string(&mut self, string: &ast::ExprFString) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for part in string.value.iter() {
            match part {
                FStringPartRef::Literal(plain) => push_text(&mut pieces, &self.text(&plain.value, plain.range())),
                FStringPartRef::FString(inner) => self.pieces(&inner.elements, &mut pieces),
            }
        }
        pieces
    }

    fn pieces(&mut self, elements: &[Element], pieces: &mut Vec<Piece>) {
        for element in elements {
            let field = match element {
                Element::Interpolation(field) => field,
                Element::Literal(plain) => {
                    push_text(pieces, &self.text(&plain.value, plain.range()));
                    continue;
                }
            };
            let mut conversion = field.conversion.to_char();
            if let Some(label) = &field.debug_text {
                push_text(pieces, label.as_str());
                conversion = conversion.or(field.format_spec.is_none().then_some('r'));
            }
            let (value, mut format) = (self.expression(&field.expression), Vec::new());
            if let Some(spec) = &field.format_spec {
                self.nested(spec.range(), 1, |reader| reader.pieces(&spec.elements, &mut format));
            }
            pieces.push(Piece::Field { value, conversion, format });
        }
    }
}

fn push_text(pieces: &mut Vec<Piece>, text: &str) {
    match pieces.last_mut() {
        Some(Piece::Text(last)) => last.push_str(text),
        _ if text.is_empty() => {}
        _ => pieces.push(Piece::Text(text.to_owned())),
    }
}
