//! Postgres as the store's database.

mod address;
mod cells;
mod schema;

use std::{cell::RefCell, collections::HashMap, io};

use planwire_server::StoreError;
use planwire_server::elsewhere::{Access, Cell, Driver};
use postgres::fallible_iterator::FallibleIterator;
use postgres::{Client, Error, RowIter, Statement};

use self::address::Address;
pub use self::address::DatabaseUrlError;
use self::cells::{Given, Read};
use crate::causes::{chain, root_cause};

/// One writer at a time, as in SQLite, so that the store's rules hold with no locks of their own. The number is arbitrary.
const WRITING: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(8100956956541218149)";
const READING: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
/// A process that hangs must not keep the others from writing.
const SESSION: &str =
    "SET search_path = planwire; SET idle_in_transaction_session_timeout = '20s'; SET lock_timeout = '30s'";

#[derive(Clone)]
pub struct Database(Address);

impl Database {
    pub fn at(url: &str) -> Result<Self, DatabaseUrlError> {
        Address::parse(url).map(Self)
    }

    /// It connects at its first use, and again after a break. It blocks, so it is not for a thread of an async runtime.
    pub fn driver(&self) -> Box<dyn Driver> {
        Box::new(Reconnecting { database: self.clone(), session: RefCell::new(None) })
    }

    fn connect(&self) -> Result<Session, StoreError> {
        let mut client = self.0.connect()?;
        client.batch_execute(SESSION).map_err(|error| StoreError::of(root_cause(&error), true))?;
        schema::bring_up_to_date(&mut client, WRITING).map_err(fault)??;
        Ok(Session { client, statements: HashMap::new() })
    }
}

struct Reconnecting {
    database: Database,
    session: RefCell<Option<Session>>,
}

struct Session {
    client: Client,
    statements: HashMap<String, Statement>,
}

impl Reconnecting {
    fn run<T>(
        &self,
        sql: &str,
        values: &[Cell<'_>],
        read: impl FnOnce(RowIter<'_>) -> Result<T, Error>,
    ) -> Result<T, StoreError> {
        let mut session = self.session.borrow_mut();
        let Session { client, statements } =
            session.as_mut().ok_or_else(|| StoreError::of("it is not connected", true))?;
        if !statements.contains_key(sql) {
            statements.insert(sql.to_owned(), client.prepare(&with_numbered_values(sql)).map_err(fault)?);
        }
        client.query_raw(&statements[sql], values.iter().map(Given)).and_then(read).map_err(fault)
    }
}

impl Driver for Reconnecting {
    fn begin(&self, access: Access) -> Result<(), StoreError> {
        let (sql, mut kept) = (if access == Access::Writing { WRITING } else { READING }, self.session.borrow_mut());
        if kept.as_mut().is_some_and(|session| session.client.batch_execute(sql).is_ok()) {
            return Ok(());
        }
        *kept = None;
        kept.insert(self.database.connect()?).client.batch_execute(sql).map_err(fault)
    }

    fn change(&self, sql: &str, values: &[Cell<'_>]) -> Result<usize, StoreError> {
        self.run(sql, values, |mut rows| {
            rows.by_ref().count()?;
            Ok(rows.rows_affected().unwrap_or_default() as usize)
        })
    }

    fn rows(&self, sql: &str, values: &[Cell<'_>]) -> Result<Vec<Vec<Cell<'static>>>, StoreError> {
        self.run(sql, values, |rows| {
            rows.map(|row| (0..row.len()).map(|at| row.try_get(at).map(|Read(cell)| cell)).collect()).collect()
        })
    }
}

/// `?` and `?N` become `$N`. The store's statements have no question mark in a text.
fn with_numbered_values(sql: &str) -> String {
    let mut parts = sql.split('?');
    let head = parts.next().unwrap_or_default().to_owned();
    parts.zip(1..).fold(head, |so_far, (part, number)| match part.starts_with(|it: char| it.is_ascii_digit()) {
        true => format!("{so_far}${part}"),
        false => format!("{so_far}${number}{part}"),
    })
}

fn fault(error: Error) -> StoreError {
    // Of the connection, a conflict, resources, a lock, an operator, the system, and a standby that has not taken over yet.
    const PASSING: [&str; 8] = ["08", "40", "53", "55", "57", "58", "25006", "25P03"];
    let may_pass = match error.code() {
        Some(state) => PASSING.iter().any(|class| state.code().starts_with(class)),
        None => error.is_closed() || chain(&error).any(|cause| cause.is::<io::Error>()),
    };
    StoreError::of(error.as_db_error().map_or_else(|| root_cause(&error), |said| said.message().to_owned()), may_pass)
}
