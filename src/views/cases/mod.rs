//! The workflow's test cases: the dock's Tests panel, the form for a case, and the dialog before they run.

mod consent;
mod form;
mod panel;
mod verdict;

pub use self::{consent::ConsentDialog, panel::TestsPanel};
