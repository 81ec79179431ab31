//! Findings, their wording and their fixes.

use planwire_python_syntax::tree::{Kind, Span};

use super::{Checker, Typed};
use crate::sort::{Sort, Wanted};
use crate::types::Absence;
use crate::{Fault, Finding, Rewrite};

const MOST_FINDINGS: usize = 100;
const MOST_LISTED: usize = 40;
const LONGEST_QUOTE: usize = 48;

pub(super) struct Report {
    finding: Finding,
    /// The closure and the frame of the call, if the code runs in it only under a condition.
    conditional_in: Option<(usize, usize)>,
}

pub(super) fn rewrite(span: &Span, text: String) -> Rewrite {
    Rewrite { label: format!("Write {}", quoted(&text)), span: span.clone(), text }
}

pub(super) fn quoted(code: &str) -> String {
    let short: String = code.chars().take_while(|it| *it != '\n').take(LONGEST_QUOTE).collect();
    format!("`{short}{}`", if short.len() < code.len() { "…" } else { "" })
}

/// The name that was most likely meant.
pub(super) fn closest<'n>(name: &str, names: &[&'n str]) -> Option<&'n str> {
    let plain = |name: &str| name.to_ascii_lowercase().replace(['_', '-', ' '], "");
    let written = Some(plain(name)).filter(|it| it.len() <= LONGEST_QUOTE)?;
    let distance = |known: &'n str| {
        let meant = Some(plain(known)).filter(|it| it.len() <= LONGEST_QUOTE)?;
        let (distance, shorter) = (strsim::osa_distance(&written, &meant), written.len().min(meant.len()));
        let is_part = shorter >= 4 && (meant.contains(&written) || written.contains(&meant));
        (distance <= written.len().max(meant.len()) / 3 || is_part).then_some((distance, known))
    };
    names.iter().filter_map(|known| distance(known)).min_by_key(|(distance, _)| *distance).map(|(_, known)| known)
}

impl<'a> Checker<'a> {
    pub(super) fn report(&mut self, fault: Fault, span: &Span, message: String, fixes: Vec<Rewrite>) {
        let raised: &[&str] = match fault {
            Fault::UnknownField => &["AttributeError", "KeyError", "LookupError"],
            Fault::NeverEqual => &[],
            _ => &["AttributeError", "TypeError"],
        };
        self.report_unless_caught(raised, Finding { fault, span: span.clone(), message, fixes });
    }

    pub(super) fn report_unless_caught(&mut self, raised: &[&str], finding: Finding) {
        let catches = |name: &&str| matches!(*name, "" | "Exception" | "BaseException") || raised.contains(name);
        let is_caught = !raised.is_empty() && self.caught.iter().any(catches);
        if !is_caught && self.scope.is_reached && self.reports.len() < 4 * MOST_FINDINGS {
            self.reports
                .push(Report { finding, conditional_in: self.frame.call.filter(|_| self.frame.conditions > 0) });
        }
    }

    /// A branch of a function may be meant for only some of its calls, so its fault must show in all of them.
    pub(super) fn findings(&self) -> Vec<Finding> {
        let mut findings: Vec<Finding> = Vec::new();
        for Report { finding, conditional_in } in &self.reports {
            let shows_in = |call: &(usize, usize)| {
                self.reports.iter().any(|it| it.conditional_in == Some(*call) && it.finding.span == finding.span)
            };
            let is_sure =
                conditional_in.is_none_or(|(own, _)| self.calls.iter().filter(|it| it.0 == own).all(shows_in));
            if is_sure && !findings.iter().any(|it| it.span == finding.span && it.fault == finding.fault) {
                let at = findings.partition_point(|it| it.span.start <= finding.span.start);
                findings.insert(at, finding.clone());
            }
        }
        findings.truncate(MOST_FINDINGS);
        findings
    }

    pub(super) fn subject(&self, value: &Typed<'a>) -> String {
        format!("{}{}", if value.is_item { "An item of " } else { "" }, quoted(self.written_as(value.at)))
    }

    /// Such as "`x` is text".
    pub(super) fn described(&self, value: &Typed<'a>) -> String {
        format!("{} is {}", self.subject(value), value.of.phrase())
    }

    /// The value's code between two texts, where it has code of its own.
    pub(super) fn wrapped(&self, value: &Typed<'a>, before: &str, after: &str) -> Option<Rewrite> {
        let code = self.written_as(value.at);
        let is_loose = matches!(value.at.kind, Kind::Conditional { .. }) && before == "(";
        let text = if is_loose { format!("{before}({code}){after}") } else { format!("{before}{code}{after}") };
        (!value.is_item).then(|| rewrite(&value.at.span, text))
    }

    /// Reports a value that may be `None`, and offers an empty value of its sort.
    pub(super) fn expect_present(&mut self, value: &Typed<'a>) {
        let empty = match value.of.absence().and_then(|_| value.of.sorts().first().map(|sort| sort.family())) {
            Some(Sort::Text) => Some(" or \"\")"),
            Some(Sort::Number) => Some(" or 0)"),
            Some(Sort::List) => Some(" or [])"),
            Some(Sort::Dict) => Some(" or {})"),
            _ => None,
        };
        self.report_absence(value, empty.and_then(|empty| self.wrapped(value, "(", empty)));
    }

