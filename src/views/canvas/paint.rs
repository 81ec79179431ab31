//! Painting wires and nodes on a 2D canvas, with less detail the smaller they are.

use planwire_builtin::Construct;
use planwire_check::Severity;
use planwire_graph::camera::Camera;
use planwire_graph::geometry::{Curve, Point, Rect, point};
use planwire_graph::node::{HEADER_HEIGHT, Node, NodeKind};
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use super::theme::Colours;
use crate::ui::StepState;

/// Past this many, wires are straight hairlines, which rasterise many times faster than stroked curves.
const MOST_CURVES: usize = 500;
/// The zoom from which a painted node is a card with an outline rather than a speck.
const CARD_ZOOM: f64 = 0.12;
/// The zoom from which the top of a frame has room for its label.
const LABEL_ZOOM: f64 = 0.34;
/// A title cut shorter than this says nothing.
const SHORTEST_TITLE: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Ink {
    Plain,
    Accent,
    Warning,
    Danger,
    Success,
}

impl Ink {
    /// Those that matter most are painted last.
    const ALL: [Self; 5] = [Self::Plain, Self::Success, Self::Warning, Self::Danger, Self::Accent];

    pub fn of_severity(severity: Severity) -> Self {
        if severity == Severity::Error { Self::Danger } else { Self::Warning }
    }

    pub fn of_state(state: StepState) -> Self {
        match state {
            StepState::Running => Self::Accent,
            StepState::Done | StepState::Handled | StepState::Added => Self::Success,
            StepState::Failed | StepState::Rejected | StepState::Removed => Self::Danger,
            StepState::Unknown | StepState::Asking | StepState::Partial | StepState::Stale | StepState::Changed => {
                Self::Warning
            }
            StepState::Waiting | StepState::Skipped | StepState::Pinned | StepState::Withheld | StepState::Part => {
                Self::Plain
            }
        }
    }

    /// Says what the colour says, for those who cannot see it.
    fn sign(self) -> &'static str {
        match self {
            Self::Danger => "✕ ",
            Self::Warning => "! ",
            Self::Success => "✓ ",
            Self::Plain | Self::Accent => "",
        }
    }
}

pub struct Stroke {
    pub curve: Curve,
    pub ink: Ink,
    pub is_order: bool,
}

pub struct Block<'a> {
    pub rect: Rect,
    pub node: &'a Node,
    pub ink: Ink,
}

pub struct Outline<'a> {
    pub rect: Rect,
    pub header: &'a Node,
    pub construct: Construct,
    pub is_selected: bool,
    /// What is being dragged would go into it.
    pub is_entered: bool,
}

pub struct Painter<'a> {
    context: CanvasRenderingContext2d,
    camera: Camera,
    pixel_ratio: f64,
    colours: &'a Colours,
}

impl<'a> Painter<'a> {
    /// Clears the canvas and gives it this size on the screen.
    pub fn new(canvas: &HtmlCanvasElement, size: Point, camera: Camera, colours: &'a Colours) -> Option<Self> {
        let pixel_ratio = leptos::prelude::window().device_pixel_ratio().min(2.0);
        let [width, height] = [size.x, size.y].map(|length| (length * pixel_ratio).round() as u32);
        if (canvas.width(), canvas.height()) != (width, height) {
            canvas.set_width(width);
            canvas.set_height(height);
        }
        let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
        context.set_transform(pixel_ratio, 0.0, 0.0, pixel_ratio, 0.0, 0.0).ok()?;
        context.clear_rect(0.0, 0.0, size.x + 1.0, size.y + 1.0);
        Some(Self { context, camera, pixel_ratio, colours })
    }

    fn colour<'s>(&'s self, ink: Ink, plain: &'s str) -> &'s str {
        match ink {
            Ink::Plain => plain,
            Ink::Accent => &self.colours.accent,
            Ink::Warning => &self.colours.warning,
            Ink::Danger => &self.colours.danger,
            Ink::Success => &self.colours.success,
        }
    }

