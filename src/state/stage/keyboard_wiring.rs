//! Wiring with no pointer: pick a port of the selected node, then pick where its wire goes.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_graph::geometry::point;
use planwire_graph::graph::{End, Graph, Link};
use planwire_graph::layout::COLUMN_GAP;
use planwire_graph::node::{Place, Socket};
use planwire_graph::wiring::Wiring;

use super::{Stage, actions::TYPICAL_NODE};
use crate::state::{Choice, Picking};
use crate::vocabulary::{Tone, icons};

fn socket_name(graph: &Graph, end: End) -> String {
    match graph.port(end).map(|port| (&port.place, &port.name)) {
        Some((Place::Argument(at), _)) => at.label(),
        Some((Place::Result(_, path), _)) if path.0.len() > 1 => path.to_string(),
        Some((_, name)) => name.clone(),
        None if end.socket == Socket::OrderIn => "wait for".to_owned(),
        None => "then".to_owned(),
    }
}

fn socket_choice(graph: &Graph, end: End, title: String, act: impl Fn() + Send + Sync + 'static) -> Choice {
    let (icon, side) = if end.socket.is_source() {
        (icons::LuArrowRightFromLine, "gives")
    } else {
        (icons::LuArrowRightToLine, "takes")
    };
    let type_label = graph.port(end).map(|port| if port.type_label.is_empty() { "any" } else { &port.type_label });
    Choice::new(icon, title, type_label.map_or("order only".to_owned(), |label| format!("{side} {label}")), act)
}

impl Stage {
    pub fn wire_by_keyboard(self) {
        let scene = self.editor.scene.get_untracked();
        let graph = &scene.graph;
        let Some(node) = scene.indices(self.editor.selection.read_untracked().last()).pop() else {
            return self.editor.notices.show(Tone::Info, "Select a step first: click it, or press `]`.");
        };
        if graph.nodes[node].kind.is_trigger() {
            return self.editor.notices.show(Tone::Info, "A trigger's event is the run's input. Wire the Input node.");
        }
        let ports = graph.nodes[node].sockets().map(|socket| {
            let end = End { node, socket };
            socket_choice(graph, end, socket_name(graph, end), move || self.pick_other_end(end))
        });
        let folded = graph.nodes[node].sockets().filter_map(|socket| {
            let end = End { node, socket };
            let port = graph.port(end).filter(|port| port.unfolded == Some(false))?;
            let (key, place) = (graph.key(node).to_owned(), port.place.clone());
            Some(Choice::new(
                icons::LuChevronRight,
                format!("Unfold {}", socket_name(graph, end)),
                "to wire what is inside",
                move || {
                    self.unfold_port(&key, place.clone(), true);
                    self.wire_by_keyboard();
                },
            ))
        });
        let cuts = graph.wires.iter().filter(|wire| wire.to.node == node).map(|wire| {
            let source = match &wire.link {
                Link::Data { from, .. } => from.to_string(),
                Link::Order { after } => after.clone(),
            };
            let (title, edit) = (format!("Unplug {}", socket_name(graph, wire.to)), graph.cut(wire));
            Choice::new(icons::LuUnplug, title, format!("from {source}"), move || {
                self.editor.apply(edit.clone());
                self.announce("Wire removed");
            })
        });
        let title = format!("Wire a port of {}", graph.nodes[node].title);
        self.picking.set(Some(Picking::new(title, "No port matches.", ports.chain(folded).chain(cuts))));
    }

    fn pick_other_end(self, anchor: End) {
        let scene = self.editor.scene.get_untracked();
        let graph = &scene.graph;
        let wiring = Arc::new(Wiring::from(graph.clone(), self.editor.document_untracked(), anchor));
        let ends = graph
            .nodes
            .values()
            .enumerate()
            .flat_map(|(node, shape)| shape.sockets().map(move |socket| End { node, socket }));
        let existing = ends.filter(|end| wiring.faces(*end) && wiring.fit(*end).is_ok()).map(|end| {
            let (title, wiring) =
                (format!("{} · {}", graph.nodes[end.node].title, socket_name(graph, end)), wiring.clone());
            socket_choice(graph, end, title.clone(), move || {
                self.editor.apply(wiring.joining(end));
                self.announce(format!("Wired to {title}"));
            })
        });
        let beside = point(if anchor.socket.is_source() { COLUMN_GAP } else { -COLUMN_GAP }, 0.0);
        let grip = wiring.grip();
        let corner = scene.free_place(scene.end_point(anchor) + beside - grip, TYPICAL_NODE);
        let choices = existing.chain(self.new_step_choices(&wiring, corner + grip));
        self.picking.set(Some(Picking::new(
            format!("Wire {} to", wiring.describe()),
            "Nothing fits this type.",
            choices,
        )));
    }
}
