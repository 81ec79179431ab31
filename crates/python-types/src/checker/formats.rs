//! Formats in f-strings, `format` and `%`, as far as they say what they take.

use planwire_python_syntax::tree::Piece;

use super::report::quoted;
use super::{Call, Checker, Typed};
use crate::sort::Sort::{self, *};
use crate::sort::{INTEGER, MOMENT, NUMBER, Wanted};
use crate::types::Type;

const ALIGNED: Wanted = Wanted(&[Text, Int, Bool, Float, Number, Declared, Date, DateTime, Time], "text or a number");

impl<'a> Checker<'a> {
    pub(super) fn f_string(&mut self, pieces: &'a [Piece]) -> Type<'a> {
        for piece in pieces {
            let Piece::Field { value, conversion, format } = piece else { continue };
            let mut value = self.typed(value);
            self.f_string(format);
            if conversion.is_some() {
                value.of = Sort::Text.into();
            }
            if let Some(Piece::Text(format)) = format.last() {
                self.check_format(&value, format);
            }
        }
        Sort::Text.into()
    }

    pub(super) fn check_format(&mut self, value: &Typed<'a>, format: &str) {
        let is_of_date = format.as_bytes().windows(2).any(|pair| pair[0] == b'%' && pair[1].is_ascii_alphabetic());
        let wanted = match format.chars().next_back() {
            None => return,
            _ if is_of_date || value.of.sorts().into_iter().any(|sort| MOMENT.takes(sort)) => MOMENT,
            Some('b' | 'c' | 'd' | 'o' | 'x' | 'X') => INTEGER,
            Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'n' | '%' | ',' | '_') => NUMBER,
            _ => ALIGNED,
        };
        self.expect_raising(value, wanted, &format!("the format {}", quoted(format)), &["TypeError", "ValueError"]);
    }

    /// For `"…".format(…)`.
    pub(super) fn check_template(&mut self, template: &str, call: &Call<'a>) {
        let (template, mut next) = (template.replace("{{", ""), 0..);
        for opened in template.split('{').skip(1) {
            // A field within a format would upset the count.
            let Some((field, _)) = opened.split_once('}').filter(|_| self.heap.spend(1)) else { return };
            let (name, format) = field.split_once(':').unwrap_or((field, ""));
            let index =
                if name.is_empty() || name.starts_with(['!', '.', '[']) { next.next() } else { name.parse().ok() };
            let value = index.map_or_else(|| call.keyword(name), |index| call.arguments.get(index));
            if let Some(value) = value.filter(|_| !name.contains(['!', '.', '['])) {
                self.check_format(value, format);
            }
        }
    }

    /// For `"…" % values`.
    pub(super) fn check_percent(&mut self, template: &str, values: &Typed<'a>) {
        let template = template.replace("%%", "");
        if template.contains("%(") || template.contains('*') || !self.heap.spend(template.len()) {
            return;
        }
        let (count, is_row) = (template.matches('%').count(), values.of.sorts().contains(&Tuple));
        for (index, field) in template.split('%').skip(1).enumerate() {
            if matches!(field.chars().find(char::is_ascii_alphabetic), Some('d' | 'i' | 'f' | 'e' | 'g' | 'x')) {
                let of = if is_row { self.placed(&values.of, index, count) } else { values.of.clone() };
                self.expect(&Typed { of, at: values.at, is_item: is_row }, NUMBER, "this format");
            }
        }
    }
}
