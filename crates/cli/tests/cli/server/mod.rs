//! `planwire serve --data`.

mod harness;
