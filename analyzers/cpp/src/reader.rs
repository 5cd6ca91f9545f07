//! The reader's state and entry point. Its other methods are in one module for each kind of syntax.

use std::ops::Range;

use crapgate_braces::Tokens;
use crapgate_sdk::count::{Counter, Event, Reach, Reading, Signature};

use crate::lexer::LexerOutput;
use crate::reach::EnclosingScope;

pub struct Reader<'a> {
    pub tokens: Tokens<'a>,
    pub counter: Counter<'a>,
    /// The name of the function being read. A call of any other name is not checked for recursion.
    pub function_name: &'a str,
    /// The selector of the Objective-C method being read, or empty outside a method.
    pub method_selector: Vec<&'a str>,
    pub enclosing_scope: EnclosingScope<'a>,
    /// The index of the first token of a lambda whose body has not been reached yet.
    pub pending_lambda: Option<usize>,
    /// The offsets of the conditional directives that have not been counted yet.
    uncounted_directives: &'a [u32],
    /// The offset at which the most recently finished function ends.
    last_function_end: u32,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str, lexer_output: &'a LexerOutput, counter: Counter<'a>) -> Self {
        Self {
            tokens: Tokens::new(source, &lexer_output.tokens),
            counter,
            function_name: "",
            method_selector: Vec::new(),
            enclosing_scope: EnclosingScope::default(),
            pending_lambda: None,
            uncounted_directives: &lexer_output.directive_offsets,
            last_function_end: 0,
        }
    }

    pub fn read_source(mut self) -> Reading {
        self.read_declarations(self.tokens.indices());
        self.counter.finish()
    }

    pub fn count_event(&mut self, event: Event, index: usize) {
        self.counter.count(event, self.tokens.offset(index));
    }

    /// Enters a function in the counter, and reads the tokens in `body` as its statements.
    pub fn read_function(&mut self, mut signature: Signature, reach: Reach, body: Range<usize>) {
        let end_offset = signature.body.end;
        // A group in the header may contain functions, which were read as a macro's arguments.
        // This function must start after them.
        signature.declaration.start = signature.declaration.start.max(self.last_function_end);
        signature.header.start = signature.header.start.max(self.last_function_end);
        signature.header.end = signature.header.end.max(self.last_function_end);
        // A directive in the header selects a declaration and not a code path, so it is counted
        // before the function is entered.
        self.count_directives_before(signature.body.start);
        self.counter.enter_function(signature);
        self.counter.reach(|| reach);
        self.read_statements(body);
        self.count_directives_before(end_offset);
        self.counter.leave_function();
        self.last_function_end = end_offset;
    }

    fn count_directives_before(&mut self, end_offset: u32) {
        while let [offset, remaining @ ..] = self.uncounted_directives
            && *offset < end_offset
        {
            self.counter.count(Event::Shortcut, *offset);
            self.uncounted_directives = remaining;
        }
    }
}
