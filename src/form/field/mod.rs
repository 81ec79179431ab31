//! One field: its name, its control, its actions and its notes.

pub mod groups;
mod text;

use leptos::prelude::*;
use planwire_document::address;
use planwire_language::Template;
use planwire_value::{Path, Segment};
use serde_json::Value;

use self::groups::{Elements, Fields};
use self::text::TextControl;
use super::spec::{Control, Spec};
use super::{Change, Form, JsonEditor, JsonSwitch, Picker, SourceQuery, json_mode, plain};
use crate::state::editor::Spot;
use crate::ui::{Icon, IconButton, icons};

/// A required object opens by itself down to here. Below it waits to be asked, since a schema may be recursive.
const DEEPEST_OPENED: usize = 3;

/// What a field's control works with.
#[derive(Clone, Copy)]
pub struct Input {
    pub form: Form,
    pub at: StoredValue<Path>,
    pub spec: Memo<Spec>,
    pub value: Memo<Option<Value>>,
}

impl Input {
    /// The field's whole path, which is its control's accessible name.
    pub fn name(self) -> String {
        self.at.read_value().to_string()
    }

    fn set(self, value: Option<Value>) {
        self.form.set(self.at.get_value(), value);
    }

    /// What an emptied control means. A row that only its value holds in place must not vanish under the caret.
    pub fn when_empty(self) -> Option<Value> {
        (!self.spec.read_untracked().is_declared).then(|| "".into())
    }

    pub fn type_in(self, value: Option<Value>) {
        self.form.on_change.run(Change {
            at: self.at.get_value(),
            value: value.or_else(|| self.when_empty()),
            is_typed: true,
        });
    }
}

/// Not a component, because fields nest and a recursive view must have its type erased.
pub fn field(form: Form, path: Path) -> AnyView {
    let heading = match path.0.last() {
        Some(Segment::Key(name)) => name.clone(),
        Some(Segment::Index(index)) => format!("[{index}]"),
        None => String::new(),
    };
    let at = StoredValue::new(path);
    let spec = Memo::new(move |_| Spec::of(&form.schema.read(), &at.read_value()));
    let value = Memo::new(move |_| form.value.with(|root| at.read_value().get(root).cloned()));
    let input = Input { form, at, spec, value };
    let spot = form.spot_at(at.get_value());
    let (wants_json, has_caret) = (json_mode(spot), RwSignal::new(false));
    let control = Memo::new(move |before: Option<&Control>| {
        let fitting = if wants_json.get() { Control::Json } else { spec.read().control(value.read().as_ref()) };
        // Typing may change the value's kind, but never takes the control away.
        before.copied().filter(|_| has_caret.get()).unwrap_or(fitting)
    });
    let is_set = Memo::new(move |_| value.read().is_some());
    let is_open = Memo::new(move |_| {
        let is_needed = spec.read().is_required && at.read_value().0.len() <= DEEPEST_OPENED;
        is_set.get() || is_needed || spot.is_some_and(Spot::has_any)
    });
    let expressions = form.wiring.and_then(|wiring| wiring.expressions);
    let wants_code = RwSignal::new(false);
    let is_computed = Memo::new(move |_| expressions.is_some_and(|it| it.is_computed.run(at.get_value())));
    let code_spot = spot.map(|spot| spot.of(address::Control::Code));
    let has_code = move || expressions.and(code_spot).is_some_and(|spot| spot.typed().is_some());
    let shows_code = Memo::new(move |_| wants_code.get() || is_computed.get() || has_code());
    let is_group = Memo::new(move |_| !shows_code.get() && matches!(control.get(), Control::Object | Control::List));

    let body = move || {
        if let Some(expressions) = expressions.filter(|_| shows_code.get()) {
            return untrack(|| expressions.control.run((at.get_value(), wants_code.get())));
        }
        match control.get() {
        Control::Text => view! { <TextControl input is_number=false /> }.into_any(),
        Control::Number => view! { <TextControl input is_number=true /> }.into_any(),
        Control::Choice => choice(input).into_any(),
        Control::Json => view! { <JsonEditor label=input.name() value on_input=move |value| input.type_in(value) nostrip:spot=spot /> }.into_any(),
        Control::List => view! { <Elements form at=at.get_value() /> }.into_any(),
        Control::Object if is_open.get() => view! { <Fields form at=at.get_value() /> }.into_any(),
        Control::Object => view! {
            <button type="button" class="button small quiet" aria-label=format!("Fill in {}", input.name()) on:click=move |_| input.set(Some(serde_json::json!({})))>
                <Icon icon=icons::LuPlus />
                "Fill in"
            </button>
        }
        .into_any(),
    }
    };
    let on_focus = move |_| {
        // An expression may turn out to be a literal, halfway to something else.
        wants_code.set(shows_code.get_untracked());
        has_caret.set(matches!(control.get_untracked(), Control::Text | Control::Number | Control::Json));
    };
    let switch_code = move |_| {
        let was_shown = shows_code.get_untracked();
        wants_code.set(!was_shown);
        expressions.filter(|_| was_shown).into_iter().for_each(|it| it.take_out.run(at.get_value()));
    };
    let remove = move |_| {
        spot.into_iter().for_each(Spot::clear_all);
        input.set(None);
    };
    let code_switch = expressions.map(|_| {
        view! {
            <IconButton
                icon=icons::LuSquareFunction
                label=format!("Write {} as an expression", input.name())
                attr:aria-pressed=move || shows_code.get().to_string()
                on_click=switch_code
            />
        }
    });
    view! {
        <div class="form-field" data-field=input.name()>
            <div class="form-heading">
                <span class="field-label truncate" title=heading.clone()>{heading.clone()}</span>
                <span class="hint grow truncate">
                    {move || spec.with(|spec| format!("{}{}", spec.type_label, if spec.is_required { ", required" } else { "" }))}
                </span>
                <span class="form-extra">
                    <Show when=move || is_set.get()>
                        <IconButton icon=icons::LuX label=format!("Remove {}", input.name()) on_click=remove />
                    </Show>
                    <Show when=move || !shows_code.get()><JsonSwitch name=input.name() is_on=wants_json nostrip:spot=spot /></Show>
                    {code_switch}
                </span>
                {wire_button(input, is_computed)}
            </div>
            {move || spec.read().description.clone().map(|text| view! { <p class="hint form-description" title=text.clone()>{text.clone()}</p> })}
            <div class="form-control" class:form-group=is_group on:focusin=on_focus on:focusout=move |_| _ = has_caret.try_set(false)>
                {body}
            </div>
            {move || form.wiring.map(|wiring| wiring.notes.run((at.get_value(), !is_group.get())))}
        </div>
    }
    .into_any()
}

