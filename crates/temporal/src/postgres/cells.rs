//! The store's values to and from Postgres's types.

use std::error::Error;

use bytes::BytesMut;
use planwire_server::elsewhere::Cell;
use postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

type Converted<T> = Result<T, Box<dyn Error + Sync + Send>>;

#[derive(Debug)]
pub struct Given<'a>(pub &'a Cell<'a>);

pub struct Read(pub Cell<'static>);

impl ToSql for Given<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        match self.0 {
            Cell::Null => Ok(IsNull::Yes),
            Cell::Integer(number) if *kind == Type::INT4 => i32::try_from(*number)?.to_sql(kind, out),
            Cell::Integer(number) => number.to_sql_checked(kind, out),
            // Postgres's texts cannot hold it. Values are JSON, which writes it as an escape, so they lose nothing.
            Cell::Text(text) if text.contains('\0') => text.replace('\0', "\u{FFFD}").to_sql_checked(kind, out),
            Cell::Text(text) => text.to_sql_checked(kind, out),
            Cell::Bytes(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl FromSql<'_> for Read {
    fn from_sql(kind: &Type, raw: &[u8]) -> Converted<Self> {
        Ok(Self(match *kind {
            Type::BOOL => Cell::Integer(bool::from_sql(kind, raw)?.into()),
            Type::INT8 => Cell::Integer(i64::from_sql(kind, raw)?),
            Type::TEXT => Cell::Text(String::from_sql(kind, raw)?.into()),
            _ => Cell::Bytes(raw.to_vec().into()),
        }))
    }

    fn from_sql_null(_: &Type) -> Converted<Self> {
        Ok(Self(Cell::Null))
    }

    fn accepts(kind: &Type) -> bool {
        [Type::BOOL, Type::INT8, Type::TEXT, Type::BYTEA].contains(kind)
    }
}
