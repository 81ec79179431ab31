//! The manual's tables, held to the entries that they describe.

use std::collections::BTreeSet;

use planwire_check::Code;

const BUILT_INS: &str = include_str!("../../../../docs/built-ins.md");
const DIAGNOSTICS: &str = include_str!("../../../../docs/diagnostics.md");

/// The first two cells of each row of the tables whose first column has this title.
fn rows<'a>(page: &'a str, title: &str) -> Vec<(&'a str, &'a str)> {
    let tables = page.split("\n\n").filter(|block| block.starts_with(&format!("| {title} |")));
    let cells = tables.flat_map(|table| table.lines().skip(2)).map(|row| row.split(" | "));
    cells.map(|mut cells| (cells.next().unwrap(), cells.next().unwrap())).collect()
}

fn code_spans(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

#[test]
fn the_manual_lists_exactly_the_diagnostics() {
    let listed: BTreeSet<_> = rows(DIAGNOSTICS, "Code").into_iter().flat_map(|(code, _)| code_spans(code)).collect();
    let codes: BTreeSet<_> = Code::ALL.iter().map(|code| code.word()).collect();
    assert_eq!(listed.symmetric_difference(&codes).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn the_manual_has_each_built_in_with_its_arguments() {
    let rows = rows(BUILT_INS, "Step");
    let mut faults = Vec::new();
    for name in rows.iter().flat_map(|(name, _)| code_spans(name)) {
        faults.extend(planwire_builtin::named(name).is_none().then(|| format!("there is no `{name}`")));
    }
    for builtin in planwire_builtin::all() {
        let Some((_, told)) = rows.iter().find(|(name, _)| code_spans(name).any(|name| name == builtin.name)) else {
            faults.push(format!("`{}` has no row", builtin.name));
            continue;
        };
        let Some(schema) = &builtin.input_schema else { continue };
        for argument in schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys()) {
            let is_required =
                schema["required"].as_array().is_some_and(|names| names.iter().any(|name| name == argument));
            if !told.contains(&format!("`{argument}`")) || told.contains(&format!("**`{argument}`**")) != is_required {
                faults.push(format!("`{}` lacks `{argument}`, in bold only if it is required", builtin.name));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}
