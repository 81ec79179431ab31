//! What the store asks of a database. Its statements are the same for all, with `?` or `?N` for their values.

use std::borrow::Cow;

use super::error::StoreError;

/// One connection, which stays on the thread that it is given to.
pub trait Driver: Send {
    /// A transaction that writes has the database to itself until it ends. One that reads sees a single state.
    fn begin(&self, access: Access) -> Result<(), StoreError>;

    /// Gives how many rows have changed.
    fn change(&self, sql: &str, values: &[Cell<'_>]) -> Result<usize, StoreError>;

    fn rows(&self, sql: &str, values: &[Cell<'_>]) -> Result<Vec<Vec<Cell<'static>>>, StoreError>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Reading,
    Writing,
}

/// A value of a column. Truth is 1 or 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cell<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
}
