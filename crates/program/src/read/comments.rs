//! Attaches each comment to the step whose line it stands above or beside.

use planwire_document::Document;
use planwire_document::wording::{END, Wording, Wordings};
use planwire_python_syntax::tree::Span;

use super::Reader;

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
