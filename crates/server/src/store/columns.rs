//! Typed values in columns, and rows of them.

use planwire_language::json::read_stored;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::driver::Cell;
use super::error::{Result, StoreError};

pub trait ToCell {
    fn to_cell(&self) -> Result<Cell<'_>>;
}

pub trait FromCell: Sized {
    fn from_cell(cell: Cell<'static>) -> Result<Self>;
}

pub trait FromRow: Sized {
    fn from_row(row: Vec<Cell<'static>>) -> Result<Self>;
}

/// A column of JSON text.
pub struct Json<T>(pub T);

/// A variant of an enum, by the word that JSON has for it.
pub struct Word<T>(pub T);

fn misfit() -> StoreError {
    StoreError::lasting("a column holds another kind of value than it should")
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl ToCell for $integer {
            /// A time or a limit too large to store is as good as the largest that can be.
            fn to_cell(&self) -> Result<Cell<'_>> {
                Ok(Cell::Integer((*self as i128).try_into().unwrap_or(i64::MAX)))
            }
        }

        impl FromCell for $integer {
            fn from_cell(cell: Cell<'static>) -> Result<Self> {
                let Cell::Integer(number) = cell else { return Err(misfit()) };
                i128::from(number).try_into().map_err(|_| misfit())
            }
        }
    )*};
}

integers!(i64, u32, u64, usize);

impl ToCell for bool {
    fn to_cell(&self) -> Result<Cell<'_>> {
        Ok(Cell::Integer((*self).into()))
    }
}

impl FromCell for bool {
    fn from_cell(cell: Cell<'static>) -> Result<Self> {
        i64::from_cell(cell).map(|number| number != 0)
    }
}

impl ToCell for str {
    fn to_cell(&self) -> Result<Cell<'_>> {
        Ok(Cell::Text(self.into()))
    }
}

impl ToCell for String {
    fn to_cell(&self) -> Result<Cell<'_>> {
        self.as_str().to_cell()
    }
}

impl FromCell for String {
    fn from_cell(cell: Cell<'static>) -> Result<Self> {
        if let Cell::Text(text) = cell { Ok(text.into_owned()) } else { Err(misfit()) }
    }
}

impl ToCell for Vec<u8> {
    fn to_cell(&self) -> Result<Cell<'_>> {
        Ok(Cell::Bytes(self.into()))
    }
}

impl FromCell for Vec<u8> {
    fn from_cell(cell: Cell<'static>) -> Result<Self> {
        if let Cell::Bytes(bytes) = cell { Ok(bytes.into_owned()) } else { Err(misfit()) }
    }
}

impl ToCell for Cell<'_> {
    fn to_cell(&self) -> Result<Cell<'_>> {
        Ok(self.clone())
    }
}

impl<T: ToCell + ?Sized> ToCell for &T {
    fn to_cell(&self) -> Result<Cell<'_>> {
        T::to_cell(self)
    }
}

impl<T: ToCell> ToCell for Option<T> {
    fn to_cell(&self) -> Result<Cell<'_>> {
        self.as_ref().map_or(Ok(Cell::Null), T::to_cell)
    }
}

impl<T: FromCell> FromCell for Option<T> {
    fn from_cell(cell: Cell<'static>) -> Result<Self> {
        (cell != Cell::Null).then(|| T::from_cell(cell)).transpose()
    }
}

impl<T: Serialize> ToCell for Json<T> {
    fn to_cell(&self) -> Result<Cell<'_>> {
        serde_json::to_string(&self.0).map(|text| Cell::Text(text.into())).map_err(StoreError::lasting)
    }
}

impl<T: DeserializeOwned> FromCell for Json<T> {
    fn from_cell(cell: Cell<'static>) -> Result<Self> {
        read_stored(&String::from_cell(cell)?).map(Self).map_err(StoreError::lasting)
    }
}

impl<T: Serialize> ToCell for Word<T> {
    fn to_cell(&self) -> Result<Cell<'_>> {
        let word = serde_json::to_value(&self.0).and_then(serde_json::from_value::<String>);
        word.map(|word| Cell::Text(word.into())).map_err(StoreError::lasting)
    }
}

impl<T: DeserializeOwned> FromCell for Word<T> {
    fn from_cell(cell: Cell<'static>) -> Result<Self> {
        serde_json::from_value(Value::from(String::from_cell(cell)?)).map(Self).map_err(StoreError::lasting)
    }
}

/// A row's columns, one after the other.
pub struct Columns(std::vec::IntoIter<Cell<'static>>);

impl Columns {
    pub fn take<T: FromCell>(&mut self) -> Result<T> {
        T::from_cell(self.0.next().ok_or_else(misfit)?)
    }

    pub fn rest(self) -> Vec<Cell<'static>> {
        self.0.collect()
    }
}

impl FromRow for Columns {
    fn from_row(row: Vec<Cell<'static>>) -> Result<Self> {
        Ok(Self(row.into_iter()))
    }
}

macro_rules! rows {
    ($(($($column:ident),+))*) => {$(
        impl<$($column: FromCell),+> FromRow for ($($column,)+) {
            fn from_row(row: Vec<Cell<'static>>) -> Result<Self> {
                let mut columns = Columns::from_row(row)?;
                Ok(($(columns.take::<$column>()?,)+))
            }
        }
    )*};
}

rows!((A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F));
