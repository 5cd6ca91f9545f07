//! Infers a token's class from the naming conventions of tree-sitter node kinds.

use super::Site;
use crate::count::{TokenClass, classify_token};

const NAME_KINDS: &[&str] = &["identifier", "name", "constant", "variable"];
const KEYWORD_KINDS: &[&str] =
    &["modifier", "keyword", "_type", "statement", "expression", "bool", "null", "nil", "scope"];
const LITERAL_KINDS: &[&str] =
    &["literal", "string", "content", "text", "symbol", "char", "heredoc"];

pub(super) fn classify_node(token: Site) -> TokenClass {
    let kind = token.node.kind();
    let text = token.text();
    let kind_contains_any =
        |fragments: &[&str]| fragments.iter().any(|fragment| kind.contains(fragment));
    if !token.node.is_named() {
        // A contextual keyword that is used as an identifier.
        let is_name =
            token.parent_kind().ends_with("identifier") && text.contains(char::is_alphabetic);
        if is_name { TokenClass::Name } else { TokenClass::Syntax }
    } else if kind_contains_any(NAME_KINDS) && !kind.contains("operator") {
        TokenClass::Name
    } else if kind == text || kind_contains_any(KEYWORD_KINDS) {
        TokenClass::Syntax
    } else if kind_contains_any(LITERAL_KINDS) {
        TokenClass::Literal
    } else {
        classify_token(text)
    }
}
