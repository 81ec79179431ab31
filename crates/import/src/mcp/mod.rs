//! The tools of an MCP server, from its address as a person types it.

mod connection;
mod list;

pub use self::{
    connection::{Connection, ConnectionError},
    list::{ListError, list_tools},
};
