//! The style sheet's colours, resolved for painting on a 2D canvas.

use leptos::prelude::*;
use leptos_use_media_query::use_media_query;

use crate::state::use_appearance;

#[derive(Clone, PartialEq)]
pub struct Colours {
    pub node: String,
    pub note: String,
    pub speck: String,
    pub edge: String,
    pub wire: String,
    pub faint_wire: String,
    pub text: String,
    pub muted: String,
    pub accent: String,
    pub danger: String,
    pub warning: String,
    pub success: String,
    pub font: String,
}

/// The colours now in force. It changes with the theme.
pub fn use_colours() -> Memo<Colours> {
    let (prefers_dark, appearance) = (use_media_query("(prefers-color-scheme: dark)"), use_appearance());
    Memo::new(move |_| {
        prefers_dark.track();
        appearance.track();
        // A custom property reads back as `light-dark(…)`; only a real property resolves to one colour.
        let resolve = |property: &str, token: &str| {
            let probe = document().create_element("i").ok()?;
            document().body()?.append_child(&probe).ok()?;
            wasm_bindgen::JsCast::unchecked_ref::<web_sys::HtmlElement>(&probe)
                .style()
                .set_property(property, &format!("var({token})"))
                .ok()?;
            let value = window().get_computed_style(&probe).ok()??.get_property_value(property).ok();
            probe.remove();
            value
        };
        let colour = |token: &str| resolve("color", token).unwrap_or_default();
        Colours {
            node: colour("--node"),
            note: colour("--note"),
            speck: colour("--speck"),
            edge: colour("--border-strong"),
            wire: colour("--wire"),
            faint_wire: colour("--wire-faint"),
            text: colour("--text"),
            muted: colour("--text-muted"),
            accent: colour("--accent"),
            danger: colour("--danger"),
            warning: colour("--warning-mark"),
            success: colour("--success"),
            font: resolve("font-family", "--font").unwrap_or_default(),
        }
    })
}
