//! The workflow's test cases: the dock's Tests panel, the form for a case, and running them.

mod consent;
mod form;
mod panel;
mod suite;
mod verdict;

pub use self::{
    consent::{Consent, ConsentDialog},
    panel::TestsPanel,
};

/// Sets up the state that this part keeps while the page is open.
pub fn provide() {
    leptos::prelude::provide_context(suite::Suite::new());
}
