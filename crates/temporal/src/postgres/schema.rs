//! Planwire's tables, which have a Postgres schema to themselves.

use planwire_server::StoreError;
use postgres::{Client, Error};

/// One for each version. A released one never changes.
const MIGRATIONS: [&str; 1] = [include_str!("1.sql")];
const BEGINNING: &str = "CREATE SCHEMA IF NOT EXISTS planwire;
    CREATE TABLE schema_version (number INTEGER NOT NULL); INSERT INTO schema_version VALUES (0)";

/// `writing` begins a transaction that has the database to itself.
pub fn bring_up_to_date(client: &mut Client, writing: &str) -> Result<Result<(), StoreError>, Error> {
    if version(client)? < MIGRATIONS.len() {
        client.batch_execute(writing)?;
        // Another process may have been quicker.
        for (number, migration) in MIGRATIONS.iter().enumerate().skip(version(client)?) {
            if number == 0 {
                client.batch_execute(BEGINNING)?;
            }
            client.batch_execute(&format!("{migration}; UPDATE schema_version SET number = number + 1"))?;
        }
        client.batch_execute("COMMIT")?;
    }
    let too_new = || StoreError::lasting("it is from a newer Planwire, and is left as it is. Update Planwire");
    Ok((version(client)? == MIGRATIONS.len()).then_some(()).ok_or_else(too_new))
}

fn version(client: &mut Client) -> Result<usize, Error> {
    let sql = "SELECT 1 FROM pg_tables WHERE schemaname = 'planwire' AND tablename = 'schema_version'";
    if client.query_opt(sql, &[])?.is_none() {
        return Ok(0);
    }
    let number: i32 = client.query_one("SELECT number FROM planwire.schema_version", &[])?.try_get(0)?;
    Ok(number.unsigned_abs() as usize)
}
