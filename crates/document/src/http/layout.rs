//! The settings of an `http` binding that say which argument goes where.

use indexmap::IndexMap;
use planwire_value::Segment;

use super::{BodyFormat, Http, Parameter, Place, is_open_header};
use crate::keys::Parsed;

#[derive(Debug, Clone)]
pub struct Layout {
    pub parameters: IndexMap<String, Parameter>,
    pub format: BodyFormat,
    /// The argument that is the whole body, where the body is not made of the arguments.
    pub body_argument: Option<String>,
    /// Whether a body with no field in it is left out.
    pub is_body_optional: bool,
}

/// Each message follows "The tool".
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum LayoutError {
    #[error("should have an argument's name in `http.body_argument`")]
    BodyArgument,
    #[error("should have json, form, multipart, raw or none in `http.body`")]
    Body,
    #[error("has a body, which a {0} request cannot carry")]
    BodyNotAllowed(String),
    #[error("has a raw body, so it needs `http.body_argument`")]
    RawWithoutArgument,
    #[error("has `http.body_argument`, but no body")]
    ArgumentWithoutBody,
    #[error("should have an object of argument names in `http.parameters`")]
    Parameters,
    #[error("has a faulty `{argument}` in `http.parameters`: {cause}")]
    Parameter { argument: String, cause: String },
}

impl Layout {
    /// `method` is in upper case.
    pub fn new(http: &Parsed<Http>, method: &str) -> Result<Self, LayoutError> {
        let body_argument = http.body_argument.clone();
        let has_body = body_argument.is_some() || !matches!(method, "GET" | "HEAD" | "DELETE");
        let format = http.body.unwrap_or(if has_body { BodyFormat::Json } else { BodyFormat::None });
        let faulty = |argument: &str, cause| LayoutError::Parameter { argument: argument.to_owned(), cause };
        match (format, http.fault_in("parameters")) {
            _ if http.fault_in("body_argument").is_some() => return Err(LayoutError::BodyArgument),
            _ if http.fault_in("body").is_some() => return Err(LayoutError::Body),
            _ if format != BodyFormat::None && matches!(method, "GET" | "HEAD") => {
                return Err(LayoutError::BodyNotAllowed(method.to_owned()));
            }
            (BodyFormat::Raw, _) if body_argument.is_none() => return Err(LayoutError::RawWithoutArgument),
            (BodyFormat::None, _) if body_argument.is_some() => return Err(LayoutError::ArgumentWithoutBody),
            (_, Some(fault)) if let [_, Segment::Key(argument)] = &fault.at.0[..] => {
                return Err(faulty(argument, fault.predicate()));
            }
            (_, Some(_)) => return Err(LayoutError::Parameters),
            (_, None) => {}
        }
        let layout = Self {
            parameters: http.parameters.clone().unwrap_or_default(),
            format,
            body_argument,
            is_body_optional: http.optional_body == Some(true),
        };
        for (argument, parameter) in &layout.parameters {
            let (name, in_url) = (parameter.name.as_deref().unwrap_or(argument), || format!("{{{argument}}}"));
            let cause = match parameter.place {
                Some(Place::Header) if !is_open_header(name) => format!("an argument may not set the header `{name}`"),
                Some(Place::Path) if !http.url.as_ref().is_some_and(|url| url.contains(&in_url())) => {
                    format!("the URL has no `{}`", in_url())
                }
                Some(Place::Body) if layout.usual_place() != Place::Body => "the body is not made of fields".into(),
                _ if format != BodyFormat::Multipart
                    && parameter.content_type.as_ref().or(parameter.filename.as_ref()).is_some() =>
                {
                    "only a part of a multipart body has a `content_type` or a `filename`".into()
                }
                _ => continue,
            };
            return Err(faulty(argument, cause));
        }
        Ok(layout)
    }

    /// Where an argument goes that has no entry, and is not in the URL.
    pub fn usual_place(&self) -> Place {
        if self.format == BodyFormat::None || self.body_argument.is_some() { Place::Query } else { Place::Body }
    }
}
