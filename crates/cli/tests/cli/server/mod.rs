//! `planwire serve --data`.

mod bodies;
mod connections;
mod forms;
mod full_disk;
mod guard;
mod harness;
mod hooks;
mod listening;
mod polls;
mod publishing;
mod running;
mod schedules;
mod sending;
mod signatures;
mod upkeep;
