//! Reads expressions and variable declarations.

use crapgate_braces::{
    COLON, COMMA, DOT, EQUALS, Kind, OPEN_ANGLE, OPEN_BRACE, OPEN_PAREN, OPEN_SQUARE, QUESTION,
    StatementReader, TokenReader, Tokens,
};
use crapgate_sdk::count::{Event, JumpTarget, Level, LogicalRun, Wanted};

use crate::members::EnclosingClass;
use crate::modifiers::AT_SIGN;
use crate::reader::Reader;
use crate::statements::YIELD_LABEL;

impl Reader<'_> {
    pub fn read_expression_tokens(
        &mut self,
        mut index: usize,
        end: usize,
        run: &mut LogicalRun,
    ) -> usize {
        // The previous token or group. Before a `->`, it holds the lambda's parameters.
        let mut previous_index = index;
        let mut ternary_count = 0;
        while index < end {
            self.record_mutation_site(index);
            let next = match self.tokens.kind(index) {
                Kind::Word => self.read_identifier(index),
                Kind::And | Kind::Or => {
                    self.count_logical_operator(index, run);
                    index + 1
                }
                QUESTION => {
                    ternary_count += 1;
                    *run = LogicalRun::default();
                    self.read_ternary_first_arm(index, end)
                }
                Kind::Arrow => {
                    *run = LogicalRun::default();
                    self.read_lambda_body(previous_index, index)
                }
                kind if kind != Kind::Switch && kind.ends_expression() => break,
                _ => self.read_operand_part(index, end, run),
            };
            previous_index = index;
            index = next;
        }
        for _ in 0..ternary_count {
            self.counter.leave(Level::Arms);
        }
        index
    }

    /// Reads one part of an operand, or skips a token that adds no complexity.
    #[inline]
    fn read_operand_part(&mut self, index: usize, end: usize, run: &mut LogicalRun) -> usize {
        match self.tokens.kind(index) {
            OPEN_PAREN if self.continues_run(index) => self.read_group_in_run(index, run),
            OPEN_PAREN | OPEN_SQUARE => self.read_group(index),
            OPEN_BRACE => self.read_array_initializer(index),
            Kind::Keyword => self.read_keyword_expression(index, end),
            AT_SIGN => self.read_annotation(index),
            Kind::Switch => {
                let next = self.read_switch(index);
                self.record_target(JumpTarget::Label(YIELD_LABEL), index..next);
                next
            }
            _ => self.tokens.index_after(index),
        }
    }

    /// Reads `? a :`. The second arm is the rest of the expression, so the caller must leave the
    /// `Level::Arms` that this enters.
    fn read_ternary_first_arm(&mut self, question: usize, end: usize) -> usize {
        self.count_event(Event::If, question);
        self.counter.enter(Level::Arms);
        let colon = self.read_expression(question + 1, end, &mut LogicalRun::default());
        if self.expect_token(colon, COLON) { colon + 1 } else { colon }
    }

    /// Whether a run of logical operators continues inside the parentheses at `opener`. It does
    /// not if they contain an operator of lower precedence.
    fn continues_run(&self, opener: usize) -> bool {
        let tokens = &self.tokens;
        tokens.is_grouping_paren(opener)
            && !tokens
                .iter_top_level(tokens.inner_range(opener))
                .any(|index| matches!(tokens.kind(index), QUESTION | EQUALS | Kind::Arrow))
    }

    /// Reads the block after `arrow`. Any other body is left to the caller, as the rest of the
    /// expression.
    fn read_lambda_body(&mut self, parameters: usize, arrow: usize) -> usize {
        if self.tokens.kind(arrow + 1) != OPEN_BRACE {
            return arrow + 1;
        }
        let next = self.read_block(arrow + 1);
        self.record_target(JumpTarget::Lambda, parameters..next);
        next
    }

    /// A `{` where no array initializer can start opens a block with a malformed header, and is
    /// reported.
    fn read_array_initializer(&mut self, opener: usize) -> usize {
        let previous = self.tokens.kind(opener - 1);
        if !matches!(previous, EQUALS | COMMA | Kind::Open(_) | Kind::Close(b']') | Kind::Case) {
            self.report_unexpected_token(opener);
        }
        self.read_arguments(opener)
    }

    /// Reads a `new` or `instanceof` expression, or skips any other keyword.
    fn read_keyword_expression(&mut self, keyword: usize, end: usize) -> usize {
        match self.tokens.text(keyword) {
            "new" if self.tokens.kind(keyword - 1) != Kind::DoubleColon => {
                let next = self.read_type_name(keyword + 1, end);
                let has_arguments = self.tokens.kind(next) == OPEN_PAREN;
                if has_arguments { self.read_instance_creation(next) } else { next }
            }
            "instanceof" => {
                let next = self.read_type_name(keyword + 1, end);
                if self.tokens.kind(next) == OPEN_PAREN { self.read_group(next) } else { next }
            }
            _ => keyword + 1,
        }
    }

    fn read_type_name(&mut self, mut index: usize, end: usize) -> usize {
        while index < end {
            index = match self.tokens.kind(index) {
                AT_SIGN => self.read_annotation(index),
                Kind::Word | Kind::Type | DOT | OPEN_ANGLE => self.tokens.index_after(index),
                _ => break,
            };
        }
        index
    }

    /// Reads a constructor's arguments and an anonymous class body. Both are optional.
    pub fn read_instance_creation(&mut self, start: usize) -> usize {
        let has_arguments = self.tokens.kind(start) == OPEN_PAREN;
        let body = if has_arguments { self.read_arguments(start) } else { start };
        if self.tokens.kind(body) != OPEN_BRACE {
            return body;
        }
        self.read_members(self.tokens.inner_range(body), EnclosingClass::ANONYMOUS);
        self.tokens.index_after(body)
    }

    #[inline]
    fn read_identifier(&mut self, index: usize) -> usize {
        if self.tokens.kind(index + 1) == OPEN_PAREN { self.read_call(index) } else { index + 1 }
    }

    /// Reads a method call. It may be recursive if it has no qualifier or is made on `this`.
    fn read_call(&mut self, name: usize) -> usize {
        let tokens = &self.tokens;
        let is_on_this = tokens.kind(name - 1) == DOT
            && tokens.text(name - 2) == "this"
            && tokens.kind(name - 3) != DOT;
        if is_on_this || !matches!(tokens.kind(name - 1), DOT | Kind::Close(b'>')) {
            let offset = tokens.offset(if is_on_this { name - 2 } else { name });
            self.counter.record_overloaded_call(tokens.text(name), is_on_this, offset, || {
                Some(count_arguments(tokens, name + 1))
            });
        }
        self.read_arguments(name + 1)
    }

    fn read_arguments(&mut self, opener: usize) -> usize {
        if self.counter.is_requested(Wanted::Sites) {
            for less_than in find_false_type_arguments(&self.tokens, opener) {
                for index in less_than..self.tokens.index_after(less_than) {
                    self.counter.operator(self.tokens.token_span(index));
                }
            }
        }
        self.read_group(opener)
    }
}

