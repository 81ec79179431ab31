//! Finding data in what a person or a model wrote, which is often inside a Markdown fence.

pub fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    // Prose can start with a bracket too, as a Markdown link and a mail's subject do.
    let label = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let is_prose = label.is_some_and(|(label, rest)| !label.contains(['[', '{', '"']) && !rest.trim().is_empty());
    text.starts_with(['{', '[']) && !is_prose
        || text.strip_prefix('(').is_some_and(|it| it.trim_start().starts_with('{'))
}

pub fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

/// The first fenced block that is `wanted`, and the number of lines before it.
pub fn first_block(text: &str, wanted: fn(&str) -> bool) -> Option<(usize, &str)> {
    // JSON strings hold no line breaks, so a line that starts with a fence is never inside one.
    let mut opened: Option<(usize, usize)> = None;
    let mut offset = 0;
    let block = |(lines_before, start): (usize, usize), end: usize| {
        let body = text.get(start..end)?;
        wanted(body).then_some((lines_before, body))
    };
    for (index, line) in text.split_inclusive('\n').enumerate() {
        if is_fence(line.trim_start()) {
            match opened.take().map(|opened| block(opened, offset)) {
                Some(Some(found)) => return Some(found),
                Some(None) => {}
                None => opened = Some((index + 1, offset + line.len())),
            }
        }
        offset += line.len();
    }
    block(opened?, text.len())
}
