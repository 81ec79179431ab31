//! The page's link to the `planwire serve --data` that serves it.
//!
//! Nothing is asked of it until the page has the owner's token, or something calls [`Server::look`].

mod changes;
mod requests;
mod token;

use leptos::{prelude::*, task::spawn_local};
use planwire_api::{About, Problem};

pub use self::requests::{ServerError, segment};
use super::Notices;
use crate::browser::ask_own_server;

/// How far the page gets with its server.
#[derive(Clone, PartialEq)]
pub enum Reach {
    Looking,
    /// A static host, or `planwire serve` without `--data`.
    Absent,
    NeedsToken,
    /// It turns this page away whatever the token, for this reason.
    Barred(String),
    Ready(About),
}

#[derive(Clone, Copy)]
pub struct Server {
    reach: RwSignal<Reach>,
    /// It was ready, and does not answer now. What it said last stays on the screen.
    is_away: RwSignal<bool>,
    token: RwSignal<Option<String>>,
    changes: RwSignal<u32>,
    /// How many parts of the screen follow its changes.
    followers: RwSignal<u32>,
}

pub fn use_server() -> Server {
    expect_context()
}

impl Server {
    pub fn restore(notices: Notices) -> Self {
        let server = Self {
            reach: RwSignal::new(Reach::Looking),
            is_away: RwSignal::default(),
            token: RwSignal::default(),
            changes: RwSignal::default(),
            followers: RwSignal::default(),
        };
        server.keep_token(notices);
        server.poll_while_followed();
        server
    }

    /// Tracked.
    pub fn reach(self) -> Reach {
        self.reach.get()
    }

    /// `None` unless it is ready. Tracked.
    pub fn about(self) -> Option<About> {
        if let Reach::Ready(about) = self.reach() { Some(about) } else { None }
    }

    /// Tracked.
    pub fn is_ready(self) -> bool {
        matches!(*self.reach.read(), Reach::Ready(_))
    }

    /// Tracked.
    pub fn is_away(self) -> bool {
        self.is_away.get()
    }

    /// Finds out whether there is one. Call it when the user goes for something that needs it.
    pub fn look(self) {
        spawn_local(self.look_now());
    }

    async fn look_now(self) {
        let token = self.token.get_untracked();
        let found = reach_with(token.as_deref()).await;
        // The answer for an earlier token says nothing of the present one.
        if self.token.get_untracked() == token {
            self.note(found);
        }
    }

    fn note(self, found: Option<Reach>) {
        let is_away = found.is_none() && untrack(|| self.is_ready());
        self.is_away.maybe_update(|was| std::mem::replace(was, is_away) != is_away);
        let found = found.unwrap_or(Reach::Absent);
        if !is_away && *self.reach.read_untracked() != found {
            self.reach.set(found);
        }
    }
}

/// `None` if nothing answers, or only a proxy in front of it.
async fn reach_with(token: Option<&str>) -> Option<Reach> {
    let (status, body) = ask_own_server("GET", "server", token, None).await?;
    Some(match (status, serde_json::from_slice::<Problem>(&body)) {
        (200, _) => serde_json::from_slice(&body).map_or(Reach::Absent, Reach::Ready),
        (401, Ok(_)) => Reach::NeedsToken,
        (500.., _) => return None,
        (_, Ok(problem)) => Reach::Barred(problem.error),
        (_, Err(_)) => Reach::Absent,
    })
}
