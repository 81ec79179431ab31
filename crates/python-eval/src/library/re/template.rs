//! The replacement of `re.sub`.

use super::{
    engine::{Compiled, Spans},
    syntax::Cursor,
};
use crate::{
    meter::{afford, charge},
    value::{Res, push},
};

/// Texts, each with the group that follows it.
pub struct Template(Vec<(String, Option<usize>)>);

impl Template {
    pub fn parse(source: &str, pattern: &Compiled) -> Res<Self> {
        afford(source.len().saturating_mul(32))?;
        let (mut cursor, mut parts, mut text) = (Cursor::new(source), Vec::new(), String::new());
        while let Some(letter) = cursor.next() {
            let number = if letter != '\\' {
                None
            } else if cursor.takes("g<") {
                let name = cursor.until('>')?;
                let number = name.parse().ok().or_else(|| pattern.number_of(name));
                Some(number.map_or_else(|| raise!(IndexError, "unknown group name '{name}'"), Ok)?)
            } else {
                cursor.group_number()
            };
            match number {
                Some(number) if number > pattern.groups => {
                    return cursor.fail(&format!("invalid group reference {number}"));
                }
                Some(_) => parts.push((std::mem::take(&mut text), number)),
                None if letter != '\\' => text.push(letter),
                None if cursor.rest.starts_with(['x', 'u', 'U', 'N']) => return cursor.fail("bad escape"),
                None if cursor.rest.starts_with(|it: char| !it.is_ascii_alphanumeric() && it != '\\') => {
                    text.push('\\')
                }
                None => text.push(cursor.escaped()?),
            }
        }
        parts.push((text, None));
        Ok(Self(parts))
    }

    pub fn expand(&self, out: &mut String, subject: &str, spans: &Spans) -> Res<()> {
        charge(self.0.len())?;
        for (text, group) in &self.0 {
            push(out, text)?;
            push(out, group.map_or(Ok(None), |number| spans.text(subject, number))?.unwrap_or_default())?;
        }
        Ok(())
    }
}
