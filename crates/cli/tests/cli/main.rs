//! Tests of the built `planwire` program, in one binary so that they link once.

// These tests call the released paths of the engine, as programs that were written against them do.
#![allow(deprecated)]

mod agents;
mod cases;
mod connect;
mod continuing;
mod curl;
mod debugging;
mod disk;
mod eval;
mod file_values;
mod files;
mod first_release;
mod flows;
mod hosts;
mod knowledge;
#[cfg(target_os = "linux")]
mod limits;
mod mail;
mod mcp;
mod openapi;
#[cfg(feature = "app")]
mod packaged;
mod people;
mod plan;
mod programs;
mod provider;
mod resaved;
mod resume;
mod revise;
mod run;
mod schema;
mod serve;
mod server;
mod store;
mod support;
mod trucks;
mod wire;
