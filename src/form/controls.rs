//! Controls for what no schema describes. Their types are erased, so that each is compiled once.

use leptos::prelude::*;

pub fn checkbox(label: &'static str, is_on: Signal<bool>, on_change: impl Fn(bool) + Send + Sync + 'static) -> AnyView {
    fn erased(label: &'static str, is_on: Signal<bool>, on_change: Callback<bool>) -> AnyView {
        view! {
            <label class="row">
                <input type="checkbox" prop:checked=is_on on:change=move |event| on_change.run(event_target_checked(&event)) />
                {label}
            </label>
        }
        .into_any()
    }
    erased(label, is_on, Callback::new(on_change))
}

/// `chosen` is listed even where it is not `offered`.
pub fn select(
    label: &'static str,
    offered: Memo<Vec<String>>,
    chosen: Memo<String>,
    on_choose: impl Fn(String) + Send + Sync + 'static,
) -> AnyView {
    fn erased(
        label: &'static str,
        offered: Memo<Vec<String>>,
        chosen: Memo<String>,
        on_choose: Callback<String>,
    ) -> AnyView {
        let options = move || {
            let (mut all, chosen) = (offered.get(), chosen.get());
            all.extend((!all.contains(&chosen)).then(|| chosen.clone()));
            let option = |text: String| view! { <option value=text.clone() prop:selected=text == chosen>{text.clone()}</option> };
            all.into_iter().map(option).collect_view()
        };
        view! {
            <label class="field">
                <span class="field-label">{label}</span>
                <select aria-label=label on:change=move |event| on_choose.run(event_target_value(&event))>{options}</select>
            </label>
        }
        .into_any()
    }
    erased(label, offered, chosen, Callback::new(on_choose))
}

/// Fields that are out of sight until they are asked for.
pub fn fold(title: &'static str, is_open: bool, fields: AnyView) -> AnyView {
    view! { <details class="form-fold" open=is_open><summary>{title}</summary><div class="form">{fields}</div></details> }
        .into_any()
}

/// The options of a `<select>`. `current` is listed even where it is not `offered`.
pub fn select_options(offered: Vec<&str>, current: String) -> impl IntoView + use<> {
    let mut labels: indexmap::IndexSet<String> = offered.into_iter().map(str::to_owned).collect();
    labels.insert(current.clone());
    let option = |label: String| view! { <option prop:selected=label == current>{label.clone()}</option> };
    labels.into_iter().map(option).collect_view()
}
