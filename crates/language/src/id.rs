//! The names by which references call steps.

use planwire_value::path::is_word_char;

pub fn is_valid_id(id: &str) -> bool {
    id.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && id.chars().all(is_id_char)
}

fn is_id_char(character: char) -> bool {
    is_word_char(character) || character == '-'
}

/// The id of a step that gives none.
pub fn default_id(tool_name: &str) -> String {
    let id: String = tool_name.chars().map(|character| if is_id_char(character) { character } else { '_' }).collect();
    if is_valid_id(&id) { id } else { format!("_{id}") }
}
