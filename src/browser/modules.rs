//! Gives `planwire-on-demand` the page's other WebAssembly modules. `modules.js` fetches and calls them.

use planwire_on_demand::{Loader, Unavailable};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

#[wasm_bindgen(module = "/src/browser/modules.js")]
extern "C" {
    #[wasm_bindgen(js_name = isReady)]
    fn is_ready() -> bool;

    #[wasm_bindgen(catch, js_name = fetchModule)]
    async fn fetch_module() -> Result<(), JsValue>;

    #[wasm_bindgen(catch, js_name = callModule)]
    fn call_module(name: &str, args: &str) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(catch, js_name = callInWorker)]
    async fn call_in_worker(name: &str, args: String) -> Result<JsValue, JsValue>;
}

pub fn install() {
    planwire_on_demand::install(Loader {
        is_ready,
        fetch: || Box::pin(async { fetch_module().await.map_err(|_| Unavailable::Unfetched) }),
        call: |function, args| call_module(function, args).map_err(|thrown| unavailable(function, &thrown)),
        call_in_worker: |function, args| {
            Box::pin(async move {
                let reply = call_in_worker(function, args).await;
                reply.map(|reply| reply.as_string()).map_err(|thrown| unavailable(function, &thrown))
            })
        },
    });
}

fn unavailable(function: &'static str, thrown: &JsValue) -> Unavailable {
    let field = |name: &str| js_sys::Reflect::get(thrown, &name.into()).unwrap_or_default();
    match field("crash").as_string() {
        Some(cause) => Unavailable::Crashed { function, cause },
        None if field("isLate").is_truthy() => Unavailable::TooSlow,
        None => Unavailable::Unfetched,
    }
}
