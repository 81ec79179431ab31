//! The server's own connections. It signs in for itself, since a token that rotates cannot be shared with a page.
//!
//! | Route | Does |
//! |---|---|
//! | `GET /api/connections` | Lists each `Connection`, with every token, client secret and password as empty text |
//! | `DELETE /api/connections/ID` | Removes one |
//! | `PUT /api/connections/mail/NAME` | Stores a `MailAccount`. An empty password keeps that of the same server and user |

use planwire_document::sign_in::{Flow, SignIn};
use serde::{Deserialize, Serialize};

/// `POST /api/connections/sign-ins`, which answers with a [`SignInStep`].
///
/// A connection that the server has under this name, for one of these origins or from this provider, is widened, and
/// keeps its own addresses.
#[derive(Clone, Serialize, Deserialize)]
pub struct BeginSignIn {
    pub name: String,
    pub origins: Vec<String>,
    /// With whole addresses.
    pub sign_in: SignIn,
    pub flow: Flow,
    /// Empty has an MCP server's provider issue one.
    pub client_id: String,
    /// Empty keeps the one that the server has for this client id.
    #[serde(default)]
    pub client_secret: String,
    /// Where the flow `code` sends the user back to.
    #[serde(default)]
    pub redirect_url: String,
}

/// `POST /api/connections/sign-ins/ID`, which answers with the next [`SignInStep`].
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GoOnSigningIn {
    /// After [`SignInStep::Visit`], the address that the provider sent the user back to.
    pub callback_url: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SignInStep {
    /// The user grants access at that address.
    Visit {
        id: String,
        url: String,
    },
    /// The user types the code at that address. Going on waits for that, and gives this again after 25 seconds.
    Enter {
        id: String,
        code: String,
        url: String,
    },
    SignedIn,
}
