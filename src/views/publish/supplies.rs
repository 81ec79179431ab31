//! The part of the form that sees to what the server needs: keys, sign-ins, webhooks' secrets, mail accounts and a model.

use leptos::{html, prelude::*};
use planwire_connect::connection::Standing;
use planwire_document::http::SecretName;

use super::senders::where_to_find;
use crate::state::publishing::{HookSecret, KeySource, Supplies};
use crate::state::{Connection, signing::use_signing, use_secrets, use_server};
use crate::ui::{Icon, Prose, Tone, callout, icons, named, once, to_copy};
use crate::views::connections::steps_view;

pub(super) fn supplies_view(supplies: Supplies) -> AnyView {
    let is_read = Memo::new(move |_| supplies.vault.is_read());
    let list = move || {
        let mut rows = Vec::from_iter(supplies.keys.get_value().into_iter().map(|secret| key_row(supplies, secret)));
        rows.extend(supplies.hook_secrets().into_iter().map(|secret| hook_row(supplies, secret)));
        rows.extend(supplies.mail_accounts().into_iter().map(|name| mail_row(supplies, name)));
        rows.extend(supplies.uses_model().then(|| model_row(supplies)));
        (!rows.is_empty()).then(|| {
            view! {
                <h3 class="section-title">"What the server needs"</h3>
                <ul class="secret-list" aria-label="What the server needs">{rows}</ul>
                <p class="hint">"It keeps secrets encrypted, and never sends them back."</p>
            }
        })
    };
    view! {
        {move || supplies.vault.problem().map(|text| callout(Tone::Danger, text))}
        {move || is_read.get().then(|| untrack(list))}
    }
    .into_any()
}

/// `said` is whether it is seen to, and how or how not.
fn row(title: String, said: Memo<(bool, String)>, actions: AnyView, below: AnyView) -> AnyView {
    let icon = move || view! { <Icon icon=if said.read().0 { icons::LuCircleCheck } else { icons::LuCircleAlert } /> };
    view! {
        <li class="supply" class:success=move || said.read().0 class:warning=move || !said.read().0>
            {icon}
            <div class="grow">
                <strong>{title}</strong>
                <p class="hint" aria-live="polite">{move || view! { <Prose text=said.get().1 /> }}</p>
            </div>
            <div class="row">{actions}</div>
            {below}
        </li>
    }
    .into_any()
}

/// A field for a secret, and the button that uncovers it where the server has a value.
struct Entry {
    label: String,
    placeholder: Signal<&'static str>,
    is_shown: Signal<bool>,
    uncover: Box<dyn Fn()>,
    on_input: Box<dyn Fn(String)>,
    help: AnyView,
}

impl Entry {
    fn views(self) -> (AnyView, AnyView) {
        let Self { label, placeholder, is_shown, uncover, on_input, help } = self;
        let field = NodeRef::<html::Input>::new();
        let replace = move |_| {
            uncover();
            request_animation_frame(move || _ = field.try_get_untracked().flatten().map(|field| field.focus()));
        };
        let button = view! {
            <button type="button" class="button small" aria-label=format!("Replace: {label}") hidden=is_shown on:click=replace>"Replace"</button>
        };
        let below = view! {
            <div class="supply-entry stack" hidden=move || !is_shown.get()>
                <input
                    node_ref=field
                    type="password"
                    autocomplete="off"
                    aria-label=label
                    placeholder=placeholder
                    on:input=move |event| on_input(event_target_value(&event))
                />
                {help}
            </div>
        };
        (button.into_any(), below.into_any())
    }
}

fn key_row(supplies: Supplies, secret: SecretName) -> AnyView {
    let (signing, store, need) = (use_signing(), use_secrets(), supplies.need(&secret));
    let (title, label) = (format!("{} for {}", secret.name, secret.origin), format!("Secret {}", secret.name));
    let key_steps = need.as_ref().and_then(|need| need.sign_in.key_steps.clone());
    let (secret, need) = (StoredValue::new(secret), StoredValue::new(need));
    let source = Memo::new(move |_| supplies.source(&secret.read_value()));
    let draft = move || signing.draft_for_server(&secret.read_value(), need.read_value().as_ref());
    let can_sign_in = Memo::new(move |_| draft().is_some());
    let is_typed =
        move || supplies.typed_keys.read().get(&*secret.read_value()).is_some_and(|key| !key.trim().is_empty());
    let lack = move || match supplies.vault.serving(&secret.read_value()) {
        Some(connection) => match connection.grant().map(|grant| &grant.standing) {
            Some(Standing::SignedOut { reason }) => format!("The server is signed out. {reason}"),
            _ => {
                let lacking = need.read_value().as_ref().map(|need| need.lacking(&connection)).unwrap_or_default();
                format!("The server needs more access: {}.", named(&lacking))
            }
        },
        None if store.connections.serving(&secret.read_value()).is_some() => {
            "This browser's sign-in cannot be shared. Sign the server in, or enter a key.".to_owned()
        }
        None if can_sign_in.get() => "Sign the server in, or enter a key.".to_owned(),
        None => "Enter its value.".to_owned(),
    };
    let said = Memo::new(move |_| {
        let text = match source.get() {
            _ if is_typed() => "The key that you entered goes to the server.",
            KeySource::Kept => "The server has its key.",
            KeySource::CommandLine => "The server's command line gives it.",
            KeySource::SignedIn => "The server is signed in.",
            KeySource::Page => "This browser's key goes to the server.",
            KeySource::Missing => return (false, lack()),
        };
        (true, text.to_owned())
    });
    let is_replaced = move || supplies.replaced_keys.read().contains(&*secret.read_value());
    let (replace, below) = Entry {
        label,
        placeholder: Signal::derive(move || match source.get() {
            KeySource::Missing => "Key",
            KeySource::Page => "Leave empty to send this browser's key",
            _ => "Leave empty to keep it",
        }),
        is_shown: Signal::derive(move || source.get() == KeySource::Missing || is_replaced() || is_typed()),
        uncover: Box::new(move || {
            supplies.by_sign_in.write().remove(&*secret.read_value());
            supplies.replaced_keys.write().insert(secret.get_value());
        }),
        on_input: Box::new(move |key| _ = supplies.typed_keys.write().insert(secret.get_value(), key)),
        help: steps_view("How to get a key", key_steps, false).into_any(),
    }
    .views();
    let offers_sign_in = move || {
        let is_open_to_it = matches!(source.get(), KeySource::Missing | KeySource::Page) || is_replaced();
        can_sign_in.get() && is_open_to_it && source.get() != KeySource::CommandLine
    };
    let sign_in = move || {
        supplies.by_sign_in.write().insert(secret.get_value());
        supplies.replaced_keys.write().remove(&*secret.read_value());
        untrack(draft).into_iter().for_each(|draft| signing.open_for_server(draft));
    };
    let actions = view! {
        <button
            type="button"
            class="button small"
            class:primary=move || !said.read().0
            hidden=move || !offers_sign_in()
            on:click=once(sign_in)
        >
            "Sign the server in"
        </button>
        {replace}
    };
    row(title, said, actions.into_any(), below)
}

