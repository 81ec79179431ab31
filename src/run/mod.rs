//! Running the open workflow: the button, the dialog on the way, and the views of a run.

mod answer;
mod button;
mod dialog;
mod items;
mod journal;
mod json_tree;
pub mod lock;
mod panel;
mod question;
mod record;
mod result;
mod resume;
mod runs;
mod step_call;
mod step_record;
mod supervisor;
mod table;
mod trial;

pub use button::RunButton;
pub use dialog::{Reviewed, check_fields};
pub use panel::RunPanel;
pub use runs::use_runs;
pub use step_call::StepCall;
pub use trial::{Inferred, TryDialog, TryTool};

/// Sets up the state that this part keeps while the page is open.
pub fn provide() {
    leptos::prelude::provide_context(runs::Runs::new(crate::editor::use_editor()));
}
