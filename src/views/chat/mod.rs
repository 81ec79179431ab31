//! Chatting with a workflow: each message is a run, and a session carries the memory from one to the next.

mod bar;
mod composer;
mod panel;
mod turn;

pub use self::panel::ChatPanel;
