//! `planwire serve --data`.

mod connections;
mod harness;
