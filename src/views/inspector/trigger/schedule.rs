//! A schedule's fields: simple choices and the cron line, which say the same, and the times that follow.

use std::time::Duration;

use leptos::prelude::*;
use planwire_document::trigger::Trigger;
use planwire_schedule::{DEFAULT_ZONE, Pace, Simple, outlook};

use super::entry::{Entry, Line};
use crate::browser::zones::all_zones;
use crate::form::{FormSchema, select};
use crate::ui::counted;

const PACES: [(Pace, &str); 6] = [
    (Pace::Minutes, "Every few minutes"),
    (Pace::Hourly, "Hourly"),
    (Pace::Daily, "Daily"),
    (Pace::Weekdays, "On weekdays"),
    (Pace::Weekly, "Weekly"),
    (Pace::Monthly, "Monthly"),
];
const OTHER_PACE: &str = "As the cron line says";
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const TIMES_SHOWN: usize = 5;
const BETWEEN_LOOKS: Duration = Duration::from_secs(5);

pub fn fields(entry: Entry) -> AnyView {
    let cron = Line {
        label: "Cron line",
        key: "cron",
        hint: "Minute, hour, day, month and weekday. With six fields, seconds come first.",
        is_required: true,
        is_code: true,
        ..Line::default()
    };
    let offered = Some(Signal::stored(all_zones()));
    let zone = Line { label: "Time zone", key: "zone", placeholder: DEFAULT_ZONE, offered, ..Line::default() };
    let schema = Memo::new(move |_| entry.editor.content.with(|it| FormSchema::new(it, it.input_schema())));
    view! {
        {simple_choices(entry)}
        {entry.line(cron)}
        {entry.line(zone)}
        {next_times(entry)}
        {entry.form("Input of each run", "input", schema.into())}
    }
    .into_any()
}

fn simple_choices(entry: Entry) -> AnyView {
    let simple = Memo::new(move |_| Simple::of(&entry.text("cron")));
    let change = move |is_typed: bool, change: &dyn Fn(&mut Simple)| {
        let mut new = simple.get_untracked().unwrap_or_default();
        change(&mut new);
        entry.set("cron", Some(new.cron().into()), is_typed);
    };
    let pace = Memo::new(move |_| simple.get().map(|simple| simple.pace));
    let paces = Memo::new(|_| PACES.iter().map(|(_, words)| (*words).to_owned()).collect());
    let chosen =
        Memo::new(move |_| PACES.iter().find(|it| Some(it.0) == pace.get()).map_or(OTHER_PACE, |it| it.1).to_owned());
    let choose_pace = move |chosen: String| {
        PACES.iter().filter(|(_, words)| *words == chosen).for_each(|(pace, _)| change(false, &|it| it.pace = *pace));
    };
    let number = move |label, numbers: Vec<u8>, words: fn(u8) -> String, of: fn(&mut Simple) -> &mut u8| {
        let numbers = StoredValue::new(numbers);
        let offered = Memo::new(move |_| numbers.get_value().into_iter().map(words).collect());
        let chosen = Memo::new(move |_| words(*of(&mut simple.get().unwrap_or_default())));
        select(label, offered, chosen, move |chosen| {
            if let Some(number) = numbers.get_value().into_iter().find(|number| words(*number) == chosen) {
                change(false, &|it| *of(it) = number);
            }
        })
    };
    let time = move || {
        let on_input = move |event| {
            let text = event_target_value(&event);
            let parts =
                text.split_once(':').and_then(|(hour, minute)| Some((hour.parse().ok()?, minute.parse().ok()?)));
            parts.into_iter().for_each(|time| change(true, &|it| (it.hour, it.minute) = time));
        };
        let shown =
            Memo::new(move |_| simple.get().map(|it| format!("{:02}:{:02}", it.hour, it.minute)).unwrap_or_default());
        // A time that is half cleared has changed nothing.
        let on_blur = move |event: leptos::ev::FocusEvent| {
            _ = shown.try_get_untracked().map(|it| event_target::<web_sys::HtmlInputElement>(&event).set_value(&it))
        };
        view! {
            <label class="field">
                <span class="field-label">"At"</span>
                <input type="time" required prop:value=shown on:input=on_input on:blur=on_blur />
            </label>
        }
        .into_any()
    };
    let details = move || match pace.get() {
        Some(Pace::Minutes) => {
            vec![number("Every", Simple::INTERVALS.into(), |it| counted(it.into(), "minute"), |it| &mut it.interval)]
        }
        Some(Pace::Hourly) => {
            vec![number("At minute", (0..60).collect(), |it| format!("{it:02}"), |it| &mut it.minute)]
        }
        Some(Pace::Daily | Pace::Weekdays) => vec![time()],
        Some(Pace::Weekly) => {
            let name = |day: u8| WEEKDAYS[usize::from(day % 7)].to_owned();
            vec![number("On", vec![1, 2, 3, 4, 5, 6, 0], name, |it| &mut it.weekday), time()]
        }
        Some(Pace::Monthly) => {
            vec![number("On day", (1..=31).collect(), |it| it.to_string(), |it| &mut it.day), time()]
        }
        None => Vec::new(),
    };
    // Keyed, since a list that was patched would go on setting what the last one did.
    let details = view! { <For each=move || [pace.get().map(|it| it as u8)] key=|pace| *pace children=move |_| untrack(details) /> };
    view! { <div class="trigger-row trigger-pace">{select("Repeat", paces, chosen, choose_pace)}{details}</div> }
        .into_any()
}

fn next_times(entry: Entry) -> AnyView {
    let editor = entry.editor;
    editor.want_parser();
    let clock = leptos::prelude::Trigger::new();
    if let Ok(ticking) = set_interval_with_handle(move || clock.notify(), BETWEEN_LOOKS) {
        on_cleanup(move || ticking.clear());
    }
    let ahead = Memo::new(move |_| {
        clock.track();
        let Some(Trigger::Schedule(schedule)) = Trigger::parse(&entry.json.read()).0.filter(|_| editor.has_parser())
        else {
            return None;
        };
        let (zone, now) = (schedule.zone.as_deref().unwrap_or(DEFAULT_ZONE), js_sys::Date::now() as i64);
        outlook(&schedule.cron, zone, &now, TIMES_SHOWN).ok()?.ok()
    });
    let shown = move || {
        ahead.get().map(|ahead| {
            let times = ahead.times.into_iter().map(|time| view! { <li>{time}</li> }).collect_view();
            view! {
                <div class="trigger-times">
                    <strong>{ahead.words}</strong>
                    <ol class="muted" aria-label="Next times">{times}</ol>
                </div>
            }
        })
    };
    shown.into_any()
}
