//! Functions on large libraries, called by name with JSON.

use std::error::Error;

use planwire_builtin::{Errand, Local, Objection, Work};
pub use planwire_on_demand::is_ready;
use planwire_value::limits::{MAX_BYTES, MAX_DEPTH};
use serde_json::{Value, json};

#[deprecated = "use `planwire_on_demand::fetch`"]
pub async fn fetch() -> Result<(), String> {
    planwire_on_demand::fetch().await.map_err(|error| error.to_string())
}

#[deprecated = "use the functions of `planwire_formats` and `planwire_builtin`"]
pub fn call(function: &str, args: &Value) -> Result<Value, String> {
    by_name(function, args).map_err(|error| error.to_string())
}

fn by_name(function: &str, args: &Value) -> Result<Value, Box<dyn Error>> {
    let text = args.as_str().or(args["text"].as_str()).unwrap_or_default();
    let checked = |argument: &str| {
        let objections = planwire_builtin::named("now").map(|now| (now.objections)(&json!({argument: text})));
        match objections.unwrap_or_default().pop() {
            Some(Objection::Refused { cause, .. }) => Err(cause),
            _ => Ok(Value::Null),
        }
    };
    Ok(match (function, planwire_builtin::named(function).map(|entry| entry.work)) {
        ("html_to_text", _) => planwire_formats::html_to_text(text)?.into(),
        ("markdown", _) => planwire_formats::markdown_elements(text)?,
        ("yaml", _) => {
            planwire_formats::parse_yaml(text, MAX_DEPTH, MAX_BYTES)?.map_err(|fault| json!(fault).to_string())?
        }
        ("agentflow" | "aglet", _) => planwire_import::load::load(text.as_bytes(), None)?.to_json(),
        ("check_zone", _) => checked("zone")?,
        ("check_date", _) => checked("date")?,
        ("check_date_format", _) => checked("format")?,
        ("now", Some(Work::Errand(_, errand)))
            if let Errand::Local(Local::ReadClock(tell)) =
                errand((&args["zone"].as_str().map_or(json!({}), |zone| json!({"zone": zone}))).into())? =>
        {
            tell(args["ms"].as_u64().unwrap_or_default())?
        }
        _ => planwire_builtin::compute(function, args)?,
    })
}

/// What a page does for the engine. Its second module answers `call` with [`crate::import::serve`].
#[cfg(target_arch = "wasm32")]
#[deprecated = "use `planwire_on_demand::Loader`"]
pub struct Module {
    pub is_ready: fn() -> bool,
    pub fetch: fn() -> std::pin::Pin<Box<dyn Future<Output = Result<(), String>>>>,
    pub call: fn(&str, &str) -> Result<String, String>,
    pub decode: fn(&str, &[u8]) -> (String, bool),
}

#[cfg(target_arch = "wasm32")]
#[deprecated = "use `planwire_on_demand::install`"]
pub fn install(module: Module) {
    use planwire_on_demand::{Loader, Unavailable};

    static MODULE: std::sync::OnceLock<Module> = std::sync::OnceLock::new();
    _ = MODULE.set(module);
    planwire_on_demand::install(Loader {
        is_ready: || (MODULE.wait().is_ready)(),
        fetch: || Box::pin(async { (MODULE.wait().fetch)().await.map_err(|_| Unavailable::Unfetched) }),
        call: |function, args| {
            (MODULE.wait().call)(function, args).map(Some).map_err(|cause| Unavailable::Crashed { function, cause })
        },
        call_in_worker: |_, _| Box::pin(async { Err(Unavailable::NotLoaded) }),
    });
}
