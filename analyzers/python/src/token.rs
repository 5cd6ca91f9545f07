//! Tokens and their kinds. Keywords and operators that the parser treats alike share one kind.

use crapgate_sdk::count::TokenClass;
use crapgate_sdk::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Name,
    Number,
    String,
    Bytes,
    /// The prefix and quotes that begin an f-string or a t-string.
    TemplateStart,
    TemplateText,
    TemplateEnd,
    /// A [`Kind::String`] that the parser reclassified as a docstring.
    Docstring,
    /// A [`Kind::Name`] that the parser reclassified as a keyword, such as `match`.
    SoftKeyword,

    OpenParen,
    OpenSquare,
    OpenBrace,
    /// `)`, `]` or `}`.
    Close,
    Newline,
    Indent,
    Dedent,
    EndOfFile,

    Comma,
    Colon,
    Semicolon,
    Dot,
    Ellipsis,
    Arrow,
    /// `=`
    Equals,
    /// `+=`, `-=` and the other augmented assignment operators.
    AugmentedAssignment,
    Walrus,
    /// The `!` of `{a!r}`.
    Conversion,
    Comparison,
    /// `*`, `**`, `+` or `-`, each of which is both a prefix and a binary operator.
    PrefixOrInfix,
    /// `~` or `await`.
    Prefix,
    /// Any other binary operator.
    Infix,

    And,
    Or,
    Not,
    In,
    Is,
    /// `True` or `False`.
    Boolean,
    None,
    Lambda,
    Yield,
    If,
    Elif,
    Else,
    For,
    While,
    Try,
    Except,
    Finally,
    With,
    As,
    Async,
    Def,
    Class,
    Return,
    Break,
    Continue,
    Pass,
    Raise,
    From,
    /// `assert` or `del`.
    AssertOrDel,
    /// `import`, `global` or `nonlocal`.
    NameListKeyword,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// For an opening bracket or an indent, the index of the token that closes it. For any other
    /// token, its own index.
    pub closer_index: u32,
}

impl Kind {
    /// Returns the kind of a keyword, or [`Kind::Name`] for any other `identifier`.
    #[inline]
    pub fn from_identifier(identifier: &[u8]) -> Self {
        match identifier {
            b"and" => Self::And,
            b"or" => Self::Or,
            b"not" => Self::Not,
            b"in" => Self::In,
            b"is" => Self::Is,
            b"True" | b"False" => Self::Boolean,
            b"None" => Self::None,
            b"lambda" => Self::Lambda,
            b"yield" => Self::Yield,
            b"await" => Self::Prefix,
            b"if" => Self::If,
            b"elif" => Self::Elif,
            b"else" => Self::Else,
            b"for" => Self::For,
            b"while" => Self::While,
            b"try" => Self::Try,
            b"except" => Self::Except,
            b"finally" => Self::Finally,
            b"with" => Self::With,
            b"as" => Self::As,
            b"async" => Self::Async,
            b"def" => Self::Def,
            b"class" => Self::Class,
            b"return" => Self::Return,
            b"break" => Self::Break,
            b"continue" => Self::Continue,
            b"pass" => Self::Pass,
            b"raise" => Self::Raise,
            b"from" => Self::From,
            b"assert" | b"del" => Self::AssertOrDel,
            b"import" | b"global" | b"nonlocal" => Self::NameListKeyword,
            _ => Self::Name,
        }
    }

    /// Returns the kind and the length of the operator or separator at the start of `bytes`.
    #[inline]
    pub fn match_punctuation(bytes: &[u8]) -> Option<(Self, usize)> {
        Some(match *bytes {
            [b',', ..] => (Self::Comma, 1),
            [b';', ..] => (Self::Semicolon, 1),
            [b'.', b'.', b'.', ..] => (Self::Ellipsis, 3),
            [b'.', ..] => (Self::Dot, 1),
            [b':', b'=', ..] => (Self::Walrus, 2),
            [b':', ..] => (Self::Colon, 1),
            [b'-', b'>', ..] => (Self::Arrow, 2),
            [first @ (b'*' | b'/' | b'<' | b'>'), second, b'=', ..] if first == second => {
                (Self::AugmentedAssignment, 3)
            }
            [b'*', b'*', ..] => (Self::PrefixOrInfix, 2),
            [first @ (b'/' | b'<' | b'>'), second, ..] if first == second => (Self::Infix, 2),
            [b'=' | b'!' | b'<' | b'>', b'=', ..] => (Self::Comparison, 2),
            [b'<' | b'>', ..] => (Self::Comparison, 1),
            [b'=', ..] => (Self::Equals, 1),
            [b'!', ..] => (Self::Conversion, 1),
            [b'~', ..] => (Self::Prefix, 1),
            [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'@', b'=', ..] => {
                (Self::AugmentedAssignment, 2)
            }
            [b'+' | b'-' | b'*', ..] => (Self::PrefixOrInfix, 1),
            [b'/' | b'%' | b'&' | b'|' | b'^' | b'@', ..] => (Self::Infix, 1),
            _ => return None,
        })
    }

    pub fn to_class(self) -> TokenClass {
        use Kind::*;
        match self {
            Name => TokenClass::Name,
            Number | String | Bytes | TemplateStart | TemplateText | TemplateEnd => {
                TokenClass::Literal
            }
            _ => TokenClass::Syntax,
        }
    }
}
