//! A command's URL, taken apart by hand because placeholders may stand where a parser allows none.

use percent_encoding::percent_decode_str;
use url::Url;

use super::CurlError;

pub(super) struct Address {
    /// What the path follows. `None` where the command leaves the host to a placeholder.
    pub root: Option<Url>,
    pub login: Option<String>,
    pub path: String,
    pub query: String,
}

impl Address {
    /// `base` takes the place of the URL's own origin.
    pub fn read(url: &str, base: Option<Url>) -> Result<Self, CurlError> {
        let url = url.split('#').next().unwrap_or_default();
        // Browsers escape these so that curl does not take them for ranges.
        let url = ["[", "]", "{", "}"].iter().fold(url.to_owned(), |url, mark| url.replace(&format!("\\{mark}"), mark));
        let (url, query) = url.split_once('?').unwrap_or((&url, ""));
        let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
        if !["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known)) {
            return Err(CurlError::NotWeb);
        }
        let (authority, mut path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (login, host) = authority.rsplit_once('@').map_or((None, authority), |(login, host)| (Some(login), host));
        let login = login.map(|login| {
            let login = percent_decode_str(login).decode_utf8_lossy();
            if login.contains(':') { login.into_owned() } else { format!("{login}:") }
        });
        let root = match base {
            Some(base) => {
                let shared = path.strip_prefix(base.path().trim_end_matches('/'));
                path = shared.filter(|rest| rest.is_empty() || rest.starts_with('/')).unwrap_or(path);
                Some(base)
            }
            None if host.is_empty() || host.contains(['$', '{', '<', '%']) => None,
            None => Some(
                Url::parse(&format!("{scheme}://{host}")).map_err(|error| CurlError::InvalidUrl(error.to_string()))?,
            ),
        };
        Ok(Self { root, login, path: path.to_owned(), query: query.to_owned() })
    }
}
