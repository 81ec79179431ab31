//! The dialog on the way to running the cases: the review of a workflow from outside, its writes, and secret values.

use leptos::{ev, prelude::*};

use crate::form::{pressed_by_ctrl_enter, write_guard};
use crate::state::Consent;
use crate::ui::{Dialog, Tone, callout, problem_callout};
use crate::views::run::Reviewed;
use crate::views::secrets::{SecretAnswers, SecretFields};

#[component]
pub fn ConsentDialog(asked: Consent, on_agree: Callback<Consent>, on_close: Callback<()>) -> impl IntoView {
    let Consent { document, review, needs_review, warning, caution } = asked.clone();
    let (answers, writes) = (SecretAnswers::new(review.secrets.clone()).within(&document), asked.covers_writes());
    let problem = RwSignal::new(None::<String>);
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        if let Err(error) = answers.keep() {
            return problem.set(Some(error.to_string()));
        }
        on_agree.run(asked.clone());
        on_close.run(());
    };
    view! {
        <Dialog title=if needs_review { "Review before running" } else { "Run the test cases" } on_close>
            <form class="stack" on:submit=on_submit>
                {needs_review.then(|| view! { <Reviewed review document /> })}
                {caution.into_iter().chain(warning).map(|text| callout(Tone::Warning, text)).collect_view()}
                <SecretFields answers />
                {problem_callout(problem)}
                {write_guard(writes.into(), "Run")}
                <div class="dialog-actions">
                    <button type="button" class="button" on:click=move |_| on_close.run(())>"Cancel"</button>
                    <button node_ref=pressed_by_ctrl_enter() type="submit" class="button primary">"Run"</button>
                </div>
            </form>
        </Dialog>
    }
}
