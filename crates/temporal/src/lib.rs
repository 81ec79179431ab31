//! Runs on Temporal.
