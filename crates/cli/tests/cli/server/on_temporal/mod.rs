//! What only runs on Temporal have to stand.
