//! The tree of a program. It has only what is accepted, so that nothing downstream meets the rest of Python.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Bytes of the parsed text. That of an expression in brackets leaves them out, unless it is a tuple or a generator.
pub type Span = Range<usize>;

/// What a text is to be read as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    /// Statements. `return` may stand at the top.
    Lines,
    /// One expression, which may run over several lines. Its tree is one [`Statement::Expression`].
    Value,
    /// As `Value`, of which only the truth counts.
    Test,
    /// `TARGET in EXPRESSION`. Its tree is one [`Statement::For`] with no body.
    Loop,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub body: Vec<Line>,
    /// From each `#` to the end of its line.
    pub comments: Vec<Span>,
}

/// A statement with its place, which takes in its blocks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub span: Span,
    pub statement: Statement,
}

/// A target is a name, an attribute, a subscript, or a tuple or list of targets, one of which may be starred.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Statement {
    Expression(Expr),
    /// `a = b = value` has two targets. An annotation is dropped.
    Assign {
        targets: Vec<Expr>,
        value: Expr,
    },
    /// `target += value` and its kin.
    Update {
        target: Expr,
        operator: Operator,
        value: Expr,
    },
    /// Of subscripts and attributes.
    Delete(Vec<Expr>),
    /// An `elif` is an `If` that stands alone in `otherwise`, and whose span begins at the word.
    If {
        test: Expr,
        body: Vec<Line>,
        otherwise: Vec<Line>,
    },
    For {
        target: Expr,
        over: Expr,
        body: Vec<Line>,
    },
    While {
        test: Expr,
        body: Vec<Line>,
    },
    /// `otherwise` is its `else`.
    Try {
        body: Vec<Line>,
        handlers: Vec<Handler>,
        otherwise: Vec<Line>,
    },
    Def {
        name: Name,
        parameters: Vec<Parameter>,
        body: Vec<Line>,
    },
    /// Each name that it binds, with the dotted path of what that stands for: `dt` and `datetime.datetime`.
    Import(Vec<(Name, String)>),
    Return(Option<Expr>),
    Raise(Option<Expr>),
    Assert {
        test: Expr,
        message: Option<Expr>,
    },
    Continue,
    Break,
    Pass,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Handler {
    pub span: Span,
    /// A name, or a tuple of names. `None` for a bare `except`.
    pub catches: Option<Expr>,
    pub name: Option<Name>,
    pub body: Vec<Line>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Name {
    pub span: Span,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Name,
    pub default: Option<Expr>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Expr {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    None,
    Bool(bool),
    /// Never negative: `-1` is a [`Kind::Unary`].
    Int(u128),
    /// Finite.
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    /// An f-string, with any plain strings that stand beside it. `{x=}` is spelt out.
    Format(Vec<Piece>),
    Name(String),
    Attribute(Box<Expr>, Name),
    Subscript(Box<Expr>, Box<Expr>),
    /// Start, stop and step. Only as the index of a subscript.
    Slice([Option<Box<Expr>>; 3]),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Set(Vec<Expr>),
    /// An entry with no key is `**value`.
    Dict(Vec<(Option<Expr>, Expr)>),
    /// `*value`, in a display, a call or a target.
    Starred(Box<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    Conditional {
        test: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// A keyword with no name is `**value`.
    Call {
        function: Box<Expr>,
        arguments: Vec<Expr>,
        keywords: Vec<(Option<Name>, Expr)>,
    },
    Lambda(Vec<Parameter>, Box<Expr>),
    /// Only that of a dict has a `key`.
    Comprehension {
        makes: Collection,
        key: Option<Box<Expr>>,
        element: Box<Expr>,
        clauses: Vec<Clause>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Piece {
    Text(String),
    /// `conversion` is `r`, `s` or `a`.
    Field {
        value: Expr,
        conversion: Option<char>,
        format: Vec<Piece>,
    },
}

/// `for target in over`, and each `if` that follows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Clause {
    pub target: Expr,
    pub over: Expr,
    pub tests: Vec<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Collection {
    List,
    Set,
    Dict,
    Generator,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unary {
    Not,
    Minus,
    Plus,
    Invert,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    BitOr,
    BitAnd,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
    Is,
    IsNot,
}

/// Why a text is not accepted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub span: Span,
    /// Whether the text is no Python at all, as opposed to Python that a plan may not use.
    pub is_syntax: bool,
    /// Whole sentences, which say what to write instead.
    pub message: String,
}
