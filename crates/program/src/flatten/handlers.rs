//! A `try` that becomes a frame has one `except`, which catches all and has a name. Others are told apart inside that.

use planwire_python_syntax::tree::{Handler, Line, Statement};

use super::Round;
use crate::indent::{LEVEL, reindented};

/// The `raise`s that mean the exception of the handler which these lines are in.
fn bare_raises(lines: &[Line]) -> Vec<&Line> {
    let own = lines.iter().flat_map(|line| match &line.statement {
        Statement::Raise(None) => vec![line],
        Statement::Try { body, otherwise, .. } => [bare_raises(body), bare_raises(otherwise)].concat(),
        _ => line.blocks().into_iter().flat_map(bare_raises).collect(),
    });
    own.collect()
}

impl Round<'_> {
    /// Gives whether it has had to change the handlers.
    pub(super) fn catch_all(&mut self, handlers: &[Handler]) -> bool {
        let catches_all = |handler: &Handler| handler.catches.as_ref().is_none_or(|it| it.name() == Some("Exception"));
        match handlers {
            [only] if catches_all(only) => {
                let raises = bare_raises(&only.body);
                if !raises.is_empty() {
                    let name = only.name.as_ref().map_or_else(|| self.fresh("error"), |name| name.text.clone());
                    if only.name.is_none() {
                        let end = only.catches.as_ref().map_or(only.span.start + "except".len(), |it| it.span.end);
                        self.changes.push((only.span.start..end, format!("except Exception as {name}")));
                    }
                    self.changes.extend(raises.iter().map(|line| (line.span.clone(), format!("raise {name}"))));
                }
                !raises.is_empty()
            }
            _ => {
                let error = self.fresh("error");
                for (index, handler) in handlers.iter().enumerate() {
                    let is_last = index + 1 == handlers.len();
                    self.as_branch(handler, &error, index == 0, is_last && !catches_all(handler));
                }
                true
            }
        }
    }

    fn as_branch(&mut self, handler: &Handler, error: &str, is_first: bool, raises_others: bool) {
        let (Some(first), Some(last)) = (handler.body.first(), handler.body.last()) else { return };
        let margin = self.source.before(handler.span.start);
        let (outer, inner) = (format!("\n{margin}{LEVEL}"), format!("{margin}{LEVEL}{LEVEL}"));
        let kind = handler.catches.as_ref().map_or("Exception".to_owned(), |catches| self.text(catches));
        let mut text = if is_first { format!("except Exception as {error}:{outer}if") } else { format!("{LEVEL}elif") };
        text += &format!(" isinstance({error}, {kind}):\n{inner}");
        text.extend(handler.name.iter().map(|name| format!("{} = {error}\n{inner}", name.text)));
        self.changes.push((handler.span.start..first.span.start, text));

        let (body, before) = (first.span.start..last.span.end, self.source.before(first.span.start));
        let moved = reindented(
            self.source.of(&body),
            body.start,
            &handler.body,
            &before[..before.len() - before.trim_start().len()],
            &inner,
        );
        // Row by row, so that each keeps its line in the author's text.
        let mut at = body.start;
        for (old, new) in self.source.of(&body).split('\n').zip(moved.split('\n')) {
            self.changes.push((at..at + old.len(), new.to_owned()));
            at += old.len() + 1;
        }
        self.changes.extend(raises_others.then(|| (body.end..body.end, format!("{outer}else:\n{inner}raise {error}"))));
    }
}
