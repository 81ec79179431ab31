//! What the sign-in dialog shows while an attempt waits.

use leptos::prelude::*;

use super::fields::link;
use crate::state::signing::Wait;
use crate::ui::{Icon, Tone, callout, icons, to_copy};

pub(super) fn waiting_view(wait: Wait) -> AnyView {
    let (device, text) = match wait {
        Wait::LostPopup => {
            let text =
                "The sign-in window seems to be closed. If it is still open, finish there. Otherwise sign in again.";
            return callout(Tone::Info, text.to_owned());
        }
        Wait::Provider => (None, "Waiting for the provider…"),
        Wait::Popup => (None, "Finish in the window that has opened."),
        Wait::Device { code, address } => {
            let device = view! {
                <p>"Open "{link(&address)}" on any device, and enter this code."</p>
                <div class="device-code">{to_copy("Code", code, "")}</div>
            };
            (Some(device), "Waiting for you to enter it…")
        }
    };
    view! { {device}<p class="row muted"><Icon icon=icons::LuLoaderCircle spin=true />{text}</p> }.into_any()
}
