//! Builds an analyzer from a tree-sitter grammar and tables of node kinds.
//!
//! A [`Grammar`] assigns a [`Rule`] to each node kind that affects the metrics. If the kind alone
//! is not enough, the rule has a callback that inspects the node's [`Site`]. Rules produce
//! decisions, tokens and most mutation sites. A second table of [`Role`]s produces the remaining
//! data for the optional interfaces.

mod classes;
mod details;
mod errors;
mod patched_source;
mod roles;
mod site;
mod walk;

pub use patched_source::PatchedSource;
pub use roles::Role;
pub use site::{Callee, Site, children, span};
pub use tree_sitter::{self, Node};

use crate::count::{Event, LogicalOperator, Reach, Reading, Signature, Wanted};

/// How the walk treats a kind of node.
#[derive(Clone, Copy)]
pub enum Rule {
    /// Counts nothing and walks the children. This is the default for kinds that are not in the
    /// table.
    Plain,
    /// The callback selects the rule for each node.
    Choose(fn(Site) -> Rule),
    /// A function definition, if the callback returns a signature. It ends at the node's last
    /// token.
    Function(for<'a> fn(Site<'a>) -> Option<Signature<'a>>),
    /// A class or similar scope. The value is the field that contains its name.
    Scope(&'static str),
    /// An `if`, loop, switch or `catch`. Counts the event, and nests the [`Body`] one level deeper.
    /// An `else` token among the children is also counted, as `else if` if an `if` follows it.
    Block(Event, Body),
    /// A node that contains only an `else` token and the branch after it.
    Else,
    /// An arm of a switch. Counts the event, if any, and nests the whole node one level deeper.
    Arm(Option<Event>),
    /// `a ? b : c`.
    Conditional,
    /// Counts the event, with no nesting.
    Count(Event),
    /// Counts the event if the node has a child of the given kind.
    CountWith(Event, &'static str),
    /// A binary expression. Its operator is counted if it is in [`Grammar::logical`].
    Binary,
    /// Parentheses or another wrapper that continues a run of logical operators.
    Group,
    /// A call, which is counted if it is recursive. See [`Site::parse_callee`].
    Call(for<'a> fn(Site<'a>) -> Option<Callee<'a>>),
    /// A block that is closed only by indentation. An empty token marks its end in the fingerprint.
    Indented,
    /// A node that is a single token. Its children are not walked.
    Literal,
    /// A string with interpolated code.
    Template,
    /// A comment, which is only scanned for coverage pragmas such as `LCOV_EXCL_START`.
    Comment,
    /// An annotation that excludes its grandparent node, the declaration, from coverage.
    CoverageIgnore,
    /// A comment that excludes the next node from coverage.
    CoverageIgnoreNext,
}

/// Which children of a [`Rule::Block`] are its body. Any body ends at an `else` or `else if`.
#[derive(Clone, Copy)]
pub enum Body {
    /// The children in the given field.
    Field(&'static str),
    /// All children after the given token.
    After(&'static str),
    /// The children between the two given tokens.
    Between(&'static str, &'static str),
    /// All children.
    Whole,
}

/// A tree-sitter language, and the tables that map its node kinds to the counting rules.
pub struct Grammar {
    /// Returns the tree-sitter language.
    pub language: fn() -> tree_sitter::Language,
    /// The rule for each kind of named node.
    pub rules: &'static [(&'static str, Rule)],
    /// The rule for each kind of anonymous token, such as `??`.
    pub tokens: &'static [(&'static str, Rule)],
    /// The text of each logical operator, matched case-insensitively.
    pub logical: &'static [(&'static str, LogicalOperator)],
    /// The tokens that start or end a function or make a decision. A syntax error that contains
    /// none of them, and no bracket, is reported as recovered and not as lost.
    pub keywords: &'static [&'static str],
    /// The roles of each kind of named node or, if no named node has that kind, of token. A kind
    /// may have several entries.
    pub roles: &'static [(&'static str, Role)],
    /// Returns the reach of a function, given its node and its name.
    pub reach: fn(Site, &str) -> Reach,
}

/// `&&` and `||`, the [`Grammar::logical`] table of most languages.
pub const SIGNS: &[(&str, LogicalOperator)] =
    &[("&&", LogicalOperator::And), ("||", LogicalOperator::Or)];
/// The [`Grammar::logical`] table for `and` and `or`.
pub const WORDS: &[(&str, LogicalOperator)] =
    &[("and", LogicalOperator::And), ("or", LogicalOperator::Or)];
/// The union of [`SIGNS`] and [`WORDS`].
pub const SIGNS_AND_WORDS: &[(&str, LogicalOperator)] = &[SIGNS[0], SIGNS[1], WORDS[0], WORDS[1]];

impl Grammar {
    /// Parses and analyzes `text`. Panics if a table names a node kind that the language does not
    /// have.
    pub fn analyze(&self, text: &str, wanted: Wanted) -> Reading {
        self.parse_and_walk(text, text.as_bytes(), wanted)
    }

    /// Parses the patched bytes of `patched_source`. Names and tokens still come from its original
    /// text.
    pub fn analyze_patched(&self, patched_source: &PatchedSource, wanted: Wanted) -> Reading {
        self.parse_and_walk(patched_source.text, &patched_source.bytes, wanted)
    }

    /// Analyzes `text`. If it has syntax errors, also analyzes a copy edited by `apply_patches`,
    /// and returns the result with fewer lost bytes or, on a tie, fewer problems.
    pub fn analyze_with_fallback(
        &self,
        text: &str,
        wanted: Wanted,
        apply_patches: fn(&mut PatchedSource),
    ) -> Reading {
        let unpatched = self.analyze(text, wanted);
        if unpatched.analysis.problems.is_empty() {
            return unpatched;
        }
        let mut patched_source = PatchedSource::new(text);
        apply_patches(&mut patched_source);
        let patched = self.analyze_patched(&patched_source, wanted);
        std::cmp::min_by_key(unpatched, patched, errors::measure_loss)
    }

    fn parse_and_walk(&self, text: &str, parser_input: &[u8], wanted: Wanted) -> Reading {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&(self.language)()).expect("the grammar's ABI version is unsupported");
        let tree = parser.parse(parser_input, None).expect("parsing is never cancelled");
        walk::walk_tree(self, &tree, text, wanted)
    }
}
