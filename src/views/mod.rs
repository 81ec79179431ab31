//! The parts of the screen. Each draws from `state` and calls its actions, and `shell` sets it in place.

pub mod canvas;
pub mod cases;
pub mod catalog;
pub mod chat;
mod code;
pub mod commands;
pub mod connections;
pub mod inspector;
pub mod knowledge;
pub mod library;
pub mod monitor;
pub mod palette;
pub mod planner;
pub mod problems;
pub mod publish;
pub mod run;
pub mod secrets;
pub mod server;
pub mod text;
pub mod unapplied;
