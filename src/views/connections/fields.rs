//! What the forms for connections are made of.

use leptos::prelude::*;

use crate::browser::popup::web_address;

/// A line of text. It shows `value` at first, and is the user's from then on.
#[derive(Default)]
pub(super) struct Line {
    pub label: &'static str,
    pub value: String,
    pub placeholder: &'static str,
    pub hint: &'static str,
    pub is_required: bool,
    pub is_masked: bool,
}

impl Line {
    pub fn required(label: &'static str, placeholder: &'static str, hint: &'static str) -> Self {
        Self { label, placeholder, hint, is_required: true, ..Self::default() }
    }

    pub fn view(self, on_input: Box<dyn Fn(String)>) -> AnyView {
        let Self { label, value, placeholder, hint, is_required, is_masked } = self;
        view! {
            <label class="field">
                <span class="field-label">{label}</span>
                <input
                    type=if is_masked { "password" } else { "text" }
                    autocomplete="off"
                    spellcheck="false"
                    required=is_required
                    placeholder=placeholder
                    prop:value=value
                    on:input=move |event| on_input(event_target_value(&event))
                />
                <span class="hint" hidden=hint.is_empty()>{hint}</span>
            </label>
        }
        .into_any()
    }
}

/// Numbered steps under a title that folds them.
pub fn steps_view(title: &'static str, steps: Option<Vec<String>>, is_open: bool) -> Option<AnyView> {
    let step = |text: String| view! { <li>{text.split('`').enumerate().map(piece).collect_view()}</li> };
    let steps = steps.filter(|steps| !steps.is_empty())?.into_iter().map(step).collect_view();
    Some(
        view! { <details class="sign-in-steps hint" open=is_open><summary>{title}</summary><ol>{steps}</ol></details> }
            .into_any(),
    )
}

/// Every second piece stood between backticks.
fn piece((index, text): (usize, &str)) -> AnyView {
    let word = |word: &str| {
        let address = word.trim_end_matches([' ', '.', ',', ';', ':', ')']);
        (link(address), word[address.len()..].to_owned())
    };
    let words = text.split_inclusive(' ').map(word).collect_view();
    if index % 2 == 0 { words.into_any() } else { view! { <code>{words}</code> }.into_any() }
}

/// A link that reads as where it leads, or else the plain text.
pub(super) fn link(text: &str) -> AnyView {
    match web_address(text).map(String::from) {
        Some(href) => view! { <a href=href.clone() target="_blank" rel="noopener">{href.clone()}</a> }.into_any(),
        None => text.to_owned().into_any(),
    }
}
