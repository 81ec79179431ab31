//! The page's second WebAssembly module, which it fetches on first need.

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn call(function: &str, args: &str) -> Option<String> {
    let offers = [
        planwire_connect::sign_in::serve,
        planwire_formats::serve,
        planwire_import::serve,
        planwire_program::merge::serve,
        planwire_python_syntax::serve,
        planwire_python_eval::serve,
        planwire_run::serve,
        planwire_schedule::serve,
    ];
    offers.into_iter().find_map(|serve| serve(function, args))
}

fn main() {}
