//! Keeps the text and the workflow in step. Text that has not been applied is stored, and nothing overwrites it.

use std::hash::{DefaultHasher, Hash, Hasher};

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use planwire_document::calls;
use planwire_program::{Detail, Fault, Written};

use crate::state::{Editor, editor::Places, use_catalog};
use crate::storage::web;
use crate::views::code::PAUSE_MS;

#[derive(Clone, Copy)]
pub struct Sheet {
    pub editor: Editor,
    pub text: RwSignal<String>,
    /// Whether the text has changes that the workflow lacks.
    pub is_draft: RwSignal<bool>,
    /// Whether any of those changes may be someone else's: pasted, dropped, or left from an earlier visit.
    pub has_pasted: StoredValue<bool>,
    pub faults: RwSignal<Vec<Fault>>,
    /// The line on which each of the workflow's steps starts.
    pub lines: RwSignal<Vec<usize>>,
    /// The workflow's steps as text, and a hash of that.
    written: Memo<(Written, String)>,
    /// That hash when the text and the workflow last agreed.
    base: RwSignal<String>,
    storage_key: StoredValue<String>,
    places: StoredValue<Places>,
    pause: StoredValue<Option<Timeout>, LocalStorage>,
}

impl Sheet {
    pub fn new(editor: Editor, storage_key: String) -> Self {
        let stored = web::device().and_then(|storage| storage.get_item(&storage_key).ok()?);
        let sheet = Self {
            editor,
            text: RwSignal::default(),
            is_draft: RwSignal::default(),
            has_pasted: StoredValue::new(stored.is_some()),
            faults: RwSignal::default(),
            lines: RwSignal::default(),
            written: Memo::new(move |_| {
                let written = planwire_program::write(&editor.content.read(), Detail::Exact);
                let hash = hash_of(&written.text);
                (written, hash)
            }),
            base: RwSignal::default(),
            storage_key: StoredValue::new(storage_key),
            places: StoredValue::default(),
            pause: StoredValue::new_local(None),
        };
        match stored.as_deref().and_then(|stored| stored.split_once('\n')) {
            Some((base, text)) => {
                // The first release kept the hash of the steps in its own syntax.
                let is_current = base == hash_of(&calls::write(&editor.content.read_untracked()));
                sheet.base.set(if is_current { sheet.written.read_untracked().1.clone() } else { base.to_owned() });
                sheet.type_in(text.to_owned());
            }
            None => sheet.show_workflow(),
        }
        let follow = move |(): &(), _: Option<&()>, _: Option<()>| {
            if untrack(|| !sheet.is_draft.get() && sheet.is_behind()) {
                sheet.show_workflow();
            }
        };
        Effect::watch(move || sheet.written.track(), follow, false);
        sheet
    }

    /// Whether the workflow's steps have changed since the text agreed with them. Tracked.
    pub fn is_behind(self) -> bool {
        self.written.read().1 != *self.base.read()
    }

    fn agree(self, lines: Vec<usize>) {
        self.base.set(self.written.read_untracked().1.clone());
        self.lines.set(lines);
        self.faults.set(Vec::new());
        self.is_draft.set(false);
        self.has_pasted.set_value(false);
        _ = web::device().map(|storage| storage.remove_item(&self.storage_key.read_value()));
    }

    /// Gives up any draft.
    pub fn show_workflow(self) {
        let Written { text, lines } = self.written.read_untracked().0.clone();
        self.text.set(text);
        self.agree(lines);
    }

    pub fn type_in(self, text: String) {
        let stored = format!("{}\n{text}", *self.base.read_untracked());
        _ = web::device().map(|storage| storage.set_item(&self.storage_key.read_value(), &stored));
        self.text.set(text);
        self.is_draft.set(true);
        self.pause.set_value(Some(Timeout::new(PAUSE_MS, move || self.settle(false))));
    }

    /// Applies the draft if it can be read. Over changes made elsewhere since, it does so only if it `overrules`.
    pub fn settle(self, overrules: bool) {
        // Removing the focused field blurs it, when this sheet is gone.
        if self.is_draft.try_get_untracked() != Some(true) {
            return;
        }
        let text = self.text.get_untracked();
        let wide = use_catalog().widened_for(&self.editor.document_untracked(), &text);
        match planwire_program::read(&text, &wide) {
            Err(faults) => self.faults.set(faults),
            Ok(_) if !overrules && untrack(|| self.is_behind()) => self.faults.set(Vec::new()),
            Ok(reading) => {
                let applied = self.editor.apply_reading(&reading, &wide, &mut self.places.write_value(), None);
                match applied {
                    Ok(has_new_steps) => {
                        if has_new_steps && self.has_pasted.get_value() {
                            self.editor.distrust();
                        }
                        self.agree(reading.lines);
                    }
                    Err(refusal) => self.faults.set(vec![Fault { line: 1, column: 1, message: refusal.to_string() }]),
                }
            }
        }
    }
}

fn hash_of(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish().to_string()
}
