//! Choosing among the ways in which an API authenticates.
