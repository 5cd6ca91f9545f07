//! Parses the tokens before a `{`, to determine whether it opens a function, a class or an
//! initializer. The parser is heuristic, because any word may be a macro.

use std::ops::Range;

use crapgate_braces::{COLON, COMMA, EQUALS, Kind, OPEN_BRACE, OPEN_PAREN, OPEN_SQUARE, Tokens};

use crate::lookahead::{MAX_LOOKAHEAD, skip_template_arguments};
use crate::names::{
    find_name_start, find_nested_declarator_name, find_operator_parameters, is_macro_name,
    is_specifier, may_be_qualifier,
};

/// A name with a parameter list. Every number is a token index.
#[derive(Clone)]
pub struct Declarator {
    /// The first token of the declaration.
    pub start: usize,
    /// `A` and `B` in `A::B::name`.
    pub qualifiers: Vec<usize>,
    pub name: Range<usize>,
    /// The `(` of the parameter list.
    pub parameters: usize,
    /// Whether this may be a macro call that precedes the real declarator.
    may_be_macro: bool,
}

/// What is known about a declaration from its tokens so far. Every number is a token index.
#[derive(Default)]
pub struct Header {
    pub start: usize,
    pub declarator: Option<Declarator>,
    /// The `class`, `struct`, `union`, `enum` or `namespace` keyword.
    pub class_keyword: Option<usize>,
    /// The parts of the qualified name after `class_keyword`.
    pub class_name: Vec<usize>,
    /// Whether a `:`, `->` or `requires` has occurred, after which no name can be declared.
    pub is_past_name: bool,
    /// Whether a `=` or the start of a lambda has occurred.
    pub in_initializer: bool,
    /// Whether `declarator` is followed by a word that cannot be a function's qualifier.
    pub has_later_name: bool,
    declarator_before_comma: Option<Declarator>,
    /// The parts of the most recent qualified name.
    qualified_name: Vec<usize>,
    /// The index after `qualified_name` and its template arguments.
    qualified_name_end: usize,
}

impl Header {
    pub fn new(start: usize) -> Self {
        Self { start, ..Self::default() }
    }

    pub fn can_declare_name(&self) -> bool {
        !self.in_initializer && !self.is_past_name
    }

    /// Consumes at least the token or group at `index`, and returns the next index to read.
    pub fn advance(&mut self, tokens: &Tokens, index: usize) -> usize {
        match tokens.kind(index) {
            _ if self.is_past_name => {}
            Kind::Word => return self.read_word(tokens, index),
            Kind::Type => self.has_later_name |= !may_be_qualifier(tokens.text(index)),
            OPEN_PAREN => self.read_parentheses(tokens, index),
            OPEN_SQUARE => self.in_initializer |= self.starts_lambda(tokens, index),
            _ => self.read_punctuation(tokens, index),
        }
        tokens.index_after(index)
    }

    #[inline]
    fn read_punctuation(&mut self, tokens: &Tokens, index: usize) {
        match tokens.kind(index) {
            COLON if self.ends_label(tokens, index) => *self = Self::new(index + 1),
            COLON | Kind::Arrow => self.is_past_name = true,
            COMMA if self.declarator.is_some() => {
                self.declarator_before_comma = self.declarator.take();
            }
            // An unmatched `)` occurs when each branch of an `#if` ends the parameter list. The
            // commas since the first `)` then separated parameters, not declarators.
            Kind::Other if tokens.text(index) == ")" => {
                if let Some(declarator) = self.declarator_before_comma.take() {
                    self.declarator = Some(declarator);
                }
                self.has_later_name = false;
            }
            EQUALS => {
                self.declarator = None;
                self.class_keyword = None;
                self.in_initializer = true;
            }
            _ => {}
        }
    }

    fn starts_lambda(&self, tokens: &Tokens, opener: usize) -> bool {
        let is_attribute = tokens.kind(opener + 1) == OPEN_SQUARE;
        if is_attribute {
            false
        } else if opener == self.start {
            matches!(tokens.kind(tokens.index_after(opener)), OPEN_PAREN | OPEN_BRACE)
        } else {
            matches!(tokens.kind(opener - 1), Kind::Punct(_) | Kind::Open(_))
        }
    }

    /// Whether the `:` at `colon` ends a label such as `public:`, which may follow a macro call
    /// that has no `;`.
    fn ends_label(&self, tokens: &Tokens, colon: usize) -> bool {
        self.declarator.is_none() && self.class_keyword.is_none()
            || matches!(
                tokens.text(colon - 1),
                "public" | "protected" | "private" | "signals" | "slots" | "Q_SIGNALS" | "Q_SLOTS"
            )
    }

    fn read_word(&mut self, tokens: &Tokens, index: usize) -> usize {
        let word = tokens.text(index);
        match word {
            "class" | "struct" | "union" | "enum" | "namespace"
                if tokens.kind(index + 1) != OPEN_PAREN =>
            {
                self.read_class_keyword(tokens, index);
                return index + 1;
            }
            "requires" if self.declarator.is_some() && !self.has_later_name => {
                self.is_past_name = true;
            }
            _ if is_specifier(word) || word == "requires" => {
                return tokens.skip_optional(OPEN_PAREN, index + 1);
            }
            _ => self.has_later_name |= !may_be_qualifier(word),
        }
        self.read_name_part(tokens, index)
    }

    fn read_class_keyword(&mut self, tokens: &Tokens, index: usize) {
        // In `enum class`, the keyword remains `enum`.
        if tokens.text(index - 1) != "enum" {
            self.class_keyword = Some(index);
        }
        self.start = self.find_declaration_start(tokens);
        self.declarator = None;
        self.in_initializer = false;
        self.class_name.clear();
    }

