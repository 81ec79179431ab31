//! Where an operation's requests go.

use indexmap::IndexSet;
use planwire_value::text::as_text;
use serde_json::Value;
use url::Url;

use super::OpenApiError;
use super::description::{Description, Version, list};
use super::operation::Operation;
use crate::{Options, imported::web_address};

/// Stops a long variable that is used many times from filling memory.
const LONGEST_SERVER: usize = 2048;

pub(super) struct Servers {
    chosen: Option<Url>,
    source: Option<Url>,
    pub notes: IndexSet<String>,
}

impl Servers {
    pub fn new(options: &Options) -> Result<Self, OpenApiError> {
        Ok(Self {
            chosen: options.base()?,
            source: options.source_url.as_deref().and_then(web_address),
            notes: IndexSet::new(),
        })
    }

    /// What goes in front of the operation's path: an address, or only a path, perhaps empty, if the host is unknown.
    pub fn of(&mut self, description: Description<'_>, operation: &Operation<'_>) -> Result<String, OpenApiError> {
        let written = match description.version {
            Version::V2 => Some(self.swagger_server(description.root, operation.node)),
            _ => openapi_server([operation.node, operation.item, description.root]),
        };
        let Some(written) = written.or(self.chosen.as_ref().map(Url::to_string)) else { return Ok(String::new()) };
        let is_relative = !written.contains("//");
        let url = match &self.chosen {
            // A bare host completes a relative server. Anything more is the whole answer.
            Some(chosen) if is_relative && chosen.path() == "/" => chosen.join(&written),
            Some(chosen) => Ok(chosen.clone()),
            None if written.starts_with("//") && self.source.is_none() => Url::parse(&format!("https:{written}")),
            None if is_relative && self.source.is_none() => {
                let path = written.trim_start_matches(['.', '/', '\\']).trim_end_matches('/');
                return Ok(if path.is_empty() { String::new() } else { format!("/{path}") });
            }
            None => Url::options().base_url(self.source.as_ref()).parse(&written),
        };
        let url = url.ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let Some(url) = url else {
            let fault = format!("The server `{written}` is not an HTTP address.");
            if self.chosen.is_some() {
                return Err(OpenApiError::Server(fault.to_string()));
            }
            self.notes.insert(format!("{fault} Give a base URL."));
            return Ok(String::new());
        };
        Ok(format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/')))
    }

    fn swagger_server(&self, root: &Value, operation: &Value) -> String {
        let path = format!("/{}", root["basePath"].as_str().unwrap_or_default().trim_start_matches('/'));
        let Some(host) = root["host"].as_str().filter(|host| !host.is_empty()) else { return path };
        let schemes = list(operation.get("schemes").unwrap_or(&root["schemes"]));
        let stated = ["https", "http"].into_iter().find(|scheme| schemes.iter().any(|listed| listed == scheme));
        format!("{}://{host}{path}", stated.or(self.source.as_ref().map(Url::scheme)).unwrap_or("https"))
    }
}

/// The first server of the nearest owner that lists any, with its variables at their defaults.
/// `None` if one has no default, since only the user can then say where it is.
fn openapi_server(owners: [&Value; 3]) -> Option<String> {
    let server = owners.into_iter().find_map(|owner| list(&owner["servers"]).first()).unwrap_or(&Value::Null);
    let mut parts = server["url"].as_str().unwrap_or("/").trim().split('{');
    let mut url = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let filled = part.split_once('}').and_then(|(name, rest)| {
            let variable = &server["variables"][name];
            Some(as_text(variable.get("default").or(variable["enum"].get(0))?) + rest)
        });
        match filled {
            Some(filled) if url.len() < LONGEST_SERVER => url += &filled,
            _ => return None,
        }
    }
    Some(url)
}
