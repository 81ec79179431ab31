//! SQLite as the store's database. Each statement is compiled once.

use rusqlite::types::{ToSql, ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, Row, params_from_iter};

use super::driver::{Access, Cell, Driver};
use super::error::{Result, StoreError};

impl Driver for Connection {
    fn begin(&self, access: Access) -> Result<()> {
        self.change(if access == Access::Writing { "BEGIN IMMEDIATE" } else { "BEGIN" }, &[]).map(drop)
    }

    fn change(&self, sql: &str, values: &[Cell<'_>]) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(params_from_iter(values))?)
    }

    fn rows(&self, sql: &str, values: &[Cell<'_>]) -> Result<Vec<Vec<Cell<'static>>>> {
        let mut statement = self.prepare_cached(sql)?;
        let width = statement.column_count();
        statement
            .query_and_then(params_from_iter(values), |row| (0..width).map(|at| cell(row, at)).collect())?
            .collect()
    }
}

fn cell(row: &Row<'_>, at: usize) -> Result<Cell<'static>> {
    Ok(match row.get_ref(at)? {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(_) | ValueRef::Real(_) => Cell::Integer(row.get(at)?),
        ValueRef::Text(_) => Cell::Text(row.get::<_, String>(at)?.into()),
        ValueRef::Blob(bytes) => Cell::Bytes(bytes.to_vec().into()),
    })
}

impl ToSql for Cell<'_> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Cell::Null => ValueRef::Null,
            Cell::Integer(number) => ValueRef::Integer(*number),
            Cell::Text(text) => ValueRef::Text(text.as_bytes()),
            Cell::Bytes(bytes) => ValueRef::Blob(bytes),
        }))
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, OutOfMemory, ReadOnly, SystemIoFailure};
        let may_pass = matches!(
            error.sqlite_error_code(),
            Some(CannotOpen | DatabaseBusy | DiskFull | OutOfMemory | ReadOnly | SystemIoFailure)
        );
        Self::of(error, may_pass)
    }
}