    fn set_dash(&self, pattern: &[f64]) {
        self.context
            .set_line_dash(&pattern.iter().map(|length| js_sys::Number::from(*length)).collect::<js_sys::Array>())
            .ok();
    }

    pub fn frames(&self, outlines: &[Outline<'_>]) {
        let (context, zoom) = (&self.context, self.camera.zoom);
        for outline in outlines {
            let rect = self.camera.rect_to_screen(outline.rect);
            let (corner, size) = (point(rect.min.x.round() + 0.5, rect.min.y.round() + 0.5), rect.size());
            let is_marked = outline.is_selected || outline.is_entered;
            let colour = match outline.construct {
                _ if is_marked => &self.colours.accent,
                Construct::For => &self.colours.accent,
                _ => &self.colours.wire,
            };
            context.set_fill_style_str(colour);
            context.set_stroke_style_str(colour);
            context.set_line_width(if outline.is_entered { 2.0 } else { 1.0 });
            context.begin_path();
            context.round_rect_with_f64(corner.x, corner.y, size.x.round(), size.y.round(), 14.0 * zoom).ok();
            context.set_global_alpha(if outline.is_entered { 0.16 } else { 0.075 });
            context.fill();
            context.set_global_alpha(if is_marked { 1.0 } else { 0.45 });
            context.stroke();
            context.set_global_alpha(1.0);
            self.frame_label(outline, rect);
        }
    }

    /// It says what the frame does while its header can be read, and else stands in for the header's title.
    fn frame_label(&self, Outline { header, construct, is_entered, .. }: &Outline<'_>, rect: Rect) {
        let zoom = self.camera.zoom;
        let (text, middle) = match construct {
            _ if zoom < CARD_ZOOM => (header.title.as_str(), -6.0),
            _ if zoom < LABEL_ZOOM => return,
            _ if *is_entered => ("Move into this frame", 14.0 * zoom),
            Construct::For => ("For each", 14.0 * zoom),
            Construct::If => ("If", 14.0 * zoom),
            Construct::Else => ("Otherwise", 14.0 * zoom),
            Construct::Try => ("Try", 14.0 * zoom),
            _ => ("On failure", 14.0 * zoom),
        };
        let size = if zoom < CARD_ZOOM { 9.0 } else { (11.0 * zoom).round().max(7.0) };
        if text.chars().count() as f64 * size * 0.56 < rect.size().x {
            self.context.set_font(&format!("600 {size}px {}", self.colours.font));
            self.context.set_text_baseline("middle");
            self.context.set_fill_style_str(&self.colours.muted);
            self.context.fill_text(text, (rect.min.x + 16.0 * zoom).round(), (rect.min.y + middle).round() + 1.0).ok();
        }
    }

    pub fn wires(&self, strokes: &[Stroke]) {
        for ink in Ink::ALL {
            let inked = strokes.iter().filter(|stroke| stroke.ink == ink);
            if strokes.len() > MOST_CURVES {
                self.context.set_stroke_style_str(self.colour(ink, &self.colours.faint_wire));
                self.hairlines(inked);
            } else {
                self.context.set_stroke_style_str(self.colour(ink, &self.colours.wire));
                inked.for_each(|stroke| self.curve(stroke));
            }
        }
    }

    fn hairlines<'s>(&self, strokes: impl Iterator<Item = &'s Stroke>) {
        self.context.set_line_width(1.0 / self.pixel_ratio);
        self.context.begin_path();
        for Stroke { curve, .. } in strokes {
            let [from, to] = [curve.from, curve.to].map(|end| self.camera.to_screen(end));
            self.context.move_to(from.x, from.y);
            self.context.line_to(to.x, to.y);
        }
        self.context.stroke();
    }

