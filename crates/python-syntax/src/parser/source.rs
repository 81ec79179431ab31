//! Text with its line ends as CPython reads them, in strings too, and the way back to places in what was given.

use crate::tree::Span;

pub(super) struct Source {
    pub text: String,
    /// The places in `text` of each line feed that lost a carriage return.
    shortened: Vec<usize>,
}

impl Source {
    pub fn new(given: &str) -> Self {
        let shortened = given.match_indices("\r\n").enumerate().map(|(earlier, (at, _))| at - earlier).collect();
        Self { text: given.replace("\r\n", "\n").replace('\r', "\n"), shortened }
    }

    pub fn original(&self, span: Span) -> Span {
        let place = |at: usize| at + self.shortened.partition_point(|feed| *feed < at);
        place(span.start)..place(span.end)
    }
}
