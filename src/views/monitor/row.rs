//! One run in the list.

use leptos::{ev, html, prelude::*};
use planwire_api::{RunRow, Status};

use super::words::{identity, remark, status_tag, trigger_word};
use crate::browser::comes_from;
use crate::state::monitor::{Listing, Place, use_monitor};
use crate::ui::{Prose, duration, local_time};

pub fn row_view(listing: Listing, id: String, now: RwSignal<u64>) -> AnyView {
    let monitor = use_monitor();
    let (href, id) = (Place::Run(id.clone()).href(), StoredValue::new(id));
    let row = Memo::new(move |_| listing.rows.read().iter().flatten().find(|row| row.id == *id.read_value()).cloned());
    let text = move |of: fn(&RunRow) -> String| move || row.read().as_ref().map(of);
    let took = move || {
        let RunRow { accepted_ms, ended_ms, .. } = *row.read().as_ref()?;
        // In whole seconds, so that it changes no more often than the clock ticks.
        let so_far = || Some(now.get().saturating_sub(accepted_ms) / 1000 * 1000).filter(|ms| *ms > 0);
        match ended_ms {
            Some(ended_ms) => Some(duration(ended_ms.saturating_sub(accepted_ms))),
            None => Some(format!("{} so far", duration(so_far()?))),
        }
    };
    let link = NodeRef::<html::A>::new();
    // Back from a run, the reader goes on from its row.
    if monitor.visited.write_value().take_if(|visited| *visited == *id.read_value()).is_some() {
        link.on_load(|link| request_animation_frame(move || _ = link.focus()));
    }
    let open = move |event: ev::MouseEvent| {
        if comes_from(&event, "a").is_none() {
            monitor.go(Place::Run(id.get_value()));
        }
    };
    view! {
        <tr on:click=open>
            <td>{move || row.read().as_ref().map(status_tag)}</td>
            <th scope="row">
                <a node_ref=link href=href title=text(|row| row.workflow.clone())>{text(|row| row.workflow.clone())}</a>
                <div class="hint truncate" title=text(|row| row.gist.clone())>{text(|row| identity(&row.id, &row.gist))}</div>
            </th>
            <td>{text(|row| row.version.to_string())}</td>
            <td>{text(|row| trigger_word(row.trigger).to_owned())}</td>
            <td>{text(|row| local_time(row.accepted_ms))}</td>
            <td>{took}</td>
            <td class:failure=move || row.read().as_ref().is_some_and(|row| row.status == Status::Failed) title=text(|row| remark(row).replace('`', ""))>
                {move || row.read().as_ref().map(remark).map(|text| view! { <Prose text /> })}
            </td>
        </tr>
    }
    .into_any()
}
