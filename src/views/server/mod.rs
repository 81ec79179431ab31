//! What stands in for a part of the screen that needs the server, until the page reaches one as its owner.

use leptos::{ev, prelude::*, task::spawn_local};

use crate::browser::page_url;
use crate::state::server::Reach;
use crate::state::{Server, use_server};
use crate::ui::{Icon, Prose, Tone, callout, icons, problem_callout, to_copy};

const COMMAND: &str = "planwire serve --data planwire-data";

/// Shows its children once the server is ready, and until then what to start or to enter. Showing it looks for the server.
#[component]
pub fn NeedsServer(
    /// What needs it, as the start of a sentence, such as `Publishing`.
    purpose: &'static str,
    children: ChildrenFn,
) -> impl IntoView {
    let server = use_server();
    server.look();
    // Following the changes is what finds out that it has gone, and is back.
    server.changes();
    let is_ready = Memo::new(move |_| server.is_ready());
    let away = move || {
        let text = "The server does not answer, so this may be out of date. The page keeps trying.";
        server
            .is_away()
            .then(|| view! { <div class="server-away" role="status">{callout(Tone::Warning, text.to_owned())}</div> })
    };
    view! { {away} {move || if is_ready.get() { untrack(|| children()) } else { advice(server, purpose) }} }.into_any()
}

fn advice(server: Server, purpose: &'static str) -> AnyView {
    let said = move || {
        match server.reach() {
        Reach::Looking | Reach::Ready(_) => {
            view! { <p class="row muted" role="status"><Icon icon=icons::LuLoaderCircle spin=true />"Looking for the server…"</p> }
                .into_any()
        }
        Reach::Absent => what_to_start(server, purpose),
        Reach::NeedsToken => token_form(server, purpose),
        Reach::Barred(reason) => callout(Tone::Danger, reason),
    }
    };
    view! { <div class="server-advice stack">{said}</div> }.into_any()
}

fn what_to_start(server: Server, purpose: &'static str) -> AnyView {
    // The library belongs to the page's origin, so a server at this very address finds it as it is.
    let own_port = page_url().filter(|page| page.host_str() == Some("127.0.0.1") && page.path() == "/");
    let (command, then) = match own_port.and_then(|page| page.port()) {
        Some(port) => (
            if port == 8080 { COMMAND.to_owned() } else { format!("{COMMAND} --port {port}") },
            "Stop what serves this page now, run this in its place, and open the link that it prints. Your workflows stay, since the address does.",
        ),
        None => (
            COMMAND.to_owned(),
            "Run this, and open the link that it prints. That page has a library of its own, so take this workflow over with Share: download its file here, and drop it there.",
        ),
    };
    view! {
        <p class="row"><Icon icon=icons::LuServer /><strong>{format!("{purpose} needs a server")}</strong></p>
        <p class="muted">"It starts workflows and keeps their runs while no page is open."</p>
        {to_copy("Command", command, "")}
        <p>{then}</p>
        <div><button type="button" class="button" on:click=move |_| server.look()>"Look again"</button></div>
    }
    .into_any()
}

/// It is no `<form>`, so that it can stand inside one.
fn token_form(server: Server, purpose: &'static str) -> AnyView {
    let (typed, problem) = (RwSignal::new(String::new()), RwSignal::new(None));
    let offer = move || {
        let text = typed.get_untracked();
        spawn_local(async move { _ = problem.try_set(server.offer_token(&text).await.err().map(|it| it.to_string())) });
    };
    let on_key = move |event: ev::KeyboardEvent| {
        if event.key() == "Enter" {
            event.prevent_default();
            offer();
        }
    };
    view! {
        <p class="row"><Icon icon=icons::LuKeyRound /><strong>{format!("{purpose} needs the owner's token")}</strong></p>
        <p class="muted">
            <Prose text="Open the link that `planwire serve --data` printed when it started, or paste that link or its token here. It stays in this browser, and out of every export." />
        </p>
        <div class="row">
            <input
                type="password"
                autocomplete="off"
                aria-label="Owner's token"
                placeholder="Owner's token"
                on:input=move |event| typed.set(event_target_value(&event))
                on:keydown=on_key
            />
            <button type="button" class="button primary" on:click=move |_| offer()>"Use token"</button>
        </div>
        {problem_callout(problem)}
    }
    .into_any()
}
