//! Whether the selected step reads all pages of its tool's list.

use leptos::prelude::*;
use planwire_document::step::{DEFAULT_MAX_PAGES, Pages};
use planwire_document::{Document, Edit, Step};
use planwire_value::Path;
use planwire_value::schema::{Kind, Schema};
use serde_json::{Value, json};

use crate::{form::checkbox, state::use_shown};

/// Any list that comes over HTTP may have a `Link` header, whatever its tool says.
fn may_have_pages(document: &Document, step: &Step) -> bool {
    let Some(tool) = document.tool(step.name()).filter(|tool| !tool.is_unpaged()) else { return false };
    let (reply, is_list) = (document.schema(tool.output_schema()), |it: Schema<'_>| it.kind() == Some(Kind::Array));
    let may_list = || reply.kinds().is_empty() || is_list(reply) || reply.fields().iter().any(|it| is_list(it.schema));
    !step.repeats() && (document.paging_of(tool).is_some() || (tool.has_safe_method() && may_list()))
}

#[component]
pub fn AllPages(step: RwSignal<String>) -> impl IntoView {
    let editor = use_shown();
    let pages = Memo::new(move |_| editor.content.with(|it| it.step(&step.read())?.keys().pages));
    let is_offered = Memo::new(move |_| {
        pages.read().is_some()
            || editor.content.with(|it| it.step(&step.read()).is_some_and(|step| may_have_pages(it, step)))
    });
    let set = move |value: Value| {
        editor.apply(Edit::SetValue { step: step.get_untracked(), at: Path::key(Pages::KEY), value: Some(value) });
    };
    let spot = editor.step_spot(step.into(), Path::key(Pages::KEY));
    // A cap comes back with the tick.
    let switch = move |is_all: bool| {
        if is_all {
            return set(spot.take_back(Pages::ALL).unwrap_or_else(|| Pages::ALL.into()));
        }
        let written = editor.document_untracked().step(&step.read_untracked()).map(|it| it.json()[Pages::KEY].clone());
        written.filter(Value::is_object).iter().for_each(|cap| spot.set_aside(Pages::ALL, cap));
        set(Pages::ONE.into());
    };
    let is_all = Signal::derive(move || matches!(pages.get(), Some(Pages::All { .. })));
    let has_usual_cap = move || {
        editor.content.with(|it| it.step(&step.read()).is_some_and(|step| step.json()[Pages::KEY] == Pages::ALL))
    };
    view! {
        <Show when=move || is_offered.get()>
            <div class="row">
                {checkbox("All pages", is_all, switch)}
                <Show when=has_usual_cap>
                    <button type="button" class="button small quiet" on:click=move |_| set(json!({"max": DEFAULT_MAX_PAGES}))>
                        "Change the cap"
                    </button>
                </Show>
            </div>
            <p class="hint">"The list comes a page at a time. Ticked, the step reads to its end and gives it as one."</p>
        </Show>
    }
}
