//! One entry of `triggers` as its form sees it, and the fields that all kinds are made of.

use leptos::prelude::*;
use planwire_check::Diagnostic;
use planwire_document::{address::Owner, trigger::place};
use planwire_value::Path;
use serde_json::{Value, json};

use crate::form::{Change, FormSchema, ValueForm, plain, select};
use crate::state::{Editor, editor::Spot};
use crate::ui::Prose;
use crate::views::inspector::apply_change;
use crate::views::problems::Notes;

#[derive(Clone, Copy)]
pub struct Entry {
    pub editor: Editor,
    pub index: usize,
    pub json: Memo<Value>,
    pub problems: Memo<Vec<Diagnostic>>,
    pub spot: Spot,
}

/// A line of text. Each keystroke goes into the workflow, and the checker says what is wrong with it.
#[derive(Default)]
pub struct Line {
    pub label: &'static str,
    /// Dotted, as seen from the entry.
    pub key: &'static str,
    pub hint: &'static str,
    pub placeholder: &'static str,
    /// Whether an empty field is empty text, and not an absent key.
    pub is_required: bool,
    pub is_code: bool,
    pub offered: Option<Signal<Vec<String>>>,
}

fn path(key: &str) -> Path {
    Path(key.split('.').map(Into::into).collect())
}

impl Entry {
    pub fn at(editor: Editor, index: usize) -> Self {
        let json = Memo::new(move |_| editor.content.read().trigger_entries().get(index).cloned().unwrap_or_default());
        let problems = Memo::new(move |_| {
            editor.diagnostics.read().iter().filter(|found| found.trigger() == Some(index)).cloned().collect()
        });
        Self { editor, index, json, problems, spot: editor.spot(|| Owner::Workflow).within(place::path(index)) }
    }

    /// Empty for an absent key. Tracked.
    pub fn text(self, key: &str) -> String {
        path(key).get(&self.json.read()).filter(|value| !value.is_null()).map(plain).unwrap_or_default()
    }

    pub fn replace(self, json: Value, is_typed: bool) {
        apply_change(self.editor, place::replacing(&self.editor.document_untracked(), self.index, json), is_typed);
    }

    /// Makes the change of a form that shows the value at `root`. A key that it leaves empty goes.
    pub fn change(self, root: Path, Change { at, value, is_typed }: Change) {
        let (mut json, at) = (self.json.get_untracked(), Path([root.0, at.0].concat()));
        let key = Path(at.0.iter().take(1).cloned().collect());
        Change { at, value, is_typed }.apply(&mut json);
        if key.get(&json).is_some_and(|left| *left == json!({}) || *left == json!([])) {
            key.remove(&mut json);
        }
        self.replace(json, is_typed);
    }

    pub fn set(self, key: &str, value: Option<Value>, is_typed: bool) {
        self.change(Path::default(), Change { at: path(key), value, is_typed });
    }

    /// The problems at a place of the entry, and inside it.
    pub fn notes(self, at: Path) -> AnyView {
        let place = Path([place::path(self.index).0, at.0].concat());
        let concerns = move |found: &Diagnostic| found.at.as_ref().is_some_and(|at| at.starts_with(&place));
        view! { <Notes problems=self.problems concerns /> }.into_any()
    }

    pub fn line(self, Line { label, key, hint, placeholder, is_required, is_code, offered }: Line) -> AnyView {
        let on_input = move |event| {
            let text = event_target_value(&event);
            self.set(key, (is_required || !text.is_empty()).then(|| text.into()), true);
        };
        let (list, about) = (format!("trigger-offers-{key}"), format!("trigger-hint-{key}"));
        let options = move |offered: Signal<Vec<String>>| {
            move || offered.get().into_iter().map(|text| view! { <option value=text /> }).collect_view()
        };
        view! {
            <div class="field">
                <label class="field">
                    <span class="field-label">{label}</span>
                    <input
                        data-name
                        class:mono=is_code
                        spellcheck="false"
                        autocomplete="off"
                        placeholder=placeholder
                        list=offered.map(|_| list.clone())
                        aria-describedby=about.clone()
                        prop:value=move || self.text(key)
                        on:input=on_input
                    />
                </label>
                {offered.map(|offered| view! { <datalist id=list.clone()>{options(offered)}</datalist> })}
                <span id=about.clone() class="hint" hidden=hint.is_empty()><Prose text=hint /></span>
                {(!key.contains('.')).then(|| self.notes(path(key)))}
            </div>
        }
        .into_any()
    }

    /// A list of `options`, each a value and its words, for the text at `key`. The first stands for no value.
    pub fn choice(
        self,
        label: &'static str,
        key: &'static str,
        options: &'static [(&'static str, &'static str)],
        choose: Box<dyn Fn(Option<&'static str>) + Send + Sync>,
    ) -> AnyView {
        let offered = Memo::new(move |_| options.iter().map(|(_, words)| (*words).to_owned()).collect());
        let chosen = Memo::new(move |_| {
            let written = self.text(key);
            let option = options.iter().find(|(value, _)| written.is_empty() || *value == written);
            option.map_or(written.clone(), |(_, words)| (*words).to_owned())
        });
        select(label, offered, chosen, move |chosen| {
            if let Some(rank) = options.iter().position(|(_, words)| *words == chosen) {
                choose((rank > 0).then(|| options[rank].0));
            }
        })
    }

    /// The object at `key`, as a form for `schema`.
    pub fn form(self, title: &'static str, key: &'static str, schema: Signal<FormSchema>) -> AnyView {
        let value =
            Memo::new(move |_| self.json.read().get(key).filter(|it| !it.is_null()).cloned().unwrap_or(json!({})));
        let on_change = move |change| self.change(Path::key(key), change);
        view! {
            <ValueForm title schema value on_change spot=self.spot.within(Path::key(key)) />
            {self.notes(Path::key(key))}
        }
        .into_any()
    }
}
