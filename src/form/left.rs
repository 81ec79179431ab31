//! A dialog's form that was closed with neither Save nor Cancel. It is as it was left when it is next opened.

use leptos::prelude::*;
use serde_json::{Value, json};

use crate::state::editor::Spot;

const MODE: &str = "closed";

#[derive(Clone, Copy)]
pub struct LeftForm {
    spot: Spot,
    /// What the form holds before any typing.
    fresh: StoredValue<Value>,
}

impl LeftForm {
    /// Also gives what was left, unless the form then began from something else, which it would now overwrite.
    pub fn open(spot: Spot, fresh: Value) -> (Self, Option<Value>) {
        let left = match spot.take_back(MODE) {
            Some(left) if left["fresh"] == fresh => Some(left["typed"].clone()),
            other => {
                other.into_iter().for_each(|left| spot.set_aside(MODE, &left));
                None
            }
        };
        (Self { spot, fresh: StoredValue::new(fresh) }, left)
    }

    pub fn keep(self, typed: Value) {
        let fresh = self.fresh.get_value();
        if typed != fresh {
            self.spot.set_aside(MODE, &json!({"fresh": fresh, "typed": typed}));
        }
    }

    /// Says that the form has been filled in again. `close` keeps nothing.
    pub fn note(self, close: Callback<()>) -> AnyView {
        let discard = move |_| {
            self.spot.clear_all();
            close.run(());
        };
        view! {
            <div class="row">
                <p class="hint grow">"This is as you left it, and is not saved yet."</p>
                <button type="button" class="button small" on:click=discard>"Discard and close"</button>
            </div>
        }
        .into_any()
    }
}
