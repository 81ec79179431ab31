//! The dock's Chat panel: the sessions, the transcript of one, and the box for the next message.

use leptos::{html, prelude::*, task::spawn_local};
use planwire_document::chat::chat_field;
use planwire_graph::new_input;
use planwire_value::Path;

use super::{bar::SessionBar, composer::Composer, turn::TurnView};
use crate::state::runs::{blanks, use_runs};
use crate::state::use_editor;
use crate::ui::{Empty, Prose, icons};
use crate::views::run::NextQuestion;

const NEEDS: &str = "To chat, a workflow needs a text input named `message`, or exactly one required text input. \
    Wire it to an agent or an `llm` step. The result's `reply`, `answer` or `text` is shown as the reply. \
    The Support desk, under Examples, is made this way.";

#[component]
pub fn ChatPanel() -> impl IntoView {
    let (editor, chats) = (use_editor(), use_runs().chats);
    let field = Memo::new(move |_| chat_field(&editor.content.read()));
    // Until its sessions are read, a message would start a new one.
    let loaded = RwSignal::new(None);
    Effect::new(move || {
        let id = editor.workflow_id.get();
        spawn_local(async move {
            chats.load(&id).await;
            if *editor.workflow_id.read_untracked() == id {
                loaded.try_set(Some(id));
            }
        });
    });
    let has_chat = Memo::new(move |_| {
        let is_loaded = loaded.read().as_ref() == Some(&*editor.workflow_id.read());
        is_loaded.then(|| field.read().is_some() || chats.with_current(|_| ()).is_some())
    });
    let footer = move || match field.get() {
        Some(field) => view! { <Composer field /> }.into_any(),
        None => view! { <p class="chat-composer muted"><span><Prose text=NEEDS /></span></p> }.into_any(),
    };
    move || {
        Some(match has_chat.get()? {
            true => view! { <div class="chat"><SessionBar /><Transcript />{footer}</div> }.into_any(),
            false => view! {
                <Empty icon=icons::LuMessageSquare title="This workflow cannot chat yet">
                    <div class="stack"><WireMessage /><p><Prose text=NEEDS /></p></div>
                </Empty>
            }
            .into_any(),
        })
    }
}

/// Offers the missing input to the first agent or model step that has nothing to answer yet.
#[component]
fn WireMessage() -> impl IntoView {
    let editor = use_editor();
    move || {
        let (document, found) = (editor.content.get(), editor.diagnostics.get());
        let (key, name) = blanks(&found).find_map(|(key, at)| {
            let name = ["message", "prompt"].into_iter().find(|name| at == Path::key(name))?;
            document.uses_model(document.step(key)?).then(|| (key.clone(), name))
        })?;
        let label = format!("Send messages to {key}");
        let wire = move |_| _ = editor.apply(new_input(&editor.document_untracked(), key.clone(), Path::arg(name)));
        Some(view! { <p><button type="button" class="button primary" on:click=wire>{label}</button></p> })
    }
}

#[component]
fn Transcript() -> impl IntoView {
    let runs = use_runs();
    let ids = Memo::new(move |_| {
        let ids = runs.chats.with_current(|session| Vec::from_iter(session.turns.iter().map(|turn| turn.id.clone())));
        ids.unwrap_or_default()
    });
    // The log is laid out from its end, where the browser keeps it as it grows, unless the user has scrolled up.
    let log = NodeRef::<html::Div>::new();
    Effect::new(move || {
        _ = (ids.track(), runs.next_question());
        if let Some(log) = log.get() {
            log.set_scroll_top(0);
        }
    });
    let hint = move || {
        ids.read().is_empty().then(|| {
            view! {
                <Empty icon=icons::LuMessageSquare title="No messages yet">
                    "Each message runs the workflow. Its agents remember the earlier messages of this session."
                </Empty>
            }
        })
    };
    // The question stands below the log, so that no scrolling takes its buttons out of view.
    let is_live = move || runs.running_message().is_some_and(|running| ids.read().contains(&running));
    view! {
        <div node_ref=log class="chat-log" role="log" aria-label="Messages" tabindex="0"
            aria-busy=move || (runs.is_running() && runs.next_question().is_none()).to_string()>
            <div class="chat-turns">
                {hint}
                <For each=move || ids.get() key=String::clone children=|id| view! { <TurnView id /> } />
            </div>
        </div>
        <Show when=is_live><NextQuestion /></Show>
    }
}
