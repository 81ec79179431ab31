//! Plans in Python with their text or their steps damaged.

use planwire_engine::{Document, check::check, run::Run};
use planwire_program::{Detail, read, write};
use serde_json::json;

use super::{campaign, pick};
use crate::fake_host::FakeHost;
use crate::programs::{catalog, generator, server};
use crate::running::options;

fn use_fully(document: &Document) {
    _ = (check(document), read(&write(document, Detail::Exact).text, document));
    if let Ok(run) = Run::prepare(document, options()) {
        let host = FakeHost::new(server);
        host.block_on(run.execute(&host, std::future::pending(), drop));
    }
}

fn document_of(text: &str) -> Option<Document> {
    let mut document = catalog();
    document.apply(&read(text, &document).ok()?.edit_for(&document)).ok().map(|()| document)
}

#[test]
fn a_damaged_text_is_read_or_refused() {
    campaign(40, |random| {
        let mut text = generator::plan(random.u64(..));
        let at = random.usize(..text.len());
        let piece =
            pick(random, &["", "é", "\n", " ", "; ", "(", "#", "\t", "\r", "'''", "\\\n", "get(n=1)", "wire.", "\n\n"]);
        text.replace_range(at..(at + random.usize(..2)).min(text.len()), piece);
        document_of(&text).inspect(use_fully).is_some()
    });
}

#[test]
fn damaged_steps_are_checked_written_and_run() {
    campaign(40, |random| {
        let Some(mut json) = document_of(&generator::plan(random.u64(..))).map(|it| it.to_json()) else { return false };
        let steps = json["steps"].as_array_mut().unwrap();
        let [one, other] = [(); 2].map(|()| random.usize(..steps.len()));
        let key = pick(random, &["inside", "of", "name", "id", "code", "args", "gathers", "changes", "whole", "pin"]);
        match random.u8(..5) {
            0 => steps.swap(one, other),
            1 => drop(steps.remove(one)),
            2 => steps[one][key] = steps[other][key].clone(),
            3 => steps[one][key] = steps[other]["id"].clone(),
            _ => steps[one][key] = json!(["xs"]),
        }
        Document::from_json(json).inspect(use_fully).is_ok()
    });
}
