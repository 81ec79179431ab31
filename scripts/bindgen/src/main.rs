//! `wasm-bindgen`'s own library behind the options that Trunk passes.
//!
//! `cargo install wasm-bindgen-cli` also compiles a web server and TLS for its test runner, and shares no build with
//! this workspace. This builds sooner, even with the library optimised, which every edit's rebuild then gains from.

use std::{error::Error, path::PathBuf};

use clap::Parser;
use wasm_bindgen_cli_support::Bindgen;

#[derive(Parser)]
#[command(name = "wasm-bindgen", version = &*wasm_bindgen_shared::version().leak())]
struct Options {
    input: PathBuf,
    #[arg(long, value_parser = ["web"])]
    target: String,
    #[arg(long)]
    out_dir: PathBuf,
    #[arg(long)]
    out_name: String,
    #[arg(long)]
    no_typescript: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let mut bindgen = Bindgen::new();
    bindgen.input_path(options.input).out_name(&options.out_name).typescript(!options.no_typescript);
    // The program's default, and not the library's.
    bindgen.omit_default_module_path(false);
    Ok(bindgen.web(options.target == "web")?.generate(options.out_dir)?)
}