    fn curve(&self, Stroke { curve, ink, is_order }: &Stroke) {
        let (context, from) = (&self.context, self.camera.to_screen(curve.from));
        let width = (self.camera.zoom * if *ink == Ink::Accent { 2.2 } else { 1.6 }).clamp(1.0, 3.0);
        let dash: &[f64] = match (is_order, ink) {
            (true, _) => &[2.0, 4.0],
            (_, Ink::Danger) => &[7.0, 4.0],
            _ => &[],
        };
        context.set_line_width(width);
        if !dash.is_empty() {
            self.set_dash(dash);
        }
        context.begin_path();
        context.move_to(from.x, from.y);
        for [_, first, second, to] in curve.pieces().map(|piece| piece.map(|at| self.camera.to_screen(at))) {
            context.bezier_curve_to(first.x, first.y, second.x, second.y, to.x, to.y);
        }
        context.stroke();
        if !dash.is_empty() {
            self.set_dash(&[]);
        }
    }

    pub fn nodes(&self, blocks: &[Block<'_>]) {
        if self.camera.zoom < CARD_ZOOM {
            return self.specks(blocks);
        }
        self.context.set_font(&format!("600 {}px {}", self.title_size(), self.colours.font));
        self.context.set_text_baseline("middle");
        blocks.iter().for_each(|block| self.card(block));
    }

    fn specks(&self, blocks: &[Block<'_>]) {
        for ink in Ink::ALL {
            self.context.set_fill_style_str(self.colour(ink, &self.colours.speck));
            for block in blocks.iter().filter(|block| block.ink == ink) {
                // Whole pixels need no anti-aliasing, and a speck that needs attention is made large enough to see.
                let grown = if matches!(ink, Ink::Danger | Ink::Accent) { 1.0 } else { 0.0 };
                let rect = self.camera.rect_to_screen(block.rect).grown(grown);
                let [width, height] = [rect.size().x, rect.size().y].map(|length| length.round().max(1.0));
                self.context.fill_rect(rect.min.x.round(), rect.min.y.round(), width, height);
            }
        }
    }

    fn title_size(&self) -> f64 {
        (self.camera.zoom * 32.0).round().clamp(9.0, 12.0)
    }

    fn card(&self, Block { rect, node, ink }: &Block<'_>) {
        let (rect, context, zoom) = (self.camera.rect_to_screen(*rect), &self.context, self.camera.zoom);
        let (corner, size) = (point(rect.min.x.round() + 0.5, rect.min.y.round() + 0.5), rect.size());
        context.begin_path();
        let radius = if node.kind.is_trigger() { size.y / 2.0 } else { 10.0 * zoom };
        context.round_rect_with_f64(corner.x, corner.y, size.x.round(), size.y.round(), radius).ok();
        context.set_fill_style_str(if node.kind == NodeKind::Note { &self.colours.note } else { &self.colours.node });
        context.fill();
        context.set_line_width(if *ink == Ink::Plain { 1.0 } else { 1.5 });
        context.set_stroke_style_str(self.colour(*ink, &self.colours.edge));
        context.stroke();

        let room = ((size.x - 6.0) / (self.title_size() * 0.56)) as usize;
        if room < SHORTEST_TITLE {
            return;
        }
        let mut title: String = ink.sign().chars().chain(node.title.chars()).take(room + 1).collect();
        if title.chars().count() > room {
            title = title.chars().take(room.saturating_sub(1)).chain(['…']).collect();
        }
        let header = (HEADER_HEIGHT * zoom).max(self.title_size() + 6.0).min(size.y);
        context.set_fill_style_str(&self.colours.text);
        context.fill_text(&title, corner.x + 4.0, corner.y + header / 2.0 + 1.0).ok();
        context.set_fill_style_str(&self.colours.faint_wire);
        // Bars stand in for the rows, where they are far enough apart to be told from one another.
        for socket in node.sockets().filter(|socket| !socket.is_order() && zoom >= 0.26) {
            let (at, length) = (corner + node.socket_offset(socket) * zoom, size.x * 0.28);
            let left = if socket.is_source() { at.x - 6.0 - length } else { at.x + 6.0 };
            context.fill_rect(left.round(), at.y.round(), length.round(), 2.0);
        }
    }
}
