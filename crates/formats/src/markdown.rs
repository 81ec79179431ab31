//! Markdown as a tree of elements that is safe to show as it stands.
//!
//! A node is text, or `{"tag", "attributes", "children"}`. Every tag and attribute name comes from this file. Raw HTML
//! becomes text, an image becomes a link to it, and only `http`, `https` and `mailto` addresses are linked.

use pulldown_cmark::{Alignment, Event, LinkType, Options, Parser, Tag, TagEnd};
use serde_json::{Map, Value};

/// Deeper elements give their text to the one around them.
const MOST_LEVELS: usize = 24;
/// A text's headings rank below those of the page that shows it.
const HEADINGS: [&str; 6] = ["h4", "h5", "h6", "h6", "h6", "h6"];

#[derive(Default)]
struct Element {
    tag: &'static str,
    attributes: Vec<(&'static str, String)>,
    children: Vec<Value>,
}

impl Element {
    fn new(tag: &'static str) -> Self {
        Self { tag, ..Self::default() }
    }

    fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.attributes.push((name, value.to_string()));
        self
    }

    fn holding(mut self, text: &str) -> Self {
        self.children.push(text.into());
        self
    }

    fn into_node(self) -> Value {
        let fields = [
            ("tag", self.tag.into()),
            ("attributes", self.attributes.into_iter().collect()),
            ("children", Value::Array(self.children)),
        ];
        Map::from_iter(fields.map(|(key, value)| (key.to_owned(), value))).into()
    }
}

/// The columns of the table that is being read.
#[derive(Default)]
struct Columns {
    alignments: Vec<Alignment>,
    next: usize,
    is_head: bool,
}

pub fn elements(text: &str) -> Value {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let (mut current, mut around) = (Element::default(), Vec::new());
    let (mut columns, mut too_deep) = (Columns::default(), 0_usize);
    for event in Parser::new_ext(text.trim_start_matches('\u{feff}'), options) {
        let node = match event {
            Event::Start(_) if around.len() >= MOST_LEVELS => {
                too_deep += 1;
                continue;
            }
            Event::End(_) if too_deep > 0 => {
                too_deep -= 1;
                continue;
            }
            Event::Start(tag) => {
                around.push(std::mem::replace(&mut current, element_for(tag, &mut columns)));
                continue;
            }
            Event::End(tag) => {
                let mut ended = std::mem::replace(&mut current, around.pop().unwrap_or_default());
                if tag == TagEnd::Image {
                    ended.children.push("]".into());
                }
                ended.into_node()
            }
            Event::Code(code) => Element::new("code").holding(&code).into_node(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => (*text).into(),
            Event::SoftBreak => "\n".into(),
            Event::HardBreak => Element::new("br").into_node(),
            Event::Rule => Element::new("hr").into_node(),
            Event::TaskListMarker(is_done) => if is_done { "☑ " } else { "☐ " }.into(),
            // These come only with options that are off.
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => continue,
        };
        current.children.push(node);
    }
    current.children.into()
}

fn element_for(tag: Tag<'_>, columns: &mut Columns) -> Element {
    Element::new(match tag {
        Tag::Paragraph => "p",
        Tag::Heading { level, .. } => HEADINGS[level as usize - 1],
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) | Tag::HtmlBlock => "pre",
        Tag::List(Some(start)) => return Element::new("ol").with("start", start),
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        Tag::Link { link_type: LinkType::Email, dest_url, .. } => return link(&format!("mailto:{dest_url}")),
        Tag::Link { dest_url, .. } => return link(&dest_url),
        Tag::Image { dest_url, .. } => return link(&dest_url).holding("[Image: "),
        Tag::Table(alignments) => {
            columns.alignments = alignments;
            "table"
        }
        Tag::TableHead | Tag::TableRow => {
            (columns.next, columns.is_head) = (0, tag == Tag::TableHead);
            "tr"
        }
        Tag::TableCell => {
            let cell = Element::new(if columns.is_head { "th" } else { "td" });
            columns.next += 1;
            return match columns.alignments.get(columns.next - 1) {
                Some(Alignment::Right) => cell.with("class", "numeric"),
                Some(Alignment::Center) => cell.with("class", "centred"),
                _ => cell,
            };
        }
        _ => "span",
    })
}

fn link(address: &str) -> Element {
    let begins = |scheme: &&str| address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    if !["http://", "https://", "mailto:"].iter().any(begins) {
        return Element::new("span");
    }
    Element::new("a")
        .with("href", address)
        .with("title", address)
        .with("target", "_blank")
        .with("rel", "noopener noreferrer")
}
