//! The authorisation code flow, with PKCE. The front end takes the user to the provider, and brings back the address at
//! which the browser arrived.

use serde_json::{Map, Value};
use url::Url;

use super::SignInError;
use super::client::{origin_of, web_address};
use super::protocol::{Ask, Invitation, write_invitation};
use super::provider::{reason, tokens, word};
use crate::connection::{Client, Tokens};
use crate::host::Host;
use crate::http::Mask;

/// A sign-in that has begun.
#[derive(Clone)]
pub struct Authorization {
    /// For the user to open.
    pub url: String,
    state: String,
    verifier: String,
    redirect_url: String,
}

impl Authorization {
    pub fn is_answered_by(&self, callback_url: &str) -> bool {
        query_of(callback_url)["state"] == self.state
    }
}

/// For a front end that has only the [`Authorization::url`] of a sign-in that another has begun.
pub fn is_answer_to(url: &str, callback_url: &str) -> bool {
    query_of(url)["state"].as_str().is_some_and(|state| query_of(callback_url)["state"] == state)
}

pub async fn begin_code(client: &Client, redirect_url: &str) -> Result<Authorization, SignInError> {
    web_address("redirect", redirect_url)?;
    web_address("authorisation", client.authorize_url.as_deref().unwrap_or_default())?;
    planwire_on_demand::fetch().await?;
    let Invitation { url, state, verifier } =
        write_invitation(client, redirect_url)?.ok_or(SignInError::NoAddress("authorisation"))?;
    Ok(Authorization { url, state, verifier, redirect_url: redirect_url.to_owned() })
}

pub async fn finish_code(
    host: &dyn Host,
    client: &mut Client,
    begun: &Authorization,
    callback_url: &str,
) -> Result<Tokens, SignInError> {
    if !begun.is_answered_by(callback_url) {
        return Err(SignInError::OtherSignIn);
    }
    let (answer, origin) = (query_of(callback_url), origin_of(&begun.url));
    match (answer["error"].as_str(), word(&answer["code"])) {
        (Some("access_denied"), _) | (None, None) => Err(SignInError::Denied),
        (Some(code), _) => {
            let said = reason(&answer["error"], &answer["error_description"], &Mask::default());
            Err(SignInError::Refused { origin, code: code.to_owned(), said })
        }
        (None, Some(code)) => {
            let ask = Ask::Code { code, verifier: begun.verifier.clone(), redirect_url: begun.redirect_url.clone() };
            tokens(host, client, &ask).await
        }
    }
}

fn query_of(address: &str) -> Value {
    let pairs = |url: Url| Map::from_iter(url.query_pairs().map(|(name, value)| (name.into(), value.into())));
    Url::parse(address).map(pairs).unwrap_or_default().into()
}
