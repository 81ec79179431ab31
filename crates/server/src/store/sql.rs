//! Short ways to run a statement.

use super::columns::{FromCell, FromRow, ToCell};
use super::driver::{Access, Cell, Driver};
use super::error::Result;

macro_rules! params {
    ($($value:expr),* $(,)?) => {
        &[$(&$value as &dyn $crate::store::columns::ToCell),*]
    };
}
pub(crate) use params;

type Params<'a> = &'a [&'a dyn ToCell];

pub struct Db {
    driver: Box<dyn Driver>,
    /// Whether other processes write to it too, and the runs are carried out by a cluster.
    pub is_shared: bool,
    touched: std::cell::Cell<Touched>,
}

/// What a transaction has changed. Each includes those before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touched {
    #[default]
    Nothing,
    /// Only what no page shows.
    Housekeeping,
    Shown,
    /// What processes keep a copy of in memory.
    Copied,
}

impl Db {
    pub fn new(driver: Box<dyn Driver>, is_shared: bool) -> Self {
        Self { driver, is_shared, touched: Default::default() }
    }

    /// Gives how many rows have changed.
    pub fn change(&self, sql: &str, values: Params<'_>) -> Result<usize> {
        self.change_as(Touched::Shown, sql, values)
    }

    pub fn change_as(&self, touched: Touched, sql: &str, values: Params<'_>) -> Result<usize> {
        self.driver.change(sql, &cells(values)?).inspect(|rows| self.note(touched, *rows))
    }

    /// For a change with `RETURNING`.
    pub fn change_giving<T: FromCell>(&self, touched: Touched, sql: &str, values: Params<'_>) -> Result<Vec<T>> {
        self.column(sql, values).inspect(|rows| self.note(touched, rows.len()))
    }

    pub fn all<T: FromRow>(&self, sql: &str, values: Params<'_>) -> Result<Vec<T>> {
        self.driver.rows(sql, &cells(values)?)?.into_iter().map(T::from_row).collect()
    }

    pub fn first<T: FromRow>(&self, sql: &str, values: Params<'_>) -> Result<Option<T>> {
        Ok(self.all(sql, values)?.into_iter().next())
    }

    pub fn column<T: FromCell>(&self, sql: &str, values: Params<'_>) -> Result<Vec<T>> {
        Ok(self.all(sql, values)?.into_iter().map(|(value,)| value).collect())
    }

    /// The first column of the first row, unless there is none or it is NULL.
    pub fn value<T: FromCell>(&self, sql: &str, values: Params<'_>) -> Result<Option<T>> {
        Ok(self.first(sql, values)?.and_then(|(value,)| value))
    }

    /// `work` sees one state.
    pub fn reading<T>(&self, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.begin(Access::Reading)?;
        let read = work(self);
        _ = self.control("ROLLBACK");
        read
    }

    pub fn begin(&self, access: Access) -> Result<()> {
        self.touched.take();
        self.driver.begin(access)
    }

    /// For the statements of transactions and savepoints.
    pub fn control(&self, sql: &str) -> Result<()> {
        self.driver.change(sql, &[]).map(drop)
    }

    pub fn touched(&self) -> Touched {
        self.touched.get()
    }

    fn note(&self, touched: Touched, rows: usize) {
        if rows > 0 {
            self.touched.update(|so_far| so_far.max(touched));
        }
    }
}

fn cells<'a>(values: Params<'a>) -> Result<Vec<Cell<'a>>> {
    values.iter().map(|value| value.to_cell()).collect()
}
