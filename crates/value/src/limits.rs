//! The sizes above which input is refused.

/// The largest file, inflated link or response.
pub const MAX_BYTES: usize = 32 * 1024 * 1024;
pub const MAX_STEPS: usize = 20_000;
/// The deepest nesting of lists and objects.
pub const MAX_DEPTH: usize = 128;