fn hook_row(supplies: Supplies, secret: HookSecret) -> AnyView {
    let (is_pasted, HookSecret { name, scheme, route }) = (secret.is_pasted(), secret);
    let (title, label) = (format!("{name} for {route}"), format!("Webhook secret {name}"));
    let address = use_server().about().map(|about| about.public_url).unwrap_or_default() + &route;
    let name = StoredValue::new(name);
    let is_kept = Memo::new(move |_| supplies.keeps_hook(&name.read_value()));
    let said = Memo::new(move |_| {
        let is_typed = supplies.typed_hooks.read().get(&*name.read_value()).is_some_and(|it| !it.trim().is_empty());
        let (is_settled, text) = match is_kept.get() {
            true => (true, "The server has this webhook's secret."),
            false if is_typed => (true, "The secret that you entered goes to the server."),
            false if is_pasted => (false, "Paste the signing secret that the sender has issued."),
            false => (true, "A secret is made when you publish, and shown once."),
        };
        (is_settled, text.to_owned())
    });
    let help = is_pasted.then(|| {
        view! { {to_copy("Address", address, "")}{steps_view("Where to find it", Some(where_to_find(scheme)), true)} }
    });
    let (replace, below) = Entry {
        label,
        placeholder: Signal::stored(if is_pasted {
            "Signing secret"
        } else {
            "Or enter one that the sender has already"
        }),
        is_shown: Signal::derive(move || !is_kept.get()),
        uncover: Box::new(move || _ = supplies.replaced_hooks.write().insert(name.get_value())),
        on_input: Box::new(move |value| _ = supplies.typed_hooks.write().insert(name.get_value(), value)),
        help: help.into_any(),
    }
    .views();
    row(title, said, replace, below)
}

fn mail_row(supplies: Supplies, name: String) -> AnyView {
    let (vault, connections, title) = (supplies.vault, use_secrets().connections, format!("Mail account {name}"));
    let name = StoredValue::new(name);
    let said = Memo::new(move |_| {
        match (vault.mail_account(&name.read_value()), connections.mail_account(&name.read_value())) {
            (Some(held), _) => (true, format!("The server sends as {}, through {}.", held.from, held.server)),
            (None, Some(own)) => {
                (true, format!("This browser's account goes to the server. It sends as {}.", own.from))
            }
            (None, None) => (false, "It is not set up yet.".to_owned()),
        }
    });
    let is_on_server = move || vault.mail_account(&name.read_value()).is_some();
    let action = view! {
        <button
            type="button"
            class="button small"
            class:primary=move || !said.read().0
            hidden=move || said.read().0 && !is_on_server()
            on:click=move |_| vault.mail_form.set(Some(name.get_value()))
        >
            {move || if is_on_server() { "Edit account" } else { "Set up account" }}
        </button>
    };
    row(title, said, action.into_any(), ().into_any())
}

fn model_row(supplies: Supplies) -> AnyView {
    let settings = expect_context::<Connection>().settings;
    let said = Memo::new(move |_| {
        let text = match settings.get().filter(|_| supplies.sends_model.get()) {
            Some(settings) => {
                let key = if settings.api_key.is_some() { "with your key" } else { "with no new key" };
                format!("The server calls `{}` at {}, {key}.", settings.model, settings.origin().unwrap_or_default())
            }
            None => "The server uses the model of the current version, or else that of its command line.".to_owned(),
        };
        (true, text)
    });
    let choice = view! {
        <label class="row" hidden=move || settings.read().is_none()>
            <input type="checkbox" bind:checked=supplies.sends_model />"Use this page's model"
        </label>
    };
    row("Model".to_owned(), said, choice.into_any(), ().into_any())
}
