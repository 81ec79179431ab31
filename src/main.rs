//! Planwire's page.

mod browser;
mod form;

mod shell;
mod state;
mod storage;
mod ui;
mod views;
mod vocabulary;

use crate::browser::show_notice_on_panic;

fn main() {
    show_notice_on_panic();
    browser::modules::install();
    if let Some(splash) = leptos::prelude::document().get_element_by_id("loading") {
        splash.remove();
    }
    leptos::mount::mount_to_body(shell::App);
}
