//! One module for each command that works on a workflow.

pub mod backup;
pub mod check;
pub mod connect;
pub mod eval;
pub mod import;
pub mod link;
pub mod mcp;
pub mod moving;
pub mod plan;
pub mod revise;
pub mod run;
pub mod runs;
pub mod schema;
pub mod test;
pub mod worker;
