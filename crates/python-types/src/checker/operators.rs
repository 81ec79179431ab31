//! Arithmetic and comparisons.

use planwire_python_syntax::tree::{Comparison, Expr, Kind, Operator, Span};

use super::report::{closest, listed, quoted};
use super::{Checker, Typed};
use crate::Fault;
use crate::sort::Sort::{self, *};
use crate::sort::{INTEGER, ITERABLE, ORDERED, TEXT};
use crate::types::{Alternative, Atom, Type};

/// In the order of [`Operator`].
const SIGNS: [&str; 12] = ["+", "-", "*", "/", "//", "%", "**", "|", "&", "^", "<<", ">>"];

impl<'a> Checker<'a> {
    pub(super) fn binary(&mut self, at: &'a Expr, left: &'a Expr, operator: Operator, right: &'a Expr) -> Type<'a> {
        let (left, right) = (self.typed(left), self.typed(right));
        self.operate(at, &left, operator, &right)
    }

    pub(super) fn update(&mut self, target: &'a Expr, operator: Operator, value: &'a Expr) {
        let (left, right) = (self.typed(target), self.typed(value));
        let mut result = match operator {
            Operator::Add if left.of.is(|sort| sort == List) => {
                self.expect_present(&left);
                self.expect(&right, ITERABLE, "`+=` on a list");
                Type::default()
            }
            _ => self.operate(target, &left, operator, &right),
        };
        // A list, a set or a dict is changed in place, under all its names.
        let in_place: Vec<_> = left.of.cells().into_iter().filter(|(sort, _)| *sort != Tuple).collect();
        if !in_place.is_empty() {
            self.note_changed(&left);
            result.0.retain(|it| !matches!(it.atom, Atom::Cell(..)));
        }
        for (sort, id) in in_place {
            match operator {
                _ if sort.is_dict() => self.merge(id, &right),
                Operator::Add | Operator::BitOr | Operator::BitXor => {
                    let items = self.items_in(&right.of);
                    self.heap.add(id, items);
                }
                _ => {}
            }
            result.join(&Atom::Cell(sort, id).into());
        }
        self.assign(target, Typed { of: result, at: target, is_item: true });
    }

    fn operate(&mut self, at: &'a Expr, left: &Typed<'a>, operator: Operator, right: &Typed<'a>) -> Type<'a> {
        let mut result = Type::default();
        self.heap.spend(left.of.0.len() * right.of.0.len());
        for one in left.of.0.iter().filter(|it| !it.atom.is_none()) {
            for other in &right.of.0 {
                result.join(&self.operate_on(at, one, operator, other));
            }
        }
        if result.is_never() && !left.of.sorts().is_empty() && !right.of.sorts().is_empty() {
            self.report_clash(left, SIGNS[operator as usize], right);
            return result;
        }
        self.expect_present(left);
        if operator != Operator::Modulo || left.of.is(Sort::is_number) {
            self.expect_present(right);
        } else if let Some(template) = left.literal() {
            self.check_percent(template, right);
        }
        result
    }

    /// The type of no value if the operator refuses them.
    fn operate_on(
        &mut self,
        at: &'a Expr,
        left: &Alternative<'a>,
        operator: Operator,
        right: &Alternative<'a>,
    ) -> Type<'a> {
        use Operator::*;
        let is_of_sets = matches!(operator, BitOr | BitAnd | BitXor | Subtract);
        let sort = match (left.atom.sort(), operator, right.atom.sort()) {
            (Some(sort @ (Text | Bytes)), Modulo, _) => sort.family(),
            _ if right.atom.is_none() => return Type::default(),
            (Some(one), _, Some(other)) if one.is_number() && other.is_number() => {
                match arithmetic(one, operator, other) {
                    Some(sort) => sort,
                    None => return Type::default(),
                }
            }
            (Some(Text), Add, None | Some(Text)) | (None, Add, Some(Text)) => Text,
            (Some(sort), Add | Subtract | Divide, None) | (None, Add | Subtract, Some(sort)) if sort.is_number() => {
                Number
            }
            (Some(List), Add, None) | (None, Add, Some(List)) => List,
            (None | Some(Function), ..) | (_, _, None) => return Type::any(),
            (Some(sort @ (Bytes | List | Tuple)), Add, Some(other)) if sort == other => sort,
            (Some(sort @ (Text | Bytes | List | Tuple)), Multiply, Some(count))
            | (Some(count), Multiply, Some(sort @ (Text | Bytes | List | Tuple)))
                if INTEGER.takes(count) =>
            {
                sort
            }
            (Some(Set), _, Some(Set)) if is_of_sets => Set,
            (Some(View), _, Some(other)) | (Some(other), _, Some(View)) if is_of_sets && ITERABLE.takes(other) => Set,
            (Some(Counter), Add | Subtract | BitOr | BitAnd, Some(Counter)) => Counter,
            (Some(one), BitOr, Some(other)) if one.is_dict() && other.is_dict() => one,
            (Some(sort @ (Date | DateTime | Duration)), Add | Subtract, Some(Duration))
            | (Some(Duration), Add, Some(sort @ (Date | DateTime))) => sort,
            (Some(Date), Subtract, Some(Date)) | (Some(DateTime), Subtract, Some(DateTime)) => Duration,
            (Some(Duration), Divide, Some(Duration)) => Float,
            (Some(Duration), FloorDivide, Some(Duration)) => Int,
            (Some(Duration), Modulo, Some(Duration)) => Duration,
            (Some(Duration), Multiply | Divide | FloorDivide, Some(factor))
            | (Some(factor), Multiply, Some(Duration))
                if factor.is_number() =>
            {
                Duration
            }
            _ => return Type::default(),
        };
        if sort.is_dict() {
            let id = self.cell(at, sort);
            let sides = [left, right].into_iter().zip([at, at.parts().last().copied().unwrap_or(at)]);
            sides.for_each(|(side, at)| self.merge(id, &Typed::new(Type(vec![side.clone()]), at)));
            Atom::Cell(sort, id).into()
        } else if sort.is_collection() {
            let items = combined_items(self.items_of(left), operator, &self.items_of(right));
            self.collection(at, sort, if sort == Tuple { items.without_none() } else { items })
        } else {
            sort.into()
        }
    }

    fn report_clash(&mut self, left: &Typed<'a>, sign: &str, right: &Typed<'a>) {
        let mut fixes = Vec::new();
        for (text, other) in [(left, right), (right, left)].into_iter().filter(|(it, _)| it.of.is(|sort| sort == Text))
        {
            let is_computed = !matches!(text.at.kind, Kind::Text(_) | Kind::Format(_) | Kind::Binary(..));
            let is_counted = other.at.name().is_some();
            let parser = match other.of.sorts().first() {
                Some(Int) if matches!(other.at.kind, Kind::Int(_)) => Some(("int(", ")")),
                Some(Date) => Some(("datetime.fromisoformat(", ").date()")),
                Some(DateTime | Duration) => Some(("datetime.fromisoformat(", ")")),
                sort => sort.filter(|sort| sort.is_number()).map(|_| ("float(", ")")),
            };
            let parsed = parser.filter(|_| is_computed).and_then(|(before, after)| self.wrapped(text, before, after));
            let is_literal = matches!(other.at.kind, Kind::Int(_) | Kind::Float(_));
            let is_printable = sign == "+" && !other.of.is(Sort::is_collection) && !(is_literal && is_computed);
            let printed = self.wrapped(other, "str(", ")").filter(|_| is_printable);
            fixes.extend(if is_counted { [parsed, printed] } else { [printed, parsed] }.into_iter().flatten());
        }
        let ways = fixes.iter().map(|fix| quoted(&fix.text)).collect::<Vec<_>>().join(" or ");
        let advice = if fixes.is_empty() {
            let object = if left.of.is(Sort::is_dict) { left } else { right };
            self.fields_to_pick(object)
        } else {
            format!(" Write {ways}.")
        };
        let (one, other) = (self.described(left), self.described(right));
        let message = format!("{one} and {other}, which `{sign}` cannot take together.{advice}");
        self.report(Fault::Mismatch, &around(left, right), message, fixes);
    }

    pub(super) fn comparisons(&mut self, first: &'a Expr, rest: &'a [(Comparison, Expr)]) -> Type<'a> {
        let mut left = self.typed(first);
        for (how, right) in rest {
            let right = self.typed(right);
            match how {
                Comparison::Is | Comparison::IsNot => {}
                Comparison::Equal | Comparison::NotEqual => self.check_equal(&left, &right),
                Comparison::In | Comparison::NotIn => self.check_membership(&left, &right),
                Comparison::Less => self.check_order(&left, "<", &right),
                Comparison::LessOrEqual => self.check_order(&left, "<=", &right),
                Comparison::Greater => self.check_order(&left, ">", &right),
                Comparison::GreaterOrEqual => self.check_order(&left, ">=", &right),
            }
            left = right;
        }
        Sort::Bool.into()
    }

