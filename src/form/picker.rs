//! Picking a value from those that a search gives.

use leptos::prelude::*;

use crate::ui::{Entry, Listbox, SearchDialog};

#[derive(Clone, PartialEq)]
pub struct Choice {
    pub value: String,
    /// A few words beside it, such as its type.
    pub detail: String,
}

pub fn list_of(found: Memo<Vec<Choice>>, on_pick: impl Fn(String) + Send + Sync + 'static) -> Listbox {
    let entry = |Choice { value, detail }| Entry { icon: None, title: value, detail };
    let pick = move |index: usize| {
        if let Some(choice) = found.get_untracked().into_iter().nth(index) {
            on_pick(choice.value);
        }
    };
    Listbox::new(move || found.get().into_iter().map(entry).collect(), pick)
}

/// A dialog with a search field. Mount it while `is_open`, which it clears.
#[component]
pub fn Picker(
    #[prop(into)] title: String,
    /// What to say when there is nothing to choose from.
    nothing: &'static str,
    #[prop(into)] search: Callback<String, Vec<Choice>>,
    #[prop(into)] on_pick: Callback<String>,
    is_open: RwSignal<bool>,
) -> impl IntoView {
    let query = RwSignal::new(String::new());
    let found = Memo::new(move |_| search.run(query.get()));
    let list = list_of(found, move |value| {
        is_open.set(false);
        on_pick.run(value);
    });
    let footer = Signal::derive(move || {
        found.read().is_empty().then(|| if query.read().is_empty() { nothing } else { "Nothing matches." }.to_owned())
    });
    view! { <SearchDialog title query list footer on_close=move |()| is_open.set(false) /> }
}
