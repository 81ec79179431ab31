//! Runs the cases one after another, and keeps their verdicts.

use futures::{FutureExt, channel::oneshot};
use leptos::{ev, prelude::*, task::spawn_local};
use planwire_document::Document;
use planwire_document::cases::{self, Case};
use planwire_run::cases::{Setting, Verdict};
use serde_json::Value;

use super::{Editor, SecretStore, Shelf, use_editor, use_secrets};
use crate::browser::{lock_workflow, page_url};
use crate::vocabulary::Tone;

struct Round {
    workflow_id: String,
    document: Document,
    /// Each with its case as written, so that it follows the case through deletions and undo, and not through edits.
    verdicts: Vec<(Value, Verdict)>,
}

#[derive(Clone, Copy)]
pub struct Suite {
    editor: Editor,
    secrets: SecretStore,
    latest: RwSignal<Option<Round>>,
    /// Dropping it stops the cases.
    stop: RwSignal<Option<oneshot::Sender<()>>>,
}

impl Suite {
    pub fn new() -> Self {
        let (latest, stop) = Default::default();
        let suite = Self { editor: use_editor(), secrets: use_secrets(), latest, stop };
        window_event_listener(ev::beforeunload, move |event| {
            if suite.stop.read_untracked().is_some() {
                event.prevent_default();
            }
        });
        suite
    }

    pub fn is_running(self) -> bool {
        self.stop.read().is_some()
    }

    pub fn stop(self) {
        self.stop.set(None);
    }

    /// For each case of the open workflow, its verdict. None holds once the workflow has changed. Tracked.
    pub fn verdicts(self) -> Vec<Option<Verdict>> {
        let (latest, document, id) = (self.latest.read(), self.editor.content.read(), self.editor.workflow_id.read());
        let round = latest
            .as_ref()
            .filter(|round| round.workflow_id == *id && cases::same_workflow(&round.document, &document));
        let verdict = |case: Case<'_>| Some(round?.verdicts.iter().find(|(json, _)| json == case.json)?.1.clone());
        cases::all(&document).into_iter().map(verdict).collect()
    }

    pub fn start(self, has_consent: bool) {
        let (workflow_id, document) = (self.editor.workflow_id.get_untracked(), self.editor.document_untracked());
        let setting = Setting { base: page_url(), secrets: self.secrets.secrets(), has_consent, ..Setting::default() };
        spawn_local(async move {
            let Some(_lock) = lock_workflow(&workflow_id).await else {
                return self.editor.notices.show(Tone::Warning, "This workflow is already running. Let it end first.");
            };
            let (stop, stopped) = oneshot::channel();
            let mut stopped = stopped.map(drop);
            self.stop.set(Some(stop));
            let host = Shelf::of(&workflow_id);
            self.latest.set(Some(Round { workflow_id, document: document.clone(), verdicts: Vec::new() }));
            let checked = planwire_check::Checked::new(&document);
            for case in cases::all(&document) {
                let verdict = planwire_run::cases::run_checked(&checked, case, &setting, &host, &mut stopped).await;
                let is_cancelled = verdict == Verdict::Cancelled;
                if let Some(round) = &mut *self.latest.write() {
                    round.verdicts.push((case.json.clone(), verdict));
                }
                if is_cancelled {
                    return;
                }
            }
            self.stop();
        });
    }
}
