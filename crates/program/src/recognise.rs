//! Telling a plan's text from JSON, YAML and prose, without the parser.

use planwire_python_syntax::names::is_identifier;

/// Whether the line opens as a statement does.
pub fn is_statement(line: &str) -> bool {
    let line = line.split(" #").next().unwrap_or(line).trim_end();
    let is_name = |text: &str| text.split(['.', '-']).all(is_identifier);
    let opens = |word: &str| {
        line.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '(', ':', '{']))
    };
    let assigns = line.split_once('=').is_some_and(|(targets, _)| {
        let targets = targets.split(':').next().unwrap_or(targets).trim_end_matches(['+', '-', '*', '/', '|', ' ']);
        targets.split(',').all(|name| is_name(name.trim_matches([' ', '(', ')', '[', ']', '*'])))
            && !line.starts_with(' ')
    });
    let imports = (opens("import") || (opens("from") && line.contains(" import "))) && !line.ends_with('.');
    let opens_block = ["for", "if", "while", "try", "def", "class", "with", "async"].into_iter().any(opens)
        && line.contains([':', '(']);
    let calls = line.trim_start_matches('[').split_once('(').is_some_and(|(name, _)| is_name(name));
    assigns || imports || opens_block || calls || opens("return") || opens("assert") || line.starts_with("\"\"\"")
}

/// Whether the first line that is no comment is a statement.
pub fn is_program(text: &str) -> bool {
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).is_some_and(is_statement)
}
