//! The `mcp` binding: a client for the Model Context Protocol's tools.

mod call;
mod client;
mod error;
mod result;
mod stateless;
mod transport;

pub use self::{
    call::Sessions,
    client::{Client, Question},
    error::McpError,
};
