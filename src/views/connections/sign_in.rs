//! The dialog that signs in: the user's OAuth client, and for a connection made by hand, the provider's addresses.

use leptos::{ev, html, prelude::*};
use planwire_connect::sign_in::Draft;
use planwire_document::sign_in::Flow;

use super::fields::{Line, steps_view};
use super::terms::{relay_view, shared_client_view, terms_view};
use super::waiting::waiting_view;
use crate::browser::popup::redirect_url;
use crate::form::fold;
use crate::state::signing::{Holder, Signing, Wait, use_signing};
use crate::ui::{Dialog, problem_callout, to_copy};

#[component]
pub fn SignInDialog() -> impl IntoView {
    let signing = use_signing();
    let is_open = Memo::new(move |_| signing.draft.read().is_some());
    move || is_open.get().then(|| untrack(|| dialog(signing)))
}

fn dialog(signing: Signing) -> Option<AnyView> {
    let first = signing.draft.get()?;
    let who = first.sign_in.title.unwrap_or(first.name);
    let title = match signing.holder.get() {
        _ if first.is_by_hand => "New connection".to_owned(),
        Holder::Page => format!("Sign in to {who}"),
        Holder::Server => format!("Sign the server in to {who}"),
    };
    let is_waiting = Memo::new(move |_| signing.wait.get().is_some_and(|wait| wait != Wait::LostPopup));
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        signing.start();
    };
    // The field or button that had the focus is hidden meanwhile.
    let [cancel, submit] = [(); 2].map(|()| NodeRef::<html::Button>::new());
    let hand_focus = move |is_waiting: &bool, _: Option<&bool>, _| {
        let button = if *is_waiting { cancel } else { submit }.get_untracked();
        request_animation_frame(move || _ = button.map(|button| button.focus()));
    };
    Effect::watch(move || is_waiting.get(), hand_focus, false);
    let view = view! {
        <Dialog title on_close=move |()| signing.close() class:sign-in=true>
            <form class="stack" on:submit=on_submit>
                <div class="stack" hidden=is_waiting>{fields(signing)}</div>
                {shared_client_view(signing)}
                <div class="stack sign-in-wait" role="status">{move || signing.wait.get().map(waiting_view)}</div>
                <div class="sign-in-end stack">
                    {problem_callout(signing.problem)}
                    <div class="dialog-actions">
                        <button
                            node_ref=cancel
                            type="button"
                            class="button"
                            on:click=move |_| if is_waiting.get_untracked() { signing.stop() } else { signing.close() }
                        >
                            "Cancel"
                        </button>
                        <button node_ref=submit type="submit" class="button primary" hidden=is_waiting>"Sign in"</button>
                    </div>
                </div>
            </form>
        </Dialog>
    };
    Some(view.into_any())
}

fn fields(signing: Signing) -> Option<AnyView> {
    let first = signing.draft.get_untracked()?;
    let flow = Memo::new(move |_| signing.draft.read().as_ref().map(|draft| draft.flow));
    let redirect = move || {
        let hint = "Register this address with your OAuth client.";
        (flow.get() == Some(Flow::Code)).then(|| to_copy("Redirect address", redirect_url(), hint))
    };
    let id = Line {
        label: "Client id",
        value: first.client_id.clone(),
        placeholder: if first.registrar.is_some() { "Leave empty to register a new one" } else { "" },
        is_required: first.registrar.is_none(),
        ..Line::default()
    };
    let has_secret = first.earlier().is_some_and(|grant| grant.client.secret.is_some());
    let secret = Line {
        label: "Client secret",
        placeholder: if has_secret { "Leave empty to keep it" } else { "If the client has one" },
        is_masked: true,
        ..Line::default()
    };
    let client = view! {
        {steps_view("How to get a client id", first.sign_in.client_steps.clone(), first.earlier().is_none())}
        {redirect}
        <div class="sign-in-pair">
            {bound(signing, id, |draft, text| draft.client_id = text)}
            {bound(signing, secret, |draft, text| draft.client_secret = text)}
        </div>
    };
    let client = match first.registrar.is_some() && first.earlier().is_none() {
        true => fold("Use a client of your own", false, client.into_any()),
        false => client.into_any(),
    };
    let is_by_hand = first.is_by_hand;
    let holder = signing.holder.get_untracked();
    let keeping = match holder {
        Holder::Page => "The tokens are stored unencrypted in this browser, until you remove them under Connections.",
        Holder::Server => {
            "The tokens go to the server alone, which keeps them encrypted until you remove them under Connections."
        }
    };
    let view = view! {
        {(holder == Holder::Page).then(|| relay_view(&first))}
        {is_by_hand.then(|| identity(signing))}
        {flow_choice(signing, &first)}
        {is_by_hand.then(|| addresses(signing, flow))}
        {client}
        {move || signing.draft.read().as_ref().filter(|_| !is_by_hand).map(|draft| terms_view(draft, holder))}
        <p class="hint">{keeping}</p>
    };
    Some(view.into_any())
}

