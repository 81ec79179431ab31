//! The page's second WebAssembly module, which it fetches on first need.

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn call(function: &str, args: &str) -> Option<String> {
    planwire_formats::serve(function, args).or_else(|| planwire_import::serve(function, args))
}

fn main() {}
