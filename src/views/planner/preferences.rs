//! The model dialog's fields for how the model is asked to plan.

use leptos::prelude::*;
use planwire_plan::Syntax;

use crate::state::connection::Preferences;

/// Less would not hold the instructions, one tool and a reply.
const SMALLEST_CONTEXT: usize = 2048;

const SYNTAXES: [(Syntax, &str, &str); 4] = [
    (Syntax::Auto, "auto", "Automatic, by its size"),
    (Syntax::Calls, "calls", "Python"),
    (Syntax::Json, "json", "A JSON list"),
    (Syntax::Values, "values", "Only values, for a draft"),
];

/// The browser refuses to submit the form while the size is not a whole number in range.
#[component]
pub fn PreferenceFields(chosen: RwSignal<Preferences>) -> impl IntoView {
    let saved = chosen.get_untracked();
    view! {
        <details class="preferences" open=saved != Preferences::default()>
            <summary class="field-label">"How it plans"</summary>
            <div class="stack">
                <div class="row">
                    <label class="field grow">
                        <span class="field-label">"Replies as"</span>
                        <select on:change=move |event| {
                            let picked = SYNTAXES.into_iter().find(|(_, value, _)| *value == event_target_value(&event));
                            chosen.write().syntax = picked.map(|(syntax, ..)| syntax).unwrap_or_default();
                        }>
                            {SYNTAXES.map(|(syntax, value, label)| view! { <option value=value selected=syntax == saved.syntax>{label}</option> })}
                        </select>
                    </label>
                    <label class="field grow">
                        <span class="field-label">"Context size, in tokens"</span>
                        <input
                            type="number"
                            min=SMALLEST_CONTEXT.to_string()
                            max="100000000"
                            placeholder="Automatic"
                            value=saved.context_tokens.map(|tokens| tokens.to_string())
                            on:input=move |event| {
                                chosen.write().context_tokens = event_target_value(&event).parse().ok().map(|tokens: f64| tokens as usize);
                            }
                        />
                    </label>
                </div>
                <div class="field">
                    <label class="field-label" for="planner-embedding-model">"Embedding model"</label>
                    <input
                        id="planner-embedding-model"
                        autocomplete="off"
                        autocapitalize="off"
                        spellcheck="false"
                        placeholder="Optional, such as nomic-embed-text"
                        aria-describedby="planner-embedding-hint"
                        value=saved.embedding_model.clone()
                        on:input=move |event| {
                            let name = event_target_value(&event).trim().to_owned();
                            chosen.write().embedding_model = (!name.is_empty()).then_some(name);
                        }
                    />
                    <p id="planner-embedding-hint" class="hint">"Of the same server. It finds a large catalog's tools by meaning, and not only by their words."</p>
                </div>
                <div class="field">
                    <label class="row">
                        <input
                            type="checkbox"
                            checked=saved.allows_lookups
                            on:change=move |event| chosen.write().allows_lookups = event_target_checked(&event)
                        />
                        "Let the model call read-only tools while planning"
                    </label>
                    <p class="hint">"It then sees their results. Never in a workflow with tools from a file or link that you have not reviewed."</p>
                </div>
            </div>
        </details>
    }
}
