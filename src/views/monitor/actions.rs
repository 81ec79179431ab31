//! What can be done about a server's run: stopping it, and retrying it.

use leptos::{prelude::*, task::spawn_local};
use planwire_api::{Repeat, Retried, Retry, RunRow, Status, Workflow};
use planwire_run::Again;

use crate::state::server::segment;
use crate::state::{use_editor, use_server};
use crate::ui::{Dialog, Icon, Prose, Tone, callout, counted, icons, named, once};

fn button(icon: icondata_core::Icon, label: String, about: &'static str, is_main: bool, act: Box<dyn Fn()>) -> AnyView {
    view! { <button type="button" class="button small" class:primary=is_main title=about on:click=once(act)><Icon icon />{label}</button> }
        .into_any()
}

/// `workflow` is the run's, as the server has it now.
#[component]
pub fn RunActions(row: Memo<RunRow>, workflow: Memo<Option<Workflow>>) -> impl IntoView {
    let (server, notices) = (use_server(), use_editor().notices);
    let route = StoredValue::new(format!("runs/{}", segment(&row.read_untracked().id)));
    let (asked, is_busy) = (RwSignal::new(None::<(Option<u32>, Vec<Repeat>)>), StoredValue::new(false));
    let retry = move |retry: Retry| {
        if std::mem::replace(&mut *is_busy.write_value(), true) {
            return;
        }
        let route = format!("{}/retry", route.read_value());
        asked.set(None);
        spawn_local(async move {
            match server.post(&route, &retry).await {
                Ok(Retried::Queued) => server.note_change(),
                Ok(Retried::WouldRepeat { repeats }) => _ = asked.try_set(Some((retry.version, repeats))),
                Err(cause) => notices.show(Tone::Danger, format!("The run was not retried. {cause}")),
            }
            is_busy.try_set_value(false);
        });
    };
    let stop = move || {
        let route = format!("{}/stop", route.read_value());
        spawn_local(async move {
            match server.post::<()>(&route, &()).await {
                Ok(()) => server.note_change(),
                Err(cause) => notices.show(Tone::Danger, format!("The run was not stopped. {cause}")),
            }
        });
    };
    let offered = Memo::new(move |_| {
        let RunRow { status, failed_items, version, .. } = *row.read();
        let other = workflow.read().as_ref().map(|workflow| workflow.version).filter(|current| *current != version);
        match status {
            Status::Failed => Offered::Retry("Retry", other),
            Status::Succeeded if failed_items > 0 => Offered::Retry("Retry failed items", other),
            Status::Succeeded => Offered::Nothing,
            Status::Queued | Status::Running | Status::Waiting => Offered::Stop,
        }
    });
    let buttons = move |offered: Offered| match offered {
        Offered::Nothing => ().into_any(),
        Offered::Stop => {
            button(icons::LuSquare, "Stop".into(), "End the run, once its calls in flight have", false, Box::new(stop))
        }
        Offered::Retry(label, other) => {
            let on = move |version| Box::new(move || retry(Retry { version, again: None }));
            let about = "Go on with the version that it ran on. No finished call is repeated";
            let own = button(icons::LuRotateCw, label.into(), about, other.is_none(), on(None));
            let about = "Go on with the current version, and keep the calls that it does not change";
            let mended =
                |number| button(icons::LuRotateCw, format!("{label} on version {number}"), about, true, on(other));
            (own, other.map(mended)).into_any()
        }
    };
    let dialog = move || {
        let (version, repeats) = asked.get()?;
        let choose = Callback::new(move |again| retry(Retry { version, again: Some(again) }));
        Some(repeats_dialog(repeats, choose, Callback::new(move |()| asked.set(None))))
    };
    view! { <For each=move || [offered.get()] key=|offered| *offered children=buttons />{dialog} }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Offered {
    Nothing,
    Stop,
    /// The button's label, and the current version if that is not the run's.
    Retry(&'static str, Option<u32>),
}

fn repeats_dialog(repeats: Vec<Repeat>, choose: Callback<Again>, on_close: Callback<()>) -> AnyView {
    let writes = counted(repeats.iter().map(|repeat| repeat.earlier.len()).sum(), "write");
    let lead =
        format!("The run has made {writes} that the retry may make again, with another tool or other arguments.");
    let row = |Repeat { step, earlier, is_in_doubt }| {
        let made = if is_in_doubt { "may have been sent" } else { "was sent" };
        let how = if earlier == [step.clone()] { "already".to_owned() } else { format!("as {}", named(&earlier)) };
        view! { <li><Prose text=format!("`{step}` {made} {how}.") /></li> }
    };
    let choice = move |again, label: &'static str| {
        view! { <button type="button" class="button" class:primary=again == Again::Keep on:click=once(move || choose.run(again))>{label}</button> }
    };
    view! {
        <Dialog title="Send these writes again?" on_close>
            {callout(Tone::Warning, lead)}
            <ul class="run-repeats" aria-label="Writes that would be sent again">{repeats.into_iter().map(row).collect_view()}</ul>
            <p class="hint">"A write that is kept is not sent, and its earlier result stands."</p>
            <div class="dialog-actions">
                {choice(Again::Keep, "Keep them")}
                {choice(Again::Send, "Send again")}
            </div>
        </Dialog>
    }
    .into_any()
}
