//! A sign-in as a form holds it, on its way to a connection.

use planwire_document::sign_in::{Flow, SignIn};

use super::client::origin_of;
use super::{Need, SignInError, discover};
use crate::connection::{Account, Client, Connection, Grant, Standing, Tokens};
use crate::host::Host;
use crate::http::{SecretError, Secrets};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum DraftError {
    #[error("Name the origin of the API, such as https://api.example.com.")]
    NoOrigin,
    #[error(transparent)]
    Secret(#[from] SecretError),
    #[error("There is a connection `{name}` for {origin} already. Sign in to that again, or remove it first.")]
    Taken { name: String, origin: String },
    #[error("The test address should be on one of the API's origins, since it is sent the token.")]
    TestElsewhere,
    #[error(transparent)]
    Client(#[from] SignInError),
}

#[derive(Clone)]
pub struct Draft {
    pub name: String,
    pub origins: Vec<String>,
    pub sign_in: SignIn,
    pub flow: Flow,
    pub client_id: String,
    /// Empty keeps the one that this client id has.
    pub client_secret: String,
    /// Whether the user gives the name and the addresses too.
    pub is_by_hand: bool,
    /// An MCP server whose provider may issue a client, if no id is given.
    pub registrar: Option<String>,
    /// What it signs in to again.
    earlier: Option<Grant>,
    registered: Option<Client>,
}

impl Draft {
    pub fn by_hand() -> Self {
        let flows = Some(vec![Flow::Code, Flow::Device, Flow::ClientCredentials]);
        Self { is_by_hand: true, ..Self::new("", &[], SignIn { flows, ..SignIn::default() }) }
    }

    fn new(name: &str, origins: &[String], sign_in: SignIn) -> Self {
        Self {
            name: name.to_owned(),
            origins: origins.to_vec(),
            flow: sign_in.offered_flows().first().copied().unwrap_or(Flow::Code),
            client_id: String::new(),
            client_secret: String::new(),
            is_by_hand: false,
            registrar: sign_in.resource.clone().filter(|server| origins.contains(&origin_of(server))),
            earlier: None,
            registered: None,
            sign_in,
        }
    }

    /// `None` for a mail account.
    pub fn again(connection: &Connection) -> Option<Self> {
        let grant = connection.grant()?;
        let Client {
            flow, id, authorize_url, device_url, token_url, refresh_url, scopes, parameters, resource, ..
        } = grant.client.clone();
        let mut sign_in = SignIn {
            title: connection.title.clone(),
            authorize_url,
            device_url,
            token_url: Some(token_url),
            refresh_url,
            scopes: Some(scopes),
            parameters: Some(parameters),
            resource,
            test_url: grant.test_url.clone(),
            ..SignIn::default()
        };
        let others = sign_in.offered_flows().into_iter().filter(|other| *other != flow);
        sign_in.flows = Some([flow].into_iter().chain(others).collect());
        Some(Self {
            client_id: id,
            earlier: Some(grant.clone()),
            ..Self::new(&connection.name, &grant.origins, sign_in)
        })
    }

    /// A connection of that name, for one of its origins or from its provider, is widened by what it lacks. It keeps its
    /// own addresses, so that a workflow cannot have a stored client secret sent elsewhere.
    pub fn of(need: &Need, stored: &[Connection]) -> Self {
        let named = stored.iter().filter(|connection| connection.name == need.name);
        let find = |test: &dyn Fn(&Grant) -> bool| named.clone().find(|it| it.grant().is_some_and(test));
        let related = find(&|grant| grant.origins.iter().any(|origin| need.origins.contains(origin)))
            .or_else(|| find(&|grant| need.sign_in.token_url.as_ref() == Some(&grant.client.token_url)));
        let Some((related, mut draft)) = related.and_then(|related| Some((related, Self::again(related)?))) else {
            return Self::new(&need.name, &need.origins, need.sign_in.clone());
        };
        draft.origins.extend(missing(&need.origins, &draft.origins));
        let (asked, needed) = (draft.sign_in.scopes.get_or_insert_default(), need.sign_in.scopes.clone());
        // The provider's default may have been too little.
        asked.extend(if asked.is_empty() { needed.unwrap_or_default() } else { need.lacking(related) });
        if draft.sign_in.token_url == need.sign_in.token_url {
            draft.sign_in.needs_relay = need.sign_in.needs_relay;
            draft.sign_in.client_steps.clone_from(&need.sign_in.client_steps);
        }
        draft
    }

    /// The usual one is first.
    pub fn flows(&self) -> Vec<Flow> {
        self.sign_in.flows.clone().unwrap_or_else(|| self.sign_in.offered_flows())
    }

    pub fn earlier(&self) -> Option<&Grant> {
        self.earlier.as_ref()
    }

    /// Those that the earlier connection did not have.
    pub fn added_origins(&self) -> Vec<String> {
        self.earlier().map(|grant| missing(&self.origins, &grant.origins)).unwrap_or_default()
    }

    /// Those that the earlier connection did not ask for.
    pub fn added_scopes(&self) -> Vec<String> {
        let scopes = self.sign_in.scopes.as_deref().unwrap_or_default();
        self.earlier().map(|grant| missing(scopes, &grant.client.scopes)).unwrap_or_default()
    }

    pub fn asks_nothing_new(&self) -> bool {
        self.earlier.is_some() && self.added_origins().is_empty() && self.added_scopes().is_empty()
    }

    /// All that can be told before the user is sent to the provider. It leaves the origins in their usual spelling.
    pub fn check(&mut self, stored: &[Connection]) -> Result<(), DraftError> {
        let mut origins = Vec::new();
        for address in &self.origins {
            let secret = Secrets::default().bind(&self.name, address, "token")?;
            if self.is_by_hand && stored.iter().any(|connection| connection.serves(&secret)) {
                return Err(DraftError::Taken { name: secret.name, origin: secret.origin });
            }
            origins.extend(missing(&[secret.origin], &origins));
        }
        if origins.is_empty() {
            return Err(DraftError::NoOrigin);
        }
        if self.is_by_hand && self.sign_in.test_url.as_ref().is_some_and(|url| !origins.contains(&origin_of(url))) {
            return Err(DraftError::TestElsewhere);
        }
        self.origins = origins;
        if self.registers_at().is_none() {
            self.typed_client()?;
        }
        Ok(())
    }

    fn registers_at(&self) -> Option<&str> {
        self.registrar.as_deref().filter(|_| self.flow == Flow::Code && self.client_id.trim().is_empty())
    }

    fn known_client(&self) -> Option<&Client> {
        self.earlier().map(|grant| &grant.client).filter(|client| client.id == self.client_id.trim())
    }

    /// The client secret that is typed, or else the one that this client id has.
    pub fn secret(&self) -> Option<&str> {
        let typed = Some(self.client_secret.as_str()).filter(|secret| !secret.trim().is_empty());
        typed.or_else(|| self.known_client()?.secret.as_deref())
    }

    fn typed_client(&self) -> Result<Client, SignInError> {
        let client = Client::new(&self.sign_in, self.flow, &self.client_id, self.secret())?;
        Ok(Client { secret_in_body: self.known_client().is_some_and(|known| known.secret_in_body), ..client })
    }

    /// Registers one if need be, and only once, however many attempts it takes to sign in.
    pub async fn client(&mut self, host: &dyn Host, redirect_url: &str) -> Result<Client, SignInError> {
        let Some(server) = self.registers_at() else { return self.typed_client() };
        if let Some(client) = &self.registered {
            return Ok(client.clone());
        }
        let client = discover(host, server).await?.register(host, redirect_url).await?;
        let scopes = self.sign_in.scopes.clone().unwrap_or_default();
        Ok(self.registered.insert(Client { scopes, ..client }).clone())
    }

    pub fn connection(self, client: Client, tokens: Tokens) -> Connection {
        let Self { name, origins, sign_in: SignIn { title, test_url, .. }, .. } = self;
        let grant = Grant { origins, test_url, client, standing: Standing::SignedIn(tokens) };
        Connection { name, title, account: Account::OAuth(Box::new(grant)) }
    }
}

fn missing(wanted: &[String], held: &[String]) -> Vec<String> {
    wanted.iter().filter(|entry| !held.contains(entry)).cloned().collect()
}
