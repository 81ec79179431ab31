//! The built-ins that reach outside the run: the web, files, knowledge, images and stored state.

use crate::entry::Local;
use planwire_value::binary::{Binary, ending_of};
use planwire_value::encoding::declaring_utf8;
use planwire_value::schema::compose::{list_of, record};
use serde_json::{Value, json};

use crate::entry::{a, one_of, refused, unknown_encoding};
use crate::error::Outcome;
use crate::targets::{address, check_file_name, is_relative};
use crate::typing::Type;
use crate::{Args, Builtin, BuiltinError, Effect, Errand, Page, Typing, Work};

/// The endings of files that no program would open if they held text.
const NEVER_TEXT: [&str; 12] = ["xlsx", "xlsm", "docx", "pptx", "ods", "odt", "zip", "gz", "png", "jpg", "jpeg", "gif"];

pub(crate) fn entries() -> Vec<Builtin> {
    let errand = |name, help, effect, function| Builtin::new(name, help, Work::Errand(effect, function));
    let fetching = |name, help, function| {
        errand(name, help, Effect::Fetch { address: "url" }, function)
            .needs("url", a("string"), "An address that begins with https:// or http://.")
            .objecting(|args| refused(args, "url", check_address).into_iter().chain(unknown_encoding(args)).collect())
    };
    let (words, key) =
        (|| json!({"type": "string", "minLength": 1}), || json!({"type": "string", "minLength": 1, "maxLength": 200}));
    let [source, place, text] = ["source", "place", "text"].map(|name| (name, a("string"), true));
    let passages = list_of(record([source, place, text, ("score", a("number"), true)]));
    let method = json!({"type": "string", "enum": ["keyword", "hybrid"]});
    vec![
        fetching("get_url", "Fetch a web page, as text or HTML.", get_url)
            .takes("format", one_of(&["text", "html"]), "Choose text to leave out the markup.")
            .takes("encoding", a("string"), "Such as windows-1252, where the server names none or the wrong one.")
            .gives(a("string"))
            .on_demand(|args| args["format"] != "html"),
        fetching("http_get", "Fetch an address, whatever status it answers with.", http_get)
            .takes("binary", a("boolean"), "Give the body as a file, with its bytes as they came.")
            .gives(reply_with(json!({})))
            .typed(|typing| match typing.args["binary"] {
                Value::Bool(true) => Type::Made(reply_with(Binary::schema())),
                _ => Type::Declared,
            }),
        errand("save_file", "Save a file.", Effect::SaveFile { name: "file_name" }, save_file)
            .needs("file_name", a("string"), "A name without folders, such as report.csv.")
            .needs("file_contents", json!({}), "Text, a file, or a value to write as JSON.")
            .takes(
                "byte_order_mark",
                a("boolean"),
                "Excel needs it in a CSV file with accents. The page adds it there.",
            )
            .gives(a("string"))
            .objecting(|args| Vec::from_iter(refused(args, "file_name", check_file_name))),
        errand("search_knowledge", "Find passages in the workflow's documents.", Effect::Search, search)
            .needs("query", words(), "A question, or words to look for.")
            .takes(
                "count",
                json!({"type": "integer", "minimum": 1, "maximum": 100}),
                "The most passages to give. By default 4.",
            )
            .gives(record([("passages", passages, true), ("method", method, true)]))
            .on_demand(|_| true),
        errand("create_image", "Have a model make an image, and save it.", Effect::MakeImage, create_image)
            .needs("prompt", words(), "What the image shows.")
            .takes("model", a("string"), "An image model of your model server.")
            .takes("size", a("string"), "By default 1024x1024.")
            .gives(a("string")),
        errand("get_state", "Recall a value that this workflow stored.", Effect::ReadState { key: "key" }, get_state)
            .needs("key", key(), "")
            .takes("default", json!({}), "The output until a value is stored.")
            .typed(stored_type),
        errand(
            crate::SET_STATE,
            "Store a value for later runs of this workflow.",
            Effect::WriteState { key: "key" },
            set_state,
        )
        .needs("key", key(), "")
        .needs("value", json!({}), "")
        .typed(|typing| Type::Same(typing.argument("value"))),
    ]
}

