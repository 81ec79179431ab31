//! The agents that an agent may hand the conversation to, and the ways from one to the next.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_document::Tool;
use planwire_value::Path;

use super::{Edited, settings};
use crate::form::plain;
use crate::state::{Choice, Editor, Picking, stage::new_agent};
use crate::ui::{Icon, IconButton, icons};

fn opener(editor: Editor, name: String, text: String) -> AnyView {
    let label = format!("Edit the agent {name}");
    view! {
        <button type="button" class="button" aria-label=label on:click=move |_| editor.edit_agent(&name)>
            <Icon icon=icons::LuBot />
            <span class="truncate">{text}</span>
        </button>
    }
    .into_any()
}

/// For the inspector of a step: a button for the agent that it calls, and one for each that it may end up with.
pub fn team(editor: Editor, agent: Memo<Option<Arc<Tool>>>) -> AnyView {
    let team = Memo::new(move |_| {
        let (document, agent) = (editor.content.read(), agent.get());
        Vec::from_iter(agent.iter().flat_map(|agent| document.team_of(agent)).map(|tool| tool.name().to_owned()))
    });
    let button = move |name: String| opener(editor, name.clone(), format!("Edit {name}"));
    view! { <div class="order-chips agent-team"><For each=move || team.get() key=String::clone children=button /></div> }.into_any()
}

pub fn targets(agent: Edited) -> AnyView {
    let editor = agent.editor;
    let listed = Memo::new(move |_| Vec::from_iter(agent.list("handoff").iter().map(plain).enumerate()));
    let has_targets = Memo::new(move |_| !listed.read().is_empty());
    let chip = move |(index, name): (usize, String)| {
        let label = format!("Stop handing off to {name}");
        let target = match editor.document_untracked().declared_tool(&name).is_some_and(|tool| tool.is_agent()) {
            true => opener(editor, name.clone(), name),
            false => view! { <span class="tag danger">{name}" is no agent"</span> }.into_any(),
        };
        view! { <li class="order-chip">{target}<IconButton icon=icons::LuX label on_click=move |_| agent.remove("handoff", index) /></li> }
    };
    let pick = move |_| {
        let (document, listed, own) = (editor.document_untracked(), listed.get_untracked(), agent.name.get_untracked());
        let is_new = |name: &str| name != own && listed.iter().all(|(_, target)| target != name);
        let others = document.tools().iter().filter(|tool| tool.is_agent() && is_new(tool.name())).map(|tool| {
            let name = tool.name().to_owned();
            Choice::new(icons::LuBot, tool.name(), tool.description(), move || agent.append("handoff", &name, None))
        });
        let new = Choice::new(icons::LuPlus, "New agent", "", move || {
            let (declaring, name) = new_agent(&editor.document_untracked());
            agent.append("handoff", &name, Some(declaring));
            editor.edit_agent(&name);
        });
        agent.picking.set(Some(Picking::new("Hand off to", "There is no such agent.", others.chain([new]))));
    };
    view! {
        <section class="field" aria-label="Hands off to">
            <span class="field-label">"Hands off to"</span>
            <p class="hint">"Agents that it may pass the conversation to. It chooses by their descriptions."</p>
            <ul class="order-chips agent-targets">
                <For each=move || listed.get() key=Clone::clone children=chip />
                <li>
                    <button type="button" class="button small quiet" on:click=pick><Icon icon=icons::LuPlus />"Add an agent"</button>
                </li>
            </ul>
        </section>
        {move || has_targets.get().then(|| settings::form(agent, vec![Path::key("max_handoffs")]))}
    }
    .into_any()
}
