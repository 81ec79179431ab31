//! Moving lines of code left and right, without touching the text of a string that runs over several.

use planwire_python_syntax::tree::{Kind, Line, Span};

pub(crate) const LEVEL: &str = "    ";

/// `code` is the text of `lines`, and starts at `offset` in theirs. Its later lines get `new` in place of `old`.
pub(crate) fn reindented(code: &str, offset: usize, lines: &[Line], old: &str, new: &str) -> String {
    let strings = strings(lines);
    let (mut moved, mut at) = (String::new(), offset);
    for row in code.split_inclusive('\n') {
        let stays = at == offset || row.trim().is_empty() || strings.iter().any(|string| string.contains(&(at - 1)));
        moved.extend(if stays { ["", row] } else { [new, row.strip_prefix(old).unwrap_or(row.trim_start())] });
        at += row.len();
    }
    moved
}

fn strings(lines: &[Line]) -> Vec<Span> {
    let (mut found, mut open) = (Vec::new(), Vec::from_iter(lines.iter().flat_map(Line::expressions)));
    while let Some(expr) = open.pop() {
        match expr.kind {
            Kind::Text(_) | Kind::Bytes(_) | Kind::Format(_) => found.push(expr.span.clone()),
            _ => open.extend(expr.parts()),
        }
    }
    found.extend(lines.iter().flat_map(Line::blocks).flat_map(strings));
    found
}

/// An expression as it can stand outside the brackets that it may have had.
pub(crate) fn standing_alone(code: &str) -> String {
    let opens_at_its_end = code.lines().next().is_some_and(|first| first.ends_with(['[', '(', '{']));
    let is_one_bracket = opens_at_its_end
        && code.lines().skip(1).filter(|row| row.trim_start().starts_with([']', ')', '}'])).count() == 1
        && code.lines().last().is_some_and(|last| last.trim().len() == 1);
    match code.contains('\n') && !is_one_bracket {
        true => format!("({code})"),
        false => code.to_owned(),
    }
}
