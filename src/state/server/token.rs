//! The owner's token. It comes by the link that the server prints, or is pasted, and is kept once the server takes it.

use leptos::{ev, prelude::*, task::spawn_local};

use super::{Reach, Server, reach_with};
use crate::browser::clear_hash;
use crate::state::Notices;
use crate::storage::web::{self, OWNER_TOKEN};
use crate::vocabulary::Tone;

const IN_LINK: &str = "#owner=";

#[derive(Debug, thiserror::Error)]
pub enum TokenError {
    #[error("The server does not take that token. Use the link that `planwire serve --data` printed when it started.")]
    Wrong,
    #[error("No server with `--data` answers at this address, so the token was not kept.")]
    NoServer,
    #[error("{0}")]
    Barred(String),
}

impl Server {
    pub(super) fn keep_token(self, notices: Notices) {
        let take_stored = move || {
            let stored = web::read(web::device(), OWNER_TOKEN);
            if *self.token.read_untracked() != stored {
                self.token.set(stored);
                self.look();
            }
        };
        let take_linked = move || {
            let Some(hash) = location().hash().ok().filter(|hash| hash.starts_with(IN_LINK)) else { return };
            clear_hash();
            spawn_local(async move {
                if let Err(cause) = self.offer_token(&hash).await {
                    notices.show(Tone::Danger, cause);
                }
            });
        };
        take_stored();
        take_linked();
        window_event_listener(ev::hashchange, move |_| take_linked());
        window_event_listener(ev::storage, move |event| {
            if event.key().is_none_or(|key| key == OWNER_TOKEN) {
                take_stored();
            }
        });
    }

    /// Takes the token, or the whole link. A wrong one replaces nothing.
    pub async fn offer_token(self, text: &str) -> Result<(), TokenError> {
        let token = match text.trim().split_once(IN_LINK) {
            Some((_, linked)) => js_sys::decode_uri_component(linked).map_or_else(|_| linked.to_owned(), String::from),
            None => text.trim().to_owned(),
        };
        if token.is_empty() || token.contains(char::is_control) {
            return Err(TokenError::Wrong);
        }
        match reach_with(Some(&token)).await {
            ready @ Some(Reach::Ready(_)) => {
                web::write(web::device(), OWNER_TOKEN, Some(&token));
                self.token.set(Some(token));
                self.note(ready);
                Ok(())
            }
            Some(Reach::NeedsToken) => Err(TokenError::Wrong),
            Some(Reach::Barred(reason)) => Err(TokenError::Barred(reason)),
            Some(Reach::Absent | Reach::Looking) | None => Err(TokenError::NoServer),
        }
    }

    /// In every tab of this browser.
    pub fn forget_token(self) {
        web::write(web::device(), OWNER_TOKEN, None::<&String>);
        self.token.set(None);
        self.note(Some(Reach::NeedsToken));
    }
}
