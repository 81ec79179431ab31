//! The dock's Tests panel: the cases, how each fared, and the buttons that add and run them.

use leptos::prelude::*;
use planwire_check::{has_errors, review::review};
use planwire_document::address::Owner;
use planwire_document::cases::{self, Case};
use planwire_run::cases::Verdict;
use serde_json::{Value, json};

use super::{consent::ConsentDialog, form::CaseDialog, verdict};
use crate::browser::page_url;
use crate::state::{Connection, Consent, Learning, Panel, Suite, use_editor, use_runs, use_secrets};
use crate::ui::{Empty, Icon, IconButton, Tone, counted, icons, once};

#[derive(Clone)]
enum Open {
    Case(usize, Value),
    Consent(Consent),
}

#[component]
pub fn TestsPanel() -> impl IntoView {
    let (editor, suite, runs, secrets) = (use_editor(), expect_context::<Suite>(), use_runs(), use_secrets());
    let (connection, open) = (expect_context::<Connection>(), RwSignal::new(None::<Open>));
    // A dialog holds only for the workflow that was shown, and a link or another tab can replace that.
    Effect::watch(move || (editor.workflow_id.track(), editor.content.track()), move |_, _, _| open.set(None), false);
    let verdicts = Memo::new(move |_| suite.verdicts());
    let count = move || verdicts.read().len();

    Effect::new(move || {
        let Some(Owner::Case(name)) = editor.unapplied.sought.get().map(|sought| sought.owner) else { return };
        let document = editor.document_untracked();
        let all = cases::all(&document);
        let case = all.iter().find(|case| Some(case.name()) == name);
        open.set(Some(case.map_or(Open::Case(all.len(), json!({})), |case| Open::Case(case.index, case.json.clone()))));
    });

    let start = move || {
        if has_errors(&editor.diagnostics.read()) {
            editor.panel.set(Some(Panel::Problems));
            return editor
                .notices
                .show(Tone::Warning, "Fix the errors listed under Problems, then run the tests again.");
        }
        let document = editor.document();
        if !connection.is_ready_for_all(&document) {
            return;
        }
        let caution = editor.unapplied.caution();
        let asked = review(&document, page_url().as_ref())
            .map(|review| Consent::needed(&document, review, editor.trusted.get(), &secrets.secrets(), caution));
        match asked {
            Ok(Some(asked)) => open.set(Some(Open::Consent(asked))),
            Ok(None) => suite.start(false),
            Err(refusal) => editor.notices.show(Tone::Danger, refusal),
        }
    };
    // The second click of a double click would stop what the first one started.
    let on_run = once(move || if suite.is_running() { suite.stop() } else { editor.when_checked(start) });
    let add = move |case: Value| open.set(Some(Open::Case(count(), case)));
    let last_run = move || {
        runs.with_record(|record| Some(json!({"input": record.scope.input, "expect": record.real_result()?})))?
    };
    let add_last_run = move |_| match last_run() {
        Some(case) => add(case),
        None => editor
            .notices
            .show(Tone::Info, "Run the whole workflow first, with no pins. Its input and result then make a case."),
    };
    let summary = move || {
        let verdicts = verdicts.read();
        let (judged, cases) = (verdicts.iter().flatten(), counted(verdicts.len(), "case"));
        match (suite.is_running(), judged.clone().count()) {
            (true, ended) => format!("Running: {ended} of {cases}"),
            (false, 0) => cases,
            _ => format!("{} of {cases} passed", judged.filter(|verdict| **verdict == Verdict::Passed).count()),
        }
    };
    let rows = move || {
        let (document, verdicts) = (editor.content.get(), verdicts.get());
        let rows: Vec<_> =
            cases::all(&document).into_iter().zip(verdicts).map(|(case, verdict)| row(case, verdict, open)).collect();
        if !rows.is_empty() {
            return view! { <ul class="cases">{rows}</ul> }.into_any();
        }
        view! {
            <Empty icon=icons::LuCircleCheck title="No test cases">
                "A case is an input and the result that it should give. Add one, or run the workflow and keep what it gave."
            </Empty>
        }
        .into_any()
    };
    let on_close = Callback::new(move |()| open.set(None));
    let on_agree = Callback::new(move |asked: Consent| {
        if asked.needs_review {
            editor.trust();
        }
        suite.start(asked.covers_writes());
    });
    let learning: Learning = expect_context();
    let cannot_repair = move || count() == 0 || suite.is_running() || learning.is_busy();
    view! {
        <div class="run-summary">
            <span class="run-headline grow" role="status" aria-label="Test status">{summary}</span>
            <button type="button" class="button small" on:click=move |_| add(json!({}))><Icon icon=icons::LuPlus />"Add a case"</button>
            <button type="button" class="button small" on:click=add_last_run>"Add the last run"</button>
            <button type="button" class="button small" disabled=cannot_repair on:click=move |_| learning.pass_tests()>
                <Icon icon=icons::LuSparkles />"Make them pass"
            </button>
            <button type="button" class="button small primary" disabled=move || count() == 0 && !suite.is_running() on:click=on_run>
                {move || if suite.is_running() { "Stop tests" } else { "Run tests" }}
            </button>
        </div>
        {rows}
        {move || open.get().map(|open| match open {
            Open::Case(index, case) => view! { <CaseDialog index case on_close /> }.into_any(),
            Open::Consent(asked) => view! { <ConsentDialog asked on_agree on_close /> }.into_any(),
        })}
    }
}

fn row(case: Case<'_>, verdict: Option<Verdict>, open: RwSignal<Option<Open>>) -> AnyView {
    let (editor, index, name, json) = (use_editor(), case.index, case.name(), case.json.clone());
    let verdict = case.fault().map(|message| Verdict::NotRun { message }).or(verdict);
    let (tag, input) = (verdict::tag(verdict.as_ref()), case.input().to_string());
    let edit = move |_| open.set(Some(Open::Case(index, json.clone())));
    // The second click of a double click would land on the next case.
    let delete = once(move || _ = editor.apply(cases::put(&editor.document(), index, None)));
    view! {
        <li aria-label=name.clone()>
            <div class="row">
                {tag}
                <strong class="truncate">{name.clone()}</strong>
                <span class="case-input mono muted truncate">{input}</span>
                <IconButton icon=icons::LuPencil label=format!("Edit {name}") on_click=edit />
                <IconButton icon=icons::LuTrash2 label=format!("Delete {name}") on_click=delete />
            </div>
            {verdict.and_then(verdict::details)}
        </li>
    }
    .into_any()
}
