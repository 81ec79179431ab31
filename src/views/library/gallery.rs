//! The examples as cards: over an untouched canvas, and in a dialog.

use std::{collections::HashMap, sync::Arc};

use leptos::prelude::*;
use planwire_document::Document;
use planwire_graph::{graph::Graph, node::NodeKind, notes, scene::Scene};

use crate::state::library::{SaveState, Shown, examples, title, use_library};
use crate::ui::{Dialog, Icon, icons};

/// Makes way as soon as the user starts on a workflow of their own.
#[component]
pub fn Gallery() -> impl IntoView {
    let library = use_library();
    let is_untouched = move || {
        library.autosave.state.get() == SaveState::Untouched
            && library.editor.content.read().steps().is_empty()
            && !library.editor.workflow_id.read().is_empty()
    };
    view! {
        <Show when=is_untouched>
            <section class="gallery" aria-label="Examples">
                <div class="gallery-head">
                    <h2 class="section-title">"Or start from an example"</h2>
                    <button type="button" class="show-more" on:click=move |_| library.dialog.set(Some(Shown::Examples))>
                        "See all"
                    </button>
                </div>
                <Cards />
            </section>
        </Show>
    }
}

#[component]
pub fn GalleryDialog() -> impl IntoView {
    let library = use_library();
    view! {
        <Dialog title="Examples" wide=true on_close=move |()| library.dialog.set(None)>
            <p class="muted">"Each opens as a new workflow, yours to run and change."</p>
            <Cards />
        </Dialog>
    }
}

#[component]
fn Cards() -> impl IntoView {
    let library = use_library();
    let card = move |example: Document| {
        let (name, task) = (title(&example).to_owned(), example.task().unwrap_or_default().to_owned());
        let needs_server = examples::needs_mcp_server(&example);
        let (tone, icon, place) = match (examples::needs_model(&example), examples::needs_sample_api(&example)) {
            (true, _) if needs_server => ("tag", icons::LuTerminal, "Needs model + relay"),
            (true, true) => ("tag", icons::LuTerminal, "Needs model + serve"),
            (true, false) => ("tag", icons::LuSparkles, "Needs a model"),
            (false, true) => ("tag", icons::LuTerminal, "Needs planwire serve"),
            (false, false) => ("tag success", icons::LuGlobe, "Works on any host"),
        };
        let mut tooltip = format!("{task} {place}.");
        // Its notes say how to start the server.
        if needs_server {
            tooltip.extend(
                notes::all(&example).iter().flat_map(|note| ["\n\n", note["text"].as_str().unwrap_or_default()]),
            );
        }
        let miniature = miniature(&example);
        let open = move |_| {
            library.open_example(example.clone());
            library.dialog.set(None);
        };
        view! {
            <li>
                <button type="button" class="example" aria-label=name.clone() title=tooltip on:click=open>
                    {miniature}
                    <strong class="truncate">{name.clone()}</strong>
                    <span class="hint">{task.clone()}</span>
                    <span class=tone><Icon icon />{place}</span>
                </button>
            </li>
        }
    };
    view! { <ul class="examples">{examples::all().map(card).collect_view()}</ul> }
}

fn miniature(document: &Document) -> impl IntoView + use<> {
    let scene = Scene::new(Arc::new(Graph::build(document, &HashMap::new(), None)), document);
    let curves = scene.graph.wires.iter().map(|wire| scene.curve(wire)).chain(scene.trigger_lines().map(|line| line.2));
    let wires = curves.flat_map(|curve| curve.pieces()).map(|piece| {
        let [from, first, second, to] = piece.map(|at| format!("{} {}", at.x, at.y));
        format!("M{from}C{first} {second} {to}")
    });
    let nodes = scene.graph.nodes.values().zip(&scene.rects).map(|(node, rect)| {
        let class = match node.kind {
            NodeKind::Note => "is-note",
            kind if kind.is_call() => "is-call",
            _ => "is-end",
        };
        view! { <rect class=class x=rect.min.x y=rect.min.y width=rect.size().x height=rect.size().y rx="22" /> }
    });
    let bounds = scene.bounds().grown(12.0);
    let view_box = format!("{} {} {} {}", bounds.min.x, bounds.min.y, bounds.size().x, bounds.size().y);
    view! {
        <svg class="example-graph" viewBox=view_box aria-hidden="true">
            <path d={wires.collect::<String>()} />
            {nodes.collect_view()}
        </svg>
    }
}
