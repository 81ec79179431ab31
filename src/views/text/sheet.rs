//! Keeps the text and the workflow in step. Text that has not been applied is kept, and nothing overwrites it.

use std::hash::{DefaultHasher, Hash, Hasher};

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use planwire_document::address::{Control, Owner};
use planwire_document::{Document, calls};
use planwire_program::merge::{Conflict, Merged, Side, merge_plan};
use planwire_program::{Detail, Fault, Reading, Written};

use crate::state::editor::{Base, Places, Spot, Typed};
use crate::state::{Editor, use_catalog};
use crate::views::code::{PAUSE_MS, refused};

/// Why a text is not applied.
enum Hindrance {
    Faults(Vec<Fault>),
    Conflicts(Vec<Conflict>),
}

#[derive(Clone, Copy)]
pub struct Sheet {
    pub editor: Editor,
    pub spot: Spot,
    pub text: Memo<String>,
    /// The text with its changes, while the workflow lacks them.
    draft: Memo<Option<Typed>>,
    pub faults: RwSignal<Vec<Fault>>,
    pub conflicts: RwSignal<Vec<Conflict>>,
    /// The line on which each of the workflow's steps starts.
    pub lines: RwSignal<Vec<usize>>,
    /// The workflow's steps as text.
    written: Memo<Written>,
    /// The text when it last agreed with the workflow, as it was spelt here.
    agreed: RwSignal<String>,
    /// And as it was written then.
    base: RwSignal<String>,
    places: StoredValue<Places>,
}

impl Sheet {
    pub fn new(editor: Editor) -> Self {
        let (spot, agreed) = (editor.spot(|| Owner::Workflow).of(Control::Text), RwSignal::<String>::default());
        let draft = Memo::new(move |_| spot.typed());
        let sheet = Self {
            editor,
            spot,
            text: Memo::new(move |_| draft.get().map_or_else(|| agreed.get(), |typed| typed.text)),
            draft,
            faults: RwSignal::default(),
            conflicts: RwSignal::default(),
            lines: RwSignal::default(),
            written: Memo::new(move |_| planwire_program::write(&editor.content.read(), Detail::Exact)),
            agreed,
            base: RwSignal::default(),
            places: StoredValue::default(),
        };
        sheet.show_workflow();
        let (is_draft, pause) = (Memo::new(move |_| draft.read().is_some()), StoredValue::new_local(None));
        Effect::new(move || {
            _ = (sheet.text.track(), sheet.written.track());
            if is_draft.get() {
                return pause.set_value(Some(Timeout::new(PAUSE_MS, move || sheet.settle(None))));
            }
            sheet.faults.set(Vec::new());
            sheet.conflicts.set(Vec::new());
            if untrack(|| sheet.is_behind()) {
                sheet.show_workflow();
            }
        });
        sheet
    }

    /// Whether the workflow's steps have changed since the text agreed with them. Tracked.
    pub fn is_behind(self) -> bool {
        let now = &self.written.read().text;
        match self.draft.read().as_ref().map(|typed| &typed.base) {
            None => *self.base.read() != *now,
            Some(Base::Text(base)) => base != now,
            // The first release kept the hash of the steps in its own syntax.
            Some(Base::Hash(hash)) => {
                *hash != hash_of(now) && *hash != hash_of(&calls::write(&self.editor.content.read()))
            }
        }
    }

    fn agree(self, text: String, lines: Vec<usize>) {
        self.agreed.set(text);
        self.base.set(self.written.read_untracked().text.clone());
        self.lines.set(lines);
    }

    fn show_workflow(self) {
        let Written { text, lines } = self.written.get_untracked();
        self.agree(text, lines);
    }

    pub fn type_in(self, text: String, is_pasted: bool) {
        let typed = self.spot.with_text(text, &|| self.base.get());
        self.spot.unapplied.put(Typed { is_own: typed.is_own && !is_pasted, ..typed });
    }

    /// Applies the draft if it can be read, together with what has changed elsewhere since it was begun. Lines that both
    /// have changed need a `winner`.
    pub fn settle(self, winner: Option<Side>) {
        let Some(mut typed) = self.spot.typed_untracked() else { return };
        let (faults, conflicts) = match untrack(|| self.apply(&mut typed, winner)) {
            Ok(()) => return self.spot.unapplied.remove(&typed.name),
            Err(Hindrance::Faults(faults)) => (faults, Vec::new()),
            Err(Hindrance::Conflicts(conflicts)) => (Vec::new(), conflicts),
        };
        let reason = Some(faults.first().map_or_else(|| CONFLICT.to_owned(), refusal));
        self.faults.set(faults);
        self.conflicts.set(conflicts);
        let typed = Typed { reason, ..typed };
        // Writing it back unchanged would undo what another tab has made of it.
        if self.spot.typed_untracked().as_ref() != Some(&typed) {
            self.spot.unapplied.put(typed);
        }
    }

    fn read(self, text: &str) -> Result<(Reading, Document), Hindrance> {
        let wide = use_catalog().widened_for(&self.editor.document(), text);
        Ok((planwire_program::read(text, &wide).map_err(Hindrance::Faults)?, wide))
    }

    fn apply(self, typed: &mut Typed, winner: Option<Side>) -> Result<(), Hindrance> {
        if self.is_behind() {
            typed.text = self.merged(typed, winner)?;
            typed.base = Base::Text(self.written.get().text);
        }
        let (reading, wide) = self.read(&typed.text)?;
        if reading.preface.triggers.is_some() && self.editor.open_tool().is_some() {
            let line = reading.lines.get(reading.steps.len()).copied().unwrap_or(1);
            let message =
                "A tool is started by the steps that call it. Put the trigger in the main workflow.".to_owned();
            return Err(Hindrance::Faults(vec![Fault { line, column: 1, message }]));
        }
        if let Some(fault) = planwire_program::stranded_reader(&reading, &wide) {
            return Err(Hindrance::Faults(vec![fault]));
        }
        let applied = self.editor.apply_reading(&reading, &wide, &mut self.places.write_value(), None);
        if applied.map_err(|refusal| Hindrance::Faults(refused(&refusal)))? && !typed.is_own {
            self.editor.distrust();
        }
        self.agree(typed.text.clone(), reading.lines);
        Ok(())
    }

    /// A text that is broken in itself is left as it is, since the user is still at work on it.
    fn merged(self, typed: &Typed, winner: Option<Side>) -> Result<String, Hindrance> {
        let merged = match typed.base_text() {
            Some(base) => {
                let wide = use_catalog().widened_for(&self.editor.document(), &typed.text);
                merge_plan(base, &typed.text, &wide).map_err(|cause| Hindrance::Faults(refused(&cause)))?
            }
            None => Merged::undecided(Conflict { typed: typed.text.clone(), current: self.written.get().text }),
        };
        let (text, conflicts) =
            (merged.text(winner.unwrap_or(Side::Typed)), Vec::from_iter(merged.conflicts().cloned()));
        if winner.is_none() && self.read(&text).is_err() {
            self.read(&typed.text)?;
        }
        if winner.is_some() || conflicts.is_empty() { Ok(text) } else { Err(Hindrance::Conflicts(conflicts)) }
    }
}

pub const CONFLICT: &str = "Not applied. The workflow has changed in the same lines as this text. Choose between them: all other changes are kept.";

pub fn refusal(Fault { line, column, message }: &Fault) -> String {
    format!("Not applied. Line {line}, column {column}: {message}")
}

fn hash_of(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish().to_string()
}
