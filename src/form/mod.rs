//! A form for any JSON value, generated from its schema. Its styles are in `style/inspector.css`.

mod completion;
mod controls;
mod field;
mod json;
mod keys;
mod left;
mod picker;
mod spec;
mod submit;
mod unapplied;

use std::sync::Arc;

use leptos::prelude::*;
use planwire_document::{Document, OUTPUT_ID};
use planwire_value::Path;
use planwire_value::schema::{Kind, Schema};
use serde_json::Value;

pub use self::controls::{checkbox, fold, select, select_options};
use self::field::groups::Fields;
pub use self::json::{JsonEditor, JsonSwitch, json_mode};
pub use self::keys::{let_escape_restore_names, pressed_by_ctrl_enter, write_guard};
pub use self::left::LeftForm;
pub use self::picker::{Choice, Picker};

pub use self::spec::{blank, parse_number, plain, types};
pub use self::submit::{SubmitError, check_fields, submit_once, submitting};
pub use self::unapplied::{discard_button, leading_to_field, unapplied_note};
use crate::state::editor::Spot;

/// A schema that owns all that its `$ref`s need.
#[derive(Clone, PartialEq)]
pub struct FormSchema {
    root: Option<Arc<Value>>,
    definitions: Option<Arc<Value>>,
}

impl FormSchema {
    /// `None` is a schema that allows anything.
    pub fn new(document: &Document, root: Option<&Value>) -> Self {
        Self { root: root.cloned().map(Arc::new), definitions: document.shared_field("definitions").cloned() }
    }

    /// That of a step's arguments, or of the output's mapping.
    pub fn of_args(document: &Document, key: &str) -> Self {
        let root = match document.step(key) {
            Some(step) if !document.gives_result(step) => {
                document.tool(step.name()).and_then(|tool| tool.input_schema())
            }
            None if key != OUTPUT_ID => None,
            _ => document.field("output_schema"),
        };
        Self::new(document, root)
    }

    fn at(&self, path: &Path) -> Schema<'_> {
        self.root.as_ref().map_or(Schema::ANY, |root| Schema::new(root, self.definitions.as_deref())).descend(path)
    }
}

/// What the user did to one place in the value.
pub struct Change {
    pub at: Path,
    /// `None` takes the place out.
    pub value: Option<Value>,
    /// Whether this is a keystroke, of which more will follow.
    pub is_typed: bool,
}

impl Change {
    pub fn apply(self, root: &mut Value) {
        match self.value {
            Some(value) => self.at.set(root, value),
            None => drop(self.at.remove(root)),
        }
    }
}

/// A search for the references that could go into a field.
pub struct SourceQuery {
    pub text: String,
    /// The field, when the reference would be its whole value and so must fit its type.
    pub whole_value_of: Option<Path>,
}

/// What a form needs for its fields to take references, as a step's arguments do.
#[derive(Clone, Copy)]
pub struct Wiring {
    /// Whether the field at a path can hold a reference.
    pub takes: fn(&Path) -> bool,
    /// Each choice's value is a reference without `source:`.
    pub sources: Callback<SourceQuery, Vec<Choice>>,
    /// What to show under the field at a path. The flag asks for what concerns the places inside it too.
    pub notes: Callback<(Path, bool), AnyView>,
    pub expressions: Option<Expressions>,
}

/// What a form needs for its fields to be written in Python.
#[derive(Clone, Copy)]
pub struct Expressions {
    /// Whether the value at a path is one that only an expression can say. Tracked.
    pub is_computed: Callback<Path, bool>,
    /// The control for the field at a path. The flag says that the user has just asked for it.
    pub control: Callback<(Path, bool), AnyView>,
    /// Turns the field at a path from an expression into an empty one.
    pub take_out: Callback<Path>,
}

#[derive(Clone, Copy)]
struct Form {
    schema: Signal<FormSchema>,
    value: Signal<Value>,
    on_change: Callback<Change>,
    wiring: Option<Wiring>,
    spot: Option<Spot>,
    has_lines: bool,
}

impl Form {
    fn spot_at(self, at: Path) -> Option<Spot> {
        self.spot.map(|spot| spot.within(at))
    }

    fn set(self, at: Path, value: Option<Value>) {
        self.on_change.run(Change { at, value, is_typed: false });
    }
}

/// The fields of an object. The form keeps no value of its own: `on_change` must make the change, as
/// `value.update(|value| change.apply(value))` does.
#[component]
pub fn ValueForm(
    /// A heading, beside which stands the switch to raw JSON. Without one there are only the fields.
    #[prop(optional)]
    title: Option<&'static str>,
    #[prop(into)] schema: Signal<FormSchema>,
    #[prop(into)] value: Signal<Value>,
    #[prop(into)] on_change: Callback<Change>,
    #[prop(optional)] wiring: Option<Wiring>,
    /// The places to show, where not all fields are wanted.
    #[prop(optional)]
    only: Option<Vec<Path>>,
    /// The value's place in the workflow, under which what is typed and not yet valid is kept.
    #[prop(optional)]
    spot: Option<Spot>,
    /// Whether its texts are drawn as boxes of several lines, in which Enter starts a new one.
    #[prop(optional)]
    has_lines: bool,
) -> impl IntoView {
    let form = Form { schema, value, on_change, wiring, spot, has_lines };
    // Without its switch, a form must not be drawn into JSON by another that shows the same place.
    let wants_json = json_mode(spot.filter(|_| title.is_some()));
    // Once the value has needed JSON it stays there, so that the editor is not taken away mid-word.
    Effect::new(move || {
        if !value.read().is_object()
            || schema.read().at(&Path::default()).kind().is_some_and(|kind| kind != Kind::Object)
        {
            wants_json.set(true);
        }
    });
    let shows_json = Memo::new(move |_| wants_json.get());
    let heading = title.map(|title| {
        view! {
            <div class="form-heading">
                <h2 class="section-title grow">{title}</h2>
                <JsonSwitch name=title is_on=wants_json nostrip:spot=spot />
            </div>
        }
    });
    let body = move || {
        if let Some(only) = &only {
            let fields = only.iter().map(|at| field::field(form, at.clone())).collect_view();
            return view! { <div class="form-rows">{fields}</div> }.into_any();
        }
        if !shows_json.get() {
            return view! { <Fields form at=Path::default() /> }.into_any();
        }
        let on_input = move |value: Option<Value>| {
            let value = value.or_else(|| Some(serde_json::json!({})));
            on_change.run(Change { at: Path::default(), value, is_typed: true });
        };
        let label = format!("{} as JSON", title.unwrap_or("Value"));
        view! { <JsonEditor label value=Signal::derive(move || Some(value.get())) on_input nostrip:spot=spot /> }
            .into_any()
    };
    let notes = move || wiring.map(|wiring| wiring.notes.run((Path::default(), shows_json.get())));
    view! { <div class="form">{heading} {body} {notes}</div> }
}

/// The text in a control. It follows `value`, except while it already means that value, as `1.` means 1.
fn draft_of(
    value: Signal<Option<Value>>,
    write: fn(&Value) -> String,
    means: impl Fn(&str, &Option<Value>) -> bool + 'static,
) -> RwSignal<String> {
    let written = move |value: &Option<Value>| value.as_ref().map(write).unwrap_or_default();
    let draft = RwSignal::new(value.with_untracked(written));
    let value = Memo::new(move |_| value.get());
    Effect::new(move || {
        let value = value.get();
        if !untrack(|| means(&draft.get(), &value)) {
            draft.set(written(&value));
        }
    });
    draft
}
