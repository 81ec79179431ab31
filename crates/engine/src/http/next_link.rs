//! Paging by the `Link` header (RFC 8288).

use url::Url;

use super::{Binding, Secrets, ShownRequest};
use crate::host::{Headers, Request};

/// The address with `rel="next"`, as written.
pub(crate) fn next_link(headers: &Headers) -> Option<&str> {
    let links = headers.iter().filter(|(name, _)| name == "link").flat_map(|(_, value)| value.split('<').skip(1));
    let is_next = |parameter: &str| {
        let (name, value) = parameter.split_once('=').unwrap_or_default();
        let mut relations = value.split([' ', '"', ',']);
        name.trim().eq_ignore_ascii_case("rel") && relations.any(|relation| relation.eq_ignore_ascii_case("next"))
    };
    let (address, _) = links.filter_map(|link| link.split_once('>')).find(|(_, rest)| rest.split(';').any(is_next))?;
    Some(address.trim())
}

impl Binding {
    /// Points the first page's request at `link`.
    pub(crate) fn follow(
        &self,
        link: &str,
        request: &mut Request,
        shown: &mut ShownRequest,
        secrets: &Secrets,
    ) -> Result<(), String> {
        let invalid = |error| format!("The link to the next page, `{link}`, is not valid: {error}.");
        let first = Url::parse(&request.url).map_err(invalid)?;
        let mut next = first.join(link).map_err(invalid)?;
        if next.origin() != first.origin() {
            return Err(format!("The link to the next page, `{link}`, leaves {}. It was not followed.", self.origin));
        }
        // A secret in the link was masked as it arrived, so those of the first query are put back.
        let mask = secrets.mask_for(&self.origin);
        let secret: Vec<_> = first.query_pairs().filter(|(_, value)| mask.text(value) != *value).collect();
        if !secret.is_empty() {
            let is_plain = |(name, _): &(String, String)| secret.iter().all(|(taken, _)| taken != name);
            let plain: Vec<_> = next.query_pairs().into_owned().filter(is_plain).collect();
            next.query_pairs_mut().clear().extend_pairs(plain).extend_pairs(secret);
        }
        shown.url = mask.text(next.as_str());
        request.url = next.into();
        Ok(())
    }
}
