//! Splits Java source into tokens.

use crapgate_braces::text::{find_word_end, is_word_byte, report_missing_closer};
use crapgate_braces::{Kind, Lexer, Token};
use crapgate_sdk::count::{Counter, END_OF_TEXT};
use crapgate_sdk::source::Span;

use crate::escapes;
use crate::type_arguments::AngleMatcher;

/// Adds nothing to the lexicon. The reader does that, because only it knows where a contextual
/// keyword such as `record` is a keyword.
pub fn tokenize<'a>(source: &'a str, counter: &mut Counter<'a>) -> Vec<Token> {
    let mut lexer = Lexer::new(source, counter);
    let mut angle_matcher = AngleMatcher::default();
    loop {
        lexer.skip_trivia();
        let start = lexer.offset;
        let kind = match lexer.peek(0) {
            END_OF_TEXT => return lexer.finish(),
            b'"' if lexer.remaining_bytes().starts_with(b"\"\"\"") => read_text_block(&mut lexer),
            b'>' if angle_matcher.closes_type_arguments(lexer.remaining_bytes()) => {
                lexer.offset += 1;
                Kind::Punct(b'>')
            }
            b'@' | b'n' if let Some(length) = match_punctuated_keyword(&lexer) => {
                lexer.offset += length;
                Kind::Keyword
            }
            first if starts_identifier(first) => read_identifier_or_keyword(&mut lexer),
            _ => lexer.read_literal_or_operator(),
        };
        let span = Span::from(start..lexer.offset);
        lexer.counter.record_metrics_token(span);
        angle_matcher.push(kind, span, &mut lexer);
    }
}

/// Returns the length of the next token if it is `@interface` or `non-sealed`.
#[inline]
fn match_punctuated_keyword(lexer: &Lexer) -> Option<usize> {
    let (prefix, suffix) = match lexer.remaining_bytes() {
        [b'@', ..] => ("@", "interface"),
        [b'n', b'o', b'n', b'-', ..] => ("non-", "sealed"),
        _ => return None,
    };
    let start = lexer.offset + prefix.len();
    let end = find_word_end(lexer.source, start);
    (&lexer.source[start..end] == suffix).then_some(end - lexer.offset)
}

fn read_text_block(lexer: &mut Lexer) -> Kind {
    let start = lexer.offset;
    lexer.offset += 3;
    loop {
        match lexer.remaining_bytes() {
            [] => {
                report_missing_closer(start..lexer.offset, "\"\"\"", lexer.counter);
                return Kind::Literal;
            }
            [b'"', b'"', b'"', ..] => {
                lexer.offset += 3;
                return Kind::Literal;
            }
            [b'\\', _, ..] => lexer.offset += 2,
            _ => lexer.offset += 1,
        }
    }
}

/// An identifier may contain Unicode escapes, and control characters that the compiler ignores.
#[inline]
fn is_identifier_byte(byte: u8) -> bool {
    is_word_byte(byte) && byte != END_OF_TEXT || matches!(byte, b'\\' | 0..=8 | 0x0e..=0x1b | 0x7f)
}

#[inline]
fn starts_identifier(byte: u8) -> bool {
    is_identifier_byte(byte) && !byte.is_ascii_digit()
}

/// Reports a lost span for an identifier that the compiler may read as a keyword or as punctuation.
#[inline]
fn read_identifier_or_keyword(lexer: &mut Lexer) -> Kind {
    let start = lexer.offset;
    let word = lexer.read_word();
    if word.is_ascii() && !is_identifier_byte(lexer.peek(0)) {
        return classify_word(word);
    }
    lexer.offset +=
        lexer.remaining_bytes().iter().take_while(|&&byte| is_identifier_byte(byte)).count();
    let span = Span::from(start..lexer.offset);
    let normalized = escapes::normalize_identifier(span.of(lexer.source));
    if normalized.is_none_or(|word| classify_word(word.as_bytes()) != Kind::Word) {
        let message = "a Unicode escape or an invisible character in an identifier may hide code";
        lexer.counter.record_lost_span(span, span.start, message);
    }
    Kind::Word
}

#[inline]
fn classify_word(word: &[u8]) -> Kind {
    match word {
        b"if" => Kind::If,
        b"else" => Kind::Else,
        b"for" | b"while" => Kind::Loop,
        b"do" => Kind::Do,
        b"switch" => Kind::Switch,
        b"case" | b"default" => Kind::Case,
        b"catch" | b"finally" => Kind::Catch,
        b"return" => Kind::Return,
        b"break" | b"continue" | b"try" | b"throw" | b"assert" => Kind::Statement,
        b"void" | b"boolean" | b"byte" | b"char" | b"short" | b"int" | b"long" | b"float"
        | b"double" => Kind::Type,
        b"abstract" | b"class" | b"enum" | b"extends" | b"final" | b"implements" | b"import"
        | b"instanceof" | b"interface" | b"native" | b"new" | b"package" | b"private"
        | b"protected" | b"public" | b"static" | b"strictfp" | b"synchronized" | b"throws"
        | b"transient" | b"volatile" => Kind::Keyword,
        _ => Kind::Word,
    }
}
