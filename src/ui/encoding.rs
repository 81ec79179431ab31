//! The choice of encoding for a file that is not UTF-8. No program can tell which it is, but its owner can by looking.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_value::{encoding::Encoding, text::start_of};

use super::{Callout, Tone};

const ENCODINGS: [(&str, &str); 17] = [
    ("windows-1252", "Western European"),
    ("windows-1250", "Central European"),
    ("windows-1251", "Cyrillic"),
    ("windows-1253", "Greek"),
    ("windows-1254", "Turkish"),
    ("windows-1255", "Hebrew"),
    ("windows-1256", "Arabic"),
    ("windows-1257", "Baltic"),
    ("windows-1258", "Vietnamese"),
    ("windows-874", "Thai"),
    ("shift_jis", "Japanese"),
    ("gb18030", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("euc-kr", "Korean"),
    ("macintosh", "Older Macs"),
    ("utf-16le", "Unicode"),
    ("utf-16be", "Unicode"),
];
const LINES_SHOWN: usize = 3;
const LONGEST_LINE: usize = 120;

/// The lines that tell encodings apart, or else the first.
fn preview(text: &str) -> String {
    let is_ascii = text.is_ascii();
    let lines = text.split(['\r', '\n']).filter(|line| !line.is_empty() && (is_ascii || !line.is_ascii()));
    Vec::from_iter(lines.take(LINES_SHOWN).map(|line| start_of(line, LONGEST_LINE))).join("\n")
}

/// `title` says which file could not be read. `on_choose` gets only an encoding that `bytes` are text in.
pub fn encoding_choice(title: String, bytes: Arc<[u8]>, on_choose: Callback<Encoding>) -> AnyView {
    let name = RwSignal::new(ENCODINGS[0].0.to_owned());
    let read = Memo::new(move |_| {
        let encoding: Encoding = name.read().parse().ok()?;
        Some((encoding, preview(&encoding.decode(&bytes).ok()?)))
    });
    let option = |(name, region)| view! { <option value=name>{format!("{region} ({name})")}</option> }.into_any();
    let shown = move || read.get().map_or("The file is not text in this encoding.".to_owned(), |(_, lines)| lines);
    let choose = move |_| _ = read.get().map(|(encoding, _)| on_choose.run(encoding));
    view! {
        <Callout tone=Tone::Warning>
            <div class="encoding-choice">
                <p>{title}" Choose the encoding in which it looks right."</p>
                <div class="row">
                    <select aria-label="Encoding" on:change=move |event| name.set(event_target_value(&event))>
                        {Vec::from(ENCODINGS.map(option))}
                    </select>
                    <button type="button" class="button primary" disabled=move || read.read().is_none() on:click=choose>
                        "Use this encoding"
                    </button>
                </div>
                <pre class="mono" role="status" aria-label="Preview">{shown}</pre>
            </div>
        </Callout>
    }
    .into_any()
}
