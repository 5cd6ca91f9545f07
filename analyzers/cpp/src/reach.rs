//! Computes a function's [`Reach`]: the ways in which it may be called without a reference to its
//! name in the analyzed code.

use crapgate_braces::Tokens;
use crapgate_sdk::count::{Reach, Wanted, reach_if};

use crate::header::{Declarator, Header};
use crate::names::is_macro_name;
use crate::reader::Reader;

/// The properties of the enclosing classes and namespaces that affect a function's reach.
#[derive(Clone, Copy, Default)]
pub struct EnclosingScope<'a> {
    /// The name of the innermost class, which is empty for an anonymous class.
    class_name: Option<&'a str>,
    has_base_class: bool,
    is_private: bool,
    in_unnamed_namespace: bool,
}

impl<'a> EnclosingScope<'a> {
    /// Updates `is_private` if `label`, the word before a colon, is an access specifier.
    pub fn apply_access_label(&mut self, label: &str) {
        if matches!(label, "public" | "protected" | "private") {
            self.is_private = label == "private";
        }
    }

    /// Returns the scope inside the class or namespace that `header` declares in this scope.
    pub fn create_child(self, tokens: &Tokens<'a>, header: &Header) -> Self {
        let name = header.class_name.last().map(|&index| tokens.text(index));
        match header.class_keyword.map(|index| tokens.text(index)) {
            None => self,
            Some("namespace") => {
                Self { in_unnamed_namespace: self.in_unnamed_namespace || name.is_none(), ..self }
            }
            Some(keyword) => Self {
                class_name: Some(name.unwrap_or_default()),
                has_base_class: header.is_past_name,
                is_private: keyword == "class",
                ..self
            },
        }
    }
}

impl Reader<'_> {
    /// A member that is defined outside its class shows neither its access nor whether it
    /// overrides, so it counts as exported and overriding.
    pub fn compute_reach(&self, declarator: &Declarator, body: usize) -> Reach {
        if !self.counter.is_requested(Wanted::Words) {
            return Reach::empty();
        }
        let has_any = |words: &[&str]| self.tokens.contains_any(declarator.start..body, words);
        let scope = self.enclosing_scope;
        let qualifier = declarator.qualifiers.last().map(|&index| self.tokens.text(index));
        let name = self.tokens.text(declarator.name.start);
        let is_hidden = scope.is_private
            || scope.in_unnamed_namespace
            || scope.class_name.is_none() && has_any(&["static"]);
        let may_override =
            scope.has_base_class || qualifier.is_some() || has_any(&["override", "final"]);
        let is_constructor = qualifier.or(scope.class_name) == Some(name);
        // A function such as `TEST(a, b) { ... }` is called by other code that the macro generates.
        let is_defined_by_macro = is_macro_name(name) && declarator.start == declarator.name.start;
        let is_called_implicitly =
            matches!(name, "main" | "operator" | "~") || is_constructor || is_defined_by_macro;
        reach_if([
            (Reach::EXPORTED, !is_hidden),
            (Reach::OVERRIDING, may_override),
            (Reach::DECORATED, has_any(&["__attribute__", "__declspec", "["])),
            (Reach::ENTRY_POINT, is_called_implicitly),
        ])
    }
}
