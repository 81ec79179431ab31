//! Running the open workflow: the button, the dialog on the way, and the views of a run.

mod blanks;
mod button;
mod call;
mod cause;
mod details;
mod dialog;
mod follow;
mod foreign;
mod history;
mod items;
mod panel;
mod pin;
mod question;
mod repeats;
mod result;
mod resume;
mod step_actions;
mod step_call;
mod timeline;
mod trial;
mod writes;

pub use self::button::{RunButton, StepButtons};
pub use self::cause::StepInSight;
pub use self::details::Details;
pub use self::dialog::{ReviewList, Reviewed};
pub use self::panel::RunPanel;
pub use self::pin::PinnedOutput;
pub use self::question::{NextQuestion, Reply, question_view};
pub use self::resume::ResumeOffer;
pub use self::step_call::StepCall;
pub use self::trial::{Inferred, TryDialog, TryTool};
