//! A request's body as arguments: one for each field of a plain object, and otherwise one named `body`.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::arguments::{Argument, Arguments};
use super::description::{Version, entries, list, prose};
use super::media::{self, Media};
use super::operation::Operation;
use super::parameters::Parameters;
use super::visibility::Side;
use super::{Importer, OpenApiError};

/// With one of these, an object is more than its fields.
const NOT_ONLY_FIELDS: [&str; 3] = ["oneOf", "anyOf", "patternProperties"];

struct Body<'a> {
    media_type: &'a str,
    schema: &'a Value,
    encoding: &'a Value,
    /// What has its `required` and `description`.
    owner: &'a Value,
}

impl<'a> Importer<'a> {
    pub fn add_body(
        &mut self,
        operation: &Operation<'a>,
        parameters: &Parameters<'a>,
        arguments: &mut Arguments,
    ) -> Result<(), OpenApiError> {
        let body = self.body_of(operation, parameters)?;
        let form: Vec<_> = parameters.iter().filter(|((place, _), _)| *place == "formData").collect();
        let mut owners = body.iter().map(|body| body.owner).chain(form.iter().map(|(_, field)| **field)).peekable();
        if matches!(operation.method, "get" | "head") && owners.peek().is_some() {
            let why = "a browser does not send one with this method";
            if owners.any(|owner| owner["required"] == true) {
                return Err(OpenApiError::BodyNotAllowed(why.to_string()));
            }
            self.notes.insert(format!("{}: its optional body is left out, since {why}.", operation.label()));
        } else if let Some(body) = body {
            self.add_content(&body, arguments)?;
        } else if !form.is_empty() {
            let consumed = media::listed("consumes", operation.node, self.description.root).into_iter().map(Media::of);
            let is_multipart = form.iter().any(|(_, field)| field["type"] == "file")
                || consumed.filter(|media| !media.is_json()).min() == Some(Media::Multipart);
            arguments.body_format = Some(if is_multipart { "multipart" } else { "form" });
            // A form with no fields is empty as it is, but multipart needs a part.
            arguments.is_body_optional = is_multipart && form.iter().all(|(_, field)| field["required"] != true);
            for ((_, name), field) in form {
                let argument = self.argument("body", name, field, &arguments.tool);
                arguments.add(if is_multipart { self.as_part(argument, &Value::Null) } else { argument });
            }
        }
        Ok(())
    }

