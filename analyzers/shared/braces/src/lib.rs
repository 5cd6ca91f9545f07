//! Lexing and parsing code that the C, Go and Java analyzers share.
//!
//! None of them builds a syntax tree. A lexer produces a flat list of [`Token`]s in which each
//! opening bracket holds the index of its closing bracket. A reader then walks that list once, and
//! reports what it finds to the SDK's `Counter`.
//!
//! An *index* identifies a token in the list, and an *offset* is a byte position in the source.
//! A *group* is a pair of brackets with the tokens between them.

mod brackets;
mod lexer;
mod reader;
mod statements;
pub mod text;
mod token;
mod tokens;

pub use brackets::BracketMatcher;
pub use lexer::Lexer;
pub use reader::{Nesting, TokenReader};
pub use statements::StatementReader;
pub use token::{
    COLON, COMMA, DOT, EQUALS, Kind, OPEN_ANGLE, OPEN_BRACE, OPEN_PAREN, OPEN_SQUARE, QUESTION,
    SEMICOLON, Token,
};
pub use tokens::Tokens;
