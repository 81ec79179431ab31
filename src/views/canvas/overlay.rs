//! What is shown over the nodes: why a wire is broken, and the marks of the gesture under way.

use leptos::prelude::*;
use planwire_check::Severity;
use planwire_graph::geometry::{Point, Rect, point};

use super::node::{tone, translation};
use crate::state::use_stage;
use crate::ui::{Icon, Prose, icons};

#[component]
pub fn WireLabels() -> impl IntoView {
    let stage = use_stage();
    let editor = stage.editor;
    let reasons = Memo::new(move |_| {
        let (scene, marks, mounted, dragged) =
            (editor.scene.get(), stage.marks.get(), stage.mounted.get(), stage.dragged.get());
        let mut reasons: Vec<_> = marks
            .marked_wires()
            .filter_map(|(index, mark)| {
                let wire = scene.graph.wires.get(index).filter(|_| mark.severity == Severity::Error)?;
                let is_moving = [wire.from, Some(wire.to)].iter().flatten().any(|end| dragged.contains(&end.node));
                let key =
                    mounted.iter().find(|key| key.as_ref() == scene.graph.key(wire.to.node)).filter(|_| !is_moving)?;
                let curve = scene.curve(wire);
                let at = if wire.from.is_some() { curve.at(0.5) } else { curve.from };
                Some((index, at, wire.from.is_none(), key.clone(), mark.clone()))
            })
            .collect();
        reasons.sort_by_key(|(index, ..)| *index);
        reasons
    });
    let labels = move || {
        let labels = reasons.get().into_iter().map(|(_, at, is_loose, key, mark)| {
            view! {
                <button
                    type="button"
                    class=format!("wire-label tag {}", tone(mark.severity).class())
                    class:loose=is_loose
                    tabindex="-1"
                    title=mark.message.replace('`', "")
                    style:transform=translation(at)
                    on:click=move |_| editor.reveal(&key)
                >
                    {if is_loose { "no source".to_owned() } else { mark.code.replace(['-', '_'], " ") }}
                </button>
            }
        });
        labels.collect_view()
    };
    let remover = move || {
        let scene = editor.scene.get();
        let wire = scene.graph.wires.get(stage.selected_wire_index()?).filter(|_| !editor.is_read_only)?;
        Some(view! {
            <button
                type="button"
                class="wire-remove"
                title="Remove this wire"
                aria-label="Remove this wire"
                style:transform=translation(scene.curve(wire).at(0.5))
                on:click=move |_| stage.delete_selection()
            >
                <Icon icon=icons::LuX />
            </button>
        })
    };
    (labels, remover)
}

#[component]
pub fn GestureMarks() -> impl IntoView {
    let stage = use_stage();
    // A guide is one pixel, stretched or parked off the screen: adding or resizing an element costs a slow frame.
    let guide = move |index: usize| {
        let line = move || stage.drag.read().guides.get(index).map(|line| stage.camera.get().rect_to_screen(*line));
        let transform = move || {
            let line = line().unwrap_or(Rect::at(point(-2.0, -2.0), Point::default()));
            format!("{} scale({}, {})", translation(line.min), line.size().x.max(1.0), line.size().y.max(1.0))
        };
        view! { <div class="guide" data-shown=move || line().is_some() style:transform=transform /> }
    };
    let selection_box = move |rect: Rect| {
        let rect = stage.camera.get().rect_to_screen(rect);
        let [width, height] = [rect.size().x, rect.size().y].map(|length| format!("{}px", length.max(1.0)));
        view! { <div class="selection-box" style:transform=translation(rect.min) style:width=width style:height=height /> }
    };
    let refusal = move || {
        let tip = stage.wire_tip.get()?;
        let (text, at) = (tip.refusal?, stage.camera.get().to_screen(tip.at));
        let is_left = at.x > stage.size.get().x / 2.0;
        Some(
            view! { <p class="wire-refusal" class:left=is_left role="alert" style:transform=translation(at)><Prose text /></p> },
        )
    };
    view! {
        {move || stage.selection_box.get().map(selection_box)}
        {[0, 1].map(guide)}
        {refusal}
    }
}