fn choice(input: Input) -> impl IntoView {
    let Input { spec, value, .. } = input;
    let choose = move |event| {
        let chosen = event_target_value(&event).parse::<usize>().ok();
        input.set(chosen.and_then(|index| spec.read_untracked().choices.get(index).cloned()));
    };
    let option = move |(index, choice): (usize, Value)| {
        let text = plain(&choice);
        view! { <option value=index prop:selected=move || value.read().as_ref() == Some(&choice)>{text}</option> }
    };
    let unset = move || {
        let Spec { is_declared, is_required, placeholder, .. } = spec.get();
        let text = placeholder.unwrap_or_else(|| if is_required { "Choose…" } else { "Not set" }.to_owned());
        is_declared.then(|| view! { <option value="" prop:selected=move || value.read().is_none()>{text}</option> })
    };
    view! {
        <select aria-label=input.name() aria-required=move || spec.read().is_required.to_string() on:change=choose>
            {unset}
            {move || spec.get().choices.into_iter().enumerate().map(option).collect_view()}
        </select>
    }
}

fn wire_button(input: Input, is_computed: Memo<bool>) -> Option<impl IntoView> {
    let wiring = input.form.wiring.filter(|wiring| (wiring.takes)(&input.at.read_value()))?;
    let is_picking = RwSignal::new(false);
    let is_wired = move || {
        !is_computed.get()
            && input
                .value
                .with(|value| value.as_ref()?.as_str().and_then(Template::parse))
                .is_some_and(|text| text.whole().is_some())
    };
    Some(view! {
        <span class="form-wire" class:wired=is_wired>
            <IconButton icon=icons::LuSpline label=format!("Wire {}", input.name()) on_click=move |_| is_picking.set(true) />
        </span>
        <Show when=move || is_picking.get()>
            <Picker
                title=format!("Wire {} from", input.name())
                nothing="No result that fits this field is at hand. Add a step that gives one, or a field to the Input node."
                search=move |text| wiring.sources.run(SourceQuery { text, whole_value_of: Some(input.at.get_value()) })
                on_pick=move |source: String| input.set(Some(format!("source: {source}").into()))
                is_open=is_picking
            />
        </Show>
    })
}
