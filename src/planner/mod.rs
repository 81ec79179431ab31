//! From a task to a plan: the task box, the model's settings, and the record of what the model said.

mod advice;
mod connection;
mod dialog;
mod draft;
mod learn;
mod model_field;
mod notes;
mod panel;
mod planning;
mod preferences;
mod proposal;
mod saved;
mod status;
mod task_box;

use leptos::prelude::*;

pub use self::{
    connection::Connection,
    learn::{Learning, LearningDialogs},
    panel::PlannerPanel,
    status::ModelStatus,
    task_box::TaskBox,
};
use crate::{browser::follow_model, editor::use_editor};

/// Runs need the model too, so this comes before the other parts.
pub fn provide_connection() {
    let connection = Connection::restore();
    provide_context(connection);
    let embedding_model = Signal::derive(move || connection.preferences.read().embedding_model.clone());
    follow_model(connection.settings, embedding_model);
}

/// Sets up the state that this part keeps while the page is open.
pub fn provide() {
    let planning = planning::Planning::new(use_editor(), expect_context());
    provide_context(planning);
    provide_context(Learning::new(planning));
}
