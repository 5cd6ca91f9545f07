//! The results of an analyzer's optional `outline`, `lexicon` and `mutation` interfaces for one
//! source text. The types and their fields are named as in `wit/`, which documents them.
//!
//! Spans and `at` fields are byte offsets into the text. Each `function` field is a function index
//! in the text's analysis.

use std::ops::Range;

use serde::Serialize;

pub type Span = Range<u32>;

/// The control flow of every function in a text.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub decisions: Vec<Decision>,
    pub statements: Vec<Statement>,
    pub jumps: Vec<Jump>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DecisionKind {
    If,
    ElseIf,
    Else,
    Loop,
    Catch,
    Switch,
    Label,
    Logical,
    Shortcut,
    Jump,
}

#[derive(Clone, Copy, Debug)]
pub struct Decision {
    pub function: u32,
    pub kind: DecisionKind,
    pub at: u32,
    pub ccn_std: u32,
    pub ccn_mod: u32,
    pub cognitive: u32,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub function: u32,
    pub span: Span,
    /// An id that is equal for sibling statements.
    pub block: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum JumpKind {
    Return,
    Break,
    Continue,
    Goto,
    Yield,
    Defer,
}

#[derive(Clone, Debug)]
pub struct Jump {
    pub function: u32,
    pub kind: JumpKind,
    pub at: u32,
    /// The statement that the jump refers to. `None` if it leaves the function.
    pub target: Option<Span>,
}

/// The result of the `lexicon` interface's `words` function.
#[derive(Clone, Debug, Default)]
pub struct Words {
    pub tokens: Vec<Token>,
    /// By function index. A faulty plugin may return a list of another length.
    pub functions: Vec<Reach>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenClass {
    Syntax,
    Name,
    Literal,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub span: Span,
    pub class: TokenClass,
}

/// The ways in which a function may be called without a reference to its name in the project.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reach {
    pub is_public: bool,
    pub is_exported: bool,
    pub is_overriding: bool,
    pub is_decorated: bool,
    pub is_entry_point: bool,
}

#[derive(Clone, Debug)]
pub struct MutationSite {
    pub span: Span,
    pub replacements: Vec<String>,
}

/// Panics if `span` is not a valid range of `text`. The runtime validates every span that a plugin
/// returns.
pub fn slice_text<'a>(text: &'a str, span: &Span) -> &'a str {
    &text[span.start as usize..span.end as usize]
}