    pub(super) fn check_order(&mut self, left: &Typed<'a>, sign: &str, right: &Typed<'a>) {
        if are_strangers(&left.of, &right.of) {
            self.report_clash(left, sign, right);
        } else {
            let user = format!("`{sign}`");
            _ = self.expect(left, ORDERED, &user) && self.expect(right, ORDERED, &user);
        }
    }

    fn check_equal(&mut self, left: &Typed<'a>, right: &Typed<'a>) {
        if are_strangers(&left.of, &right.of) {
            let advice = self.fields_to_pick(if left.of.is(Sort::is_dict) { left } else { right });
            let (one, other) = (self.described(left), self.described(right).replacen("An item", "an item", 1));
            let message = format!("{one} and {other}, so they are never equal.{advice}");
            return self.report(Fault::NeverEqual, &around(left, right), message, Vec::new());
        }
        for (value, other) in [(left, right), (right, left)] {
            if let [Alternative { atom: Atom::Choice(choices), .. }] = &value.of.clone().without_none().0[..]
                && let Some(text) = other.literal().filter(|text| choices.len() > 1 && !choices.contains(text))
            {
                let fix = closest(text, choices).and_then(|meant| self.renamed(&other.at.span, meant));
                let message =
                    format!("{} is never {}. It is one of {}.", self.subject(value), quoted(text), listed(choices));
                self.report(Fault::NeverEqual, &other.at.span, message, Vec::from_iter(fix));
            }
        }
    }

