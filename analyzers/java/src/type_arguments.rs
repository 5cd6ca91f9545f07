//! Matches the `<` and `>` of type arguments during lexing.
//!
//! Each `<` is a candidate until a token follows that cannot be part of a type. That decides every
//! case except `f(a < b, c > d)`, which is matched here and corrected by the reader.

use crapgate_braces::{COMMA, DOT, Kind, Lexer, OPEN_PAREN, OPEN_SQUARE, QUESTION};
use crapgate_sdk::source::Span;

use crate::modifiers::AT_SIGN;

const LESS_THAN: Kind = Kind::Punct(b'<');

#[derive(Default)]
pub struct AngleMatcher {
    /// The indices of the `<` tokens that may open type arguments, outermost first.
    candidates: Vec<usize>,
    /// Whether `extends` has occurred, after which `&` joins types.
    has_bound: bool,
    /// Whether the last token is the `@` or part of the name of an annotation.
    in_annotation: bool,
    /// Inside an annotation's arguments, the number of brackets that are open outside them.
    depth_outside_annotation: Option<usize>,
}

impl AngleMatcher {
    /// Whether the `>` at the start of `bytes` closes type arguments, and so is not part of an
    /// operator such as `>>` or `>=`.
    pub fn closes_type_arguments(&self, bytes: &[u8]) -> bool {
        let angle_count = bytes.iter().take(3).take_while(|&&byte| byte == b'>').count();
        self.depth_outside_annotation.is_none()
            && angle_count <= self.candidates.len()
            && bytes.get(angle_count) != Some(&b'=')
    }

    /// Appends a token to `lexer`, and updates the candidates.
    #[inline]
    pub fn push(&mut self, kind: Kind, span: Span, lexer: &mut Lexer) {
        if self.candidates.is_empty() && kind != LESS_THAN {
            return lexer.matcher.push(kind, span);
        }
        let previous = lexer.matcher.last_token().kind;
        lexer.matcher.push(kind, span);
        match self.depth_outside_annotation {
            Some(depth) if lexer.matcher.open_brackets().len() > depth => {}
            Some(_) => self.depth_outside_annotation = None,
            None => self.update_candidates(previous, lexer),
        }
    }

    /// Processes the last token of `lexer`. `previous` is the kind of the token before it.
    fn update_candidates(&mut self, previous: Kind, lexer: &mut Lexer) {
        let token = lexer.matcher.last_token();
        match token.kind {
            // A token that is not a bracket has its own index as `closer_index`.
            LESS_THAN => self.candidates.push(token.closer_index as usize),
            Kind::Punct(b'>') if let Some(opener) = self.candidates.pop() => {
                lexer.matcher.match_angle_brackets(opener);
            }
            OPEN_PAREN if self.in_annotation => {
                self.depth_outside_annotation = Some(lexer.matcher.open_brackets().len() - 1);
                return;
            }
            Kind::Keyword if token.span.of(lexer.source) == "extends" => self.has_bound = true,
            kind if self.is_valid_in_type(previous, kind) => {}
            _ => self.candidates.clear(),
        }
        self.has_bound &= !self.candidates.is_empty();
        self.in_annotation = self.is_in_annotation(previous, token.kind);
    }

    fn is_in_annotation(&self, previous: Kind, kind: Kind) -> bool {
        match kind {
            AT_SIGN => true,
            DOT => self.in_annotation,
            Kind::Word => self.in_annotation && matches!(previous, AT_SIGN | DOT),
            _ => false,
        }
    }

    fn is_valid_in_type(&self, previous: Kind, kind: Kind) -> bool {
        match kind {
            _ if previous == OPEN_SQUARE => kind == Kind::Close(b']'),
            Kind::Word | Kind::Type | DOT | COMMA | AT_SIGN | OPEN_SQUARE => true,
            QUESTION => matches!(previous, LESS_THAN | COMMA) || self.in_annotation,
            Kind::Punct(b'&') => self.has_bound,
            _ => false,
        }
    }
}
