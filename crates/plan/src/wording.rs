//! Descriptions as a prompt quotes them: short, on one line, and without markup.

use planwire_value::text::start_of;

/// A first sentence that is shorter is a title, such as "Get details", and says too little alone.
const SHORTEST_SUMMARY: usize = 16;
const TAGS: [&str; 12] = ["p", "a", "br", "code", "em", "strong", "b", "i", "ul", "li", "span", "div"];

/// At most `limit` characters of a description, less HTML's tags and the targets of Markdown's links.
pub(super) fn plain(description: &str, limit: usize) -> String {
    let description = start_of(description, limit * 3);
    let (mut text, mut rest) = (String::new(), description.as_str());
    while let Some(at) = rest.find(['<', ']']) {
        let (before, marked) = rest.split_at(at);
        text.push_str(before);
        let name = marked[1..].trim_start_matches('/').split([' ', '>', '/']).next().unwrap_or_default();
        let end = match marked {
            _ if marked.starts_with("](") => marked.find(')').inspect(|_| text.push(']')),
            _ if marked.starts_with('<') && TAGS.contains(&name) => marked.find('>'),
            _ => None,
        };
        text.extend(end.is_none().then(|| &marked[..1]));
        rest = &marked[end.unwrap_or(0) + 1..];
    }
    text.push_str(rest);
    start_of(&text.split_whitespace().collect::<Vec<_>>().join(" "), limit)
}

/// The opening of a description, up to the end of a sentence if one ends within `limit` characters.
pub(super) fn summary(description: &str, limit: usize) -> String {
    let mut text = plain(description, limit);
    let end = text.match_indices(". ").map(|(at, _)| at).find(|at| *at >= SHORTEST_SUMMARY);
    text.truncate(end.unwrap_or(text.len()));
    text
}
