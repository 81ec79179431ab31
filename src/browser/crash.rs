//! Stops the page after a panic or a WebAssembly trap. `crash.js` shows the notice.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(module = "/src/browser/crash.js")]
extern "C" {
    /// After a crash the state in memory cannot be trusted, so nothing may be saved from it.
    #[wasm_bindgen(js_name = hasCrashed)]
    pub fn has_crashed() -> bool;

    #[wasm_bindgen(js_name = showNotice)]
    fn show_notice(cause: &str);

    #[wasm_bindgen(js_name = showNoticeOnTrap)]
    fn show_notice_on_trap();
}

pub fn show_notice_on_panic() {
    show_notice_on_trap();
    std::panic::set_hook(Box::new(|panic| {
        let cause = panic.to_string();
        leptos::logging::error!("{cause}");
        show_notice(&cause);
    }));
}
