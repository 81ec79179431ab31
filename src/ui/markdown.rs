//! Markdown, shown as elements that are made one by one. No text is ever read as HTML.

use std::sync::Arc;

use leptos::{html, prelude::*, task::spawn_local};
use planwire_on_demand::Unavailable;
use serde_json::Value;
use wasm_bindgen::JsValue;

use super::{Callout, ShowMore, Tone, json_tree::start_of};

const CHARACTERS_PER_PAGE: usize = 30_000;
const CHARACTERS_SEARCHED: usize = 4000;

/// Whether the value is text that has a mark of Markdown near its start.
pub fn is_markdown(value: &Value) -> bool {
    let start = start_of(value.as_str().unwrap_or_default(), CHARACTERS_SEARCHED);
    let opens_block = |line: &str| {
        ["# ", "## ", "### ", "- ", "* ", "1. ", "> ", "|", "```"].iter().any(|mark| line.starts_with(mark))
    };
    start.contains("**")
        || start.contains("](")
        || start.starts_with("# ")
        || (start.contains('\n') && start.lines().any(opens_block))
}

/// A long text is shown a page at a time.
#[component]
pub fn Markdown(#[prop(into)] text: Arc<str>) -> impl IntoView {
    let (place, count) = (NodeRef::<html::Div>::new(), text.chars().count());
    let (shown, problem) = (RwSignal::new(CHARACTERS_PER_PAGE), RwSignal::new(None::<Unavailable>));
    Effect::new(move || {
        let (Some(place), start) = (place.get(), start_of(&text, shown.get()).to_owned()) else { return };
        spawn_local(async move {
            let nodes = planwire_on_demand::fetch().await.and_then(|()| planwire_formats::markdown_elements(&start));
            if let Ok(nodes) = &nodes {
                place.set_text_content(None);
                _ = append(&place, nodes);
            }
            problem.try_set(nodes.err());
        });
    });
    let failure = move |fault: Unavailable| {
        view! {
            <Callout tone=Tone::Warning>
                {fault.to_string()}" "
                <button type="button" class="button small" on:click=move |_| shown.notify()>"Try again"</button>
            </Callout>
        }
    };
    view! {
        <div class="markdown" node_ref=place></div>
        {move || problem.get().map(failure)}
        <ShowMore shown count step=CHARACTERS_PER_PAGE />
    }
}

/// The tree is of bounded depth, and its tags and attributes are safe ones.
fn append(parent: &web_sys::Element, nodes: &Value) -> Result<(), JsValue> {
    for node in nodes.as_array().into_iter().flatten() {
        if let Some(text) = node.as_str() {
            parent.append_with_str_1(text)?;
            continue;
        }
        let element = document().create_element(node["tag"].as_str().unwrap_or_default())?;
        for (name, value) in node["attributes"].as_object().into_iter().flatten() {
            element.set_attribute(name, value.as_str().unwrap_or_default())?;
        }
        append(&element, &node["children"])?;
        parent.append_child(&element)?;
    }
    Ok(())
}
