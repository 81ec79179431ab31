//! Rule: a step does not take one page for the whole list, and pages in a way that its tool can.

use std::{cell::OnceCell, collections::HashMap};

use planwire_document::paged_steps::Reads;
use planwire_document::pagination::{By, Pagination, names::is_offset_name};
use planwire_document::step::{DEFAULT_MAX_PAGES, Pages, Paging};
use planwire_document::tool::Binding;
use planwire_document::{Edit, Step, Tool};
use planwire_value::Path;
use serde_json::json;

use super::report::{Report, error, fix, remove_value, set_value, warning};
use crate::Code;

/// Which steps read what, and how tools are paged, worked out once for all steps.
#[derive(Default)]
struct Known<'a> {
    reads: OnceCell<HashMap<&'a str, Reads>>,
    paging: HashMap<&'a str, Option<Pagination>>,
}

pub(super) fn check(report: &mut Report<'_>) {
    // An agent's model sees each page, and asks for the next if it wants it.
    if report.is_outline {
        return;
    }
    let (document, mut known) = (report.document, Known::default());
    for (key, step) in document.keyed_steps() {
        if let Some(tool) = document.tool(step.name()) {
            check_step(report, key, step, tool, &mut known);
        }
    }
}

fn check_step<'a>(report: &mut Report<'a>, key: &str, step: &Step, tool: &'a Tool, known: &mut Known<'a>) {
    let document = report.document;
    let paging = known.paging.entry(tool.name()).or_insert_with(|| document.paging_of(tool)).as_ref();
    let reads_on = || {
        let reads = known.reads.get_or_init(|| Reads::by_step(document, |_| true));
        !reads.get(step.id()).is_some_and(Reads::fit_first_page)
    };
    let at = Path::key(Pages::KEY);
    match (step.keys().pages, !step.repeats()) {
        (None, true) if !step.has(Pages::KEY) => {
            if let Some(paging) = paging.filter(|_| reads_on()) {
                warn_of_one_page(report, key, step, paging);
            }
        }
        (Some(_), false) => {
            let message = format!("`pages` of `{key}` does nothing beside `repeat`. Keep one of the two.");
            let fixes = [remove_value(key, &at), remove_value(key, &Path::key("repeat"))];
            report.add(warning(Code::IgnoredKey, message).at(key, &at).fixes(fixes));
        }
        (Some(Pages::All { .. }), true) if !can_page(tool) => {
            let message =
                format!("`{key}` asks for all pages, but its tool has no `paging` that says how to get them.");
            report.add(error(Code::NotPaged, message).at(key, &at).fixes([remove_value(key, &at)]));
        }
        // Whoever sets a cap on the pages knows what a size is.
        (Some(Pages::All { .. }), true) if step.json()[Pages::KEY] == Pages::ALL => {
            let size = paging.and_then(Pagination::size_argument).filter(|name| !step.args()[name].is_null());
            if let Some(name) = size.filter(|_| reads_on()) {
                warn_of_size(report, key, name);
            }
        }
        _ => {}
    }
    check_counted(report, key, step, paging);
}

/// Any HTTP tool may send `Link`, and a tool with no binding may yet be given an `http` one.
fn can_page(tool: &Tool) -> bool {
    match tool.keys().binding() {
        Some(Binding::Http(_)) => !tool.is_unpaged(),
        Some(Binding::Mcp(_)) => tool.paging().is_some(),
        Some(Binding::Workflow(_) | Binding::Agent(_)) => false,
        None => !tool.is_builtin(),
    }
}

fn warn_of_one_page(report: &mut Report<'_>, key: &str, step: &Step, paging: &Pagination) {
    let document = report.document;
    let at = Path::key(Pages::KEY);
    let mut edits = vec![set_value(key, &at, Some(Pages::ALL.into()))];
    let is_optional =
        |arg: &&Path| !document.args_schema(step).fields().iter().any(|it| it.required && arg.is_under(it.name));
    let chosen = paging.chosen_page(step.args()).filter(is_optional);
    edits.extend(chosen.map(|arg| set_value(key, &Path([Path::args().0, arg.0.clone()].concat()), None)));
    let message = format!("`{key}` reads one page of a list that may have several, so it can miss items.");
    let fixes = [
        fix("Read all pages", Edit::Batch { edits }),
        fix("Keep to one page", set_value(key, &at, Some(Pages::ONE.into()))),
    ];
    report.add(warning(Code::OnePage, message).at(key, &at).fixes(fixes));
}

/// `limit=5` looks like "the first five".
fn warn_of_size(report: &mut Report<'_>, key: &str, name: &str) {
    let (at, pages) = (Path::arg(name), Path::key(Pages::KEY));
    let message = format!("`{key}` gives every item, since its `{name}` is only the size of each page.");
    let fixes = [
        fix("Read only that many", set_value(key, &pages, Some(Pages::ONE.into()))),
        fix("Read all, in pages of that size", set_value(key, &pages, Some(json!({"max": DEFAULT_MAX_PAGES})))),
    ];
    report.add(warning(Code::SizeIsNoLimit, message).at(key, &at).fixes(fixes));
}

fn check_counted(report: &mut Report<'_>, key: &str, step: &Step, paging: Option<&Pagination>) {
    let Some(Paging::Page { arg, is_offset: false, .. }) = step.keys().paging() else { return };
    let paging = paging.filter(|paging| paging.arguments().contains(&arg));
    if paging.map_or_else(|| is_offset_name(arg), |paging| paging.by == By::Offset) {
        let at = Path::key("repeat").join("page");
        let message = format!(
            "`{key}` counts `{arg}` up by one, but that is an offset, so the pages overlap and items come many times."
        );
        let mend = fix("Page by offset", set_value(key, &at.join("offset"), Some(true.into())));
        report.add(warning(Code::PageIsOffset, message).at(key, &at.join("arg")).fixes([mend]));
    }
}
