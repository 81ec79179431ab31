//! `planwire serve --data`.

mod bodies;
mod connections;
mod forms;
mod full_disk;
mod guard;
mod harness;
mod hooks;
mod listening;
#[cfg(feature = "temporal")]
mod on_temporal;
mod polls;
mod publishing;
mod running;
mod schedules;
mod sending;
#[cfg_attr(not(feature = "temporal"), expect(dead_code))]
mod services;
mod signatures;
mod upkeep;
mod waiting;