fn bound(signing: Signing, line: Line, set: fn(&mut Draft, String)) -> AnyView {
    line.view(Box::new(move |text| _ = signing.draft.write().as_mut().map(|draft| set(draft, text))))
}

fn flow_choice(signing: Signing, draft: &Draft) -> Option<AnyView> {
    let choice = |flow: Flow| {
        let label = match flow {
            Flow::Code => "In a window",
            Flow::Device => "With a code",
            Flow::ClientCredentials => "As the client itself",
        };
        let choose = move |_| {
            signing.stop();
            _ = signing.draft.write().as_mut().map(|draft| draft.flow = flow);
        };
        view! { <label class="row"><input type="radio" name="flow" prop:checked=flow == draft.flow on:change=choose />{label}</label> }
    };
    let choices = Some(draft.flows()).filter(|flows| flows.len() > 1)?.into_iter().map(choice).collect_view();
    let view = view! {
        <div class="field" role="radiogroup" aria-labelledby="flow-label">
            <span id="flow-label" class="field-label">"How to sign in"</span>
            <div class="sign-in-flows">{choices}</div>
        </div>
    };
    Some(view.into_any())
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

fn given(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn identity(signing: Signing) -> AnyView {
    let name = Line::required("Name", "API_TOKEN", "Tools call it {secret:NAME}.");
    let origins = Line::required("API origins", "https://api.example.com", "The access token goes to these alone.");
    view! {
        <div class="sign-in-pair">
            {bound(signing, name, |draft, text| draft.name = text.trim().to_owned())}
            {bound(signing, origins, |draft, text| draft.origins = words(&text.replace(',', " ")))}
        </div>
    }
    .into_any()
}

fn addresses(signing: Signing, flow: Memo<Option<Flow>>) -> AnyView {
    let start = move || {
        let (flow, sign_in) = (flow.get()?, signing.draft.get_untracked()?.sign_in);
        let line = |label, placeholder, value: Option<String>| Line {
            value: value.unwrap_or_default(),
            ..Line::required(label, placeholder, "")
        };
        Some(match flow {
            Flow::Code => {
                let line = line("Authorisation address", "https://example.com/authorize", sign_in.authorize_url);
                bound(signing, line, |draft, text| draft.sign_in.authorize_url = given(&text))
            }
            Flow::Device => {
                let line = line("Device address", "https://example.com/device", sign_in.device_url);
                bound(signing, line, |draft, text| draft.sign_in.device_url = given(&text))
            }
            Flow::ClientCredentials => return None,
        })
    };
    let token = Line::required("Token address", "https://example.com/token", "");
    let scopes = Line { label: "Scopes", placeholder: "With spaces between them", ..Line::default() };
    let test = Line { label: "Test address", placeholder: "Optional: a GET of the API", ..Line::default() };
    view! {
        <div class="sign-in-pair">
            {start}
            {bound(signing, token, |draft, text| draft.sign_in.token_url = given(&text))}
        </div>
        <div class="sign-in-pair">
            {bound(signing, scopes, |draft, text| draft.sign_in.scopes = Some(words(&text)))}
            {bound(signing, test, |draft, text| draft.sign_in.test_url = given(&text))}
        </div>
    }
    .into_any()
}
