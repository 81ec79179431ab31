//! Planwire's page.

mod appearance;
mod browser;
mod canvas;
mod cases;
mod catalog;
mod chat;
mod commands;
mod editor;
mod files;
mod form;
mod formats;
mod inspector;
mod knowledge;
mod mcp;
mod palette;
mod planner;
mod problems;
mod run;
mod secrets;
mod shell;
mod storage;
mod text;
mod ui;
mod vocabulary;

use crate::browser::show_notice_on_panic;

fn main() {
    show_notice_on_panic();
    formats::install();
    if let Some(splash) = leptos::prelude::document().get_element_by_id("loading") {
        splash.remove();
    }
    leptos::mount::mount_to_body(shell::App);
}
