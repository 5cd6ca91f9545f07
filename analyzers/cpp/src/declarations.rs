//! Finds the function definitions in a file, a namespace or a class.

use std::ops::Range;

use crapgate_braces::{
    COLON, COMMA, DOT, Kind, OPEN_BRACE, OPEN_PAREN, OPEN_SQUARE, SEMICOLON, Tokens,
};
use crapgate_sdk::count::{SelfCall, Signature};
use crapgate_sdk::source::Traits;

use crate::header::{Declarator, Header};
use crate::lookahead::{count_list_items, find_last_body_token, follows_else_directive};
use crate::reader::Reader;

impl Reader<'_> {
    pub fn read_declarations(&mut self, range: Range<usize>) {
        let mut header = Header::new(range.start);
        // A K&R definition declares its parameters after the list: `int f(a) int a; {`. Each `;`
        // resets `header`, so the declarator is kept here until the body.
        let mut old_style_declarator = None;
        let mut index = range.start;
        while index < range.end {
            if self.tokens.kind(index) == OPEN_BRACE
                && let Some(declarator) = old_style_declarator.take()
                && header.start == index
            {
                header.declarator = Some(declarator);
            }
            if let Some(next) = self.read_declaration_part(&header, index, range.end) {
                header = Header::new(next);
                index = next;
                continue;
            }
            index = header.advance(&self.tokens, index);
            if let Some(declarator) = &header.declarator
                && starts_old_style_parameters(&self.tokens, declarator, index)
            {
                old_style_declarator.clone_from(&header.declarator);
            }
        }
    }

    /// Reads any body or statement that starts at `index`. If that ends the declaration, returns
    /// the index after it.
    #[inline]
    fn read_declaration_part(
        &mut self,
        header: &Header,
        index: usize,
        end: usize,
    ) -> Option<usize> {
        match self.tokens.kind(index) {
            SEMICOLON => return Some(index + 1),
            OPEN_BRACE => return self.read_declaration_braces(header, index),
            Kind::AtKeyword => return self.read_objective_c_section(index, end),
            Kind::Punct(b'-' | b'+') if header.can_declare_name() => {
                return self.read_objective_c_method(index, end);
            }
            kind if kind.starts_statement() => {
                return Some(self.read_stray_statement(header, index, end));
            }
            COLON => self.enclosing_scope.apply_access_label(self.tokens.text(index - 1)),
            OPEN_PAREN | OPEN_SQUARE => self.read_macro_arguments(index),
            _ => {}
        }
        None
    }

    /// Reads the braces at `opener` as a function body, an initializer or a class body. If they
    /// end the declaration, returns the index after it.
    fn read_declaration_braces(&mut self, header: &Header, opener: usize) -> Option<usize> {
        let next = self.tokens.index_after(opener);
        let continues = self.continues_after_braces(header, next);
        if let Some(declarator) = &header.declarator
            && !continues
        {
            return Some(self.read_function_definition(declarator, opener));
        }
        if header.in_initializer || header.declarator.is_some() && header.is_past_name {
            self.read_statements(self.tokens.inner_range(opener));
            return (header.in_initializer && !continues).then_some(next);
        }
        let is_enum =
            header.class_keyword.is_some_and(|keyword| self.tokens.text(keyword) == "enum");
        if !is_enum {
            self.read_class_body(header, opener);
        }
        Some(next)
    }

    /// Whether the declaration continues at `next`, so that the braces before `next` are not a
    /// function body.
    fn continues_after_braces(&self, header: &Header, next: usize) -> bool {
        match self.tokens.kind(next) {
            COMMA | Kind::Ellipsis | Kind::And | Kind::Or => true,
            // The braces were the last member initializer, or the end of a `requires` clause.
            OPEN_BRACE => header.is_past_name && !follows_else_directive(&self.tokens, next),
            SEMICOLON => header.in_initializer || header.has_later_name,
            OPEN_PAREN | Kind::Close(b')') | DOT => header.in_initializer,
            _ => false,
        }
    }

    /// Reads the body of a class, a namespace or a block such as `extern "C"`.
    pub fn read_class_body(&mut self, header: &Header, opener: usize) {
        let outer_scope = self.enclosing_scope;
        self.enclosing_scope = outer_scope.create_child(&self.tokens, header);
        for &name in &header.class_name {
            self.counter.enter_scope(self.tokens.text(name));
        }
        self.read_declarations(self.tokens.inner_range(opener));
        for _ in &header.class_name {
            self.counter.leave_scope();
        }
        self.enclosing_scope = outer_scope;
    }

    /// Reads the function whose body opens at `body`, and returns the index after the function.
    pub fn read_function_definition(&mut self, declarator: &Declarator, body: usize) -> usize {
        let tokens = self.tokens;
        let Declarator { start, qualifiers, name, parameters, .. } = declarator;
        let end = find_definition_end(&tokens, body);
        let last = find_last_body_token(&tokens, end);
        let owner =
            qualifiers.iter().map(|&index| tokens.text(index)).collect::<Vec<_>>().join(".");
        let formatted_name = format_name(&tokens, name.clone());
        let signature = Signature {
            name: Some(&formatted_name),
            owner: (!owner.is_empty()).then_some(&owner),
            self_call: SelfCall::Either,
            declaration: tokens.span(*start, last),
            header: tokens.span(name.start, body - 1),
            body: tokens.span(body, last),
            parameters: tokens.span(*parameters, tokens.index_after(*parameters) - 1),
            parameter_count: count_list_items(&tokens, *parameters),
            traits: Traits::empty(),
        };
        let outer_name = std::mem::replace(&mut self.function_name, tokens.text(name.start));
        self.read_function(signature, self.compute_reach(declarator, body), body..last + 1);
        self.function_name = outer_name;
        end
    }

    /// A macro's arguments may contain whole classes and functions.
    fn read_macro_arguments(&mut self, opener: usize) {
        let arguments = self.tokens.inner_range(opener);
        if arguments.clone().any(|index| self.tokens.kind(index) == OPEN_BRACE) {
            self.read_statements(arguments);
        }
    }

    /// Reads a statement among declarations, and reports it as lost. It belongs to a function
    /// whose header is hidden in a macro.
    fn read_stray_statement(&mut self, header: &Header, keyword: usize, end: usize) -> usize {
        let next = self.read_statement(keyword, end);
        let lost_span = self.tokens.span(header.start, next - 1);
        let message = format!("`{}` is outside every function", self.tokens.text(keyword));
        self.counter.record_lost_span(lost_span, self.tokens.offset(keyword), message);
        next
    }
}

