//! What is found out about a run before it goes on. An error is what becomes of it instead.

use std::sync::Arc;

use planwire_connect::{host::Host, http::SecretError};
use planwire_run::RunOptions;

use super::parting::Next;
use crate::store::queue::{Claimed, STOPPED};
use crate::{edition::Edition, hub::Hub, outside::Outside};

/// A run that takes the server down, as by its memory, must not do so for ever.
const MOST_CRASHES: u32 = 10;

pub async fn edition_of(hub: &Hub, claimed: &Claimed) -> Result<Arc<Edition>, Next> {
    if claimed.is_stopping {
        return Err(Next::broken(STOPPED));
    }
    if claimed.crashes >= MOST_CRASHES {
        let cause =
            format!("The server ended {MOST_CRASHES} times in a row under this run, which is not taken up again.");
        return Err(Next::Broken(cause));
    }
    hub.edition(&claimed.workflow, claimed.version).await.map_err(Next::broken)
}

pub async fn options_of(edition: &Edition, outside: &dyn Outside, host: &dyn Host) -> Result<RunOptions, Next> {
    let options = edition.options(outside, host).await.map_err(Next::broken)?;
    match edition.run_needs(outside).iter().find_map(|secret| options.secrets.require(secret).err()) {
        Some(SecretError::SignedOut { secret, .. }) => Err(Next::SignIn(secret)),
        _ => Ok(options),
    }
}
