//! The tokens of a file, with matching brackets linked. Each character of an operator is a token.
//!
//! A group is a pair of brackets with its contents, and an `opener` parameter is the token index of
//! a group's opening bracket.

use std::ops::Range;

use crapgate_sdk::count::{Counter, TokenClass};
use crapgate_sdk::source::Span;
use ra_ap_parser::SyntaxKind::{self, *};
use ra_ap_parser::{Edition, LexedStr};

struct Token {
    kind: SyntaxKind,
    /// See [`Tokens::is_trivial_group`].
    opens_trivial_group: bool,
    span: Span,
    /// See [`Tokens::counterpart`].
    counterpart: u32,
}

pub struct Tokens<'a> {
    source: &'a str,
    pub edition: Edition,
    pub comments: Vec<Span>,
    list: Vec<Token>,
}

/// An unmatched bracket, or an unterminated string or comment. No span in the file is reliable.
pub struct LexError {
    pub offset: u32,
    pub message: String,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, edition: Edition) -> Result<Self, LexError> {
        let lexed = LexedStr::new(edition, source);
        for (index, message) in lexed.errors() {
            if message.starts_with("Missing trailing") || message.starts_with("Invalid raw string")
            {
                let offset = lexed.text_start(index) as u32;
                return Err(LexError { offset, message: message.into() });
            }
        }
        let list = Vec::with_capacity(lexed.len());
        let mut tokens = Self { source, edition, comments: Vec::new(), list };
        for index in 0..lexed.len() {
            let span = Span::from(lexed.text_range(index));
            match lexed.kind(index) {
                WHITESPACE | SHEBANG | FRONTMATTER => {}
                COMMENT | INNER_DOC_COMMENT | OUTER_DOC_COMMENT => tokens.comments.push(span),
                kind => tokens.list.push(Token {
                    kind,
                    opens_trivial_group: false,
                    span,
                    counterpart: tokens.len() as u32,
                }),
            }
        }
        tokens.link_brackets()?;
        Ok(tokens)
    }

    /// Sets `counterpart` and `opens_trivial_group` on the brackets.
    fn link_brackets(&mut self) -> Result<(), LexError> {
        let mut open_brackets = Vec::new();
        let mut last_countable = 0;
        for index in 0..self.len() {
            match self.list[index].kind {
                L_PAREN => open_brackets.push((index, R_PAREN)),
                L_BRACK => open_brackets.push((index, R_BRACK)),
                L_CURLY => open_brackets.push((index, R_CURLY)),
                kind @ (R_PAREN | R_BRACK | R_CURLY) => match open_brackets.pop() {
                    Some((opener, expected_kind)) if expected_kind == kind => {
                        self.list[opener].opens_trivial_group = last_countable <= opener;
                        self.list[opener].counterpart = index as u32;
                        self.list[index].counterpart = opener as u32;
                    }
                    _ => return Err(self.create_unmatched_error(index)),
                },
                _ if self.is_countable(index) => last_countable = index,
                _ => {}
            }
        }
        match open_brackets.pop() {
            Some((opener, _)) => Err(self.create_unmatched_error(opener)),
            None => Ok(()),
        }
    }

    #[cold]
    fn create_unmatched_error(&self, bracket_index: usize) -> LexError {
        LexError {
            offset: self.span(bracket_index).start,
            message: format!("unmatched `{}`", self.text(bracket_index)),
        }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn add_to_counter(&self, counter: &mut Counter) {
        for token in &self.list {
            counter.record_classified_token(token.span, || match token.kind {
                IDENT | LIFETIME_IDENT => TokenClass::Name,
                kind if kind.is_literal() => TokenClass::Literal,
                _ => TokenClass::Syntax,
            });
        }
    }

    /// Returns `EOF` if `index` is out of bounds.
    #[inline]
    pub fn kind(&self, index: usize) -> SyntaxKind {
        self.list.get(index).map_or(EOF, |token| token.kind)
    }

    #[inline]
    pub fn kind_before(&self, index: usize) -> SyntaxKind {
        self.kind(index.wrapping_sub(1))
    }

    #[inline]
    pub fn span(&self, index: usize) -> Span {
        self.list[index].span
    }

    /// Returns the empty string if `index` is out of bounds.
    #[inline]
    pub fn text(&self, index: usize) -> &'a str {
        self.list.get(index).map_or("", |token| token.span.of(self.source))
    }

    /// Returns the index of the matching bracket, or `index` itself for a token that is no bracket.
    #[inline]
    pub fn counterpart(&self, index: usize) -> usize {
        self.list[index].counterpart as usize
    }

    /// Returns the span of the tokens at `first..=last`.
    pub fn join_spans(&self, first: usize, last: usize) -> Span {
        Span::new(self.span(first).start, self.span(last).end)
    }

    /// Returns the span of a group, including its brackets.
    pub fn get_group_span(&self, opener: usize) -> Span {
        self.join_spans(opener, self.counterpart(opener))
    }

    /// Returns the token indexes of a group, excluding its brackets.
    pub fn get_group_contents(&self, opener: usize) -> Range<usize> {
        opener + 1..self.counterpart(opener)
    }

    /// Iterates over the token indexes from `first` to the end of the enclosing group. A nested
    /// group yields only its opener.
    pub fn iter_siblings(&self, first: usize) -> impl Iterator<Item = usize> {
        let to_sibling = |index: usize| {
            let is_closer = (self.list.get(index)?.counterpart as usize) < index;
            if is_closer { None } else { Some(index) }
        };
        std::iter::successors(to_sibling(first), move |&index| {
            to_sibling(self.counterpart(index) + 1)
        })
    }

    /// Whether the token at `index` is adjacent to the next one.
    #[inline]
    pub fn is_joint(&self, index: usize) -> bool {
        self.list.get(index + 1).is_some_and(|next| next.span.start == self.span(index).end)
    }

    /// Whether the two-character operator made of `first` and `second` begins at `index`.
    #[inline]
    pub fn is_joint_pair(&self, index: usize, first: SyntaxKind, second: SyntaxKind) -> bool {
        self.kind(index) == first && self.kind(index + 1) == second && self.is_joint(index)
    }

    /// Whether a function, a decision, a `break` or a `continue` may begin at `index`.
    #[inline]
    pub fn is_countable(&self, index: usize) -> bool {
        match self.kind(index) {
            FN_KW | IF_KW | ELSE_KW | MATCH_KW | FOR_KW | WHILE_KW | LOOP_KW => true,
            BREAK_KW | CONTINUE_KW | QUESTION => true,
            kind @ (AMP | PIPE) => self.is_joint_pair(index, kind, kind),
            _ => self.is_joint_pair(index, EQ, R_ANGLE),
        }
    }

    /// Whether the group contains no token that [is countable](Self::is_countable), at any depth.
    #[inline]
    pub fn is_trivial_group(&self, opener: usize) -> bool {
        self.list[opener].opens_trivial_group
    }

    /// If an attribute's `#` is at `index`, returns the index of its `[`.
    #[inline]
    pub fn match_attribute(&self, index: usize) -> Option<usize> {
        if self.kind(index) != POUND {
            return None;
        }
        let opener = index + 1 + usize::from(self.kind(index + 1) == BANG);
        (self.kind(opener) == L_BRACK).then_some(opener)
    }

    /// Iterates over the `[` indexes of the outer attributes directly before `index`, last first.
    pub fn iter_preceding_attributes(&self, index: usize) -> impl Iterator<Item = usize> {
        let find_previous = |index: usize| {
            if self.kind_before(index) != R_BRACK {
                return None;
            }
            let opener = self.counterpart(index - 1);
            (self.kind_before(opener) == POUND).then_some(opener)
        };
        std::iter::successors(find_previous(index), move |&opener| find_previous(opener - 1))
    }

    /// Whether `opener` follows a macro's name and `!`.
    #[inline]
    pub fn opens_macro_arguments(&self, opener: usize) -> bool {
        self.kind_before(opener) == BANG && self.kind_before(opener - 1) == IDENT
    }
}
