//! The dock's Knowledge panel: the sources on one side, and a search to try on the other.

use leptos::{ev, html, prelude::*, task::spawn_local};
use planwire_connect::{host::Host, knowledge::Found, library::Source, model::Client};
use serde_json::Value;

use crate::browser::{BrowserHost, take_chosen_files};
use crate::state::{Knowledge, Removal, use_knowledge};
use crate::ui::{Callout, Empty, Icon, IconButton, Prose, Tone, callout, counted, encoding_choice, icons, once};

#[component]
pub fn KnowledgePanel() -> impl IntoView {
    let knowledge = use_knowledge();
    let (shown, chooser) = (knowledge.shown, NodeRef::<html::Input>::new());
    // Another tab may have changed the files.
    knowledge.reload();
    let sources = Memo::new(move |_| knowledge.sources());
    let model = Memo::new(move |_| shown.read().holdings.embedding_model.clone().unwrap_or_default());
    let (query, models) = (RwSignal::new(String::new()), RwSignal::new(Vec::<String>::new()));

    let status = move || {
        let (shown, count) = (shown.read(), sources.read().len());
        shown.activity.clone().unwrap_or_else(|| match shown.found.as_ref().filter(|_| count > 0) {
            None => counted(count, "source"),
            Some((Found { among, is_hybrid, .. }, _)) => {
                let method = if *is_hybrid { "hybrid" } else { "keyword" };
                format!("{} · {} · {method} search", counted(count, "source"), counted(*among as usize, "passage"))
            }
        })
    };
    // The names are only suggestions. A server that is down is reported when a model is chosen.
    let list_models = move |_| {
        let Some(server) = BrowserHost.model() else { return };
        spawn_local(async move {
            _ = models.try_set(Client::new(&BrowserHost, &server).models().await.unwrap_or_default())
        });
    };
    let on_choose = move |event: ev::Event| knowledge.add(take_chosen_files(&event));
    let on_search = move |event: ev::SubmitEvent| {
        event.prevent_default();
        knowledge.search(Some(query.get()));
    };
    let list = move || {
        let rows: Vec<AnyView> = sources.get().into_iter().map(|row| source_row(knowledge, row)).collect();
        if !rows.is_empty() {
            return view! { <ul aria-label="Sources">{rows}</ul> }.into_any();
        }
        view! {
            <Empty icon=icons::LuBookOpen title="No knowledge yet">
                "Drop text, Markdown, HTML, CSV or PDF files here. The step search_knowledge finds passages in them."
            </Empty>
        }
        .into_any()
    };
    let choice = move || {
        let (file, bytes) = knowledge.undecoded.read().first()?.clone();
        let (title, file) = (format!("“{}” is not UTF-8 text.", file.name()), StoredValue::new_local(file));
        Some(encoding_choice(
            title,
            bytes,
            Callback::new(move |chosen| knowledge.add_in(vec![file.get_value()], chosen)),
        ))
    };
    let removals = Memo::new(move |_| shown.read().removals.clone());
    let results = move || {
        let shown = shown.read();
        let mut parts: Vec<AnyView> = shown.messages.iter().map(|(tone, text)| callout(*tone, text.clone())).collect();
        let passages =
            shown.found.as_ref().filter(|(_, was_asked)| *was_asked).and_then(|(it, _)| it.passages.as_array());
        let hint = |text: &'static str| view! { <p class="hint">{text}</p> }.into_any();
        parts.push(match passages.map(Vec::as_slice) {
            None => hint(
                "Files stay in this browser unless you include them in the workflow. With an embedding model, search \
                 also goes by meaning, and their text is sent to your model server.",
            ),
            Some([]) => hint("No passage has any of these words."),
            Some(passages) => {
                view! { <ol aria-label="Passages">{Vec::from_iter(passages.iter().map(passage))}</ol> }.into_any()
            }
        });
        parts
    };
    view! {
        <div class="knowledge">
            <div class="run-summary">
                <span class="run-headline grow" role="status" aria-label="Knowledge status">{status}</span>
                <label class="row">
                    "Embedding model"
                    <input
                        list="embedding-models"
                        spellcheck="false"
                        placeholder="None: keywords only"
                        prop:value=move || model.get()
                        on:focus=list_models
                        on:change=move |event| knowledge.set_model(event_target_value(&event))
                    />
                </label>
                <datalist id="embedding-models">
                    {move || Vec::from_iter(models.get().into_iter().map(|name| view! { <option>{name}</option> }.into_any()))}
                </datalist>
                <input node_ref=chooser type="file" multiple hidden on:change=on_choose />
                <button type="button" class="button small primary" on:click=move |_| _ = chooser.get().map(|it| it.click())>
                    <Icon icon=icons::LuPlus />"Add files"
                </button>
            </div>
            <div class="knowledge-sources">{list}</div>
            <div class="knowledge-search stack" tabindex="0">
                <form class="row" on:submit=on_search>
                    <input class="grow" aria-label="Try a search" placeholder="Try a search" required bind:value=query />
                    <button type="submit" class="button">"Search"</button>
                </form>
                {choice}
                <For each=move || removals.get() key=|it| (it.source.key().to_owned(), it.successor.is_some()) let:removal>
                    {undo_offer(knowledge, removal)}
                </For>
                {results}
            </div>
        </div>
    }
}

fn source_row(knowledge: Knowledge, (source, is_included): (Source, bool)) -> AnyView {
    let (name, size) = (source.name().to_owned(), format!("{} kB", source.text().len().div_ceil(1000)));
    let toggled = source.clone();
    let toggle = move |event: ev::MouseEvent| {
        // The box follows the workflow, which may refuse the change.
        event.prevent_default();
        knowledge.include(toggled.clone(), !is_included);
    };
    // The second click of a double click would land on the next file.
    let remove = once(move || knowledge.remove(source.clone(), is_included));
    view! {
        <li class="row" aria-label=name.clone()>
            <strong class="truncate grow" title=name.clone()>{name.clone()}</strong>
            <span class="muted">{size}</span>
            <label class="row" title="Its text then travels in the workflow's files and links">
                <input type="checkbox" prop:checked=is_included on:click=toggle />
                "Include in workflow"
            </label>
            <IconButton icon=icons::LuTrash2 label=format!("Remove {name}") on_click=remove />
        </li>
    }
    .into_any()
}

fn undo_offer(knowledge: Knowledge, removal: Removal) -> AnyView {
    let name = removal.source.name();
    let (text, label) = match removal.successor {
        Some(_) => (format!("`{name}` has replaced the earlier file of that name."), format!("Undo replacing {name}")),
        None => (format!("Removed `{name}`."), format!("Undo removing {name}")),
    };
    view! {
        <Callout tone=Tone::Info>
            <div class="row">
                <span class="grow" role="status"><Prose text /></span>
                <button type="button" class="button small" aria-label=label on:click=once(move || knowledge.undo(removal.clone()))>"Undo"</button>
            </div>
        </Callout>
    }
    .into_any()
}

fn passage(passage: &Value) -> AnyView {
    let field = |name: &str| passage[name].as_str().unwrap_or_default().to_owned();
    view! {
        <li>
            <div class="row">
                <strong class="truncate">{field("source")}</strong>
                <span class="muted truncate grow">{field("place")}</span>
                <span class="tag" title="Score">{passage["score"].to_string()}</span>
            </div>
            <p>{field("text")}</p>
        </li>
    }
    .into_any()
}
