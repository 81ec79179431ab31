//! Catching one real event of a trigger: a request by way of the server, or an item by calling a poll's tool.

use std::{sync::Arc, time::Duration};

use futures::future::{LocalBoxFuture, pending, select};
use futures::{channel::oneshot, future::Either};
use leptos::{prelude::*, task::spawn_local};
use planwire_api::{Heard, Listen};
use planwire_connect::host::Host;
use planwire_document::trigger::{ItemsError, Kind, Poll};
use planwire_run::{Outcome, Refusal, Run, RunOptions};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::server::{Server, ServerError};
use super::{Editor, SecretStore, Shelf, use_editor, use_secrets};
use crate::browser::{BrowserHost, page_url};
use crate::storage::web::{self, CAUGHT};
use crate::vocabulary::Tone;

/// While a poll's list is empty, it is asked for this often and this many times, which is as long as the server listens.
const BETWEEN_CALLS: Duration = Duration::from_secs(10);
const MOST_CALLS: usize = 30;

/// The last event of the open workflow. It lasts as long as the tab.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Caught {
    pub kind: Kind,
    pub input: Arc<Value>,
    pub at_ms: u64,
}

#[derive(Debug, thiserror::Error)]
enum Unheard {
    #[error("Nothing came in five minutes.")]
    Nothing,
    #[error("The call failed: {0}")]
    Call(String),
    #[error("{}", .0.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join(" "))]
    Faulty(Vec<planwire_check::Diagnostic>),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Items(#[from] ItemsError),
    #[error(transparent)]
    Server(#[from] ServerError),
}

/// The latest try at one trigger. It holds only while that stays as it was.
struct Attempt {
    entry: Value,
    /// Dropping it ends the wait.
    stop: Option<oneshot::Sender<()>>,
    remark: Option<(Tone, String)>,
}

#[derive(Clone, Copy)]
pub struct Listening {
    editor: Editor,
    server: Server,
    secrets: SecretStore,
    attempt: RwSignal<Option<Attempt>>,
    caught: RwSignal<Option<Caught>>,
}

impl Listening {
    pub fn new() -> Self {
        let (editor, (attempt, caught)) = (use_editor(), Default::default());
        let listening = Self { editor, server: expect_context(), secrets: use_secrets(), attempt, caught };
        Effect::new(move || {
            editor.workflow_id.track();
            listening.cancel();
            caught.set(web::read(web::tab(), &listening.storage_key()));
        });
        Effect::new(move || {
            let document = editor.content.read();
            attempt.maybe_update(|it| it.take_if(|it| !document.trigger_entries().contains(&it.entry)).is_some());
        });
        listening
    }

    fn storage_key(self) -> String {
        format!("{CAUGHT}{}", *self.editor.workflow_id.read_untracked())
    }

    /// Tracked.
    pub fn caught(self) -> Option<Caught> {
        self.caught.get()
    }

    /// Takes an event, be it caught or pasted. `None` forgets the last one.
    pub fn keep(self, event: Option<(Kind, Value)>) {
        let caught = event.map(|(kind, input)| Caught { kind, input: input.into(), at_ms: js_sys::Date::now() as u64 });
        // An event for which there is no room must not leave an older one to come back.
        web::write(web::tab(), &self.storage_key(), None::<&Caught>);
        web::write(web::tab(), &self.storage_key(), caught.as_ref());
        self.caught.set(caught);
    }

    /// Tracked.
    pub fn waits_for(self, entry: &Value) -> bool {
        self.attempt.read().as_ref().is_some_and(|it| it.entry == *entry && it.stop.is_some())
    }

    /// What has been refused meanwhile, or why the wait has ended. Tracked.
    pub fn remark_on(self, entry: &Value) -> Option<(Tone, String)> {
        self.attempt.read().as_ref().filter(|it| it.entry == *entry)?.remark.clone()
    }

    pub fn cancel(self) {
        self.attempt.set(None);
    }

    fn remark(self, tone: Tone, text: String) {
        self.attempt.update(|attempt| attempt.iter_mut().for_each(|it| it.remark = Some((tone, text.clone()))));
    }

    fn wait(self, entry: Value, kind: Kind, event: LocalBoxFuture<'static, Result<Value, Unheard>>) {
        let (stop, stopped) = oneshot::channel();
        self.attempt.set(Some(Attempt { entry, stop: Some(stop), remark: None }));
        spawn_local(async move {
            let Either::Right((heard, _)) = select(stopped, event).await else { return };
            self.attempt.update(|attempt| attempt.iter_mut().for_each(|it| (it.stop, it.remark) = (None, None)));
            match heard {
                Ok(input) => self.keep(Some((kind, input))),
                Err(cause @ Unheard::Nothing) => self.remark(Tone::Info, cause.to_string()),
                Err(cause) => self.remark(Tone::Danger, cause.to_string()),
            }
        });
    }

    /// For the webhook or form at `index`. Without a `secret`, a webhook's caller is not verified.
    pub fn at_address(self, index: usize, kind: Kind, secret: Option<String>) {
        let document = self.editor.document_untracked();
        let Some(entry) = document.trigger_entries().get(index).cloned() else { return };
        let request = Listen { document: document.for_sharing().to_json(), trigger: index, secret };
        let event = async move {
            loop {
                match self.server.post("listen", &request).await? {
                    Heard::Event { input } => return Ok(input),
                    Heard::Refused { reason } => {
                        self.remark(Tone::Warning, format!("A request came, and was not taken. {reason}"));
                    }
                    Heard::Nothing => return Err(Unheard::Nothing),
                }
            }
        };
        self.wait(entry, kind, Box::pin(event));
    }

    /// Takes the first item that the poll's tool lists. The caller has seen to the review and the secrets.
    pub fn by_calling(self, entry: Value, poll: Poll) {
        let (document, host) = (self.editor.document_untracked(), Shelf::of(&self.editor.workflow_id.read_untracked()));
        let event = async move {
            let workflow = poll.as_workflow(&document);
            for _ in 0..MOST_CALLS {
                let options = RunOptions { base: page_url(), secrets: self.secrets.secrets(), ..RunOptions::default() };
                let run = Run::prepare(&workflow, options).map_err(|refusal| match refusal {
                    Refusal::Errors(errors) => Unheard::Faulty(errors),
                    other => other.into(),
                })?;
                let output = match run.execute(&host, pending(), drop).await {
                    Outcome::Succeeded { result } => result,
                    Outcome::Failed { failure, .. } => return Err(Unheard::Call(failure.message)),
                    Outcome::Cancelled => break,
                };
                let items = match poll.list_in(&output) {
                    Err(ItemsError::NoList { .. }) if poll.may_omit_list(&document) => &[],
                    listed => listed?,
                };
                if let Some(item) = items.first() {
                    return Ok(item.clone());
                }
                self.remark(Tone::Info, format!("`{}` lists nothing yet. Add an item there.", poll.tool));
                BrowserHost.sleep(BETWEEN_CALLS).await;
            }
            Err(Unheard::Nothing)
        };
        self.wait(entry, Kind::Poll, Box::pin(event));
    }
}