/// Whether K&R parameter declarations start at `index`: a type directly follows a parameter list
/// that contains only names.
fn starts_old_style_parameters(tokens: &Tokens, declarator: &Declarator, index: usize) -> bool {
    index == tokens.index_after(declarator.parameters)
        && matches!(tokens.kind(index), Kind::Word | Kind::Type)
        && tokens
            .inner_range(declarator.parameters)
            .zip([Kind::Word, COMMA].into_iter().cycle())
            .all(|(index, expected)| tokens.kind(index) == expected)
}

/// Returns the index after the function body at `body`, the `catch` clauses of a function try
/// block, and any alternative bodies in later branches of an `#if`.
fn find_definition_end(tokens: &Tokens, body: usize) -> usize {
    let mut end = tokens.index_after(body);
    loop {
        end = match tokens.kind(end) {
            Kind::Catch if tokens.kind(tokens.index_after(end + 1)) == OPEN_BRACE => {
                tokens.index_after(tokens.index_after(end + 1))
            }
            OPEN_BRACE if follows_else_directive(tokens, end) => tokens.index_after(end),
            _ => return end,
        };
    }
}

/// Joins the tokens of `name`, with a space only between words: `operator==`, `operator bool`.
fn format_name(tokens: &Tokens, name: Range<usize>) -> String {
    let is_word = |index| matches!(tokens.kind(index), Kind::Word | Kind::Type);
    let mut formatted = String::new();
    for index in name.clone() {
        if index > name.start && is_word(index - 1) && is_word(index) {
            formatted.push(' ');
        }
        formatted += tokens.text(index);
    }
    formatted
}
