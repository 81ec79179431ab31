//! Paging by the `Link` header (RFC 8288).

use percent_encoding::percent_decode_str;
use url::Url;

use super::{Mask, RequestError, Secrets};
use crate::exchange::{Headers, Request, ShownRequest};

pub const HIDDEN_LINK: &str = "The server lets no web page see its `Link` header, so there is no telling whether \
    more pages follow. It has to list `Link` in `Access-Control-Expose-Headers`. Otherwise page by an argument, use the \
    relay, or run the workflow with the `planwire` command.";

/// The address with `rel="next"`, as written.
pub fn next_link(headers: &Headers) -> Option<&str> {
    link_to(headers, "next")
}

/// `link` as the page at `sender` means it. Both that address and the result may be relative to the first page.
pub fn link_from(sender: Option<&str>, link: &str) -> String {
    let Some(sender) = sender.filter(|_| Url::parse(link).is_err()) else { return link.to_owned() };
    if let Ok(joined) = Url::parse(sender).and_then(|sender| sender.join(link)) {
        return joined.into();
    }
    let path = sender.split(['?', '#']).next().unwrap_or_default();
    let kept = match link.chars().next() {
        None => sender,
        Some('/') => "",
        Some('?') => path,
        Some(_) => path.trim_end_matches(|last| last != '/'),
    };
    format!("{kept}{link}")
}

pub fn link_to<'h>(headers: &'h Headers, wanted: &str) -> Option<&'h str> {
    let mut links = headers.iter().filter(|(name, _)| name == "link").flat_map(|(_, value)| links_in(value));
    let is_wanted = |relations: &str| relations.split([' ', '"', '\'', ',']).any(|it| it.eq_ignore_ascii_case(wanted));
    links.find(|(_, relations)| is_wanted(relations)).map(|(address, _)| address.trim())
}

/// Each address with its `rel`. Both an address and a quoted parameter, such as a title, may hold any separator.
fn links_in(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (address, mut parameters) = rest.split_once('<')?.1.split_once('>')?;
        let mut relations = None;
        loop {
            let (parameter, after) = parameters.split_at(end_of_parameter(parameters));
            let (name, value) = parameter.split_once('=').unwrap_or_default();
            relations = relations.or(name.trim().eq_ignore_ascii_case("rel").then_some(value));
            let Some(more) = after.strip_prefix(';') else {
                rest = after;
                return Some((address, relations.unwrap_or_default()));
            };
            parameters = more;
        }
    })
}

fn end_of_parameter(text: &str) -> usize {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let end = text.bytes().position(|byte| {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = is_quoted && byte == b'\\' && !is_escaped;
        !is_quoted && matches!(byte, b';' | b'<')
    });
    end.unwrap_or(text.len())
}

/// Points the first page's request at `link`.
pub(super) fn follow_link(
    origin: &str,
    link: &str,
    request: &mut Request,
    shown: &mut ShownRequest,
    secrets: &Secrets,
) -> Result<(), RequestError> {
    let invalid = |error| RequestError::InvalidLink(link.into(), error);
    let first = Url::parse(&request.url).map_err(invalid)?;
    let mut next = first.join(link).map_err(invalid)?;
    if next.origin() != first.origin() {
        return Err(RequestError::ForeignLink { link: link.into(), origin: origin.into() });
    }
    // A secret in the link was masked as it arrived, so those of the first query are put back.
    let mask = secrets.mask_for(origin);
    let secret: Vec<_> = first.query_pairs().filter(|(_, value)| mask.text(value) != *value).collect();
    if !secret.is_empty() {
        let is_plain = |(name, _): &(String, String)| secret.iter().all(|(taken, _)| taken != name);
        let plain: Vec<_> = next.query_pairs().into_owned().filter(is_plain).collect();
        next.query_pairs_mut().clear().extend_pairs(plain).extend_pairs(secret);
    }
    let decoded = |path: &str| percent_decode_str(path).decode_utf8_lossy().into_owned();
    if decoded(next.path()) == decoded(&mask.text(first.path())) {
        next.set_path(first.path());
    }
    if !mask.is_empty() && Mask::has_marked(&next.as_str().into()) {
        return Err(RequestError::MaskedLink(link.into()));
    }
    shown.url = mask.text(next.as_str());
    request.url = next.into();
    Ok(())
}