    pub(super) fn report_absence(&mut self, value: &Typed<'a>, fix: Option<Rewrite>) {
        let Some(absence) = value.of.absence() else { return };
        let subject = self.subject(value);
        let (fault, state) = match absence {
            Absence::NotFound => (Fault::Unguarded, "is `None` if nothing is found, and the run would then fail"),
            _ if value.of.0.len() == 1 => (Fault::MayBeNone, "is `None` here"),
            _ => (Fault::MayBeNone, "may be `None`"),
        };
        let advice = match &fix {
            Some(fix) => format!("Test it first, or write {}", quoted(&fix.text)),
            None if value.is_item => "Leave such items out, as in `[x for x in xs if x is not None]`".to_owned(),
            None => "Test it first, with `is not None`".to_owned(),
        };
        self.report(fault, &value.at.span, format!("{subject} {state}. {advice}."), Vec::from_iter(fix));
    }

    /// Reports a value that `user` refuses, and tells whether it may be taken.
    pub(super) fn expect(&mut self, value: &Typed<'a>, wanted: Wanted, user: &str) -> bool {
        self.expect_raising(value, wanted, user, &["AttributeError", "TypeError"])
    }

    pub(super) fn expect_raising(&mut self, value: &Typed<'a>, wanted: Wanted, user: &str, raised: &[&str]) -> bool {
        let sorts = value.of.sorts();
        if value.of.may_be_anything() || sorts.is_empty() || sorts.iter().any(|sort| wanted.takes(*sort)) {
            self.expect_present(value);
            return true;
        }
        let conversion = match (sorts[0].family(), wanted.0[0]) {
            (Sort::Bytes, Sort::Text) => Some(("", ".decode()")),
            (Sort::Text, Sort::Bytes) => Some(("(", ").encode()")),
            (Sort::Number | Sort::Date | Sort::DateTime | Sort::Exception, Sort::Text) => Some(("str(", ")")),
            (Sort::Text, Sort::Int) if wanted.takes(Sort::Float) => Some(("float(", ")")),
            (Sort::Text | Sort::Number, Sort::Int) => Some(("int(", ")")),
            (Sort::Text, Sort::Date) => Some(("datetime.fromisoformat(", ")")),
            (Sort::Stream, Sort::List) => Some(("list(", ")")),
            _ => None,
        };
        let fix = conversion.and_then(|(before, after)| self.wrapped(value, before, after));
        let advice = match (&fix, conversion) {
            (Some(fix), _) => format!(" Write {}.", quoted(&fix.text)),
            (None, Some((before, after))) => format!(" Convert each, as in `[{before}x{after} for x in xs]`."),
            _ => self.fields_to_pick(value),
        };
        let message = format!("{}, but {user} needs {}.{advice}", self.described(value), wanted.1);
        let finding =
            Finding { fault: Fault::Mismatch, span: value.at.span.clone(), message, fixes: Vec::from_iter(fix) };
        self.report_unless_caught(raised, finding);
        false
    }

    /// For an object where a plain value is wanted, a sentence that names its fields.
    pub(super) fn fields_to_pick(&mut self, value: &Typed<'a>) -> String {
        let names = self.names_in(value);
        if names.is_empty() { String::new() } else { format!(" Use one of its fields: {}.", listed(&names)) }
    }

    pub(super) fn names_in(&mut self, value: &Typed<'a>) -> Vec<&'a str> {
        value.of.cells().first().map(|(_, id)| self.heap.names(*id)).unwrap_or_default()
    }

    /// Reports that `owner` has no such `what`. `span` is that of the name, with its quotes if it has any.
    pub(super) fn report_unknown(&mut self, owner: &str, what: &str, name: &str, span: &Span, names: &[&str]) {
        self.heap.spend(names.len());
        let meant = closest(name, names);
        let advice = match meant {
            Some(meant) => format!(" Did you mean `{meant}`?"),
            None if names.is_empty() => String::new(),
            None => format!(" It has {}.", listed(names)),
        };
        let fix = meant.and_then(|meant| self.renamed(span, meant));
        let message = format!("{owner} has no {what} {}.{advice}", quoted(name));
        self.report(Fault::UnknownField, span, message, Vec::from_iter(fix));
    }

    pub(super) fn renamed(&self, span: &Span, meant: &str) -> Option<Rewrite> {
        let is_plain = meant.chars().all(|it| it.is_alphanumeric() || it == '_');
        match self.code.get(span.clone())?.chars().next_back()? {
            quote @ ('"' | '\'') if is_plain => Some(rewrite(span, format!("{quote}{meant}{quote}"))),
            '"' | '\'' => Some(rewrite(span, serde_json::Value::from(meant).to_string())),
            _ if is_plain && !is_keyword(meant) && !meant.starts_with(char::is_numeric) => {
                Some(rewrite(span, meant.to_owned()))
            }
            _ => {
                let with_dot = span.start.checked_sub(1)?..span.end;
                let text = format!("[{}]", serde_json::Value::from(meant));
                self.code.get(with_dot.clone())?.starts_with('.').then(|| rewrite(&with_dot, text))
            }
        }
    }
}

fn is_keyword(name: &str) -> bool {
    "False None True and as assert async await break class continue def del elif else except finally for from global \
     if import in is lambda nonlocal not or pass raise return try while with yield"
        .split(' ')
        .any(|keyword| keyword == name)
}

pub(super) fn listed(names: &[&str]) -> String {
    let shown = names.iter().take(MOST_LISTED).map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    if names.len() > MOST_LISTED { format!("{shown} and {} more", names.len() - MOST_LISTED) } else { shown }
}
