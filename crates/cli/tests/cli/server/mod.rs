//! `planwire serve --data`.

mod connections;
mod full_disk;
mod harness;
mod polls;
mod schedules;
