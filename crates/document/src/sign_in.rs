//! What a tool says of how its secrets are come by. It holds no value, and only advises: a connection keeps its own
//! addresses, so a workflow that is opened later cannot change where a token goes.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::keys::{KeyFault, Place, Read, keys, plain};

keys! {
    Closed,
    /// How to get one secret: by OAuth 2 if there is a `token_url`, or as a key.
    #[derive(Default, Serialize, Deserialize)]
    pub struct SignIn {
        /// Who is signed in to, such as `Google`.
        title: Option<String>,
        /// Where the user grants access, for the flow `code`.
        authorize_url: Option<String>,
        /// Where the flow `device` begins.
        device_url: Option<String>,
        /// Where tokens are issued.
        token_url: Option<String>,
        /// Where tokens are renewed, if not at `token_url`.
        refresh_url: Option<String>,
        /// The flows on offer. By default those whose addresses are given, or else `client_credentials`.
        flows: Option<Vec<Flow>>,
        /// The scopes that this tool needs.
        scopes: Option<Vec<String>>,
        /// More parameters for `authorize_url`, such as `"access_type": "offline"`.
        parameters: Option<IndexMap<String, String>>,
        /// What tokens are asked for (RFC 8707), such as an MCP server's address.
        resource: Option<String>,
        /// How to get an OAuth client id, a sentence for each step.
        client_steps: Option<Vec<String>>,
        /// How to get a key to paste instead, a sentence for each step.
        key_steps: Option<Vec<String>>,
        /// A GET that succeeds with any valid key or token, on the tool's origin.
        test_url: Option<String>,
        /// Whether the provider bars web pages from `token_url`.
        needs_relay: Option<bool>,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Flow {
    /// The user grants access in a browser. Always with PKCE.
    Code,
    /// The user types a short code on any device.
    Device,
    /// The client signs in as itself.
    ClientCredentials,
}

plain! { Flow: "`code`, `device` or `client_credentials`", }

impl SignIn {
    /// The first is the usual one. Empty where the secret is only ever a key.
    pub fn offered_flows(&self) -> Vec<Flow> {
        if self.token_url.is_none() {
            return Vec::new();
        }
        let addressed = [(Flow::Code, &self.authorize_url), (Flow::Device, &self.device_url)];
        let addressed = addressed.into_iter().filter(|(_, url)| url.is_some()).map(|(flow, _)| flow);
        let flows = self.flows.clone().unwrap_or_else(|| addressed.collect());
        if flows.is_empty() { vec![Flow::ClientCredentials] } else { flows }
    }
}

/// An object whose keys are the author's own. Faulty entries are left out.
macro_rules! by_name {
    ($($type:ty),*) => {$(
        impl Read for IndexMap<String, $type> {
            fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
                let names = place.expect(place.value.as_object(), "an object", faults)?.keys();
                Some(names.filter_map(|name| Some((name.clone(), <$type>::read_key(place, name, None, faults)?))).collect())
            }
        }
    )*};
}

by_name!(String, SignIn);
