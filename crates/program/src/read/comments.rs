//! Attaches each comment to the step whose line it stands above or beside.

use planwire_document::Document;
use planwire_document::wording::{self, END, Wording, Wordings};
use planwire_python_syntax::tree::Span;
use serde_json::Value;

use super::{Reader, step_of};

impl Reader<'_> {
    /// `document` has the drafts as its steps.
    pub(super) fn wordings(&mut self, document: &Document) -> Wordings {
        let (source, mut wordings) = (self.source, Wordings::new());
        self.asides.sort_by_key(|aside| aside.start);
        self.kept.sort_by_key(|kept| kept.start);
        let is_kept = |aside: &Span| {
            let latest = self.kept.partition_point(|kept| kept.start <= aside.start).checked_sub(1);
            latest.is_some_and(|latest| self.kept[latest].contains(&aside.start))
        };
        let mut asides = self.asides.iter().filter(|aside| !is_kept(aside)).peekable();
        let heads = self
            .drafts
            .iter()
            .zip(document.steps())
            .filter_map(|(draft, step)| Some((draft.head.clone()?, step.id(), &draft.variable)));
        let mut is_first = true;
        for (head, id, name) in heads.chain([(usize::MAX..usize::MAX, END, &None)]) {
            let mut wording = Wording { name: name.clone(), ..Wording::default() };
            let mut gap = |at: usize, above: &mut Vec<String>| {
                let opens_line = source.before(at).trim().is_empty();
                above.extend(
                    (!std::mem::take(&mut is_first) && opens_line && source.follows_blank_line(at)).then(String::new),
                );
            };
            while let Some(aside) = asides.next_if(|aside| aside.start < head.end) {
                gap(aside.start, &mut wording.above);
                wording.above.push(source.of(aside).trim_end().to_owned());
            }
            if id != END {
                gap(head.start, &mut wording.above);
                let is_beside = |aside: &&Span| {
                    source.row(aside.start) == source.row(head.end) && source.of(aside).starts_with('#')
                };
                wording.beside = asides.next_if(is_beside).map(|aside| source.of(aside).trim_end().to_owned());
            }
            wordings.extend((wording != Wording::default()).then(|| (id.to_owned(), wording)));
        }
        wordings
    }
}

/// For a text in the call syntax, whose `steps` start on these `lines`. It does not name variables, so `document` keeps its own.
pub(super) fn in_calls(text: &str, lines: &[usize], steps: &[Value], document: &Document) -> Wordings {
    let mut wordings = wording::read(document.field(wording::KEY));
    wordings.values_mut().for_each(|wording| (wording.above, wording.beside) = (Vec::new(), None));
    for (line, row) in (1..).zip(text.lines()) {
        let Some(comment) = comment_in(row) else { continue };
        let next = lines.partition_point(|start| *start < line);
        let id = steps.get(next).map_or_else(|| END.to_owned(), |json| step_of(json).id().to_owned());
        let wording = wordings.entry(id).or_default();
        match lines.get(next) == Some(&line) {
            true => wording.beside = Some(comment),
            false => wording.above.push(comment),
        }
    }
    wordings.retain(|_, wording| *wording != Wording::default());
    wordings
}

/// As Python writes it.
fn comment_in(row: &str) -> Option<String> {
    let (mut quote, mut is_escaped) = (None, false);
    for (at, character) in row.char_indices() {
        match (quote, character) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) if open == character => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, '#') => return Some(row[at..].trim_end().to_owned()),
            (None, '/') if let Some(words) = row[at..].strip_prefix("//") => {
                return Some(format!("#{}", words.trim_end()));
            }
            _ => {}
        }
    }
    None
}
