//! Keeps storage in step with the open workflow.

use std::time::Duration;

use leptos::{ev, prelude::*, task::spawn_local};
use leptos_use_event_listener::use_event_listener;
use planwire_document::Document;

use super::export::download_whole;
use super::title::{naming, title};
use crate::browser::has_crashed;
use crate::state::{Editor, Shelf};
use crate::storage::{Record, Revision, Save, StorageError, tab, unapplied, unique_id, workflows};
use crate::vocabulary::Tone;

const PAUSE: Duration = Duration::from_millis(400);

#[derive(Clone, PartialEq)]
pub enum SaveState {
    /// A new workflow, which is not worth storing until it is edited.
    Untouched,
    Saving,
    Saved,
    Failed(String),
}

/// A document as text, and whether it is trusted.
type Content = (String, bool);

/// How the open workflow stands to storage.
#[derive(Default)]
pub struct Tracked {
    base: Option<Revision>,
    spare_id: String,
    /// The content that needs no saving. `None` while a save is under way or has failed.
    settled: Option<Content>,
}

impl Tracked {
    pub fn unsaved() -> Self {
        Self { spare_id: unique_id(), ..Self::default() }
    }

    pub fn untouched(document: &Document) -> Self {
        Self { settled: Some((document.to_compact(), true)), ..Self::unsaved() }
    }

    pub fn stored(record: &Record, document: &Document) -> Self {
        let settled = Some((document.to_compact(), record.trusted));
        Self { base: Some(record.revision.clone()), settled, ..Self::unsaved() }
    }
}

#[derive(Clone, Copy)]
pub struct Autosave {
    editor: Editor,
    pub state: RwSignal<SaveState>,
    tracked: StoredValue<Tracked>,
    latest: StoredValue<Revision>,
    timer: StoredValue<Option<TimeoutHandle>>,
}

impl Autosave {
    pub fn new(editor: Editor) -> Self {
        let autosave = Self {
            editor,
            state: RwSignal::new(SaveState::Untouched),
            tracked: StoredValue::default(),
            latest: StoredValue::new(Revision { writer: unique_id(), serial: 0 }),
            timer: StoredValue::default(),
        };
        Effect::new(move |shown: Option<String>| {
            _ = (editor.document(), editor.trusted.get());
            let id = editor.workflow_id.get();
            // Right after an opening there is seldom anything to wait for, and the header should not say so.
            if shown.as_ref() == Some(&id) {
                autosave.save_after_pause()
            } else {
                autosave.flush()
            }
            id
        });
        // Unapplied text is kept under the workflow's id, which a reload would lose unless the workflow is stored.
        Effect::new(move || {
            if autosave.state.get() == SaveState::Untouched && !editor.unapplied.waiting().is_empty() {
                autosave.state.set(SaveState::Saving);
                autosave.save_again();
            }
        });
        _ = use_event_listener(document(), ev::visibilitychange, move |_| {
            if document().hidden() {
                autosave.secure();
            }
        });
        _ = use_event_listener(window(), ev::pagehide, move |_| _ = autosave.secure());
        _ = use_event_listener(window(), ev::beforeunload, move |event| {
            if !autosave.secure() {
                event.prevent_default();
            }
        });
        autosave
    }

    /// Follows the workflow that the editor has just opened.
    pub fn track(self, tracked: Tracked) {
        self.state.set(if tracked.base.is_some() { SaveState::Saved } else { SaveState::Untouched });
        self.tracked.set_value(tracked);
        tab::set_last_open(&self.editor.workflow_id.get_untracked());
    }

    /// Whether `record` is a later save of the open workflow, and this tab has no edits that showing it would lose.
    pub fn can_catch_up_with(self, record: &Record) -> bool {
        let tracked = self.tracked.read_value();
        record.id == self.editor.workflow_id.get_untracked()
            && tracked.base.as_ref() != Some(&record.revision)
            && tracked.settled == Some(self.content())
    }

    /// Whether the open workflow has been stored, and has no edits since.
    pub fn is_at_rest(self) -> bool {
        self.state.get_untracked() == SaveState::Saved
    }

    /// Saves the open workflow although it has not changed.
    pub fn save_again(self) {
        self.tracked.write_value().settled = None;
        self.flush();
    }

    fn save_after_pause(self) {
        self.state.maybe_update(|state| {
            let was_settled = matches!(state, SaveState::Untouched | SaveState::Saved);
            if was_settled {
                *state = SaveState::Saving;
            }
            was_settled
        });
        let timer = set_timeout_with_handle(move || self.flush(), PAUSE).ok();
        if let Some(earlier) = std::mem::replace(&mut *self.timer.write_value(), timer) {
            earlier.clear();
        }
    }

