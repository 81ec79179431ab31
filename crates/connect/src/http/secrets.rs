//! Secret values, each bound to one origin, and connections, each bound to those that it lists.

use std::{collections::BTreeMap, fmt, sync::Arc};

use planwire_document::http::SecretName;
use url::Url;

use super::{Live, Mask};
use crate::connection::Connection;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SecretError {
    #[error("`{0}` cannot name a secret. Use a plain name, such as `API_KEY`.")]
    Name(String),
    #[error("The origin of the secret `{name}` should look like https://api.example.com, but is `{address}`.")]
    Origin { name: String, address: String },
    #[error("The secret `{0}` is empty. Give it a value.")]
    Empty(String),
    #[error("The secret `{0}` has a line break or control character in it. Copy it again.")]
    Control(String),
    #[error("The secret `{}` is bound to {bound_to}, and is not sent to {}.", .wanted.name, .wanted.origin)]
    Elsewhere { wanted: SecretName, bound_to: String },
    #[error("The secret `{}` for {} has no value.", .0.name, .0.origin)]
    Unset(SecretName),
    #[error("Sign in again to `{}` at {}. {reason}", secret.name, secret.origin)]
    SignedOut { secret: SecretName, reason: String },
}

/// Not serialisable, so that no value can end up in a saved run.
#[derive(Clone, Default)]
pub struct Secrets {
    values: BTreeMap<SecretName, String>,
    /// By origin. They are made once, as each call needs one.
    masks: BTreeMap<String, Mask>,
    /// Clones share these, and so see one another's renewals.
    connections: Vec<Arc<Live>>,
}

impl Secrets {
    /// Lets `{secret:NAME}` be sent to the origin of `address`. White space around the value is dropped.
    pub fn bind(&mut self, name: &str, address: &str, value: &str) -> Result<SecretName, SecretError> {
        if name.is_empty() || name.contains(['"', ':', '/', '{', '}']) {
            return Err(SecretError::Name(name.into()));
        }
        let url = Url::parse(address)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| SecretError::Origin { name: name.into(), address: address.into() })?;
        let value = value.trim();
        if value.is_empty() {
            return Err(SecretError::Empty(name.into()));
        }
        if value.contains(char::is_control) {
            return Err(SecretError::Control(name.into()));
        }
        let secret = SecretName { name: name.into(), origin: url.origin().ascii_serialization() };
        self.values.insert(secret.clone(), value.into());
        let of_origin = self.values.iter().filter(|(other, _)| other.origin == secret.origin);
        self.masks.insert(secret.origin.clone(), Mask::new(of_origin.map(|(_, value)| value.as_str())));
        Ok(secret)
    }

    #[deprecated = "use `bind`"]
    pub fn insert(&mut self, name: &str, address: &str, value: &str) -> Result<SecretName, String> {
        self.bind(name, address, value).map_err(|error| error.to_string())
    }

    /// Lets `{secret:NAME}` be the connection's token at its origins, wherever no value is bound.
    pub fn connect(&mut self, connection: &Connection) {
        if connection.grant().is_some() {
            self.connections.retain(|live| live.id() != connection.id());
            self.connections.push(Arc::new(Live::new(connection)));
        }
    }

    /// The connection that stands for this secret. Of several, one that is signed in.
    pub(crate) fn live(&self, secret: &SecretName) -> Option<&Arc<Live>> {
        let serving = self.connections.iter().filter(|live| live.serves(secret) && !self.values.contains_key(secret));
        serving.min_by_key(|live| live.lapse().is_some())
    }

    /// Those that have a value, and are no connections.
    pub fn bound(&self) -> impl Iterator<Item = &SecretName> {
        self.values.keys()
    }

    /// A connection that is signed out does not count.
    pub fn contains(&self, secret: &SecretName) -> bool {
        self.require(secret).is_ok()
    }

    pub(crate) fn value(&self, secret: &SecretName) -> Result<String, SecretError> {
        self.values.get(secret).cloned().or_else(|| Some(self.live(secret)?.token())).ok_or_else(|| {
            let bound = self.values.keys().find(|other| other.name == secret.name).map(|other| other.origin.clone());
            match bound.or_else(|| self.connections.iter().find_map(|live| live.origin_as(&secret.name))) {
                Some(bound_to) => SecretError::Elsewhere { wanted: secret.clone(), bound_to },
                None => SecretError::Unset(secret.clone()),
            }
        })
    }

    pub fn require(&self, secret: &SecretName) -> Result<(), SecretError> {
        match self.live(secret).and_then(|live| live.lapse()) {
            Some(reason) => Err(SecretError::SignedOut { secret: secret.clone(), reason }),
            None => self.value(secret).map(drop),
        }
    }

    /// Hides every value that this origin may have been sent, in each spelling that it is likely to echo.
    pub fn mask_for(&self, origin: &str) -> Mask {
        let of_connections = self.connections.iter().filter_map(|live| live.mask_for(origin));
        let masks = self.masks.get(origin).cloned().into_iter().chain(of_connections);
        masks.reduce(|all, mask| all.and(&mask)).unwrap_or_default()
    }

    /// As [`Self::mask_for`], for the origin of any address.
    pub fn mask_at(&self, address: &str) -> Mask {
        let origin = || Some(Url::parse(address).ok()?.origin().ascii_serialization());
        (!self.is_empty()).then(origin).flatten().map(|origin| self.mask_for(&origin)).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.connections.is_empty()
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set().entries(self.values.keys()).finish()
    }
}
