//! Signing the server in. The page only takes the user to the provider and back: the proof and the tokens stay here.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    Extension, Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::post,
};
use planwire_api::{BeginSignIn, GoOnSigningIn, SignInStep};
use planwire_connect::connection::{Client, Tokens, Vault};
use planwire_connect::host::Host;
use planwire_connect::sign_in::{self as oauth, Draft, Need, SignInError};
use planwire_document::sign_in::Flow;
use tokio::sync::{oneshot, watch};

use super::with_vault;
use crate::owner::extract::Sent;
use crate::{hub::Hub, key::random_id, steering, trouble::Trouble, underway::locked};

/// Past this many, the oldest is given up.
const MOST_REMEMBERED: usize = 16;
const VISIT_PATIENCE: Duration = Duration::from_secs(1800);
/// A proxy in front of the server may cut a request that is silent for longer.
const ANSWER_WITHIN: Duration = Duration::from_secs(25);

/// What the user is to do next, or how it has ended. `None` while the provider is first asked.
type Progress = Option<Result<SignInStep, Arc<Trouble>>>;

struct Attempt {
    id: String,
    progress: watch::Receiver<Progress>,
    /// Takes the address that the user was sent back to, once. Dropping it gives the attempt up.
    callback: Option<oneshot::Sender<String>>,
}

type Attempts = Arc<Mutex<VecDeque<Attempt>>>;

pub(super) fn routes() -> Router<Arc<Hub>> {
    Router::new()
        .route("/api/connections/sign-ins", post(begin))
        .route("/api/connections/sign-ins/{id}", post(go_on))
        .layer(Extension(Attempts::default()))
}

impl From<SignInError> for Trouble {
    fn from(error: SignInError) -> Self {
        match error {
            SignInError::Vault(error) => error.into(),
            SignInError::Unreachable(_) | SignInError::TooSlow { .. } | SignInError::Busy { .. } => {
                Self::new(StatusCode::BAD_GATEWAY, error)
            }
            other => Self::unfit(other),
        }
    }
}

async fn begin(
    State(hub): State<Arc<Hub>>,
    Extension(attempts): Extension<Attempts>,
    Sent(asked): Sent<BeginSignIn>,
) -> Result<Json<SignInStep>, Trouble> {
    let id = random_id()?;
    let ((tell, mut progress), (callback, coming_back)) = (watch::channel(None), oneshot::channel());
    let user = User { id: id.clone(), tell: tell.clone(), coming_back };
    tokio::spawn(async move {
        let ending = sign_in(&hub, asked, user).await.map(|()| SignInStep::SignedIn);
        tell.send_replace(Some(ending.map_err(Arc::new)));
    });
    {
        let mut attempts = locked(&attempts);
        if attempts.len() >= MOST_REMEMBERED {
            attempts.pop_front();
        }
        attempts.push_back(Attempt { id, progress: progress.clone(), callback: Some(callback) });
    }
    _ = progress.wait_for(Option::is_some).await;
    answer(&progress)
}

async fn go_on(
    State(hub): State<Arc<Hub>>,
    Extension(attempts): Extension<Attempts>,
    Path(id): Path<String>,
    Sent(GoOnSigningIn { callback_url }): Sent<GoOnSigningIn>,
) -> Result<Json<SignInStep>, Trouble> {
    let (mut progress, is_visit) = {
        let mut attempts = locked(&attempts);
        let attempt = attempts.iter_mut().find(|attempt| attempt.id == id).ok_or_else(over)?;
        let is_visit = match (&*attempt.progress.borrow(), callback_url) {
            (Some(Ok(SignInStep::Visit { url, .. })), Some(address)) if oauth::is_answer_to(url, &address) => {
                _ = attempt.callback.take().map(|callback| callback.send(address));
                true
            }
            (Some(Ok(SignInStep::Visit { .. })), _) => return Err(SignInError::OtherSignIn.into()),
            _ => false,
        };
        (attempt.progress.clone(), is_visit)
    };
    let ending = async { _ = progress.wait_for(|now| matches!(now, Some(Ok(SignInStep::SignedIn) | Err(_)))).await };
    tokio::select! {
        () = ending => {}
        () = tokio::time::sleep(ANSWER_WITHIN), if !is_visit => {}
        () = hub.underway.closing(), if !is_visit => {}
    }
    answer(&progress)
}

fn answer(progress: &watch::Receiver<Progress>) -> Result<Json<SignInStep>, Trouble> {
    match &*progress.borrow() {
        Some(Ok(step)) => Ok(Json(step.clone())),
        Some(Err(trouble)) => Err(Trouble::new(trouble.status, trouble)),
        None => Err(over()),
    }
}

fn over() -> Trouble {
    Trouble::new(StatusCode::GONE, "The server no longer waits for this sign-in. Start again.")
}

/// The way to whoever signs in.
struct User {
    id: String,
    tell: watch::Sender<Progress>,
    coming_back: oneshot::Receiver<String>,
}

impl User {
    async fn tokens(self, host: &dyn Host, client: &mut Client, redirect_url: &str) -> Result<Tokens, Trouble> {
        let Self { id, tell, coming_back } = self;
        Ok(match client.flow {
            Flow::Code => {
                let begun = oauth::begin_code(client, redirect_url).await?;
                tell.send_replace(Some(Ok(SignInStep::Visit { id, url: begun.url.clone() })));
                let address = tokio::time::timeout(VISIT_PATIENCE, coming_back).await;
                let address = address.ok().and_then(Result::ok).ok_or_else(over)?;
                oauth::finish_code(host, client, &begun, &address).await?
            }
            Flow::Device => {
                let device = oauth::begin_device(host, client).await?;
                let url = device.complete_url.clone().unwrap_or_else(|| device.verification_url.clone());
                tell.send_replace(Some(Ok(SignInStep::Enter { id, code: device.user_code.clone(), url })));
                tokio::select! {
                    tokens = oauth::finish_device(host, client, &device) => tokens?,
                    // Its sender goes when the attempt is given up.
                    _ = coming_back => return Err(over()),
                }
            }
            Flow::ClientCredentials => oauth::as_client(host, client).await?,
        })
    }
}

async fn sign_in(hub: &Hub, asked: BeginSignIn, user: User) -> Result<(), Trouble> {
    with_vault(hub, async move |host, vault| connect(host, vault, asked, user).await).await?;
    hub.store.move_mark();
    Ok(steering::signed_in(hub).await?)
}

async fn connect(host: &dyn Host, vault: &dyn Vault, asked: BeginSignIn, user: User) -> Result<(), Trouble> {
    let BeginSignIn { name, origins, sign_in, flow, client_id, client_secret, redirect_url } = asked;
    let stored = vault.list().await?;
    let mut draft = Draft::of(&Need { name, origins, sign_in }, &stored);
    (draft.flow, draft.client_id, draft.client_secret) = (flow, client_id, client_secret);
    draft.check(&stored).map_err(Trouble::unfit)?;
    let mut client = draft.client(host, &redirect_url).await?;
    let tokens = user.tokens(host, &mut client, &redirect_url).await?;
    Ok(oauth::store(vault, &draft.connection(client, tokens)).await?)
}
