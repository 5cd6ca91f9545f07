//! The token type. Each language's lexer maps its own keywords to these kinds.

use crapgate_sdk::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// An identifier, or a keyword that the reader can treat as one.
    Word,
    /// A keyword that is a type or part of one, and so is never a function's name.
    Type,
    Literal,
    /// `(`, `[`, `{`, or the `<` of Java's type arguments. See [`Token::closer_index`].
    Open(u8),
    Close(u8),
    /// An operator or separator of one character.
    Punct(u8),
    DoubleColon,
    /// `->`, or Go's `<-`.
    Arrow,
    Ellipsis,
    /// `&&`
    And,
    /// `||`
    Or,
    /// An Objective-C keyword that starts with `@`, such as `@implementation`.
    AtKeyword,
    If,
    Else,
    /// `for` or `while`.
    Loop,
    Do,
    Switch,
    /// `case`, and in Go and Java also `default`.
    Case,
    /// `catch`, and in Java also `finally`.
    Catch,
    Goto,
    Return,
    /// Any other keyword that can only start a statement.
    Statement,
    /// Any other keyword.
    Keyword,
    /// Any other operator, or an unmatched bracket.
    Other,
    /// The sentinel before the first token and after the last.
    End,
}

pub const OPEN_PAREN: Kind = Kind::Open(b'(');
pub const OPEN_SQUARE: Kind = Kind::Open(b'[');
pub const OPEN_BRACE: Kind = Kind::Open(b'{');
pub const OPEN_ANGLE: Kind = Kind::Open(b'<');
pub const COLON: Kind = Kind::Punct(b':');
pub const COMMA: Kind = Kind::Punct(b',');
pub const DOT: Kind = Kind::Punct(b'.');
pub const EQUALS: Kind = Kind::Punct(b'=');
pub const QUESTION: Kind = Kind::Punct(b'?');
pub const SEMICOLON: Kind = Kind::Punct(b';');

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// For an opening bracket, the index of its closing bracket. Otherwise the token's own index.
    pub closer_index: u32,
}

impl Kind {
    /// Whether this keyword starts a statement or a clause that affects complexity.
    pub fn is_control_flow(self) -> bool {
        use Kind::*;
        matches!(self, If | Else | Loop | Do | Switch | Case | Catch | Goto)
    }

    pub fn starts_statement(self) -> bool {
        self.is_control_flow() || matches!(self, Self::Return | Self::Statement)
    }

    pub fn ends_expression(self) -> bool {
        matches!(self, COMMA | COLON | SEMICOLON) || self.starts_statement()
    }

    /// Whether a token of this kind can be the last token of an operand.
    pub fn ends_operand(self) -> bool {
        matches!(self, Self::Word | Self::Literal | Self::Close(_))
    }
}
