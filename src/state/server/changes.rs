//! Hearing of the server's changes by long polling, and what is read again at each.

use std::time::Duration;

use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use leptos::{ev, prelude::*, task::spawn_local};
use leptos_use_event_listener::use_event_listener;
use planwire_api::Changes;
use planwire_connect::host::Host;
use serde::de::DeserializeOwned;

use super::{Server, ServerError};
use crate::browser::BrowserHost;

/// A busy server changes all the time, and each change has the page read again.
const BETWEEN_CHANGES: Duration = Duration::from_millis(400);
const BETWEEN_TRIES: Duration = Duration::from_secs(2);

impl Server {
    /// A count that moves when a run, the inbox or a workflow may have changed. It is kept current for as long as the
    /// calling component lives.
    pub fn changes(self) -> ReadSignal<u32> {
        self.followers.update(|followers| *followers += 1);
        on_cleanup(move || _ = self.followers.try_update(|followers| *followers -= 1));
        self.changes.read_only()
    }

    /// Has all that follows the changes read again now.
    pub fn note_change(self) {
        self.changes.update(|count| *count = count.wrapping_add(1));
    }

    /// The answer to a GET, read again when `route` or the server changes. It is `None` until the first answer to that
    /// route, and while there is no route or no ready server. It stays while the server is away.
    pub fn watch<T: DeserializeOwned + Send + Sync + 'static>(
        self,
        route: Signal<Option<String>>,
    ) -> RwSignal<Option<Result<T, ServerError>>> {
        let (answer, changes) = (RwSignal::new(None), self.changes());
        let route = Memo::new(move |_| route.get().filter(|_| self.is_ready()));
        // One request at a time, so that answers come in order, and a slow one is not outrun for ever.
        let (reading, is_stale) = (StoredValue::new(None::<Task>), StoredValue::new(false));
        Effect::new(move |last: Option<Option<String>>| {
            changes.track();
            let route = route.get();
            if last.is_some_and(|last| last != route) {
                reading.set_value(None);
                answer.set(None);
            }
            is_stale.set_value(true);
            if let Some(route) = route.clone().filter(|_| reading.read_value().is_none()) {
                reading.set_value(Some(Task::start(Box::pin(async move {
                    while is_stale.try_update_value(std::mem::take) == Some(true) {
                        match self.get(&route).await {
                            Err(ServerError::Away) if answer.try_with_untracked(Option::is_some) == Some(true) => {}
                            read => _ = answer.try_set(Some(read)),
                        }
                    }
                    reading.try_set_value(None);
                }))));
            }
            route
        });
        answer
    }

    /// A browser has six connections to a host for all its tabs, so a hidden tab holds none.
    pub(super) fn poll_while_followed(self) {
        let is_hidden = RwSignal::new(document().hidden());
        _ = use_event_listener(document(), ev::visibilitychange, move |_| is_hidden.set(document().hidden()));
        let is_wanted = Memo::new(move |_| self.followers.get() > 0 && self.is_ready() && !is_hidden.get());
        let polling = StoredValue::new(None);
        Effect::new(move || polling.set_value(is_wanted.get().then(|| Task::start(Box::pin(self.poll())))));
    }

    async fn poll(self) {
        let mut known = None;
        loop {
            // No server has this mark, so the first answer comes at once.
            let after = known.unwrap_or(u64::MAX);
            let heard = self.get(&format!("changes?after={after}")).await.ok().map(|Changes { mark }| mark);
            if heard.is_some() && self.is_away.get_untracked() {
                self.look_now().await;
            }
            if heard.is_some() && heard != known {
                self.note_change();
            }
            known = heard;
            BrowserHost.sleep(if known.is_some() { BETWEEN_CHANGES } else { BETWEEN_TRIES }).await;
        }
    }
}

/// Work that ends when this is dropped.
struct Task(AbortHandle);

impl Task {
    fn start(work: LocalBoxFuture<'static, ()>) -> Self {
        let (work, handle) = abortable(work);
        spawn_local(async { _ = work.await });
        Self(handle)
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}
