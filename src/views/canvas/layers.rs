//! The two painted layers. The still one holds all that is at rest, and is moved rather than repainted while panning.
//! The live one holds only what a gesture moves, so a frame of a drag costs the same in any size of workflow.

use std::collections::{BTreeMap, HashSet};

use leptos::{html, prelude::*};
use planwire_graph::geometry::{Curve, Point, Rect, point};
use planwire_graph::graph::{End, Link};
use planwire_graph::scene::Scene;

use super::node::{badge_of, translation};
use super::paint::{Block, Ink, Outline, Painter, Stroke};
use super::theme::use_colours;
use crate::state::{Stage, use_stage};

/// Which part of the scene a layer paints.
struct Part<'a> {
    scene: &'a Scene,
    area: Rect,
    dragged: &'a HashSet<usize>,
    /// How far the dragged nodes have moved; `None` for the part that is at rest.
    drag: Option<Point>,
}

impl<'a> Part<'a> {
    fn shift(&self, node: usize) -> Point {
        self.drag.filter(|_| self.dragged.contains(&node)).unwrap_or_default()
    }

    fn strokes(&self, stage: Stage, candidates: impl Iterator<Item = usize>, selected: &HashSet<usize>) -> Vec<Stroke> {
        let (marks, selected_wire, wiring) = (stage.marks.get(), stage.selected_wire_index(), stage.wiring.get());
        let lifted = wiring.as_ref().and_then(|wiring| wiring.lifted.as_ref());
        let stroke = |index: usize| {
            let wire = self.scene.graph.wires.get(index).filter(|wire| Some(*wire) != lifted)?;
            let (from, to) = (wire.from.unwrap_or(wire.to).node, wire.to.node);
            let is_of_note = || selected_wire == Some(index) || marks.of_wire(index).is_some();
            if !self.scene.graph.is_drawn(wire, |node| selected.contains(&node)) && !is_of_note() {
                return None;
            }
            let resting = self.scene.curve(wire);
            let curve = Curve::new(resting.from + self.shift(from), resting.to + self.shift(to)).along(resting.lane);
            let ink = match marks.of_wire(index) {
                _ if selected_wire == Some(index) => Ink::Accent,
                Some(mark) => Ink::of_severity(mark.severity),
                None if selected.contains(&from) || selected.contains(&to) => Ink::Accent,
                None => Ink::Plain,
            };
            curve.bounds().touches(self.area).then_some(Stroke {
                curve,
                ink,
                is_order: matches!(wire.link, Link::Order { .. }),
            })
        };
        candidates.filter_map(stroke).chain(self.trigger_lines(selected)).collect()
    }

    /// Those that move with a drag are on the live layer, and the others on the still one.
    fn trigger_lines(&self, selected: &HashSet<usize>) -> impl Iterator<Item = Stroke> {
        self.scene.trigger_lines().filter_map(move |(trigger, input, resting)| {
            let is_moving = self.dragged.contains(&trigger) || self.dragged.contains(&input);
            let curve = Curve::new(resting.from + self.shift(trigger), resting.to + self.shift(input));
            let ink = if selected.contains(&trigger) { Ink::Accent } else { Ink::Plain };
            let is_ours = is_moving == self.drag.is_some() && curve.bounds().touches(self.area);
            is_ours.then_some(Stroke { curve, ink, is_order: false })
        })
    }

    fn outlines<'r>(
        &self,
        frames: impl Iterator<Item = (&'r usize, &'r Rect)>,
        selected: &HashSet<usize>,
        entered: Option<usize>,
    ) -> Vec<Outline<'a>> {
        let graph = &self.scene.graph;
        let outline = |(frame, rect): (&usize, &Rect)| {
            let (header, construct) = (graph.node(*frame)?, graph.construct(*frame)?);
            let (is_selected, is_entered) = (selected.contains(frame), entered == Some(*frame));
            Some(Outline { rect: *rect, header, construct, is_selected, is_entered })
        };
        frames.filter(|(_, rect)| rect.touches(self.area)).filter_map(outline).collect()
    }

    /// The nodes, unless they are DOM.
    fn blocks(
        &self,
        stage: Stage,
        candidates: impl Iterator<Item = usize>,
        selected: &HashSet<usize>,
    ) -> Vec<Block<'a>> {
        if stage.mounted.with(|mounted| !mounted.is_empty()) {
            return Vec::new();
        }
        let (marks, badges, graph) = (stage.marks.get(), stage.editor.shown_badges.read(), &self.scene.graph);
        let block = |index: usize| {
            let rect =
                Some(self.scene.rects.get(index)?.moved(self.shift(index))).filter(|rect| rect.touches(self.area))?;
            let ink = match (marks.of_node(index).first(), badge_of(&badges, graph, index)) {
                _ if selected.contains(&index) => Ink::Accent,
                (Some(mark), None) => Ink::of_severity(mark.severity),
                (_, badge) => badge.map_or(Ink::Plain, |badge| Ink::of_state(badge.state)),
            };
            Some(Block { rect, node: graph.node(index)?, ink })
        };
        candidates.filter_map(block).collect()
    }
}

/// Keeps the live layer little larger than what it shows, since each frame copies all its pixels. Says if it changed.
fn grow_to_hold(area: &mut Rect, needed: Rect, screen: Point) -> bool {
    const LINE_ROOM: f64 = 4.0;
    const SLACK: f64 = 96.0;
    let on_screen = |rect: Rect| {
        let [min, max] =
            [rect.min, rect.max].map(|at| point(at.x.clamp(0.0, screen.x).round(), at.y.clamp(0.0, screen.y).round()));
        Rect { min, max }
    };
    let is_too_small = !area.covers(on_screen(needed.grown(LINE_ROOM)));
    if is_too_small {
        *area = on_screen(needed.grown(SLACK));
    }
    is_too_small
}

