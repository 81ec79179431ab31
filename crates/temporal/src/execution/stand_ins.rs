//! A run's host and secrets within an execution. They let it decide as it would with the real ones, which only a worker's
//! activities have.

use std::{cell::Cell, collections::BTreeMap, future::ready, time::Duration};

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_connect::exchange::{HostError, HostErrorKind, Request, Response};
use planwire_connect::mail::{Letter, Mailer, Receipt, refusal};
use planwire_connect::{host::Host, provider::ModelSettings};
use planwire_document::Document;
use planwire_run::RunOptions;
use planwire_server::elsewhere::{Claimed, Taken};

use super::board::Board;

/// It is masked wherever it is met, so it must not be a text that a value could hold.
const SECRET: &str = "stand-in-b7c41e9d02f8a653";

pub struct Setting<'a> {
    pub document: Document,
    pub programs: Vec<String>,
    board: &'a Board,
    model: Option<ModelSettings>,
    missing_accounts: BTreeMap<String, String>,
}

impl<'a> Setting<'a> {
    pub fn of(taken: Taken, board: &'a Board) -> Result<(Self, Claimed, RunOptions), String> {
        let Taken { claimed, document, base, secrets, programs, model, missing_accounts, .. } = taken;
        let document =
            Document::from_json(document).map_err(|error| format!("The stored workflow cannot be read. {error}"))?;
        let mut options = RunOptions { base: base.and_then(|base| base.parse().ok()), ..RunOptions::default() };
        for secret in secrets {
            options.secrets.bind(&secret.name, &secret.origin, SECRET).map_err(|error| error.to_string())?;
        }
        Ok((Self { document, programs, board, model, missing_accounts }, claimed, options))
    }
}

fn no_way_out<'a, T: 'a>() -> LocalBoxFuture<'a, Result<T, HostError>> {
    ready(Err(HostError::new(HostErrorKind::Invalid, "On Temporal, only an activity can reach the network.")))
        .boxed_local()
}

impl Host for Setting<'_> {
    fn send(&self, _: Request) -> LocalBoxFuture<'_, Result<Response, HostError>> {
        no_way_out()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        self.board.sleep(duration)
    }

    fn now_ms(&self) -> u64 {
        self.board.now_ms.get()
    }

    fn model(&self) -> Option<ModelSettings> {
        self.model.clone()
    }

    fn mailer(&self) -> Option<&dyn Mailer> {
        Some(self)
    }
}

impl Mailer for Setting<'_> {
    fn find<'a>(&'a self, account: &'a str) -> LocalBoxFuture<'a, Result<(), HostError>> {
        ready(self.missing_accounts.get(account).map_or(Ok(()), |cause| Err(refusal(cause.clone())))).boxed_local()
    }

    fn deliver<'a>(
        &'a self,
        _: &'a str,
        _: &'a Letter,
        _: &'a Cell<bool>,
    ) -> LocalBoxFuture<'a, Result<Receipt, HostError>> {
        no_way_out()
    }
}
