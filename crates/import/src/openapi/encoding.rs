//! How each field of a form or a multipart body is written, by its schema and its `encoding`.

use planwire_value::schema::{Kind, Schema};
use serde_json::{Map, Value, json};

use super::Importer;
use super::arguments::Argument;
use super::media::Media;
use super::parameters::style_entry;

type Entry = Map<String, Value>;

impl Importer<'_> {
    pub fn field_style(&self, encoding: &Value, schema: &Value) -> Entry {
        if encoding.get("style").or(encoding.get("explode")).is_some() {
            self.style("body", encoding, schema)
        } else if stated_type(encoding).is_some_and(|media| Media::of(media) < Media::Any) {
            style_entry("json", None)
        } else {
            Map::new()
        }
    }

    /// A multipart field that holds bytes, or a list of such, takes files.
    pub fn as_part<'n>(&mut self, argument: Argument<'n>, encoding: &Value) -> Argument<'n> {
        let whole = self.schemas.view(&argument.schema);
        let style = part_entry(whole, encoding, argument.style);
        if style.get("style").is_none_or(|style| style != "file") {
            return Argument { style, ..argument };
        }
        let (is_list, description) = (whole.kind() == Some(Kind::Array), whole.description().map(Value::from));
        let mut schema =
            if is_list { json!({"type": "array", "items": self.schemas.file()}) } else { self.schemas.file() };
        if let Some(description) = description {
            schema["description"] = description;
        }
        Argument { schema, style, ..argument }
    }

    /// The entries for the fields of a body that stays one argument.
    pub fn styles_inside(&self, whole: &Value, encodings: &Value, media: Media) -> Vec<(String, Entry)> {
        let fields = self.schemas.view(whole).fields().into_iter().map(|field| {
            let encoding = &encodings[field.name];
            let style = self.field_style(encoding, field.schema.node);
            (
                field.name.to_owned(),
                if media == Media::Multipart { part_entry(field.schema, encoding, style) } else { style },
            )
        });
        fields.collect()
    }
}

/// `style`, with what a part needs beside it: whether it is a file, its type and its file name.
fn part_entry(whole: Schema<'_>, encoding: &Value, style: Entry) -> Entry {
    let one = whole.items().filter(|_| whole.kind() == Some(Kind::Array)).unwrap_or(whole);
    let own_type = one.keyword("contentMediaType").and_then(Value::as_str);
    // In 3.1, bytes have no schema, and only the encoding tells of them.
    let untyped = encoding["contentType"].as_str().filter(|_| one.kinds().is_empty());
    let holds_bytes = ["format", "contentEncoding"].iter().any(|key| one.keyword(key).is_some_and(|is| is == "binary"))
        || own_type.or(untyped).map(Media::of) == Some(Media::Binary);
    let mut entry = if holds_bytes { style_entry("file", None) } else { style };
    let is_said =
        |media_type: &&str| *media_type == "application/json" && entry.get("style").is_some_and(|it| it == "json");
    let media_type = stated_type(encoding).or(own_type.filter(|own| is_one_type(own))).filter(|it| !is_said(it));
    for (key, text) in [("content_type", media_type), ("filename", stated_filename(encoding))] {
        entry.extend(text.map(|text| (key.to_owned(), text.into())));
    }
    entry
}

fn is_one_type(text: &str) -> bool {
    text.contains('/') && !text.contains('*')
}

/// The first of the types that are allowed, ranges such as `image/*` aside.
fn stated_type(encoding: &Value) -> Option<&str> {
    encoding["contentType"].as_str()?.split(',').map(str::trim).find(|text| is_one_type(text))
}

/// The name in the one value that the part's `Content-Disposition` is given.
fn stated_filename(encoding: &Value) -> Option<&str> {
    let (_, header) =
        encoding["headers"].as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-disposition"))?;
    let schema = &header["schema"];
    let value = [&schema["const"], &schema["default"], &schema["enum"][0]].into_iter().find_map(Value::as_str)?;
    Some(value.split_once("filename=")?.1.split(';').next()?.trim().trim_matches('"'))
}
