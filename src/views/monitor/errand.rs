//! One entry of the inbox: what it is about, and the form that answers it.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};
use planwire_api::{Answer, Errand, Waiting};
use planwire_document::http::SecretName;
use planwire_run::{Decision, ItemDecision, QuestionKind};

use crate::state::server::segment;
use crate::state::use_server;
use crate::ui::{Prose, icons, problem_callout, small_button};
use crate::views::connections::SignServerInAgain;
use crate::views::run::{Reply, question_view};

pub fn errand_words(errand: &Errand) -> (icondata_core::Icon, String) {
    let question = match errand {
        Errand::SignIn(secret) => return (icons::LuKeyRound, format!("Sign in to `{}` again", secret.name)),
        Errand::Decide { question, .. } => question,
    };
    let (call, asked) = (&question.call, question.args["question"].as_str());
    match question.kind {
        QuestionKind::Approval => (icons::LuUserCheck, format!("Approve `{call}`")),
        QuestionKind::OutcomeUnknown => (icons::LuCircleHelp, format!("Did `{call}` take effect?")),
        QuestionKind::Answer => (icons::LuHand, asked.unwrap_or("Give an answer").to_owned()),
        QuestionKind::File => (icons::LuFileUp, asked.unwrap_or("Choose a file").to_owned()),
    }
}

/// The viewer must have the entry's run. The form stays until the server has the answer, so a fault loses nothing typed.
/// `on_sending` is told `true` as the answer leaves, and `false` if the server has not taken it.
pub fn errand_view(Waiting { id, run, errand, .. }: Waiting, on_sending: Callback<bool>) -> AnyView {
    let (server, problem, is_sent) = (use_server(), RwSignal::new(None), RwSignal::new(false));
    let route = StoredValue::new(format!("inbox/{}", segment(&id)));
    let send = move |answer: Answer| {
        if std::mem::replace(&mut *is_sent.write(), true) {
            return;
        }
        let route = route.get_value();
        problem.set(None);
        on_sending.run(true);
        spawn_local(async move {
            match server.post::<()>(&route, &answer).await {
                Ok(()) => server.note_change(),
                Err(cause) => {
                    is_sent.try_set(false);
                    problem.try_set(Some(format!("Your answer was not taken. {cause}")));
                    on_sending.try_run(false);
                }
            }
        });
    };
    let form = match errand {
        Errand::Decide { question, item } => {
            let settle = Callback::new(move |decision| match decision {
                ItemDecision::Call(decision) => send(Answer::Decision(decision)),
                _ => send(Answer::SkipItem),
            });
            question_view(Arc::from(question), Reply::new(run, item.is_some(), settle), item)
        }
        Errand::SignIn(secret) => sign_in(secret, move || send(Answer::Decision(Decision::Approve))),
    };
    view! { <div class="errand" aria-busy=move || is_sent.get().to_string()>{problem_callout(problem)}{form}</div> }
        .into_any()
}

fn sign_in(secret: SecretName, try_again: impl Fn() + 'static) -> AnyView {
    let text = format!(
        "The server's connection `{}` to {} is signed out. The call was not carried out, and the run goes on after a sign-in.",
        secret.name, secret.origin
    );
    view! {
        <section class="stack" aria-label="Sign-in">
            <h3>"The server is signed out"</h3>
            <p><Prose text /></p>
            <div class="row"><SignServerInAgain secret />{small_button(icons::LuRotateCw, "Try the call again", false.into(), try_again)}</div>
        </section>
    }
    .into_any()
}
