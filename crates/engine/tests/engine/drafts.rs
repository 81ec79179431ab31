//! A draft says what it left of its task.
