//! Gives the engine the page's second WebAssembly module. `formats.js` fetches it.

use planwire_engine::formats::{self, Module};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

const UNFETCHED: &str = "The part of Planwire that handles YAML, dates, HTML and Markdown could not be downloaded. \
                         Check your connection, and try again.";

#[wasm_bindgen(module = "/src/formats.js")]
extern "C" {
    #[wasm_bindgen(js_name = isReady)]
    fn is_ready() -> bool;

    #[wasm_bindgen(catch, js_name = fetchModule)]
    async fn fetch_module() -> Result<(), JsValue>;

    #[wasm_bindgen(catch, js_name = callModule)]
    fn call_module(name: &str, args: &str) -> Result<String, JsValue>;
}

pub fn install() {
    formats::install(Module {
        is_ready,
        fetch: || Box::pin(async { fetch_module().await.map_err(|_| UNFETCHED.to_owned()) }),
        call: |name, args| call_module(name, args).map_err(|fault| fault.as_string().unwrap_or_default()),
    });
}
