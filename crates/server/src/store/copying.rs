//! Copying all that one store keeps into another, which is empty.

use super::Result;
use super::columns::{Columns, ToCell};
use super::sql::{Db, Touched, params};

const AT_A_TIME: usize = 200;

/// Each table with its columns, of which the first so many are its key. The counts follow from the runs.
const TABLES: [(&str, &str, usize); 9] = [
    ("workflows", "id, name, standing, version, is_from_file", 1),
    ("versions", "workflow, number, name, published_ms, secrets, document", 2),
    (
        "runs",
        "id, workflow, version, trigger, gist, status, takes_turns, is_stopping, crashes, accepted_ms, ended_ms, wakes_ms, \
         step, error, failed_items",
        1,
    ),
    ("run_values", "run, input, pass, retried_lines, result, account, spent", 1),
    ("journals", "id, run, lines", 1),
    ("waits", "id, run, call, since_ms, until_ms, is_sign_in, answer, errand", 1),
    ("deliveries", "workflow, source, key, run, expires_ms", 3),
    ("state", "workflow, key, value", 2),
    ("watches", "workflow, source, began_ms, reached_ms", 2),
];

pub fn is_empty(db: &Db) -> Result<bool> {
    Ok(db.value::<String>("SELECT id FROM workflows LIMIT 1", params![])?.is_none())
}

/// `from` is SQLite and `to` is Postgres. Gives the number of runs.
pub fn copy(from: &Db, to: &Db) -> Result<u64> {
    TABLES.into_iter().try_for_each(|table| copy_table(from, to, table))?;
    // The id of a pruned run or a settled question must not come back.
    let sql = "SELECT name, seq FROM sqlite_sequence WHERE name IN ('runs', 'waits')
        UNION SELECT 'journals', max(id) FROM journals HAVING max(id) IS NOT NULL";
    for (table, last) in from.all::<(String, i64)>(sql, params![])? {
        to.value::<i64>("SELECT setval(pg_get_serial_sequence(?, 'id'), ?)", params![table, last])?;
    }
    Ok(to.value("SELECT count(*) FROM runs", params![])?.unwrap_or_default())
}

fn copy_table(from: &Db, to: &Db, (table, columns, key_width): (&str, &str, usize)) -> Result<()> {
    let names = Vec::from_iter(columns.split(", "));
    let (key, marks) = (names[..key_width].join(", "), |count: usize| vec!["?"; count].join(", "));
    let (insert, mut last) = (format!("INSERT INTO {table} ({columns}) VALUES ({})", marks(names.len())), Vec::new());
    loop {
        let after = if last.is_empty() { String::new() } else { format!("WHERE ({key}) > ({})", marks(key_width)) };
        let page = format!("SELECT {columns} FROM {table} {after} ORDER BY {key} LIMIT {AT_A_TIME}");
        let rows: Vec<Columns> = from.all(&page, &as_params(&last))?;
        if rows.is_empty() {
            return Ok(());
        }
        for row in rows {
            last = row.rest();
            to.change_as(Touched::Copied, &insert, &as_params(&last))?;
            last.truncate(key_width);
        }
    }
}

fn as_params<T: ToCell>(cells: &[T]) -> Vec<&dyn ToCell> {
    cells.iter().map(|cell| cell as &dyn ToCell).collect()
}
