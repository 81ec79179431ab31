//! The fields of an object, and the elements of a list.

use indexmap::IndexSet;
use leptos::{ev, html, prelude::*};
use planwire_value::Path;
use serde_json::Value;

use super::field;
use crate::form::{Form, FormSchema, blank};
use crate::ui::{Icon, counted, focus_last_row, icons};

/// With more fields than this, the optional ones that are not set wait behind a button.
const FEW_FIELDS: usize = 8;
/// How many more rows each press of that button shows.
const PAGE: usize = 100;

#[component]
pub fn Fields(form: Form, at: Path) -> impl IntoView {
    let at = StoredValue::new(at);
    let declared = Memo::new(move |_| {
        let fields = |schema: &FormSchema| {
            schema.at(&at.read_value()).fields().iter().map(|field| (field.name.to_owned(), field.required)).collect()
        };
        form.schema.with::<indexmap::IndexMap<String, bool>>(fields)
    });
    let set = Memo::new(move |_| {
        form.value
            .with(|root| {
                at.read_value()
                    .get(root)
                    .and_then(Value::as_object)
                    .map(|fields| Vec::from_iter(fields.keys().cloned()))
            })
            .unwrap_or_default()
    });
    let takes_others = Memo::new(move |_| {
        let others = |schema: &FormSchema| {
            schema.at(&at.read_value()).keyword("additionalProperties").map(|others| *others != false)
        };
        form.schema
            .with(others)
            .unwrap_or_else(|| form.schema.read().at(&at.read_value()).keyword("properties").is_none())
    });
    let pages = RwSignal::new(0);
    // The rows, and how many more there are. A row keeps its place once shown, so that none moves under the caret.
    let rows = Memo::new(move |before: Option<&(Vec<String>, usize)>| {
        let (declared, set) = (declared.read(), set.read());
        let set: IndexSet<&String> = set.iter().collect();
        let has_few = declared.len() <= FEW_FIELDS;
        let mut names: IndexSet<&String> = IndexSet::new();
        if !has_few {
            let shown = before.iter().flat_map(|(shown, _)| shown);
            names.extend(shown.filter(|name| declared.contains_key(*name) || set.contains(name)));
        }
        names.extend(declared.iter().filter(|(_, required)| has_few || **required).map(|(name, _)| name));
        names.extend(&set);
        let first = if pages.get() == 0 { names.len().min(PAGE) } else { (pages.get() + 1) * PAGE };
        names.extend(declared.keys());
        (names.iter().take(first).map(|name| (*name).clone()).collect(), names.len().saturating_sub(first))
    });
    let list = NodeRef::<html::Div>::new();
    let add = move |event: ev::KeyboardEvent| {
        let entry = event_target::<web_sys::HtmlInputElement>(&event);
        let name = entry.value().trim().to_owned();
        if event.key() != "Enter" || event.is_composing() {
            return;
        }
        event.prevent_default();
        if !name.is_empty() && !set.read_untracked().contains(&name) {
            let path = at.read_value().join(name.as_str());
            let value = blank(form.schema.read_untracked().at(&path));
            form.set(path, Some(value));
            entry.set_value("");
            focus_last_row(list);
        }
    };
    view! {
        <div node_ref=list class="form-rows">
            <For each=move || rows.get().0 key=String::clone children=move |name| field(form, at.read_value().join(name.as_str())) />
        </div>
        <More hidden=Signal::derive(move || rows.read().1) noun="more field" pages />
        <Show when=move || takes_others.get()>
            <input aria-label=format!("New field {}", at.read_value()).trim().to_owned() placeholder="New field: type its name, then Enter" on:keydown=add />
        </Show>
        <Show when=move || !takes_others.get() && rows.with(|(shown, hidden)| shown.len() + hidden == 0)>
            <p class="hint">"Nothing to fill in."</p>
        </Show>
    }
}

#[component]
pub fn Elements(form: Form, at: Path) -> impl IntoView {
    let at = StoredValue::new(at);
    let length = Memo::new(move |_| {
        form.value.with(|root| at.read_value().get(root).and_then(Value::as_array).map_or(0, Vec::len))
    });
    let pages = RwSignal::new(0);
    let shown = move || length.get().min((pages.get() + 1) * PAGE);
    let list = NodeRef::<html::Div>::new();
    let add = move |_| {
        let path = at.read_value().join(length.get_untracked());
        let value = blank(form.schema.read_untracked().at(&path));
        form.set(path, Some(value));
        focus_last_row(list);
    };
    view! {
        <div node_ref=list class="form-rows">
            <For each=move || 0..shown() key=|index| *index children=move |index| field(form, at.read_value().join(index)) />
        </div>
        <More hidden=Signal::derive(move || length.get() - shown()) noun="more element" pages />
        <Show when=move || shown() == length.get()>
            <button type="button" class="button small quiet" aria-label=format!("Add to {}", at.read_value()) on:click=add>
                <Icon icon=icons::LuPlus />
                "Add"
            </button>
        </Show>
    }
}

#[component]
fn More(hidden: Signal<usize>, noun: &'static str, pages: RwSignal<usize>) -> impl IntoView {
    view! {
        <Show when=move || hidden.get() != 0>
            <button type="button" class="button small quiet" on:click=move |_| *pages.write() += 1>
                <Icon icon=icons::LuChevronDown />
                {move || counted(hidden.get(), noun)}
            </button>
        </Show>
    }
}
