//! Two numbers that move with the store's changes, by which pages and other processes find out about those.

use super::error::Result;
use super::sql::{Db, Touched, params};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Beat {
    /// It moves with all that a page may show.
    pub mark: u64,
    /// It moves with all that processes keep a copy of.
    pub copies: u64,
}

/// Only a shared store keeps it.
pub fn read(db: &Db) -> Result<Beat> {
    let (mark, copies) = db.first("SELECT mark, copies FROM pulse", params![])?.unwrap_or_default();
    Ok(Beat { mark, copies })
}

/// What it is once the transaction has been committed, if that moves it. `before` is the last that this process knows.
pub fn advance(db: &Db, before: Beat) -> Result<Option<Beat>> {
    let copies = match db.touched() {
        Touched::Nothing | Touched::Housekeeping => return Ok(None),
        Touched::Shown => 0,
        Touched::Copied => 1,
    };
    if !db.is_shared {
        return Ok(Some(Beat { mark: before.mark + 1, copies: before.copies + copies }));
    }
    let sql = "UPDATE pulse SET mark = mark + 1, copies = copies + ? RETURNING mark, copies";
    Ok(db.first(sql, params![copies])?.map(|(mark, copies)| Beat { mark, copies }))
}
