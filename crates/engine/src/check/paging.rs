//! Rule: a step does not take one page for the whole list, and pages in a way that its tool can.

use std::{cell::OnceCell, collections::HashMap};

use serde_json::json;

use super::report::{Report, error, fix, remove_value, set_value, warning};
use crate::{
    builtin::is_builtin,
    control::{Control, DEFAULT_MAX_PAGES, Pages, Paging, Repeat},
    document::{Step, Tool},
    edit::Edit,
    paging::{By, Pagination, Reads, is_offset_name},
    path::Path,
};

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
    match (Pages::of(step), step.json()["repeat"].is_null()) {
        (None, true) if step.json()[Pages::KEY].is_null() => {
            if let Some(paging) = paging.filter(|_| reads_on()) {
                warn_of_one_page(report, key, step, paging);
            }
        }
        (Some(_), false) => {
            let message = format!("`pages` of `{key}` does nothing beside `repeat`. Keep one of the two.");
            let fixes = [remove_value(key, &at), remove_value(key, &Path::key("repeat"))];
            report.add(warning("ignored_key", message).at(key, &at).fixes(fixes));
        }
        (Some(Pages::All { .. }), true) if !can_page(tool) => {
            let message =
                format!("`{key}` asks for all pages, but its tool has no `paging` that says how to get them.");
            report.add(error("not_paged", message).at(key, &at).fixes([remove_value(key, &at)]));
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
    if !step.json()["repeat"]["page"].is_null() {
        check_counted(report, key, step, paging);
    }
}

/// Any HTTP tool may send `Link`, and a tool with no binding may yet be given an `http` one.
fn can_page(tool: &Tool) -> bool {
    match tool.binding() {
        Some(("http", _)) => tool.json()["paging"] != false,
        Some(("mcp", _)) => tool.paging().is_some(),
        Some(_) => false,
        None => !is_builtin(tool),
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
    report.add(warning("one_page", message).at(key, &at).fixes(fixes));
}

/// `limit=5` looks like "the first five".
fn warn_of_size(report: &mut Report<'_>, key: &str, name: &str) {
    let (at, pages) = (Path::arg(name), Path::key(Pages::KEY));
    let message = format!("`{key}` gives every item, since its `{name}` is only the size of each page.");
    let fixes = [
        fix("Read only that many", set_value(key, &pages, Some(Pages::ONE.into()))),
        fix("Read all, in pages of that size", set_value(key, &pages, Some(json!({"max": DEFAULT_MAX_PAGES})))),
    ];
    report.add(warning("size_is_no_limit", message).at(key, &at).fixes(fixes));
}

fn check_counted(report: &mut Report<'_>, key: &str, step: &Step, paging: Option<&Pagination>) {
    let Some(Repeat { paging: Some(Paging::Page { arg, .. }), .. }) = Control::read(step).0.repeat else { return };
    let paging = paging.filter(|paging| paging.arguments().contains(&arg.as_str()));
    if paging.map_or_else(|| is_offset_name(&arg), |paging| paging.by == By::Offset) && !Repeat::is_by_offset(step) {
        let at = Path::key("repeat").join("page");
        let message = format!(
            "`{key}` counts `{arg}` up by one, but that is an offset, so the pages overlap and items come many times."
        );
        let mend = fix("Page by offset", set_value(key, &at.join("offset"), Some(true.into())));
        report.add(warning("page_is_offset", message).at(key, &at.join("arg")).fixes([mend]));
    }
}