    /// Starts saving now, if there is anything to save.
    pub fn flush(self) {
        if let Some(save) = self.take_changes() {
            self.write(save);
        }
    }

    /// As [`Self::flush`], and waits for the outcome.
    pub async fn save_now(self) -> Result<(), StorageError> {
        // What stays parked is still kept.
        _ = unapplied::unpark().await;
        let Some(save) = self.take_changes() else { return Ok(()) };
        self.store(save, self.editor.document_untracked()).await
    }

    /// As [`Self::flush`], for a page that may be gone before the database answers. Says whether the work is safe.
    fn secure(self) -> bool {
        let Some(save) = self.take_changes() else { return true };
        let has_failed = matches!(self.state.get_untracked(), SaveState::Failed(_));
        let is_parked = tab::park(&save);
        self.write(save);
        is_parked && !has_failed
    }

    fn content(self) -> Content {
        (self.editor.document_untracked().to_compact(), self.editor.trusted.get_untracked())
    }

    fn take_changes(self) -> Option<Save> {
        if has_crashed() || self.editor.workflow_id.with_untracked(String::is_empty) {
            return None;
        }
        let content = self.content();
        let mut tracked = self.tracked.write_value();
        if tracked.settled.as_ref() == Some(&content) {
            self.state.set(if tracked.base.is_some() { SaveState::Saved } else { SaveState::Untouched });
            return None;
        }
        tracked.settled = None;
        self.latest.write_value().serial += 1;
        let (id, document) = (self.editor.workflow_id.get_untracked(), self.editor.document_untracked());
        let record = record_of(id, self.latest.get_value(), &document, content.1);
        Some(Save { record, document: content.0, base: tracked.base.clone(), spare_id: tracked.spare_id.clone() })
    }

    fn write(self, save: Save) {
        let document = self.editor.document_untracked();
        spawn_local(async move { _ = self.store(save, document).await });
    }

    /// A failure is shown to the user as well as returned.
    async fn store(self, save: Save, document: Document) -> Result<(), StorageError> {
        let outcome = workflows::write(&save).await;
        let is_open = save.spare_id == self.tracked.read_value().spare_id;
        match &outcome {
            Ok(id) => {
                tab::unpark(&save);
                if *id != save.record.id {
                    announce_copy(self.editor, &save);
                }
                if is_open && save.record.revision == *self.latest.read_value() {
                    self.settle(save, id.clone());
                }
            }
            Err(cause) if is_open => self.state.set(SaveState::Failed(cause.to_string())),
            Err(cause) => {
                let text = format!("“{}” could not be saved. {cause}", save.record.title);
                self.editor.notices.offer(Tone::Danger, text, "Download", move || download_whole(&document));
            }
        }
        outcome.map(drop)
    }

    fn settle(self, Save { record, document, .. }: Save, stored_id: String) {
        let is_copy = stored_id != record.id;
        let spare_id = if is_copy { unique_id() } else { self.tracked.read_value().spare_id.clone() };
        if is_copy {
            let (shelf, copy_id, notices) = (Shelf::of(&record.id), stored_id.clone(), self.editor.notices);
            spawn_local(async move {
                if let Err(cause) = shelf.copy_to(&copy_id).await {
                    notices.show(Tone::Danger, format!("The copy lacks some of its knowledge. {cause}"));
                }
            });
            self.editor.workflow_id.set(stored_id);
            self.editor.unapplied.store_anew();
            self.editor.apply(naming(&format!("{} (copy)", record.title)));
        }
        let settled = Some((document, record.trusted));
        let is_current = settled == Some(self.content());
        self.track(Tracked { base: Some(record.revision), spare_id, settled });
        if !is_current {
            self.save_after_pause();
        }
    }
}

pub fn record_of(id: String, revision: Revision, document: &Document, trusted: bool) -> Record {
    let steps = document.steps().iter().filter(|step| !step.is_output()).count();
    Record {
        id,
        revision,
        trusted,
        title: title(document).to_owned(),
        steps,
        saved_ms: js_sys::Date::now(),
        deleted_ms: None,
    }
}

pub fn announce_copy(editor: Editor, save: &Save) {
    let text = format!("Another tab changed “{}” too, so the edits made here are kept as a copy.", save.record.title);
    editor.notices.show(Tone::Warning, text);
}
