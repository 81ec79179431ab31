//! Keeps a failure's cause in view: in the Run panel's first line, whenever the details below do not show it.

use leptos::{ev, html, prelude::*};
use leptos_use_event_listener::use_event_listener;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::state::use_runs;
use crate::ui::Prose;

/// A step's heading stands above its cause, so the details can scroll this far before that begins to go.
const HEADING_HEIGHT: i32 = 40;

/// The step whose details are on show, from their top.
#[derive(Clone, Copy, Default)]
pub struct StepInSight(RwSignal<Option<String>>);

impl StepInSight {
    /// `step` is the one in `pane`, if any. Its row is kept in view too.
    pub fn follow(self, pane: NodeRef<html::Div>, step: Memo<Option<String>>) {
        let is_scrolled = RwSignal::new(false);
        _ = use_event_listener(pane, ev::scroll, move |event| {
            is_scrolled.set(event_target::<web_sys::Element>(&event).scroll_top() > HEADING_HEIGHT);
        });
        Effect::new(move || self.0.set(step.get().filter(|_| !is_scrolled.get())));
        Effect::new(move || {
            if step.get().is_some() {
                request_animation_frame(show_current_row);
            }
        });
    }
}

fn show_current_row() {
    if let Ok(Some(row)) = document().query_selector(".run-steps [aria-current=true]") {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        row.scroll_into_view_with_scroll_into_view_options(&options);
    }
}

#[component]
pub fn CauseLine(in_sight: StepInSight) -> impl IntoView {
    let runs = use_runs();
    let text = Memo::new(move |_| {
        let cause = runs.cause()?;
        if cause.has_ended_run {
            return (in_sight.0.read().as_ref() != Some(&cause.step)).then_some(cause.message);
        }
        // The headline names no step, and the step's details may have the cause folded in one of its items.
        runs.with_record(|record| format!("`{}`: {}", record.legend.title(&cause.step), cause.message))
    });
    move || {
        text.get()
            .map(|text| view! { <p class="run-cause" title=text.replace('`', "")><Prose text=text.clone() /></p> })
    }
}
