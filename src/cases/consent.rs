//! The dialog on the way to running the cases: the review of a workflow from outside, its writes, and secret values.

use leptos::{ev, prelude::*};
use planwire_engine::{Document, cases, http::Secrets, knowledge::is_searched, run::Review};

use crate::{
    run::Reviewed,
    secrets::{SecretAnswers, SecretFields},
    ui::{Callout, Dialog, Prose},
    vocabulary::{Tone, counted},
};

#[derive(Clone)]
pub struct Consent {
    document: Document,
    review: Review,
    pub needs_review: bool,
    warning: Option<String>,
}

impl Consent {
    /// `None` when there is nothing to ask.
    pub fn needed(document: &Document, review: Review, is_trusted: bool, held: &Secrets) -> Option<Self> {
        let warning = cases::needs_consent(document, &review).then(|| {
            let steps: Vec<String> =
                review.writes.iter().filter(|write| write.is_sent()).map(|write| format!("`{}`", write.step)).collect();
            let writes = match steps.is_empty() {
                true => String::new(),
                false => format!("The writes of {} are really sent. ", steps.join(", ")),
            };
            let cases = counted(cases::all(document).len(), "case");
            format!("{writes}The workflow runs once per case, for {cases}, and any approval is given without asking.")
        });
        let needs_review = !is_trusted && (!review.is_empty() || is_searched(document));
        let lacks_secret = !review.secrets.iter().all(|secret| held.contains(secret));
        (needs_review || lacks_secret || warning.is_some()).then(|| Self {
            document: document.clone(),
            review,
            needs_review,
            warning,
        })
    }

    /// Whether agreeing to this lets writes be sent and approvals given.
    pub fn covers_writes(&self) -> bool {
        self.warning.is_some()
    }
}

#[component]
pub fn ConsentDialog(asked: Consent, on_agree: Callback<Consent>, on_close: Callback<()>) -> impl IntoView {
    let Consent { document, review, needs_review, warning } = asked.clone();
    let answers = SecretAnswers::new(review.secrets.clone());
    let problem = RwSignal::new(None::<String>);
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        if let Err(message) = answers.keep() {
            return problem.set(Some(message));
        }
        on_agree.run(asked.clone());
        on_close.run(());
    };
    view! {
        <Dialog title=if needs_review { "Review before running" } else { "Run the test cases" } on_close>
            <form class="stack" on:submit=on_submit>
                {needs_review.then(|| view! { <Reviewed review document /> })}
                {warning.map(|text| view! { <Callout tone=Tone::Warning><Prose text /></Callout> })}
                <SecretFields answers />
                {move || problem.get().map(|text| view! { <Callout tone=Tone::Danger><Prose text /></Callout> })}
                <div class="dialog-actions">
                    <button type="button" class="button" on:click=move |_| on_close.run(())>"Cancel"</button>
                    <button type="submit" class="button primary">"Run"</button>
                </div>
            </form>
        </Dialog>
    }
}
