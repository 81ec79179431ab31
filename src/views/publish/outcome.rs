//! What is shown once, right after publishing: the secrets that were made, and what to do at each sender.

use leptos::prelude::*;
use planwire_document::trigger::Trigger;
use url::Url;

use super::senders::{how_to_call, remote_sender};
use crate::state::publishing::Outcome;
use crate::state::use_server;
use crate::ui::{Tone, callout, to_copy};
use crate::views::connections::steps_view;

pub(super) fn outcome_view(Outcome { version, warnings, made, triggers }: Outcome) -> AnyView {
    let base = use_server().about().map(|about| about.public_url).unwrap_or_default();
    let is_local =
        Url::parse(&base).is_ok_and(|url| matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")));
    let hook = |trigger: &Trigger| {
        let Trigger::Webhook(webhook) = trigger else { return None };
        let secret = webhook.verify.as_ref().and_then(|verify| made.get(&verify.secret));
        let hint = "Copy it now. The server never shows it again.";
        let unreachable = remote_sender(webhook).filter(|_| is_local).map(|sender| {
            let text = format!("{sender} cannot reach an address on your own computer. Put the server behind a public one, and give that as `--public-url`.");
            callout(Tone::Warning, text)
        });
        let title = format!("Webhook {}", trigger.route()?);
        Some(view! {
            <section class="stack publish-hook" aria-label=title.clone()>
                <strong>{title.clone()}</strong>
                {secret.map(|secret| to_copy("Secret", secret.clone(), hint))}
                {steps_view("How to set up the sender", Some(how_to_call(webhook)), secret.is_some() || version == 1)}
                {unreachable}
            </section>
        })
    };
    view! {
        <div role="status">{callout(Tone::Success, format!("Published as version {version}."))}</div>
        {warnings.into_iter().map(|text| callout(Tone::Warning, text)).collect_view()}
        {triggers.iter().filter_map(hook).collect_view()}
    }
    .into_any()
}
