//! Classifies the keywords of C, C++ and Objective-C.

use crapgate_braces::Kind;

pub fn classify_word(word: &[u8]) -> Kind {
    match word {
        b"if" => Kind::If,
        b"else" => Kind::Else,
        b"for" | b"while" => Kind::Loop,
        b"do" => Kind::Do,
        b"switch" => Kind::Switch,
        b"case" => Kind::Case,
        b"catch" | b"@catch" | b"__except" => Kind::Catch,
        b"goto" => Kind::Goto,
        b"return" | b"co_return" => Kind::Return,
        b"void" | b"char" | b"short" | b"int" | b"long" | b"float" | b"double" | b"bool"
        | b"signed" | b"unsigned" | b"auto" | b"const" | b"volatile" => Kind::Type,
        [b'@', ..] => Kind::AtKeyword,
        _ => Kind::Word,
    }
}

/// Whether the lexicon interface classifies `word` as a keyword. The reader treats those in
/// `OTHER_KEYWORDS` as identifiers.
pub fn is_keyword(word: &str) -> bool {
    const OTHER_KEYWORDS: &str = "alignas alignof and break class co_await co_yield const_cast \
        consteval constexpr continue decltype default delete dynamic_cast enum explicit extern \
        false friend inline mutable namespace new noexcept not nullptr operator or private \
        protected public register reinterpret_cast sizeof static static_cast struct template this \
        throw true try typedef typeid typename union using virtual";
    classify_word(word.as_bytes()) != Kind::Word
        || OTHER_KEYWORDS.split(' ').any(|keyword| keyword == word)
}
