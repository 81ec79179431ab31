//! Published workflows, their triggers, and the store that keeps their runs.