/// Counts the arguments in the group at `opener`, so that `f(a < b, c > d)` has two.
fn count_arguments(tokens: &Tokens, opener: usize) -> usize {
    let hidden_comma_count: usize = find_false_type_arguments(tokens, opener)
        .map(|less_than| tokens.count_items(less_than) - 1)
        .sum();
    tokens.count_items(opener) + hidden_comma_count
}

/// Finds each `<` in the argument list at `opener` that the lexer matched as type arguments but is
/// a comparison, as in `f(a < b, c > d)`. An argument is never a declaration, so a type can occur
/// only after a keyword or a dot, or before `::`, `[` or a dot.
fn find_false_type_arguments(tokens: &Tokens, opener: usize) -> impl Iterator<Item = usize> {
    let mut in_type = false;
    tokens.iter_top_level(tokens.inner_range(opener)).filter(move |&index| {
        let kind = tokens.kind(index);
        in_type = kind == Kind::Keyword && tokens.text(index) != "class"
            || in_type && matches!(kind, Kind::Word | DOT | OPEN_ANGLE | AT_SIGN);
        if kind != OPEN_ANGLE || in_type {
            return false;
        }
        let next = tokens.kind(tokens.index_after(index));
        tokens.kind(index - 1).ends_operand()
            && !matches!(next, Kind::DoubleColon | OPEN_SQUARE | DOT)
            && tokens.count_items(index) > 1
    })
}
