//! The form for a mail account, and the offer of it where a step names one that is missing.

use leptos::{ev, prelude::*, task::spawn_local};
use planwire_connect::connection::{Account, Connection, MailAccount};
use planwire_connect::mail::MailServer;

use super::fields::Line;
use crate::state::{server_vault::ServerVault, signing::Holder, vault::use_connections};
use crate::ui::{Dialog, Icon, Prose, focus_first_field, icons, problem_callout};

/// Adds an account, or changes the one of that name. It has a `<form>` of its own, so it must not stand inside another.
#[component]
pub(super) fn MailDialog() -> impl IntoView {
    let forms =
        [(use_connections().mail_form, Holder::Page), (expect_context::<ServerVault>().mail_form, Holder::Server)];
    forms.map(|(asked, holder)| move || asked.get().map(|name| untrack(|| dialog(name, holder, asked))))
}

fn dialog(name: String, holder: Holder, asked: RwSignal<Option<String>>) -> AnyView {
    let (connections, on_server) = (use_connections(), expect_context::<ServerVault>());
    let stored = move |name: &str| match holder {
        Holder::Page => connections.mail_account(name),
        Holder::Server => on_server.mail_account(name),
    };
    let (whose, reaching, keeping) = match holder {
        Holder::Page => (
            "",
            "A page reaches it through planwire serve --smtp HOST:PORT.",
            "It is stored unencrypted in this browser, until you remove it under Connections.",
        ),
        Holder::Server => {
            (" on the server", "", "The server keeps it encrypted, until you remove it under Connections.")
        }
    };
    let earlier = stored(&name);
    let MailAccount { server, from, user, password: kept } = earlier.clone().unwrap_or(MailAccount {
        server: String::new(),
        from: String::new(),
        user: None,
        password: None,
    });
    let is_named = !name.is_empty();
    let title = if is_named { format!("Mail account {name}{whose}") } else { format!("New mail account{whose}") };
    let [name, server, from, user, password] =
        [name, server, from, user.unwrap_or_default(), String::new()].map(RwSignal::new);
    let line = |text: RwSignal<String>, line: Line| {
        Line { value: text.get_untracked(), ..line }.view(Box::new(move |typed| text.set(typed)))
    };
    let placeholder = if kept.is_some() { "Leave empty to keep it" } else { "" };
    let (problem, close) = (RwSignal::new(None), move || asked.set(None));

    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let [name, server, from, user] = [name, server, from, user].map(|text| text.read_untracked().trim().to_owned());
        if !is_named && untrack(|| stored(&name)).is_some() {
            return problem.set(Some(format!(
                "There is a mail account `{name}` already. Choose another name, or edit that one."
            )));
        }
        let server = match server.parse::<MailServer>() {
            Ok(server) => server.to_string(),
            Err(cause) => return problem.set(Some(cause.to_string())),
        };
        let user = Some(user).filter(|user| !user.is_empty());
        // A password is for one user of one server.
        let kept = kept.clone().filter(|_| earlier.as_ref().is_some_and(|it| it.server == server && it.user == user));
        let password = Some(password.get_untracked()).filter(|typed| !typed.is_empty()).or(kept);
        let account = MailAccount { server, from, user, password };
        spawn_local(async move {
            let outcome = match holder {
                Holder::Page => {
                    let connection = Connection { name, title: None, account: Account::Mail(account) };
                    connections.store(&connection).await.map_err(|cause| cause.to_string())
                }
                Holder::Server => {
                    on_server.store_mail_account(&name, &account).await.map_err(|cause| cause.to_string())
                }
            };
            match outcome {
                Ok(()) => close(),
                Err(cause) => _ = problem.try_set(Some(cause)),
            }
        });
    };
    view! {
        <Dialog title on_close=move |()| close()>
            <form node_ref=focus_first_field(true) class="stack" on:submit=on_submit>
                {(!is_named).then(|| line(name, Line::required("Name", "work", "What a send_mail step gives as its account.")))}
                {line(server, Line::required("Server", "smtps://smtp.example.com:465", reaching))}
                {line(from, Line::required("Sender", "Reports <reports@example.com>", ""))}
                <div class="sign-in-pair">
                    {line(user, Line { label: "User name", placeholder: "If the server asks for one", ..Line::default() })}
                    {line(password, Line { label: "Password", placeholder, is_masked: true, ..Line::default() })}
                </div>
                <p class="hint">{keeping}</p>
                {problem_callout(problem)}
                <div class="dialog-actions">
                    <button type="button" class="button" on:click=move |_| close()>"Cancel"</button>
                    <button type="submit" class="button primary">"Save"</button>
                </div>
            </form>
        </Dialog>
    }
    .into_any()
}

#[component]
pub fn MissingMailAccounts(names: Memo<Vec<String>>) -> impl IntoView {
    let connections = use_connections();
    if !names.read_untracked().is_empty() {
        // The binary may have been given one since it was last asked.
        connections.ask_for_served();
    }
    let row = move |name: String| {
        view! {
            <div class="row sign-in-offer">
                <Icon icon=icons::LuMail />
                <p class="grow"><Prose text=format!("This sends mail from the account `{name}`, which is not set up yet.") /></p>
                <button type="button" class="button" on:click=move |_| connections.mail_form.set(Some(name.clone()))>"Set up account"</button>
            </div>
        }
    };
    move || names.get().into_iter().map(row).collect_view()
}
