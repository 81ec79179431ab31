//! The palette's code and frames.

use leptos::prelude::*;
use planwire_builtin::Construct;
use planwire_graph::framing::Starter;

use super::offer::Offer;
use crate::state::use_stage;
use crate::ui::{icons::construct_icon, search};

const STARTERS: [(Starter, Construct, &str, &str); 4] = [
    (Starter::Code, Construct::Lines, "Code", "Lines of Python that filter, reshape or compute."),
    (Starter::ForEach, Construct::For, "For each", "A loop: its steps run for each item of a list."),
    (Starter::If, Construct::If, "If", "A condition: its steps run only if a test holds."),
    (Starter::Try, Construct::Try, "Try", "If one of its steps fails, others take over."),
];

/// `None` if none of them matches.
pub fn section(query: &str) -> Option<AnyView> {
    let stage = use_stage();
    let found = search(query, STARTERS.iter().map(|(.., name, description)| (*name, *description)));
    let entry = move |index: usize| {
        let (starter, construct, name, description) = STARTERS[index];
        let add = move |at| stage.add_python(starter, at);
        view! {
            <li class="palette-entry">
                <Offer name=name.to_owned() description=description.to_owned() icon=construct_icon(construct) add />
            </li>
        }
    };
    (!found.is_empty()).then(|| {
        view! {
            <section aria-label="Code and frames">
                <div class="palette-heading section-title">"Code and frames"</div>
                <ul class="palette-list"><For each=move || found.clone() key=|index| *index children=entry /></ul>
            </section>
        }
        .into_any()
    })
}
