//! A secret that renews itself, or a mail account, as it is stored. Nothing here is `Debug`, so no token gets into a log.

mod vault;

use indexmap::IndexMap;
use planwire_document::{http::SecretName, sign_in::Flow};
use serde::{Deserialize, Serialize};

pub use self::vault::{Turn, Vault, VaultError};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    /// What `{secret:NAME}`, or the `account` of `send_mail`, calls it.
    pub name: String,
    /// Who is signed in to, for people.
    pub title: Option<String>,
    pub account: Account,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Account {
    #[serde(rename = "oauth")]
    OAuth(Box<Grant>),
    Mail(MailAccount),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    /// Where its access token may be sent, such as `https://api.example.com`.
    pub origins: Vec<String>,
    /// A GET on one of those that succeeds with a valid token.
    pub test_url: Option<String>,
    pub client: Client,
    pub standing: Standing,
}

/// The user's own OAuth client, and what it asks for. It is all that signing in again takes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Client {
    pub flow: Flow,
    pub id: String,
    pub secret: Option<String>,
    /// Whether the provider wants the secret in the form, and not as basic authentication.
    pub secret_in_body: bool,
    pub authorize_url: Option<String>,
    pub device_url: Option<String>,
    pub token_url: String,
    pub refresh_url: Option<String>,
    pub scopes: Vec<String>,
    /// For `authorize_url`.
    pub parameters: IndexMap<String, String>,
    /// The MCP server that its tokens are for.
    pub resource: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    SignedIn(Tokens),
    /// `reason` is a sentence, with the provider's words if it gave any.
    SignedOut {
        reason: String,
    },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    pub access: String,
    pub refresh: Option<String>,
    pub issued_at_ms: u64,
    /// `None` if the provider did not say.
    pub expires_at_ms: Option<u64>,
    /// What the provider says it granted, if it says.
    pub scopes: Option<Vec<String>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct MailAccount {
    /// `smtps://host:port` or `smtp://host:port`.
    pub server: String,
    /// The sender, as in `Reports <reports@example.com>`.
    pub from: String,
    pub user: Option<String>,
    pub password: Option<String>,
}

impl Client {
    pub fn needs_no_user(&self) -> bool {
        self.flow == Flow::ClientCredentials
    }
}

impl Connection {
    /// What a vault keeps it under. One name may stand for accounts on several servers, but for one mail account only.
    pub fn id(&self) -> String {
        format!("{}@{}", self.name, self.grant().and_then(|grant| grant.origins.first()).map_or("mail", String::as_str))
    }

    /// With each token, client secret and password as empty text, so that it shows only whether there is one.
    #[must_use]
    pub fn without_secrets(mut self) -> Self {
        match &mut self.account {
            Account::Mail(account) => account.password.iter_mut().for_each(String::clear),
            Account::OAuth(grant) => {
                grant.client.secret.iter_mut().for_each(String::clear);
                if let Standing::SignedIn(Tokens { access, refresh, .. }) = &mut grant.standing {
                    refresh.iter_mut().chain([access]).for_each(String::clear);
                }
            }
        }
        self
    }

    pub fn grant(&self) -> Option<&Grant> {
        if let Account::OAuth(grant) = &self.account { Some(grant) } else { None }
    }

    pub fn tokens(&self) -> Option<&Tokens> {
        if let Standing::SignedIn(tokens) = &self.grant()?.standing { Some(tokens) } else { None }
    }

    /// Whether it can get a new token without the user.
    pub fn can_renew(&self) -> bool {
        let needs_no_user = self.grant().is_some_and(|grant| grant.client.needs_no_user());
        self.tokens().is_some_and(|tokens| tokens.refresh.is_some() || needs_no_user)
    }

    /// Whether its token is in the last quarter of its life, or the last minute of a long one, and can be renewed.
    pub fn is_due(&self, now_ms: u64) -> bool {
        let Some(Tokens { issued_at_ms, expires_at_ms: Some(end_ms), .. }) = self.tokens() else { return false };
        let margin_ms = (end_ms.saturating_sub(*issued_at_ms) / 4).min(60_000);
        self.can_renew() && now_ms >= end_ms - margin_ms
    }

    /// Whether it is what `{secret:NAME}` means at that origin, signed in or not.
    pub fn serves(&self, secret: &SecretName) -> bool {
        self.name == secret.name && self.grant().is_some_and(|grant| grant.origins.contains(&secret.origin))
    }
}
