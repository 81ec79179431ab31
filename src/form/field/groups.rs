//! The fields of an object, and the elements of a list.

use indexmap::IndexSet;
use leptos::{ev, html, prelude::*};
use planwire_document::address::Control;
use planwire_value::Path;
use serde_json::Value;

use super::field;
use crate::form::{Form, FormSchema, blank, unapplied_note};
use crate::state::editor::Spot;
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
    let spot = form.spot_at(at.get_value());
    // The fields that have no value yet, but unapplied text.
    let begun = Memo::new(move |_| spot.map(Spot::keys_inside).unwrap_or_default());
    let pages = RwSignal::new(0);
    // The rows, and how many more there are. A row keeps its place once shown, so that none moves under the caret.
    let rows = Memo::new(move |before: Option<&(Vec<String>, usize)>| {
        let (declared, set, begun) = (declared.read(), set.read(), begun.read());
        let begun = begun.iter().filter(|name| declared.contains_key(*name));
        let set: IndexSet<&String> = set.iter().chain(begun).collect();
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
    let (new_key, is_typing) = (spot.map(|spot| spot.of(Control::NewKey)), RwSignal::new(false));
    let keep = move |name: String| match new_key {
        Some(spot) if name.trim().is_empty() => spot.clear(),
        Some(spot) => spot.unapplied.put(spot.with_text(name, &String::new)),
        None => {}
    };
    let kept = Memo::new(move |_| new_key.and_then(Spot::typed).map(|typed| typed.text).unwrap_or_default());
    let add = move |event: ev::KeyboardEvent| {
        let entry = event_target::<web_sys::HtmlInputElement>(&event);
        let name = entry.value().trim().to_owned();
        if event.key() == "Escape" && !event.is_composing() && !name.is_empty() {
            event.prevent_default();
            entry.set_value("");
            keep(String::new());
        }
        if event.key() != "Enter" || event.is_composing() {
            return;
        }
        event.prevent_default();
        if !name.is_empty() && !set.read_untracked().contains(&name) {
            let path = at.read_value().join(name.as_str());
            let value = blank(form.schema.read_untracked().at(&path));
            form.set(path, Some(value));
            entry.set_value("");
            keep(String::new());
            focus_last_row(list);
        }
    };
    view! {
        <div node_ref=list class="form-rows">
            <For each=move || rows.get().0 key=String::clone children=move |name| field(form, at.read_value().join(name.as_str())) />
        </div>
        <More hidden=Signal::derive(move || rows.read().1) noun="more field" pages />
        <Show when=move || takes_others.get()>
            <div>
                <input
                    aria-label=format!("New field {}", at.read_value()).trim().to_owned()
                    placeholder="New field: type its name, then Enter"
                    prop:value=kept
                    on:input=move |event| keep(event_target_value(&event))
                    on:keydown=add
                    on:focus=move |_| is_typing.set(true)
                    on:blur=move |_| _ = is_typing.try_set(false)
                />
                {new_key.map(|spot| unapplied_note(spot, is_typing.into()))}
            </div>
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