    fn check_membership(&mut self, item: &Typed<'a>, whole: &Typed<'a>) {
        if !self.expect(whole, ITERABLE, "`in`") {
            return;
        }
        if whole.of.is(|sort| sort == Text) {
            self.expect(item, TEXT, "`in` on text");
        } else if whole.of.is(Sort::is_collection) {
            if whole.of.is(Sort::is_dict) {
                self.expect_hashable(item);
            }
            let of = self.items_in(&whole.of);
            self.check_equal(item, &Typed { of, at: whole.at, is_item: true });
        }
    }
}

/// The items of two collections after an operator. `a - {None}` is a way to be rid of `None`.
pub(super) fn combined_items<'a>(left: Type<'a>, operator: Operator, right: &Type<'a>) -> Type<'a> {
    match (operator, right.absence()) {
        (Operator::Subtract, Some(_)) | (Operator::BitAnd, None) => left.without_none(),
        (Operator::Subtract | Operator::BitAnd, _) => left,
        _ => left.or(right),
    }
}

fn around(left: &Typed<'_>, right: &Typed<'_>) -> Span {
    left.at.span.start.min(right.at.span.start)..left.at.span.end.max(right.at.span.end)
}

fn are_strangers(left: &Type<'_>, right: &Type<'_>) -> bool {
    let others = right.sorts();
    [left, right].iter().all(|side| side.is(|sort| sort != Function))
        && left.sorts().iter().all(|one| others.iter().all(|other| one.family() != other.family()))
}

fn arithmetic(left: Sort, operator: Operator, right: Sort) -> Option<Sort> {
    use Operator::*;
    let has_float = left == Float || right == Float;
    Some(match operator {
        BitOr | BitAnd | BitXor if left == Bool && right == Bool => Bool,
        BitOr | BitAnd | BitXor | ShiftLeft | ShiftRight => return (!has_float).then_some(Int),
        _ if has_float || operator == Divide => Float,
        // A negative power is a float.
        Power => Number,
        _ if matches!(left, Int | Bool) && matches!(right, Int | Bool) => Int,
        _ => Number,
    })
}
