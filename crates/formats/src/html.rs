//! The words of a web page, a line for each block. It reads tokens and builds no tree, so any nesting is linear.

use html5gum::{DefaultEmitter, Token, Tokenizer};

use std::ops::Range;

/// What stands between two words. The widest one that is called for wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Cell,
    Line,
    Paragraph,
}

fn gap_at(tag: &[u8]) -> Gap {
    match tag {
        b"p" | b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" | b"title" | b"pre" | b"blockquote" | b"table" | b"hr" => {
            Gap::Paragraph
        }
        b"br" | b"div" | b"li" | b"ul" | b"ol" | b"dl" | b"dt" | b"dd" | b"tr" | b"caption" | b"section"
        | b"article" | b"header" | b"footer" | b"nav" | b"main" | b"aside" | b"address" | b"figure" | b"figcaption"
        | b"form" | b"fieldset" | b"legend" | b"details" | b"summary" | b"option" | b"textarea" => Gap::Line,
        b"td" | b"th" => Gap::Cell,
        b"img" | b"button" | b"input" => Gap::Space,
        _ => Gap::None,
    }
}

fn is_unseen(tag: &[u8]) -> bool {
    matches!(tag, b"script" | b"style" | b"noscript" | b"template" | b"iframe" | b"noembed" | b"svg")
}

#[derive(Default)]
struct Page {
    text: String,
    gap: Gap,
    /// Cells begun since the last word, so that an empty one keeps its column.
    cells: usize,
    is_row_begun: bool,
    headings: Vec<Heading>,
    /// Where the heading that is being read began.
    heading_start: Option<usize>,
}

impl Page {
    fn write(&mut self, words: &str) {
        self.text.push_str(match std::mem::take(&mut self.gap) {
            _ if self.text.is_empty() => "",
            Gap::None | Gap::Cell => "",
            Gap::Space => " ",
            Gap::Line => "\n",
            Gap::Paragraph => "\n\n",
        });
        self.text.extend(std::iter::repeat_n('\t', std::mem::take(&mut self.cells)));
        self.text.push_str(words);
    }

    fn flow(&mut self, text: &str) {
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.gap = self.gap.max(Gap::Space);
            }
            if !word.is_empty() {
                self.write(word);
            }
        }
    }

    fn pass(&mut self, tag: &[u8], opens: bool) {
        if let [b'h', digit @ b'1'..=b'6'] = tag {
            let end = self.text.len();
            if let Some(start) = std::mem::replace(&mut self.heading_start, opens.then_some(end)).filter(|_| !opens) {
                let title = self.text[start..].split_whitespace().collect::<Vec<_>>().join(" ");
                self.headings.push(Heading { level: usize::from(digit - b'0'), range: start..end, title });
            }
        }
        let gap = gap_at(tag);
        self.gap = self.gap.max(gap);
        if matches!(tag, b"tr" | b"table") {
            (self.cells, self.is_row_begun) = (0, false);
        } else if opens && gap == Gap::Cell {
            self.cells += usize::from(std::mem::replace(&mut self.is_row_begun, true));
        }
    }
}

pub(crate) struct Heading {
    pub level: usize,
    /// All of it, with its marks.
    pub range: Range<usize>,
    pub title: String,
}

pub fn to_text(html: &str) -> String {
    to_text_with_headings(html).0
}

pub(crate) fn to_text_with_headings(html: &str) -> (String, Vec<Heading>) {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let (mut page, mut unseen, mut preformatted) = (Page::default(), 0_usize, 0_usize);
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) if is_unseen(&tag.name) => unseen += usize::from(!tag.self_closing),
            Token::EndTag(tag) if is_unseen(&tag.name) => unseen = unseen.saturating_sub(1),
            _ if unseen > 0 => {}
            Token::StartTag(tag) => {
                preformatted += usize::from(tag.name.as_slice() == b"pre");
                page.pass(&tag.name, true);
            }
            Token::EndTag(tag) => {
                preformatted = preformatted.saturating_sub(usize::from(tag.name.as_slice() == b"pre"));
                page.pass(&tag.name, false);
            }
            Token::String(text) if preformatted > 0 => page.write(&String::from_utf8_lossy(&text)),
            Token::String(text) => page.flow(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    (page.text, page.headings)
}
