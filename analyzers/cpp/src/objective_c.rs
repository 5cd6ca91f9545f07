//! Reads Objective-C's classes, methods and messages.

use std::ops::Range;

use crapgate_braces::{COLON, Kind, OPEN_BRACE, OPEN_PAREN, SEMICOLON};
use crapgate_sdk::count::{Reach, SelfCall, Signature};
use crapgate_sdk::source::{Span, Traits};

use crate::lookahead::find_last_body_token;
use crate::reader::Reader;

impl<'a> Reader<'a> {
    /// Reads an `@implementation`, or skips `@end` or the header of an `@interface`, and returns
    /// the index after it. Returns `None` for any other `keyword`.
    pub fn read_objective_c_section(&mut self, keyword: usize, end: usize) -> Option<usize> {
        match self.tokens.text(keyword) {
            "@implementation" => {
                let section_end = self
                    .tokens
                    .iter_top_level(keyword + 1..end)
                    .find(|&index| matches!(self.tokens.text(index), "@end" | "@implementation"))
                    .unwrap_or(end);
                let section_start = self.skip_class_header(keyword).min(section_end);
                self.counter.enter_scope(self.tokens.text(keyword + 1));
                self.read_declarations(section_start..section_end);
                self.counter.leave_scope();
                Some(section_end)
            }
            "@interface" => Some(self.skip_class_header(keyword)),
            "@end" => Some(keyword + 1),
            _ => None,
        }
    }

    /// Returns the index after a header such as `@interface A : B (C)`.
    fn skip_class_header(&self, keyword: usize) -> usize {
        let mut index = self.tokens.skip_optional(Kind::Word, keyword + 1);
        if self.tokens.kind(index) == COLON && self.tokens.kind(index + 1) == Kind::Word {
            index += 2;
        }
        self.tokens.skip_optional(OPEN_PAREN, index)
    }

    /// Reads the method whose `-` or `+` is at `start`, and returns the index after it. Returns
    /// `None` if no method with a body starts there.
    pub fn read_objective_c_method(&mut self, start: usize, end: usize) -> Option<usize> {
        let tokens = self.tokens;
        let name_index = tokens.skip_optional(OPEN_PAREN, start + 1);
        let header_end = tokens.iter_top_level(name_index..end).find(|&index| {
            matches!(
                tokens.kind(index),
                SEMICOLON | OPEN_BRACE | Kind::AtKeyword | Kind::Punct(b'-' | b'+')
            )
        })?;
        let body = tokens.skip_optional(SEMICOLON, header_end);
        if tokens.kind(body) != OPEN_BRACE || name_index == header_end {
            return None;
        }
        let next = tokens.index_after(body);
        let last = find_last_body_token(&tokens, next);
        let name = tokens.text(name_index);
        let header = tokens.span(name_index, header_end - 1);
        let parameter_count = tokens
            .iter_top_level(name_index..header_end)
            .filter(|&index| tokens.kind(index) == COLON)
            .count();
        let signature = Signature {
            name: Some(name),
            owner: None,
            self_call: SelfCall::OnReceiver,
            declaration: tokens.span(start, last),
            header,
            body: tokens.span(body, last),
            // The whole selector, which distinguishes methods that have the same first word.
            parameters: if parameter_count > 0 { header } else { Span::new(0, 0) },
            parameter_count,
            traits: Traits::empty(),
        };
        // Any code can send any message, and a method overrides another with no keyword.
        let mut reach = Reach::EXPORTED | Reach::OVERRIDING;
        if name.starts_with("init") || matches!(name, "dealloc" | "load") {
            reach |= Reach::ENTRY_POINT;
        }
        self.method_selector = self.collect_selector(name_index..header_end);
        self.read_function(signature, reach, body..last + 1);
        self.method_selector.clear();
        Some(next)
    }

    /// Returns the first word in `range`, followed by each top-level word that precedes a colon.
    fn collect_selector(&self, range: Range<usize>) -> Vec<&'a str> {
        let mut selector = vec![self.tokens.text(range.start)];
        for index in self.tokens.iter_top_level(range) {
            if self.tokens.kind(index + 1) == COLON {
                selector.push(self.tokens.text(index));
            }
        }
        selector
    }

    /// Records a call if the brackets at `opener` send the enclosing method's selector to `self`.
    pub fn record_recursive_message(&mut self, opener: usize) {
        let Range { start, end } = self.tokens.inner_range(opener);
        if self.tokens.text(start) == "self"
            && self.collect_selector(start + 1..end) == self.method_selector
        {
            self.counter.record_call(self.method_selector[0], true, self.tokens.offset(opener));
        }
    }
}
