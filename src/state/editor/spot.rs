//! A field's handle on what is typed there and not applied, and the way back to that field.

use std::time::Duration;

use leptos::prelude::*;
use planwire_document::address::{Address, Control, Owner};
use planwire_document::trigger::place;
use planwire_value::{Path, Segment};
use serde_json::Value;

use super::{Editor, Panel, Selection, Unapplied};
use crate::storage::unapplied::{Base, Typed};

/// A field that has not shown by then is gone, and must not take the focus should it come back.
const LONGEST_SEARCH: Duration = Duration::from_secs(5);

/// Its address follows the field through renames. It is of the place's JSON, unless [`Self::of`] says otherwise.
#[derive(Clone, Copy)]
pub struct Spot {
    pub unapplied: Unapplied,
    address: Signal<Address>,
}

impl Editor {
    /// For the editor that is [`Self::shown`], the owner is in the open body.
    pub fn spot(self, owner: impl Fn() -> Owner + Send + Sync + 'static) -> Spot {
        fn erased(editor: Editor, owner: Box<dyn Fn() -> Owner + Send + Sync>) -> Spot {
            let body = move || editor.follows_trail.then(|| editor.open_tool()).flatten();
            let address = move || Address { body: body(), owner: owner(), at: Path::default(), control: Control::Json };
            Spot { unapplied: editor.unapplied, address: Signal::derive(address) }
        }
        erased(self, Box::new(owner))
    }

    pub fn step_spot(self, key: Signal<String>, at: Path) -> Spot {
        self.spot(move || Owner::Step(key.get())).within(at)
    }

    /// Shows the part of the page that has this field. The field does the rest, as may a dialog that holds it.
    pub fn seek(self, address: Address) {
        match &address.body {
            Some(tool) if untrack(|| self.open_tool()).as_ref() != Some(tool) => self.enter(tool),
            Some(_) => {}
            None => self.leave_to(0),
        }
        let is_agent = |name: &str| self.whole_untracked().declared_tool(name).is_some_and(|tool| tool.is_agent());
        match &address.owner {
            Owner::Workflow if address.control == Control::Text => self.panel.set(Some(Panel::Text)),
            Owner::Workflow if let Some(index) = address.trigger() => self.reveal(&place::key(index)),
            Owner::Workflow => {
                self.selection.set(Selection::new());
                self.shows_inspector.set(true);
            }
            Owner::Step(key) => self.shown().reveal(key),
            Owner::Tool(Some(name)) if is_agent(name) => self.edit_agent(name),
            Owner::Tool(_) => self.shows_tools.set(true),
            Owner::Case(_) => self.panel.set(Some(Panel::Tests)),
        }
        let sought = self.unapplied.sought;
        sought.set(Some(address.clone()));
        set_timeout(move || sought.update(|sought| _ = sought.take_if(|it| *it == address)), LONGEST_SEARCH);
    }
}

impl Spot {
    fn changed(self, change: Box<dyn Fn(&mut Address) + Send + Sync>) -> Self {
        let address = move || {
            let mut address = self.address.get();
            change(&mut address);
            address
        };
        Self { address: Signal::derive(address), ..self }
    }

    pub fn within(self, at: Path) -> Self {
        self.changed(Box::new(move |address| address.at.0.extend(at.0.iter().cloned())))
    }

    /// As [`Self::within`], for a row that comes to show another place.
    pub fn within_changing(self, at: Signal<Path>) -> Self {
        self.changed(Box::new(move |address| address.at.0.extend(at.get().0)))
    }

    pub fn of(self, control: Control) -> Self {
        self.changed(Box::new(move |address| address.control = control.clone()))
    }

    /// Tracked. Removing a field blurs it, by when there is nothing here.
    pub fn typed(self) -> Option<Typed> {
        self.unapplied.at(&self.address.try_get()?)
    }

    pub fn typed_untracked(self) -> Option<Typed> {
        untrack(|| self.typed())
    }

    /// Whether there is text for this place or one inside it, in any control. Tracked.
    pub fn has_any(self) -> bool {
        !self.all_inside().is_empty()
    }

    fn all_inside(self) -> Vec<Typed> {
        self.unapplied.inside(&self.address.get()).into_iter().filter(Typed::is_waiting).collect()
    }

    /// The keys of this object under which there is text. Tracked.
    pub fn keys_inside(self) -> Vec<String> {
        let depth = self.address.read().at.0.len();
        let key = |typed: Typed| match typed.address.at.0.into_iter().nth(depth)? {
            Segment::Key(key) => Some(key),
            Segment::Index(_) => None,
        };
        self.all_inside().into_iter().filter_map(key).collect()
    }

    /// Forgets all that is kept for this place and those inside it.
    pub fn clear_all(self) {
        untrack(|| self.unapplied.inside(&self.address.get())).iter().for_each(|it| self.unapplied.remove(&it.name));
    }

    /// A rename has moved this place from `old`. What is kept for it and inside it comes along.
    pub fn take_over(self, old: &Address) {
        let Some(new) = self.address.try_get_untracked().filter(|new| new.at != old.at) else { return };
        for mut typed in untrack(|| self.unapplied.inside(old)) {
            typed.address.at.0.splice(..old.at.0.len(), new.at.0.iter().cloned());
            self.unapplied.put(typed);
        }
    }

    /// Tracked.
    pub fn is_sought(self) -> bool {
        self.unapplied.sought.read().as_ref().is_some_and(|sought| *sought == self.address.get())
    }

    /// The record of this field with `text` in it, to be [`Unapplied::put`]. `base` gives what the field held so far.
    pub fn with_text(self, text: String, base: &dyn Fn() -> String) -> Typed {
        let begun = || Typed::new(self.address.get_untracked(), Base::Text(untrack(base)));
        Typed { text, reason: None, ..self.typed_untracked().unwrap_or_else(begun) }
    }

    pub fn clear(self) {
        if let Some(typed) = self.typed_untracked() {
            self.unapplied.remove(&typed.name);
        }
    }

    fn in_mode(self, mode: &str) -> Address {
        Address { control: Control::Mode(mode.to_owned()), ..self.address.get() }
    }

    /// Keeps what this place has `held` in a mode that its form is leaving.
    pub fn set_aside(self, mode: &str, held: &Value) {
        let address = untrack(|| self.in_mode(mode));
        let old = untrack(|| self.unapplied.at(&address));
        let record = old.unwrap_or_else(|| Typed::new(address, Base::Text(String::new())));
        self.unapplied.put(Typed { text: held.to_string(), ..record });
    }

    /// Tracked.
    pub fn has_aside(self, mode: &str) -> bool {
        self.unapplied.at(&self.in_mode(mode)).is_some()
    }

    /// What was last set aside for a mode that the form comes back to.
    pub fn take_back(self, mode: &str) -> Option<Value> {
        let kept = untrack(|| self.unapplied.at(&self.in_mode(mode)))?;
        self.unapplied.remove(&kept.name);
        serde_json::from_str(&kept.text).ok()
    }
}
