//! Running the open workflow: the button, the dialog on the way, and the views of a run.

mod answer;
mod attention;
mod badge;
mod bench;
mod blanks;
mod button;
mod details;
mod dialog;
mod effects;
mod follow;
mod history;
mod items;
mod journal;
mod json_tree;
mod launch;
mod markdown;
mod panel;
mod pin;
mod question;
mod record;
mod result;
mod resume;
mod runs;
mod showing;
mod step_call;
mod supervisor;
mod table;
mod timeline;
mod transcript;
mod trial;
mod turns;
mod unfinished;
mod writes;

pub use self::{
    badge::{badge, headline},
    blanks::blanks,
    button::{RunButton, StepButtons},
    dialog::{Reviewed, check_fields, focus_first_field},
    effects::StoredState,
    json_tree::JsonTree,
    markdown::Markdown,
    panel::{RunPanel, headline_view},
    pin::PinnedOutput,
    question::NextQuestion,
    resume::ResumeOffer,
    runs::{Runs, use_runs},
    step_call::{StateTag, StepCall, callout},
    trial::{Inferred, TryDialog, TryTool},
    turns::{action, is_conversation, is_turn, output},
};

/// Sets up the state that this part keeps while the page is open.
pub fn provide() {
    leptos::prelude::provide_context(answer::SentAnswers::default());
    leptos::prelude::provide_context(runs::Runs::new(crate::editor::use_editor()));
}