    /// Consumes one part of a qualified name, with its template arguments.
    #[inline]
    fn read_name_part(&mut self, tokens: &Tokens, index: usize) -> usize {
        let previous = find_name_start(tokens, index) - 1;
        if tokens.kind(previous) != Kind::DoubleColon || self.qualified_name_end != previous {
            self.qualified_name.clear();
        }
        self.qualified_name.push(index);
        if let Some(parameters) = find_operator_parameters(tokens, index) {
            self.set_declarator(tokens, index..parameters, parameters);
            return tokens.index_after(parameters);
        }
        self.qualified_name_end = skip_template_arguments(tokens, index + 1).unwrap_or(index + 1);
        let is_last_part = tokens.kind(self.qualified_name_end) != Kind::DoubleColon;
        if self.class_keyword.is_some() && is_last_part && self.is_class_name(tokens, index) {
            self.class_name.clone_from(&self.qualified_name);
        }
        self.qualified_name_end
    }

    /// Whether the word at `index` replaces `class_name`. Of the words after `class`, the name is
    /// the last, except that a probable macro does not replace an ordinary word.
    fn is_class_name(&self, tokens: &Tokens, index: usize) -> bool {
        if tokens.text(index) == "final" {
            return false;
        }
        let Some(&current_name) = self.class_name.first() else { return true };
        let is_macro_after_name =
            may_be_qualifier(tokens.text(index)) && !may_be_qualifier(tokens.text(current_name));
        !is_macro_after_name && tokens.kind(index + 1) != OPEN_PAREN
    }

    fn read_parentheses(&mut self, tokens: &Tokens, opener: usize) {
        let next = tokens.index_after(opener);
        let preceding_name =
            self.qualified_name.last().copied().filter(|_| self.qualified_name_end == opener);
        let has_type_suffix = matches!(tokens.kind(next), OPEN_PAREN | OPEN_SQUARE)
            && tokens.kind(next + 1) != OPEN_SQUARE;
        if has_type_suffix
            && let Some(name) = find_nested_declarator_name(tokens, tokens.inner_range(opener))
        {
            self.qualified_name = vec![name];
            self.set_declarator(tokens, name..name + 1, name + 1);
        } else if tokens.kind(next) == OPEN_PAREN && tokens.kind(opener + 1) == Kind::Word {
            self.set_parenthesized_declarator(tokens, preceding_name, next);
        } else if let Some(name) = preceding_name
            && !self.is_class_attribute(tokens, name, next)
        {
            self.set_declarator(tokens, find_name_start(tokens, name)..name + 1, opener);
        }
    }

    /// Handles `PREFIX(name)(int a)` and `int (name)(int a)`. `prefix` is the word before the first
    /// parentheses, if there is one.
    fn set_parenthesized_declarator(
        &mut self,
        tokens: &Tokens,
        prefix: Option<usize>,
        parameters: usize,
    ) {
        if let Some(prefix) = prefix
            && is_macro_name(tokens.text(prefix))
        {
            self.set_declarator(tokens, prefix..parameters, parameters);
        } else {
            let name = parameters - 2;
            self.qualified_name = vec![name];
            self.set_declarator(tokens, name..name + 1, parameters);
        }
    }

    /// Whether `name` and its parentheses, which end before `next`, are an attribute macro such as
    /// `M(8)` in `struct EXPORT M(8) Name` or `namespace name M(8)`.
    fn is_class_attribute(&self, tokens: &Tokens, name: usize, next: usize) -> bool {
        let Some(keyword) = self.class_keyword else { return false };
        let is_macro = |index| may_be_qualifier(tokens.text(index));
        keyword + 1 == name
            || is_macro(name) && matches!(tokens.text(keyword), "namespace" | "class")
            || tokens.kind(next) == Kind::Word
                && name - keyword < MAX_LOOKAHEAD
                && tokens.iter_top_level(keyword + 1..name + 1).all(is_macro)
    }

    /// Replaces `declarator`, unless `name` is an attribute macro after it, as in `void f() M(a)`.
    fn set_declarator(&mut self, tokens: &Tokens, name: Range<usize>, parameters: usize) {
        let word = tokens.text(name.start);
        let is_destructor = word == "~";
        let follows_function =
            self.declarator.as_ref().is_some_and(|declarator| !declarator.may_be_macro);
        if follows_function
            && !self.has_later_name
            && may_be_qualifier(word)
            && !is_destructor
            && self.qualified_name.len() == 1
        {
            return;
        }
        self.start =
            self.find_declaration_start(tokens).min(self.qualified_name[0]).min(name.start);
        let follows_type = name.start > self.start
            && matches!(
                tokens.kind(name.start - 1),
                Kind::Word | Kind::Type | Kind::DoubleColon | Kind::Punct(b'*' | b'&' | b'>')
            );
        self.declarator = Some(Declarator {
            start: self.start,
            qualifiers: self.qualified_name[..self.qualified_name.len() - 1].to_vec(),
            may_be_macro: is_macro_name(word) && !is_destructor && !follows_type,
            name,
            parameters,
        });
        self.has_later_name = false;
    }

    /// Returns where the declaration starts when `declarator` is about to be replaced. If
    /// `declarator` ends its line, it was a separate macro call with no `;`, and is excluded.
    fn find_declaration_start(&self, tokens: &Tokens) -> usize {
        let Some(declarator) = &self.declarator else { return self.start };
        let next = tokens.index_after(declarator.parameters);
        let ends_line = tokens.span(next - 1, next).of(tokens.source).contains('\n');
        if ends_line { next } else { self.start }
    }
}
