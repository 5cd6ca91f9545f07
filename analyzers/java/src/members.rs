//! Reads classes and their members.
//!
//! A `modifiers` parameter is the range of a declaration's annotations and modifiers. It may be
//! empty, and the declaration always starts at `modifiers.start`.

use std::ops::Range;

use crapgate_braces::{
    COMMA, EQUALS, Kind, OPEN_ANGLE, OPEN_BRACE, OPEN_PAREN, SEMICOLON, StatementReader,
    TokenReader,
};
use crapgate_sdk::count::{Reach, Wanted, reach_if};

use crate::modifiers::AT_SIGN;
use crate::reader::Reader;

/// The properties of a class that affect the [`Reach`] of its methods.
#[derive(Clone, Copy, Default)]
pub struct EnclosingClass {
    is_interface: bool,
    /// Whether its methods may override those of a type other than `Object`.
    may_inherit: bool,
}

impl EnclosingClass {
    pub const ANONYMOUS: Self = Self { is_interface: false, may_inherit: true };
}

impl Reader<'_> {
    pub fn read_members(&mut self, range: Range<usize>, class: EnclosingClass) {
        let Range { start: mut index, end } = range;
        while index < end {
            let modifiers = index..self.skip_modifiers(index);
            index = self.with_depth_limit(index, end, |reader| {
                reader.read_member(modifiers.clone(), end, class)
            });
            self.ignore_coverage_if_generated(modifiers, index);
        }
    }

    fn read_member(&mut self, modifiers: Range<usize>, end: usize, class: EnclosingClass) -> usize {
        if self.starts_class(modifiers.end) {
            return self.read_class(modifiers, end);
        }
        let header_end = self.find_in_header(modifiers.end, end, |kind| {
            matches!(kind, OPEN_PAREN | OPEN_BRACE | SEMICOLON | EQUALS)
        });
        let has_name = header_end > modifiers.end && self.tokens.kind(header_end - 1) == Kind::Word;
        match self.tokens.kind(header_end) {
            OPEN_PAREN if has_name => self.read_method(modifiers, header_end, end, class),
            // The compact constructor of a record has no parameter list.
            OPEN_BRACE if has_name && header_end == modifiers.end + 1 => {
                self.read_method_definition(modifiers, header_end - 1, header_end, class)
            }
            _ => self.read_other_member(modifiers, header_end, end),
        }
    }

    /// Reads an initializer block, a module declaration or a field.
    fn read_other_member(
        &mut self,
        modifiers: Range<usize>,
        header_end: usize,
        end: usize,
    ) -> usize {
        self.read_declaration_header(modifiers.start..header_end);
        match self.tokens.kind(header_end) {
            OPEN_BRACE if header_end == modifiers.end => self.read_block(header_end),
            OPEN_BRACE if self.tokens.contains_any(modifiers.end..header_end, &["module"]) => {
                self.read_module(modifiers.end, header_end)
            }
            OPEN_PAREN | OPEN_BRACE => {
                self.report_unexpected_token(header_end);
                self.tokens.index_after(header_end)
            }
            _ => self.read_simple_statement(header_end, end),
        }
    }

    /// Returns the index of the first top-level token outside annotations whose kind satisfies
    /// `predicate`, or else `end`.
    fn find_in_header(
        &self,
        mut index: usize,
        end: usize,
        predicate: impl Fn(Kind) -> bool,
    ) -> usize {
        while index < end && !predicate(self.tokens.kind(index)) {
            index = match self.tokens.kind(index) {
                AT_SIGN => self.skip_annotation(index),
                _ => self.tokens.index_after(index),
            };
        }
        index.min(end)
    }

    fn read_module(&mut self, start: usize, body: usize) -> usize {
        const KEYWORDS: &str =
            "open module requires transitive exports opens to uses provides with";
        let tokens = &self.tokens;
        for index in start..tokens.index_after(body) {
            let is_qualified = tokens.text(index - 1) == "." || tokens.text(index + 1) == ".";
            if !is_qualified && KEYWORDS.split(' ').any(|keyword| keyword == tokens.text(index)) {
                self.contextual_keywords.push(index);
            }
        }
        self.read_group(body)
    }

    /// Reads a method or a constructor, with or without a body.
    fn read_method(
        &mut self,
        modifiers: Range<usize>,
        parameters: usize,
        end: usize,
        class: EnclosingClass,
    ) -> usize {
        let header_end = self.find_in_header(self.tokens.index_after(parameters), end, |kind| {
            matches!(kind, OPEN_PAREN | OPEN_BRACE | SEMICOLON | Kind::Case | EQUALS)
        });
        if self.tokens.kind(header_end) == OPEN_BRACE {
            return self.read_method_definition(modifiers, parameters - 1, header_end, class);
        }
        self.read_declaration_header(modifiers.start..header_end);
        // An element of an annotation interface may have a default value.
        if self.tokens.text(header_end) == "default" {
            return self.read_simple_statement(header_end + 1, end);
        }
        if self.expect_token(header_end, SEMICOLON) { header_end + 1 } else { header_end }
    }

    fn read_method_definition(
        &mut self,
        modifiers: Range<usize>,
        name: usize,
        body: usize,
        class: EnclosingClass,
    ) -> usize {
        let parameters = (name + 1 < body).then_some(name + 1);
        let mut signature = self.tokens.build_signature(modifiers.start, name, parameters, body);
        // A receiver parameter, as in `f(A this)`, takes no argument.
        if let Some(opener) = parameters
            && self.tokens.contains_any(self.tokens.inner_range(opener), &["this"])
        {
            signature.parameter_count -= 1;
        }
        let reach = if self.counter.is_requested(Wanted::Words) {
            self.compute_reach(modifiers.clone(), name, class)
        } else {
            Reach::empty()
        };
        self.read_function(signature, body, |reader| {
            reader.counter.reach(|| reach);
            reader.read_declaration_header(modifiers.start..body);
        })
    }

    /// `@Override` is optional, so every method that could override counts as overriding.
    fn compute_reach(&self, modifiers: Range<usize>, name: usize, class: EnclosingClass) -> Reach {
        let has_any = |words: &[&str]| self.tokens.contains_any(modifiers.start..name, words);
        let is_constructor = self.tokens.skip_optional(OPEN_ANGLE, modifiers.end) == name;
        let is_called_by_runtime = matches!(
            self.tokens.text(name),
            "main" | "readObject" | "writeObject" | "readResolve" | "writeReplace" | "finalize"
        );
        let is_object_method =
            matches!(self.tokens.text(name), "toString" | "equals" | "hashCode" | "clone");
        let is_exported =
            has_any(&["public", "protected"]) || class.is_interface && !has_any(&["private"]);
        let may_override =
            (class.may_inherit || is_object_method) && !has_any(&["private", "static"]);
        reach_if([
            (Reach::EXPORTED, is_exported),
            (Reach::OVERRIDING, may_override),
            (Reach::DECORATED, has_any(&["@"])),
            (Reach::ENTRY_POINT, is_called_by_runtime || is_constructor),
        ])
    }

    /// Whether the token at `index` is the keyword of a class, an interface, an enum or a record.
    pub fn starts_class(&self, index: usize) -> bool {
        if self.tokens.kind(index + 1) != Kind::Word {
            return false;
        }
        match self.tokens.text(index) {
            "class" | "interface" | "enum" | "@interface" => true,
            "record" => matches!(self.tokens.kind(index + 2), OPEN_PAREN | OPEN_ANGLE),
            _ => false,
        }
    }

    /// Reads a class, an interface, an enum or a record.
    pub fn read_class(&mut self, modifiers: Range<usize>, end: usize) -> usize {
        let keyword = self.tokens.text(modifiers.end);
        let name = self.tokens.text(modifiers.end + 1);
        let body =
            self.find_in_header(modifiers.end, end, |kind| matches!(kind, OPEN_BRACE | SEMICOLON));
        self.read_declaration_header(modifiers.start..body);
        for index in self.tokens.iter_top_level(modifiers.start..body) {
            if index == modifiers.end || matches!(self.tokens.text(index), "sealed" | "permits") {
                self.contextual_keywords.push(index);
            }
        }
        if !self.expect_token(body, OPEN_BRACE) {
            return body;
        }
        let class = EnclosingClass {
            is_interface: keyword == "interface",
            may_inherit: !matches!(keyword, "class" | "record")
                || self.tokens.contains_any(modifiers.end..body, &["extends", "implements"]),
        };
        let mut members = self.tokens.inner_range(body);
        self.counter.enter_scope(name);
        if keyword == "enum" {
            members.start = self.read_enum_constants(members.start, members.end);
        }
        self.read_members(members, class);
        self.counter.leave_scope();
        self.tokens.index_after(body)
    }

    /// Each constant is a scope, which qualifies the names of the methods in its body.
    fn read_enum_constants(&mut self, mut index: usize, end: usize) -> usize {
        while index < end {
            let modifiers = index..self.skip_modifiers(index);
            let name = modifiers.end;
            let body = self.tokens.skip_optional(OPEN_PAREN, name + 1);
            let next = self.tokens.skip_optional(OPEN_BRACE, body);
            let is_terminated = next >= end || matches!(self.tokens.kind(next), COMMA | SEMICOLON);
            if self.tokens.kind(name) != Kind::Word || !is_terminated {
                break;
            }
            self.read_declaration_header(modifiers.clone());
            self.counter.enter_scope(self.tokens.text(name));
            self.read_instance_creation(name + 1);
            self.counter.leave_scope();
            self.ignore_coverage_if_generated(modifiers, next);
            index = self.tokens.skip_optional(COMMA, next);
        }
        index
    }
}
