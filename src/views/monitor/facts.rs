//! What there is to say of a server's run as a whole, and the files that it has saved.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};
use planwire_api::RunDetail;

use super::words::{status_tag, trigger_word};
use crate::browser::download_bytes;
use crate::state::server::segment;
use crate::state::{use_editor, use_server};
use crate::ui::{Icon, Tone, counted, icons, local_time, once};

pub fn facts_view(run: Memo<Arc<RunDetail>>) -> AnyView {
    let row = Memo::new(move |_| run.read().row.clone());
    let facts = move || {
        let row = row.get();
        let facts = [
            ("Trigger", Some(trigger_word(row.trigger).to_owned())),
            ("Version", Some(row.version.to_string())),
            ("Started", Some(local_time(row.accepted_ms))),
            ("Ended", row.ended_ms.map(local_time)),
            ("Id", Some(row.id.clone())),
        ];
        let facts = facts.map(|(name, value)| value.map(|value| view! { <dt>{name}</dt><dd>{value}</dd> }));
        view! { <dt>"Status"</dt><dd>{status_tag(&row)}</dd>{facts} }
    };
    let losses = move || {
        let run = run.get();
        let losses =
            run.trace.iter().flat_map(|it| [(it.values_cut, "value", "cut"), (it.calls_omitted, "call", "left out")]);
        let told = |(count, noun, fate)| (count > 0).then(|| format!(" {} {fate} to fit.", counted(count, noun)));
        String::from_iter(losses.filter_map(told))
    };
    let files = Memo::new(move |_| run.read().files.clone());
    view! {
        <section class="inspector-section" aria-label="This run">
            <h2>"This run"</h2>
            <dl class="run-facts">{facts}</dl>
            <p class="hint">"Select a step to see its request and its output."{losses}</p>
        </section>
        <section class="inspector-section" aria-label="Saved files" hidden=move || files.read().is_empty()>
            <h2 class="section-title">"Saved files"</h2>
            <For each=move || files.get() key=String::clone children=move |name| file_view(&row.read_untracked().id, name) />
        </section>
    }
    .into_any()
}

fn file_view(run: &str, name: String) -> AnyView {
    let (server, notices) = (use_server(), use_editor().notices);
    let (route, saved_as) = (format!("runs/{}/files/{}", segment(run), segment(&name)), name.clone());
    let download = once(move || {
        let (route, name) = (route.clone(), saved_as.clone());
        spawn_local(async move {
            match server.ask("GET", &route, None).await {
                // Never under its own type, with which a page or an SVG could run as this site.
                Ok((_, bytes)) => download_bytes(&name, "application/octet-stream", &bytes),
                Err(cause) => notices.show(Tone::Danger, cause),
            }
        });
    });
    view! {
        <div class="row">
            <Icon icon=icons::LuFile />
            <span class="grow truncate" title=name.clone()>{name.clone()}</span>
            <button type="button" class="button small" aria-label=format!("Download {name}") on:click=download>
                <Icon icon=icons::LuDownload />"Download"
            </button>
        </div>
    }
    .into_any()
}
