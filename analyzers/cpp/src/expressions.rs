//! Counts the operators in an expression or a local declaration.

use crapgate_braces::{
    COLON, COMMA, DOT, EQUALS, Kind, OPEN_BRACE, OPEN_PAREN, OPEN_SQUARE, QUESTION, SEMICOLON,
};
use crapgate_sdk::count::{Event, Level, LogicalOperator, LogicalRun};

use crate::header::Header;
use crate::lookahead::{
    MAX_LOOKAHEAD, count_list_items, is_adjacent_to_next, skip_template_arguments,
};
use crate::reader::Reader;

/// The `? :` operators that enclose the token being read.
#[derive(Default)]
struct Ternaries {
    open_count: usize,
    /// How many of them have not reached their `:`.
    pending_colon_count: usize,
}

impl Reader<'_> {
    /// Reads to the end of the statement, and returns the index after it.
    pub fn read_expression(&mut self, start: usize, end: usize, run: &mut LogicalRun) -> usize {
        let outer_lambda = self.pending_lambda.take();
        let mut ternaries = Ternaries::default();
        let mut index = start;
        while index < end {
            if self.counter.needs_details() {
                self.record_token_details(index);
            }
            let kind = self.tokens.kind(index);
            let mut next = index + 1;
            match kind {
                Kind::Word => next = self.read_word(index, end, run),
                Kind::Open(_) => next = self.read_bracketed(index, run),
                Kind::Punct(_) => self.read_punctuation(index, &mut ternaries, run),
                Kind::And | Kind::Or => self.count_logical_operator(index, start, &ternaries, run),
                // A macro call needs no `;` before the next statement.
                _ if kind.is_control_flow() => break,
                _ => {}
            }
            index = next;
            if self.ends_statement(kind, next) {
                break;
            }
        }
        self.leave_ternaries(&mut ternaries);
        self.pending_lambda = outer_lambda;
        index
    }

    /// Whether a token or group of `kind` ends the statement. A `;` does, and so do braces unless
    /// the token at `next` continues the expression.
    #[inline]
    fn ends_statement(&self, kind: Kind, next: usize) -> bool {
        match kind {
            OPEN_BRACE => !matches!(
                self.tokens.kind(next),
                Kind::Punct(b';' | b',' | b'.' | b':' | b'?')
                    | OPEN_PAREN
                    | Kind::And
                    | Kind::Or
                    | Kind::Other
            ),
            _ => kind == SEMICOLON,
        }
    }

    /// Counts a `?`, and resets `run` at each separator of lower precedence than `&&` and `||`.
    #[inline]
    fn read_punctuation(&mut self, index: usize, ternaries: &mut Ternaries, run: &mut LogicalRun) {
        match self.tokens.kind(index) {
            QUESTION => {
                self.count_event(Event::If, index);
                self.counter.enter(Level::Arms);
                ternaries.open_count += 1;
                ternaries.pending_colon_count += 1;
                *run = LogicalRun::default();
            }
            COLON if ternaries.pending_colon_count > 0 => {
                ternaries.pending_colon_count -= 1;
                *run = LogicalRun::default();
            }
            COLON | COMMA | SEMICOLON => {
                self.leave_ternaries(ternaries);
                *run = LogicalRun::default();
            }
            _ => {}
        }
    }

    fn leave_ternaries(&mut self, ternaries: &mut Ternaries) {
        for _ in 0..ternaries.open_count {
            self.counter.leave(Level::Arms);
        }
        *ternaries = Ternaries::default();
    }

    /// Reads the group at `opener`: an expression that continues `run`, then any statements.
    pub fn read_group(&mut self, opener: usize, run: &mut LogicalRun) {
        let range = self.tokens.inner_range(opener);
        let next = self.read_expression(range.start, range.end, run);
        self.read_statements(next..range.end);
    }

    #[inline]
    fn read_bracketed(&mut self, opener: usize, run: &mut LogicalRun) -> usize {
        match self.tokens.kind(opener) {
            OPEN_SQUARE => return self.read_square_brackets(opener),
            OPEN_BRACE => self.read_block_or_initializer(opener),
            _ if self.continues_run(opener) => self.read_group(opener, run),
            _ => self.read_group(opener, &mut LogicalRun::default()),
        }
        self.tokens.index_after(opener)
    }

    /// Whether a run of logical operators continues inside the parentheses at `opener`. After a
    /// `>`, they may be a call with template arguments.
    fn continues_run(&self, opener: usize) -> bool {
        let tokens = &self.tokens;
        matches!(tokens.text(opener - 1), "and" | "or")
            || tokens.is_grouping_paren(opener) && tokens.kind(opener - 1) != Kind::Punct(b'>')
    }

    fn read_word(&mut self, index: usize, end: usize, run: &mut LogicalRun) -> usize {
        let next = self.tokens.kind(index + 1);
        match self.tokens.text(index) {
            "and" if self.is_between_operands(index) => {
                self.counter.count_logical(
                    LogicalOperator::And,
                    self.tokens.token_span(index),
                    run,
                );
            }
            "or" if self.is_between_operands(index) => {
                self.counter.count_logical(LogicalOperator::Or, self.tokens.token_span(index), run);
            }
            "struct" | "class" | "union" => {
                return self.read_local_class(index, end).unwrap_or(index + 1);
            }
            "operator" if matches!(next, Kind::And | Kind::Or) => return index + 2,
            name if next == OPEN_PAREN => self.record_call(name, index),
            _ => {}
        }
        index + 1
    }

    /// `and` and `or` are valid identifiers in C, so they count only between operands.
    fn is_between_operands(&self, index: usize) -> bool {
        let previous = self.tokens.kind(index - 1);
        let follows_operand = previous.ends_operand()
            || matches!(previous, Kind::Punct(b'>' | b'+' | b'-') | Kind::Ellipsis);
        follows_operand
            && !matches!(
                self.tokens.kind(index + 1),
                Kind::Punct(b'=' | b';' | b',' | b':' | b'.')
                    | Kind::Close(_)
                    | Kind::Arrow
                    | OPEN_SQUARE
            )
    }

    /// Records the call of `name` at `index` if it may be recursive.
    #[inline]
    fn record_call(&mut self, name: &str, index: usize) {
        if name != self.function_name {
            return;
        }
        let previous = self.tokens.kind(index - 1);
        let is_on_this = previous == Kind::Arrow && self.tokens.text(index - 2) == "this";
        if is_on_this || !matches!(previous, Kind::Arrow | Kind::DoubleColon | DOT) {
            let argument_count = count_list_items(&self.tokens, index + 1);
            let offset = self.tokens.offset(index);
            self.counter.record_overloaded_call(name, is_on_this, offset, || Some(argument_count));
        }
    }

    /// Reads the class that is defined at `keyword`, and returns the index after its body. Returns
    /// `None` if `keyword` only names a type, as in `struct point p;`.
    fn read_local_class(&mut self, keyword: usize, end: usize) -> Option<usize> {
        let end = end.min(keyword + MAX_LOOKAHEAD);
        let mut header = Header::new(keyword);
        let mut index = keyword;
        while index < end {
            let kind = self.tokens.kind(index);
            if kind == OPEN_BRACE {
                self.read_class_body(&header, index);
                return Some(self.tokens.index_after(index));
            }
            let can_precede_bases =
                index <= keyword + 1 || self.tokens.text(index) == "final" || kind == COLON;
            if !can_precede_bases && !header.is_past_name || kind == SEMICOLON {
                return None;
            }
            index = header.advance(&self.tokens, index);
        }
        None
    }

    /// Reads a subscript, an Objective-C message or a lambda's captures. It also skips the lambda's
    /// parameters, which add no complexity.
    fn read_square_brackets(&mut self, opener: usize) -> usize {
        self.record_recursive_message(opener);
        self.read_group(opener, &mut LogicalRun::default());
        let tokens = &self.tokens;
        let next = tokens.index_after(opener);
        let parameters = skip_template_arguments(tokens, next).unwrap_or(next);
        let parameters_end = tokens.index_after(parameters);
        let is_lambda = !tokens.kind(opener - 1).ends_operand()
            && tokens.kind(parameters) == OPEN_PAREN
            && matches!(tokens.kind(parameters_end), OPEN_BRACE | Kind::Word | Kind::Arrow);
        if is_lambda { parameters_end } else { next }
    }

    /// Counts the `&&` or `||` at `index`, unless it declares a reference.
    fn count_logical_operator(
        &mut self,
        index: usize,
        expression_start: usize,
        ternaries: &Ternaries,
        run: &mut LogicalRun,
    ) {
        let operator = match self.tokens.kind(index) {
            Kind::Or => LogicalOperator::Or,
            _ if self.is_reference(index, ternaries.pending_colon_count > 0) => return,
            _ if index == expression_start + 1 && self.declares_reference(index) => return,
            _ => LogicalOperator::And,
        };
        self.counter.count_logical(operator, self.tokens.token_span(index), run);
    }

    /// Whether the `&&` at `index` is in a statement such as `T&& a(b);`. Only the space on one
    /// side distinguishes that from `ok && a(b);`.
    fn declares_reference(&self, index: usize) -> bool {
        let tokens = &self.tokens;
        matches!(tokens.kind(index - 2), SEMICOLON | OPEN_BRACE | Kind::Close(b'}'))
            && is_adjacent_to_next(tokens, index - 1) != is_adjacent_to_next(tokens, index)
            && tokens.kind(index + 2) == OPEN_PAREN
            && tokens.kind(tokens.index_after(index + 2)) == SEMICOLON
    }

    /// Whether the `&&` at `index` is part of a type, or takes a label's address. `expects_colon`
    /// is true in the first arm of a ternary, where `a && b :` is not a range-based `for`.
    fn is_reference(&self, index: usize, expects_colon: bool) -> bool {
        if matches!(
            self.tokens.kind(index - 1),
            Kind::Type
                | Kind::Open(_)
                | Kind::Return
                | Kind::Punct(b'=' | b',' | b'?' | b':' | b';')
        ) {
            return true;
        }
        match (self.tokens.kind(index + 1), self.tokens.kind(index + 2)) {
            (Kind::Close(_) | OPEN_BRACE | Kind::Punct(b'>' | b',' | b';' | b'='), _) => true,
            // `(a && ...)` is a fold expression.
            (Kind::Ellipsis, after_ellipsis) => after_ellipsis != Kind::Close(b')'),
            (Kind::Word, EQUALS | OPEN_BRACE) => true,
            (Kind::Word, COLON) => !expects_colon,
            _ => false,
        }
    }
}
