//! What to do at each kind of sender, so that it calls a webhook.

use planwire_document::trigger::{Scheme, Webhook};

fn steps(steps: &[&str]) -> Vec<String> {
    steps.iter().map(|step| (*step).to_owned()).collect()
}

/// For the senders that issue the secret themselves.
pub(super) fn where_to_find(scheme: Scheme) -> Vec<String> {
    steps(match scheme {
        Scheme::Stripe => &[
            "In Stripe's Dashboard, open Webhooks, and add an endpoint with this address and the events that you want.",
            "Reveal its signing secret, which begins with `whsec_`.",
        ],
        Scheme::Slack => {
            &["Open your app at https://api.slack.com/apps.", "Under Basic Information, show its Signing Secret."]
        }
        Scheme::Token | Scheme::Github | Scheme::Gitea => &[],
    })
}

pub(super) fn how_to_call(webhook: &Webhook) -> Vec<String> {
    let events = match &webhook.event {
        Some(event) => format!("Choose the event `{event}`, and add the webhook."),
        None => "Choose the events, and add the webhook.".to_owned(),
    };
    match webhook.verify.as_ref().map(|verify| verify.scheme) {
        None => steps(&["POST JSON or a form to the address. Anyone who knows it can start a run."]),
        Some(Scheme::Token) => steps(&[
            "POST JSON or a form to the address.",
            "Send the secret in the header `Authorization: Bearer SECRET`.",
        ]),
        Some(Scheme::Github) => steps(&[
            "In the repository's Settings, open Webhooks, and choose Add webhook.",
            "Enter the address as Payload URL, `application/json` as Content type, and the secret as Secret.",
            &events,
        ]),
        Some(Scheme::Gitea) => steps(&[
            "In the repository's Settings, open Webhooks, and choose Add Webhook, then Gitea.",
            "Enter the address as Target URL, and the secret as Secret.",
            &events,
            "Gitea calls a private or local address only if its `[webhook] ALLOWED_HOST_LIST` allows that.",
        ]),
        Some(Scheme::Stripe) => {
            steps(&["In Stripe's Dashboard, check under Webhooks that the endpoint has this address."])
        }
        Some(Scheme::Slack) => steps(&[
            "In your app's Event Subscriptions, enter the address as Request URL.",
            "Subscribe to the events, and save.",
        ]),
    }
}

/// Who it is, if it calls from the internet.
pub(super) fn remote_sender(webhook: &Webhook) -> Option<&'static str> {
    match webhook.verify.as_ref()?.scheme {
        Scheme::Github => Some("GitHub"),
        Scheme::Stripe => Some("Stripe"),
        Scheme::Slack => Some("Slack"),
        Scheme::Token | Scheme::Gitea => None,
    }
}
