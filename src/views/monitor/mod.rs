//! The Runs screen: the server's runs, its inbox, and the parts of the view of one run.

mod actions;
mod errand;
mod facts;
mod inbox;
mod inspector;
mod list;
mod mending;
mod panel;
mod row;
mod screen;
mod words;

use leptos::{context::Provider, prelude::*};

pub use self::actions::RunActions;
pub use self::inspector::RunInspector;
pub use self::mending::WayToWorkflow;
pub use self::panel::{ServerRunDetails, ServerRunSummary};
pub use self::screen::{RunsLink, RunsScreen, back_link};
use crate::state::monitor::use_monitor;

/// Within it the editor, the stage, the runs and the panels are those of the server's run.
#[component]
pub fn InViewer(children: Children) -> impl IntoView {
    let viewer = use_monitor().viewer;
    let children = move || {
        provide_context(viewer.stage);
        provide_context(viewer.runs);
        provide_context(viewer.panels);
        children()
    };
    view! { <Provider value=viewer.editor>{children()}</Provider> }
}
