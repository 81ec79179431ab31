//! The steps that hold a plan's Python. Nobody calls them by name: they come from lines of text.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Construct {
    Lines,
    Value,
    If,
    Else,
    For,
    EndFor,
    Try,
    Except,
    Continue,
    Break,
    Return,
}

pub(crate) const ALL: [(Construct, &str, &str); 11] = [
    (Construct::Lines, "python:lines", "Lines that call no tool. Their variables are the output."),
    (Construct::Value, "python:value", "An expression that gives another step an argument."),
    (Construct::If, "python:if", "The steps inside it run if its test holds."),
    (Construct::Else, "python:else", "The steps inside it run if a test fails, or if nothing in a `try` does."),
    (Construct::For, "python:for", "The steps inside it run for each item."),
    (Construct::EndFor, "python:end_for", "The variables that a loop leaves."),
    (Construct::Try, "python:try", "A failure inside it goes to its `except`."),
    (Construct::Except, "python:except", "The steps inside it run if one in its `try` fails."),
    (Construct::Continue, "python:continue", "Go on with the loop's next item."),
    (Construct::Break, "python:break", "End the loop."),
    (Construct::Return, "python:return", "End the run early. The arguments are its result."),
];

impl Construct {
    pub fn named(name: &str) -> Option<Self> {
        ALL.into_iter().find(|(_, known, _)| *known == name).map(|(construct, ..)| construct)
    }

    pub fn name(self) -> &'static str {
        ALL[self as usize].1
    }

    /// Whether other steps can be inside it.
    pub fn is_frame(self) -> bool {
        matches!(self, Self::If | Self::Else | Self::For | Self::Try | Self::Except)
    }

    /// Whether the steps after it do not run once it has.
    pub fn is_exit(self) -> bool {
        matches!(self, Self::Continue | Self::Break | Self::Return)
    }

    /// Whether its output has a field for each of some variables.
    pub fn gives_variables(self) -> bool {
        matches!(self, Self::Lines | Self::For | Self::EndFor | Self::Except)
    }
}
