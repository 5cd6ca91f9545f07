//! Classifies the parser's tokens, and adds them to the counter.

use crapgate_sdk::count::{Counter, TokenClass};
use crapgate_sdk::source::Span;
use oxc_parser::{Kind, Token};

pub fn add_tokens(tokens: &[Token], text: &str, counter: &mut Counter) {
    let mut previous_kind = Kind::Eof;
    for token in tokens {
        let span = Span::new(token.start(), token.end());
        if token.kind() == Kind::JSXText {
            // Formatters rewrap and indent JSX text, so it is split at whitespace into tokens.
            for fragment in span.of(text).split_ascii_whitespace() {
                counter
                    .record_classified_token(Span::locate(fragment, text), || TokenClass::Literal);
            }
        } else {
            counter.record_classified_token(span, || {
                classify_token(token.kind(), previous_kind, span.of(text))
            });
        }
        previous_kind = token.kind();
    }
}

/// Any keyword is a name after `.` or `?.`, and most contextual keywords are also variable names.
fn classify_token(kind: Kind, previous_kind: Kind, token_text: &str) -> TokenClass {
    use Kind::*;
    let is_member = matches!(previous_kind, Dot | QuestionDot) && kind.is_identifier_name();
    if is_member || kind == PrivateIdentifier {
        TokenClass::Name
    } else if is_keyword(kind) {
        TokenClass::Syntax
    } else if kind.is_identifier_name() {
        TokenClass::Name
    } else if is_literal(kind, token_text) {
        TokenClass::Literal
    } else {
        TokenClass::Syntax
    }
}

fn is_keyword(kind: Kind) -> bool {
    use Kind::*;
    kind.is_reserved_keyword()
        || matches!(kind, True | False | Null)
        || matches!(kind, Let | Await | Yield | Async | As | Static | Private | Protected | Public)
}

/// Includes the literal parts of a template.
fn is_literal(kind: Kind, token_text: &str) -> bool {
    kind.is_literal()
        || token_text.starts_with('`')
        || matches!(kind, Kind::TemplateMiddle | Kind::TemplateTail)
}
