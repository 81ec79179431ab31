//! The variables whose values some code changes in place, as far as its own words show.

use planwire_python_syntax::tree::{Expr, Kind, Line, Span, Statement};

/// The methods that add the parts of their argument to what they are called on, and not the argument itself.
const SPREADING: &str = "extend update difference_update intersection_update symmetric_difference_update";
const CHANGING: &str = "append insert remove pop clear sort reverse add discard setdefault popitem subtract move_to_end \
    write writerow writerows writeheader read readline readlines seek truncate";

pub(crate) fn is_among(words: &str, name: &str) -> bool {
    words.split_whitespace().any(|word| word == name)
}

pub(crate) fn spreads(method: &str) -> bool {
    is_among(SPREADING, method)
}

pub(crate) fn changes_its_owner(method: &str) -> bool {
    spreads(method) || is_among(CHANGING, method)
}

fn root(place: &Expr) -> Option<&str> {
    match &place.kind {
        Kind::Attribute(whole, _) | Kind::Subscript(whole, _) => root(whole),
        _ => place.name(),
    }
}

/// Each with the call that changes it.
pub(crate) fn by_expr(expr: &Expr) -> Vec<(&str, Span)> {
    let own = match &expr.kind {
        Kind::Call { function, .. }
            if let Kind::Attribute(owner, method) = &function.kind
                && changes_its_owner(&method.text) =>
        {
            root(owner).map(|name| (name, expr.span.clone()))
        }
        _ => None,
    };
    own.into_iter().chain(expr.parts().into_iter().flat_map(by_expr)).collect()
}

pub(crate) fn by_lines(lines: &[Line]) -> Vec<&str> {
    let mut changed = Vec::new();
    for line in lines {
        changed.extend(line.expressions().into_iter().flat_map(by_expr).map(|(name, _)| name));
        changed.extend(line.blocks().into_iter().flat_map(by_lines));
        match &line.statement {
            Statement::Update { target, .. } => changed.extend(root(target)),
            Statement::Assign { targets: places, .. } | Statement::Delete(places) => {
                changed.extend(places.iter().filter(|place| place.name().is_none()).filter_map(root));
            }
            _ => {}
        }
    }
    changed
}
