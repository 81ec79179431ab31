//! Running the open workflow: the button, the dialog on the way, and the views of a run.

mod blanks;
mod button;
mod call;
mod details;
mod dialog;
mod follow;
mod history;
mod items;
mod panel;
mod pin;
mod question;
mod result;
mod resume;
mod step_call;
mod timeline;
mod trial;
mod writes;

pub use self::{
    button::{RunButton, StepButtons},
    dialog::Reviewed,
    panel::RunPanel,
    pin::PinnedOutput,
    question::NextQuestion,
    resume::ResumeOffer,
    step_call::StepCall,
    trial::{Inferred, TryDialog, TryTool},
};