#[component]
pub fn Layers() -> impl IntoView {
    let stage = use_stage();
    let (editor, colours) = (stage.editor, use_colours());
    let (still, live) = (NodeRef::<html::Canvas>::new(), NodeRef::<html::Canvas>::new());
    let selected = Memo::new(move |_| editor.scene.get().indices(editor.selection.read().iter()).into_iter().collect());
    let moving_wires = Memo::new(move |_| {
        let (graph, dragged) = (editor.graph.get(), stage.dragged.get());
        let is_dragged = |end: Option<End>| end.is_some_and(|end| dragged.contains(&end.node));
        let moves = |wire: &usize| is_dragged(graph.wires[*wire].from) || is_dragged(Some(graph.wires[*wire].to));
        if dragged.is_empty() { HashSet::new() } else { (0..graph.wires.len()).filter(moves).collect() }
    });
    let is_live = Memo::new(move |_| !stage.dragged.read().is_empty() || stage.wiring.read().is_some());

    let live_area = RwSignal::new(Rect::default());

    let paint_still = move || {
        let (scene, frame, dragged, colours) =
            (editor.scene.get(), stage.frame.get(), stage.dragged.get(), colours.get());
        let (moving, selected) = (moving_wires.get(), selected.get());
        let canvas = still.get().filter(|_| stage.size.get_untracked().x > 0.0)?;
        let painter = Painter::new(&canvas, frame.size, frame.camera, &colours)?;
        let part = Part { scene: &scene, area: frame.area(), dragged: &dragged, drag: None };
        let (stretched, entered) = (scene.dragged_frames(&dragged, Point::default()), stage.entered_frame.get());
        // A step that is about to leave its frame does not stretch it.
        let resting = scene.frames().iter().filter(|(frame, _)| match entered {
            Some(_) => !dragged.contains(frame),
            None => !stretched.contains_key(frame),
        });
        painter.frames(&part.outlines(resting, &selected, entered));
        painter.wires(&part.strokes(
            stage,
            (0..scene.graph.wires.len()).filter(|wire| !moving.contains(wire)),
            &selected,
        ));
        painter.nodes(&part.blocks(stage, (0..scene.rects.len()).filter(|node| !dragged.contains(node)), &selected));
        Some(())
    };
    let paint_live = move || {
        let canvas = live.get().filter(|_| is_live.get())?;
        let (scene, camera, size, dragged) =
            (editor.scene.get(), stage.camera.get(), stage.size.get(), stage.dragged.get());
        let colours = colours.get();
        let part =
            Part { scene: &scene, area: camera.view(size), dragged: &dragged, drag: Some(stage.drag.read().offset) };
        let mut strokes = part.strokes(stage, moving_wires.get().into_iter(), &dragged);
        strokes.extend(stage.wiring.get().zip(stage.wire_tip.get()).map(|(wiring, tip)| {
            let (fixed, socket) = (scene.end_point(wiring.anchor), wiring.anchor.socket);
            let curve = if socket.is_source() { Curve::new(fixed, tip.at) } else { Curve::new(tip.at, fixed) };
            Stroke {
                curve,
                ink: if tip.refusal.is_some() { Ink::Danger } else { Ink::Accent },
                is_order: socket.is_order(),
            }
        }));
        let blocks = part.blocks(stage, dragged.iter().copied(), &dragged);
        let mut frames: BTreeMap<usize, Rect> = scene.dragged_frames(&dragged, part.drag.unwrap_or_default());
        frames.retain(|frame, _| dragged.contains(frame) || stage.entered_frame.read().is_none());
        let outlines = part.outlines(frames.iter(), &dragged, None);
        let drawn = strokes.iter().map(|stroke| stroke.curve.bounds()).chain(blocks.iter().map(|block| block.rect));
        let drawn = drawn.chain(outlines.iter().map(|outline| outline.rect));
        let needed = camera.rect_to_screen(Rect::around(drawn).unwrap_or_default());
        live_area.maybe_update(|area| grow_to_hold(area, needed, size));
        let area = live_area.get_untracked();
        let painter = Painter::new(&canvas, area.size(), camera.panned(area.min * -1.0), &colours)?;
        painter.frames(&outlines);
        painter.wires(&strokes);
        painter.nodes(&blocks);
        Some(())
    };
    Effect::new(move || _ = paint_still());
    Effect::new(move || _ = paint_live());

    let transform = move || {
        let (camera, frame) = (stage.camera.get(), stage.frame.get());
        let corner = camera.to_screen(frame.area().min);
        format!("translate({}px, {}px) scale({})", corner.x.round(), corner.y.round(), camera.zoom / frame.camera.zoom)
    };
    view! {
        <canvas
            node_ref=still
            class="layer still"
            aria-hidden="true"
            style:width=move || format!("{}px", stage.frame.get().size.x)
            style:height=move || format!("{}px", stage.frame.get().size.y)
            style:transform=transform
        />
        <canvas
            node_ref=live
            class="layer live"
            aria-hidden="true"
            hidden=move || !is_live.get()
            style:width=move || format!("{}px", live_area.get().size().x)
            style:height=move || format!("{}px", live_area.get().size().y)
            style:transform=move || translation(live_area.get().min)
        />
    }
}
