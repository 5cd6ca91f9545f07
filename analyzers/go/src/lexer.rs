//! Splits Go source into tokens, and inserts Go's implicit semicolons.

use crapgate_braces::text::is_word_byte;
use crapgate_braces::{Kind, Lexer, SEMICOLON, Token};
use crapgate_sdk::count::{Counter, END_OF_TEXT};
use crapgate_sdk::source::Span;

pub fn tokenize<'a>(source: &'a str, counter: &mut Counter<'a>) -> Vec<Token> {
    let mut lexer = Lexer::new(source, counter);
    loop {
        if lexer.skip_trivia() {
            insert_semicolon(&mut lexer);
        }
        let start = lexer.offset;
        let kind = match lexer.peek(0) {
            END_OF_TEXT => return lexer.finish(),
            b'`' => {
                lexer.skip_delimited(1, "`");
                Kind::Literal
            }
            b'<' if lexer.peek(1) == b'-' => {
                lexer.offset += 2;
                Kind::Arrow
            }
            first if is_word_byte(first) && !first.is_ascii_digit() => {
                classify_word(lexer.read_word())
            }
            _ => lexer.read_literal_or_operator(),
        };
        let span = Span::from(start..lexer.offset);
        lexer.counter.token(span);
        lexer.matcher.push(kind, span);
    }
}

/// Inserts a semicolon at a newline if the last token can end a statement. The semicolon has an
/// empty span, and is not reported to the counter.
fn insert_semicolon(lexer: &mut Lexer) {
    let Token { kind, span, .. } = lexer.matcher.last_token();
    if kind.ends_operand()
        || matches!(
            span.of(lexer.source),
            "++" | "--" | "return" | "break" | "continue" | "fallthrough"
        )
    {
        lexer.matcher.push(SEMICOLON, Span::new(span.end, span.end));
    }
}

#[inline]
fn classify_word(word: &[u8]) -> Kind {
    match word {
        b"if" => Kind::If,
        b"else" => Kind::Else,
        b"for" => Kind::Loop,
        b"switch" | b"select" => Kind::Switch,
        b"case" | b"default" => Kind::Case,
        b"goto" => Kind::Goto,
        b"return" => Kind::Return,
        b"break" | b"continue" | b"fallthrough" | b"defer" | b"go" => Kind::Statement,
        b"func" | b"map" | b"chan" | b"struct" | b"interface" => Kind::Type,
        b"package" | b"import" | b"const" | b"var" | b"type" | b"range" => Kind::Keyword,
        _ => Kind::Word,
    }
}

/// Whether the lexicon interface classifies `word` as a keyword.
pub fn is_keyword(word: &str) -> bool {
    classify_word(word.as_bytes()) != Kind::Word || matches!(word, "true" | "false" | "nil")
}
