//! Path, query and header parameters as arguments.

use indexmap::IndexMap;
use planwire_document::http::is_open_header;
use planwire_value::schema::Kind;
use serde_json::{Map, Value, json};

use super::arguments::{Argument, Arguments};
use super::description::{Version, entries, list, prose};
use super::operation::Operation;
use super::visibility::Side;
use super::{Importer, OpenApiError};

/// By place and name.
pub(super) type Parameters<'a> = IndexMap<(&'a str, &'a str), &'a Value>;

const PLACES: [&str; 6] = ["path", "query", "header", "cookie", "body", "formData"];
const STYLES: [&str; 7] = ["simple", "label", "matrix", "form", "spaceDelimited", "pipeDelimited", "deepObject"];

impl<'a> Importer<'a> {
    /// The operation's own parameters, and those of its path that it does not replace.
    pub fn parameters_of(&mut self, operation: &Operation<'a>) -> Result<Parameters<'a>, OpenApiError> {
        let mut parameters = Parameters::new();
        for written in list(&operation.item["parameters"]).iter().chain(list(&operation.node["parameters"])) {
            match self.description.resolve(written).and_then(|parameter| Ok((key_of(parameter)?, parameter))) {
                Ok((key, parameter)) => {
                    self.schemas.grow(key.1.len());
                    parameters.insert(key, parameter);
                }
                Err(fault) if self.description.is_elsewhere(written) => return Err(fault),
                Err(fault) => {
                    self.schemas.grow(fault.to_string().len());
                    self.notes.insert(format!("{}: a parameter is left out. {fault}", operation.label()));
                }
            }
        }
        Ok(parameters)
    }

    pub fn add_parameters(
        &mut self,
        operation: &Operation<'a>,
        parameters: &Parameters<'a>,
        arguments: &mut Arguments,
    ) -> Result<(), OpenApiError> {
        self.add_path_parameters(parameters, arguments)?;
        // Place by place, so that which of two keeps their name does not depend on the order they are written in.
        let mut others: Vec<_> =
            parameters.iter().filter(|((place, _), _)| !matches!(*place, "path" | "body" | "formData")).collect();
        others.sort_by_key(|((place, _), _)| *place != "query");
        for (&(place, name), parameter) in others {
            let is_header = |header: &str| place == "header" && name.eq_ignore_ascii_case(header);
            let is_required = parameter["required"] == true;
            if arguments.is_filled(place, name)
                || ["accept", "content-type", "content-length"].into_iter().any(is_header)
            {
                continue;
            }
            if is_header("authorization") && is_required {
                self.add_authorization_header(arguments);
            } else if place == "query" || place == "header" && is_open_header(name) && !is_header("authorization") {
                let argument = self.argument(place, name, parameter, &arguments.tool);
                arguments.add(argument);
            } else if is_required {
                return Err(OpenApiError::Forbidden { place: place.to_string(), name: name.to_string() });
            } else {
                let why = match is_header("authorization") {
                    true => "To send it, add it to the tool's headers with a secret",
                    false => "A browser does not let a page set it",
                };
                self.notes.insert(format!("{}: the optional {place} `{name}` is left out. {why}.", operation.label()));
            }
        }
        Ok(())
    }

    /// Goes by the path itself, since descriptions both forget to declare a placeholder and declare ones it lacks.
    fn add_path_parameters(
        &mut self,
        parameters: &Parameters<'a>,
        arguments: &mut Arguments,
    ) -> Result<(), OpenApiError> {
        let written = std::mem::take(&mut arguments.path);
        let mut parts = written.split('{');
        let mut path = parts.next().unwrap_or_default().to_owned();
        let in_path = parameters.iter().filter(|((place, _), _)| *place == "path");
        let in_path: IndexMap<&str, &Value> = in_path.map(|((_, name), parameter)| (*name, *parameter)).collect();
        let mut added: IndexMap<&str, String> = IndexMap::new();
        for part in parts {
            let placeholder = part.split_once('}').filter(|(name, _)| !name.is_empty());
            let (name, rest) = placeholder.ok_or(OpenApiError::Brace)?;
            let argument = added.entry(name).or_insert_with(|| {
                let declared = in_path.get(name);
                let argument = match declared {
                    Some(parameter) => self.argument("path", name, parameter, &arguments.tool),
                    None => Argument {
                        name,
                        place: "path",
                        schema: json!({"type": "string"}),
                        is_required: true,
                        style: Map::new(),
                    },
                };
                arguments.add(argument)
            });
            path += &format!("{{{argument}}}{rest}");
        }
        arguments.path = path;
        Ok(())
    }

    pub fn argument<'n>(&mut self, place: &'n str, name: &'n str, parameter: &'a Value, tool: &str) -> Argument<'n> {
        let content = entries(&parameter["content"]).next();
        // In 2.0 a parameter is its own schema.
        let written = content.map(|(_, media)| &media["schema"]).or(parameter.get("schema")).unwrap_or(parameter);
        let mut schema = self.schemas.convert(written, Side::Input, &format!("{tool}.{name}"));
        if let (Some(keywords), Some(text)) = (schema.as_object_mut(), prose(&parameter["description"])) {
            keywords.insert("description".into(), text.into());
        }
        let style = match content {
            Some((media_type, _)) if media_type.contains("json") => style_entry("json", None),
            Some(_) => Map::new(),
            None => self.style(place, parameter, &schema),
        };
        Argument { name, place, schema, is_required: place == "path" || parameter["required"] == true, style }
    }

    /// The style of a parameter, or of a form's field by its `encoding`. Empty where the plain way comes to the same.
    pub fn style(&self, place: &str, parameter: &Value, schema: &Value) -> Map<String, Value> {
        let usual = if matches!(place, "path" | "header") { "simple" } else { "form" };
        let (style, explodes) = match (self.description.version, parameter["collectionFormat"].as_str()) {
            (Version::V2, Some("multi")) => (usual, true),
            (Version::V2, Some("ssv")) => ("spaceDelimited", false),
            (Version::V2, Some("tsv")) => ("tabDelimited", false),
            (Version::V2, Some("pipes")) => ("pipeDelimited", false),
            (Version::V2, _) => (usual, false),
            _ => {
                let style = parameter["style"].as_str().filter(|style| STYLES.contains(style)).unwrap_or(usual);
                (style, parameter["explode"].as_bool().unwrap_or(style == "form"))
            }
        };
        let kinds = self.schemas.view(schema).kinds();
        let may_be = |kind| kinds.is_empty() || kinds.contains(&kind);
        let lists_differ = may_be(Kind::Array) && (style, explodes) != ("form", true);
        if !matches!(style, "label" | "matrix") && !may_be(Kind::Object) && !lists_differ {
            return Map::new();
        }
        style_entry(style, (explodes != (style == "form") && style != "deepObject").then_some(explodes))
    }
}

/// A parameter's place and name.
fn key_of(parameter: &Value) -> Result<(&str, &str), OpenApiError> {
    let key = parameter["in"].as_str().zip(parameter["name"].as_str().filter(|name| !name.is_empty()));
    let (place, name) = key.ok_or(OpenApiError::Unnamed)?;
    let known = PLACES.into_iter().find(|known| known.eq_ignore_ascii_case(place));
    Ok((
        known.ok_or_else(|| OpenApiError::Place {
            name: name.into(),
            place: place.into(),
            known: PLACES.join(", "),
        })?,
        name,
    ))
}

pub(super) fn style_entry(style: &str, explode: Option<bool>) -> Map<String, Value> {
    let explode = explode.map(|explode| ("explode".to_owned(), explode.into()));
    [("style".to_owned(), style.into())].into_iter().chain(explode).collect()
}
