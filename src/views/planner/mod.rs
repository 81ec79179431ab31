//! From a task to a plan: the task box, the model's settings, and the record of what the model said.

mod dialog;
mod model_field;
mod panel;
mod preferences;
mod proposal;
mod server_fields;
mod status;
mod task_box;
mod task_notes;

pub use self::{panel::PlannerPanel, proposal::LearningDialogs, status::ModelStatus, task_box::TaskBox};
