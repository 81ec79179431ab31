//! A text as passages, each of which knows its heading, row or page.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::html::{self, Heading};

/// In characters: about 200 tokens of English, which the smallest embedding models still read whole.
const LONGEST_PASSAGE: usize = 900;
const LONGEST_HEADING: usize = 120;
/// Where to cut, the best first.
const CUTS: [&[&str]; 4] =
    [&["\n\n"], &[". ", ".\n", "? ", "! ", "。", "？", "！", "। "], &["\n"], &[" ", "\t", "、", "，"]];

pub(super) struct Passage {
    /// Empty where the text has no headings, rows or pages.
    pub place: String,
    /// A heading says what the passage is about, so it is searched too. A row's or a page's number is not.
    pub is_under_heading: bool,
    pub text: String,
}

/// Plain text is read as Markdown. Form feeds end pages, as in what PDF readers write.
pub(super) fn text(text: &str) -> Vec<Passage> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    if text.contains('\u{c}') {
        let pages = (1_usize..).zip(text.split('\u{c}'));
        return pages.flat_map(|(number, page)| numbered(&format!("page {number}"), page)).collect();
    }
    under_headings(&text, markdown_headings(&text))
}

pub(super) fn web_page(markup: &str) -> Vec<Passage> {
    let (text, headings) = html::to_text_with_headings(markup.trim_start_matches('\u{feff}'));
    under_headings(&text, headings)
}

/// A row or a page.
pub(super) fn numbered(place: &str, text: &str) -> Vec<Passage> {
    pieces(text).map(|text| Passage { place: place.to_owned(), is_under_heading: false, text }).collect()
}

fn markdown_headings(text: &str) -> Vec<Heading> {
    let (mut headings, mut open) = (Vec::new(), None);
    for (event, range) in Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                open = Some(Heading { level: level as usize, range, title: String::new() });
            }
            (Event::Text(words) | Event::Code(words), Some(heading)) => heading.title.push_str(&words),
            // Several lines above a rule are a paragraph of plain text, whatever Markdown makes of them.
            (Event::SoftBreak | Event::HardBreak, _) => open = None,
            (Event::End(TagEnd::Heading(_)), _) => headings.extend(open.take()),
            _ => {}
        }
    }
    headings
}

fn under_headings(text: &str, mut headings: Vec<Heading>) -> Vec<Passage> {
    headings.retain(|heading| (1..=LONGEST_HEADING).contains(&heading.title.trim().chars().count()));
    let (mut passages, mut trail, mut start) = (Vec::new(), Vec::<&Heading>::new(), 0);
    for next in headings.iter().map(Some).chain([None]) {
        let body = text.get(start..next.map_or(text.len(), |next| next.range.start)).unwrap_or_default();
        // A heading with nothing below it would otherwise be lost.
        let childless = trail.last().filter(|last| next.is_none_or(|next| next.level <= last.level));
        let body = childless.filter(|_| body.trim().is_empty()).map_or(body, |last| &last.title);
        let place = trail.iter().map(|heading| heading.title.trim()).collect::<Vec<_>>().join(" > ");
        passages.extend(pieces(body).map(|text| Passage { place: place.clone(), is_under_heading: true, text }));
        if let Some(next) = next {
            trail.retain(|above| above.level < next.level);
            trail.push(next);
            start = next.range.end;
        }
    }
    passages
}

fn pieces(text: &str) -> impl Iterator<Item = String> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let end = rest.char_indices().nth(LONGEST_PASSAGE).map_or(rest.len(), |(limit, _)| cut(&rest[..limit]));
        let (piece, after) = rest.split_at(end);
        rest = after.trim_start();
        (!piece.is_empty()).then(|| piece.trim_end().to_owned())
    })
}

/// The best place to end a passage that may take all of `room`, and should take over a third.
fn cut(room: &str) -> usize {
    let last = |marks: &[&str]| marks.iter().filter_map(|mark| Some(room.rfind(mark)? + mark.len())).max();
    CUTS.into_iter().filter_map(last).find(|end| *end > room.len() / 3).unwrap_or(room.len())
}
