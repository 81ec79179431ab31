//! Requests to the `/api` of the `planwire serve --data` that serves the page.

use planwire_connect::exchange::Request;

use super::{fetch, page_url};

/// The status and the body, or `None` if no whole answer came. Dropping the future drops the request.
///
/// It follows no redirect and takes no relay, so the token stays on the page's own origin.
pub async fn ask_own_server(
    method: &str,
    route: &str,
    token: Option<&str>,
    body: Option<Vec<u8>>,
) -> Option<(u16, Vec<u8>)> {
    let url = page_url()?.join(&format!("api/{route}")).ok()?.into();
    let mut headers = Vec::from_iter(token.map(|token| ("authorization".to_owned(), format!("Bearer {token}"))));
    headers.extend(body.is_some().then(|| ("content-type".to_owned(), "application/json".to_owned())));
    let request = Request { method: method.into(), url, headers, body, follow_redirects: false };
    let mut response = fetch(&request).await.ok()??;
    let mut body = Vec::new();
    while let Some(chunk) = futures::StreamExt::next(&mut response.body).await {
        body.extend(chunk.ok()?);
    }
    Some((response.status, body))
}
