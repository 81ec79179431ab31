//! A connection as a row of a list describes it.

use leptos::prelude::*;
use planwire_connect::connection::{Account, Connection, Standing};
use planwire_document::http::SecretName;

use crate::ui::{Prose, Tone};

/// What a row says of its connection. A renewal changes none of it.
#[derive(Clone, PartialEq)]
pub(super) struct Summary {
    name: String,
    title: Option<String>,
    /// The tone and the words.
    tag: (&'static str, &'static str),
    lines: Vec<String>,
}

pub(super) fn summary(connection: Connection, has_key: &dyn Fn(&SecretName) -> bool) -> Summary {
    let Connection { name, title, account } = connection;
    let (tag, lines) = match account {
        Account::Mail(mail) => (("", "Mail"), vec![format!("Sends as {}, through {}.", mail.from, mail.server)]),
        Account::OAuth(grant) => {
            let mut lines = vec![format!("Sent only to {}.", grant.origins.join(", "))];
            let scopes = Vec::from_iter(grant.client.scopes.iter().map(|scope| format!("`{scope}`")));
            lines.extend((!scopes.is_empty()).then(|| format!("Scopes: {}", scopes.join(" "))));
            if grant.origins.into_iter().any(|origin| has_key(&SecretName { name: name.clone(), origin })) {
                lines.push("A key of this name is sent in its place, until you forget that under Secrets.".to_owned());
            }
            match grant.standing {
                Standing::SignedIn(_) => ((Tone::Success.class(), "Signed in"), lines),
                Standing::SignedOut { reason } => {
                    ((Tone::Warning.class(), "Signed out"), [lines, vec![reason]].concat())
                }
            }
        }
    };
    Summary { name, title, tag, lines }
}

impl Summary {
    pub fn view(self) -> AnyView {
        let Self { name, title, tag: (tone, word), lines } = self;
        view! {
            <p class="connection-name"><strong>{name}</strong><span class="muted">{title}</span><span class=format!("tag {tone}")>{word}</span></p>
            <div class="hint">{lines.into_iter().map(|text| view! { <p><Prose text /></p> }).collect_view()}</div>
        }
        .into_any()
    }
}
