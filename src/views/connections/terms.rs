//! What signing in asks for, and who gets what. A workflow from outside may name any host, so each is spelt out.

use leptos::{prelude::*, task::spawn_local};
use planwire_connect::{relay, sign_in::Draft};
use planwire_document::{http::SecretName, sign_in::Flow};

use crate::browser::{is_relayed, popup::web_address};
use crate::state::signing::{Holder, Signing};
use crate::state::{server_vault::use_server_vault, use_secrets};
use crate::ui::{Tone, callout};

fn origins_of(addresses: &[&Option<String>]) -> Vec<String> {
    let urls = addresses.iter().filter_map(|address| web_address(address.as_deref()?));
    Vec::from_iter(indexmap::IndexSet::<String>::from_iter(urls.map(|url| url.origin().ascii_serialization())))
}

pub(super) fn terms_view(draft: &Draft, holder: Holder) -> AnyView {
    let (sign_in, added_origins) = (&draft.sign_in, draft.added_origins());
    let list = |title: &'static str, items: Vec<String>, added: &[String]| {
        let item = |text: String| {
            let tag = added.contains(&text).then(|| view! { " "<span class="tag warning">"new"</span> });
            view! { <li><span class="mono">{text}</span>{tag}</li> }
        };
        (!items.is_empty()).then(|| {
            view! { <dt>{title}</dt><dd><ul class="run-review-list" aria-label=title>{items.into_iter().map(item).collect_view()}</ul></dd> }
        })
    };
    let (authorize_url, device_url) = (
        sign_in.authorize_url.clone().filter(|_| draft.flow == Flow::Code),
        sign_in.device_url.clone().filter(|_| draft.flow == Flow::Device),
    );
    let lists = vec![
        list("Scopes", sign_in.scopes.clone().unwrap_or_default(), &draft.added_scopes()),
        list("You sign in at", origins_of(&[&authorize_url]), &[]),
        list("Client secret goes to", origins_of(&[&device_url, &sign_in.token_url, &sign_in.refresh_url]), &[]),
        list("Access token goes to", draft.origins.clone(), &added_origins),
    ];
    let store = use_secrets();
    let has_key = |origin: &String| {
        holder == Holder::Page && store.has(&SecretName { name: draft.name.clone(), origin: origin.clone() })
    };
    let notes = [
        (!added_origins.is_empty()).then(|| {
            (Tone::Warning, "This workflow wants your token sent to a new host. Go on only if you trust it.".to_owned())
        }),
        (!draft.added_scopes().is_empty()).then(|| {
            let text = "Some providers add no scope to what they have granted. If calls are still refused, revoke the earlier grant there, and sign in again.";
            (Tone::Info, text.to_owned())
        }),
        draft
            .origins
            .iter()
            .any(has_key)
            .then(|| (Tone::Info, format!("Signing in replaces the key that you gave for `{}`.", draft.name))),
    ];
    view! {
        <dl class="run-review">{lists}</dl>
        {notes.into_iter().flatten().map(|(tone, text)| callout(tone, text)).collect_view()}
    }
    .into_any()
}

/// For a provider that is known to bar pages from its token endpoint, before the user has signed in for nothing.
pub(super) fn relay_view(draft: &Draft) -> Option<AnyView> {
    let url = web_address(draft.sign_in.token_url.as_deref().filter(|_| draft.sign_in.needs_relay == Some(true))?)?;
    let (origin, note) = (url.origin().ascii_serialization(), RwSignal::new(None));
    spawn_local(async move {
        note.try_set(Some(match is_relayed(&url).await {
            true => (Tone::Info, format!("{origin} gives no tokens to web pages, so this goes through your relay.")),
            false => {
                let command = relay::command(&origin);
                (Tone::Warning, format!("{origin} gives no tokens to web pages. Run `{command}`, and sign in on the page that it serves."))
            }
        }));
    });
    Some((move || note.get().map(|(tone, text)| callout(tone, text))).into_any())
}

/// Some providers count the renewals of a user and a client together, so two holders would sign each other out.
pub(super) fn shared_client_view(signing: Signing) -> AnyView {
    use_server_vault();
    let shares = Memo::new(move |_| signing.shares_client());
    let note = move || {
        let other = if signing.holder.get() == Holder::Server { "This browser" } else { "The server" };
        let text = format!(
            "{other} is signed in with this client too. Some providers, such as a Gitea that invalidates refresh \
             tokens, then sign out whichever signed in first. A second client avoids that."
        );
        shares.get().then(|| callout(Tone::Warning, text))
    };
    note.into_any()
}