fn reply_with(body: Value) -> Value {
    record([("status", a("integer"), true), ("body", body, true)])
}

/// What a relative address is relative to is known only in the run.
fn check_address(url: &str) -> Outcome<()> {
    Ok(if is_relative(url) { Ok(()) } else { address(url, None).map(drop) }?)
}

fn get_url(args: Args<'_>) -> Outcome<Errand> {
    let wanted = if args.option("format")? == Some("html") { Page::Html } else { Page::Text };
    Ok(Errand::Fetch { address: args.text("url")?.into(), wanted, encoding: args.encoding()? })
}

fn http_get(args: Args<'_>) -> Outcome<Errand> {
    let wanted = if args.flag("binary")? { Page::StatusAndFile } else { Page::StatusAndBody };
    Ok(Errand::Fetch { address: args.text("url")?.into(), wanted, encoding: None })
}

fn save_file(args: Args<'_>) -> Outcome<Errand> {
    let name = args.text("file_name")?;
    check_file_name(name)?;
    let (contents, ending) = (args.value("file_contents")?, ending_of(name));
    let holder = contents.as_object().into_iter().flatten().find(|(_, field)| Binary::of(field).is_some());
    let mut text = match contents {
        Value::Null => return Err(BuiltinError::NothingToSave),
        _ if Binary::of(contents).is_some() => {
            return Ok(Errand::Local(Local::SaveBytes { name: name.into(), bytes: args.file("file_contents")? }));
        }
        _ if let Some((field, _)) = holder.filter(|_| ending != "json") => {
            return Err(BuiltinError::FileInside(field.clone()));
        }
        _ if NEVER_TEXT.contains(&&*ending) => return Err(BuiltinError::NotOfItsEnding(ending)),
        // A PDF may be all text, and so may have come as text.
        _ if ending == "pdf" && !contents.as_str().is_some_and(|text| text.contains("%PDF")) => {
            return Err(BuiltinError::NotOfItsEnding(ending));
        }
        Value::String(text) => text.clone(),
        value => format!("{value:#}\n"),
    };
    let is_table = matches!(&*ending, "csv" | "tsv");
    // Without the mark, Excel misreads all but ASCII. The binary's files go to programs, many of which trip over it.
    let is_for_excel = cfg!(target_arch = "wasm32") && is_table && !text.is_ascii();
    let is_marked = args.own["byte_order_mark"].as_bool().unwrap_or(is_for_excel);
    if is_marked && !text.starts_with('\u{feff}') {
        text.insert(0, '\u{feff}');
    }
    Ok(Errand::Local(Local::SaveFile { name: name.into(), text: declaring_utf8(&text).into_owned() }))
}

fn search(args: Args<'_>) -> Outcome<Errand> {
    Ok(Errand::Local(Local::Search { query: args.text("query")?.into(), count: args.count("count") }))
}

fn create_image(args: Args<'_>) -> Outcome<Errand> {
    let (model, size) = (args.option("model")?.map(Into::into), args.option("size")?.map(Into::into));
    Ok(Errand::MakeImage { prompt: args.text("prompt")?.into(), model, size })
}

fn get_state(args: Args<'_>) -> Outcome<Errand> {
    Ok(Errand::Local(Local::ReadState { key: args.text("key")?.into(), default: args.own["default"].clone() }))
}

/// `null`, `[]` and `{}` say nothing of what will be stored in their place.
fn stored_type(typing: &mut Typing<'_>) -> Type {
    match &typing.args["default"] {
        Value::Null => Type::Declared,
        Value::Array(items) if items.is_empty() => Type::Made(a("array")),
        Value::Object(fields) if fields.is_empty() => Type::Made(a("object")),
        _ => Type::Same(typing.argument("default")),
    }
}

fn set_state(args: Args<'_>) -> Outcome<Errand> {
    Ok(Errand::Local(Local::WriteState { key: args.text("key")?.into(), value: args.value("value")?.clone() }))
}
