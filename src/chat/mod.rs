//! Chatting with a workflow: each message is a run, and a session carries the memory from one to the next.

mod activity;
mod bar;
mod chats;
mod composer;
mod panel;
mod reply;
mod session;
mod turn;

pub use self::{chats::Chats, panel::ChatPanel, session::Message};