    fn body_of(
        &mut self,
        operation: &Operation<'a>,
        parameters: &Parameters<'a>,
    ) -> Result<Option<Body<'a>>, OpenApiError> {
        if self.description.version == Version::V2 {
            let consumed = media::listed("consumes", operation.node, self.description.root);
            let media_type = consumed.into_iter().min_by_key(|media| Media::of(media)).unwrap_or("application/json");
            let owner = parameters.iter().find(|((place, _), _)| *place == "body").map(|(_, owner)| *owner);
            return Ok(owner.map(|owner| Body { media_type, schema: &owner["schema"], encoding: &Value::Null, owner }));
        }
        let written = &operation.node["requestBody"];
        let owner = match self.description.resolve(written) {
            Ok(owner) => owner,
            Err(fault) if self.description.is_elsewhere(written) => return Err(fault),
            Err(fault) => {
                self.notes.insert(format!("{}: its body is sent as JSON, and not checked. {fault}", operation.label()));
                let unknown = &Value::Null;
                return Ok(Some(Body {
                    media_type: "application/json",
                    schema: unknown,
                    encoding: unknown,
                    owner: unknown,
                }));
            }
        };
        let best = entries(&owner["content"]).min_by_key(|(media_type, _)| Media::of(media_type));
        Ok(best.map(|(media_type, content)| Body {
            media_type,
            schema: &content["schema"],
            encoding: &content["encoding"],
            owner,
        }))
    }

    fn add_content(&mut self, body: &Body<'a>, arguments: &mut Arguments) -> Result<(), OpenApiError> {
        if self.description.is_circular(body.schema) {
            return Err(OpenApiError::CircularBody);
        }
        let media = Media::of(body.media_type);
        let format = match media {
            Media::Form => "form",
            Media::Multipart => "multipart",
            _ if body.media_type.starts_with("multipart/") => {
                return Err(OpenApiError::MediaType(body.media_type.to_string()));
            }
            _ if media.is_json() && body.schema["format"] != "binary" => "json",
            _ => "raw",
        };
        arguments.body_format = Some(format);
        if matches!(media, Media::OtherJson | Media::Text | Media::Binary) && !body.media_type.contains('*') {
            arguments.fill_header("Content-Type", body.media_type.to_owned());
        }
        if format != "raw" && self.add_fields(body, media, arguments) {
            return Ok(());
        }
        let mut schema = match (format, media) {
            ("raw", Media::Text) => json!({"type": "string", "contentMediaType": body.media_type}),
            ("raw", _) => self.schemas.file(),
            _ => self.schemas.convert(body.schema, Side::Input, &format!("{}.body", arguments.tool)),
        };
        if let (Some(keywords), Some(text)) = (schema.as_object_mut(), prose(&body.owner["description"])) {
            keywords.insert("description".into(), text.into());
        }
        let is_required = body.owner["required"] == true;
        let whole = Argument { name: "body", place: "body", schema, is_required, style: Map::new() };
        let has_fields = matches!(media, Media::Form | Media::Multipart);
        let styles = if has_fields { self.styles_inside(&whole.schema, body.encoding, media) } else { Vec::new() };
        let argument = arguments.add(whole);
        styles.into_iter().for_each(|(field, style)| arguments.style_inside(&argument, &field, style));
        arguments.body_argument = Some(argument);
        Ok(())
    }

    /// Gives whether the body is a plain object, whose fields are now arguments.
    fn add_fields(&mut self, body: &Body<'a>, media: Media, arguments: &mut Arguments) -> bool {
        let parts = self.schemas.conjuncts(body.schema);
        let is_only_fields = |part: &&Value| {
            NOT_ONLY_FIELDS.iter().all(|keyword| part.get(keyword).is_none())
                && part.get("additionalProperties").is_none_or(|others| *others == false)
                && part["$ref"].as_str().is_none_or(|reference| self.description.target(reference).is_ok())
        };
        let mut fields: IndexMap<&str, Vec<&Value>> = IndexMap::new();
        for (name, field) in parts.iter().flat_map(|part| entries(&part["properties"])) {
            fields.entry(name).or_default().push(field);
        }
        let required = parts.iter().flat_map(|part| list(&part["required"])).filter_map(Value::as_str);
        let required: HashSet<&str> = required.collect();
        if fields.is_empty()
            || !parts.iter().all(is_only_fields)
            || !required.iter().all(|name| fields.contains_key(name))
        {
            return false;
        }

        let owner = body.schema["$ref"].as_str().and_then(|reference| reference.rsplit('/').next());
        let owner = owner.unwrap_or(&arguments.tool).to_owned();
        let is_optional = body.owner["required"] != true;
        let (mut added, mut needed) = (Vec::new(), Vec::new());
        for (name, written) in fields {
            if written.iter().any(|field| self.schemas.hides(field, Side::Input)) {
                continue;
            }
            let hint = format!("{owner}.{name}");
            let all: Vec<Value> = written.iter().map(|field| self.schemas.convert(field, Side::Input, &hint)).collect();
            let schema = <[Value; 1]>::try_from(all).map_or_else(|all| json!({"allOf": all}), |[only]| only);
            let style = if media.is_json() { Map::new() } else { self.field_style(&body.encoding[name], &schema) };
            let argument =
                Argument { name, place: "body", schema, is_required: required.contains(name) && !is_optional, style };
            let argument =
                if media == Media::Multipart { self.as_part(argument, &body.encoding[name]) } else { argument };
            let argument = arguments.add(argument);
            needed.extend(required.contains(name).then(|| argument.clone()));
            added.push(argument);
        }
        if is_optional {
            arguments.require_together(&added, &needed);
            // Many descriptions just omit `required`, for servers that insist on JSON. Where `{}` is valid, it is the safer.
            arguments.is_body_optional =
                body.owner["required"] == false || !needed.is_empty() || media == Media::Multipart;
        }
        true
    }
}
