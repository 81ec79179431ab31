//! A CSV file as texts to search: one for each row, with the names of its columns.

use planwire_builtin::{BuiltinError, Table};

/// Pairs of a place and a text. The lines above the header are among them, so a doubtful header loses nothing.
pub(super) fn rows(text: &str) -> Result<Vec<(String, String)>, Box<dyn std::error::Error>> {
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let table = match Table::as_text(text) {
        // On its own it has no advice on the arguments of `parse_csv`.
        Err(BuiltinError::Csv(fault)) => return Err(fault.into()),
        table => table?,
    };
    let above = table.above.lines().map(|line| line.trim_matches([',', ';', '\t', '|']).to_owned());
    let rows = table.rows.iter().map(|(number, row)| {
        let cells =
            row.as_object().into_iter().flatten().filter_map(|(name, cell)| Some((name, cell.as_str()?.trim())));
        let lines = cells.filter(|(_, cell)| !cell.is_empty()).map(|(name, cell)| format!("{name}: {cell}"));
        (*number, lines.collect::<Vec<_>>().join("\n"))
    });
    Ok((1..).zip(above).chain(rows).map(|(number, text)| (format!("row {number}"), text)).collect())
}
