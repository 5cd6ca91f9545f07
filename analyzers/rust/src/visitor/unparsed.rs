//! Scans the tokens of code that does not parse: a macro's custom syntax, or a block with a syntax
//! error. Keywords and operators are counted in source order, and nested blocks are reparsed.

use std::ops::Range;

use crapgate_sdk::count::{Event, LogicalRun};
use ra_ap_parser::SyntaxKind::*;

use super::Visitor;
use crate::items::{Function, find_body};
use crate::tokens::Tokens;

/// The scanner's state within one statement.
#[derive(Default)]
struct StatementState {
    logical_run: LogicalRun,
    /// The next block is the body of a control structure.
    expects_body: bool,
    /// A `for` was scanned. It is a loop only if an `in` follows.
    expects_in: bool,
}

impl Visitor<'_, '_> {
    pub(super) fn scan_tokens(&mut self, token_range: Range<usize>) {
        let mut state = StatementState::default();
        let mut index = token_range.start;
        while index < token_range.end {
            let last = match self.try_scan_item(index) {
                Some(opener) => opener,
                None => self.scan_token(index, &mut state),
            };
            index = self.tokens.counterpart(last) + 1;
        }
    }

    /// If an item or an attribute begins at `index`, visits it and returns its last group's opener.
    fn try_scan_item(&mut self, index: usize) -> Option<usize> {
        let tokens = self.tokens;
        match tokens.kind(index) {
            POUND => tokens.match_attribute(index),
            FN_KW => {
                let function = Function::from_keyword(tokens, index)?;
                self.visit_function(&function, |visitor| visitor.visit_group(function.body_opener));
                Some(function.body_opener)
            }
            IMPL_KW | TRAIT_KW | MOD_KW => {
                let body_opener = find_body(tokens, index)?;
                self.visit_scope(index, |visitor| visitor.visit_group(body_opener));
                Some(body_opener)
            }
            IDENT if tokens.text(index) == "macro_rules" => {
                // The longest header is `macro_rules! $name {`.
                let mut header = tokens.iter_siblings(index).take(5);
                let rules_opener = header.find(|&index| tokens.counterpart(index) > index)?;
                self.visit_macro_definition(rules_opener);
                Some(rules_opener)
            }
            _ => None,
        }
    }

    /// Counts the token or the group at `index`. Returns `index`, or the index of the second token
    /// of a `&&` or `||`.
    fn scan_token(&mut self, index: usize, state: &mut StatementState) -> usize {
        let tokens = self.tokens;
        if let Some(operator) = self.match_logical_operator(index) {
            if follows_operand(tokens, index) {
                self.count_logical_operator(operator, index, &mut state.logical_run);
            }
            return index + 1;
        }
        match tokens.kind(index) {
            L_PAREN | L_BRACK | L_CURLY => self.scan_group(index, state),
            QUESTION if follows_operand(tokens, index) && !follows_repetition(tokens, index) => {
                self.count_event(Event::Shortcut, index);
                self.record_return(index);
            }
            EQ if tokens.is_joint_pair(index, EQ, R_ANGLE) => {
                if !follows_wildcard_pattern(tokens, index) {
                    self.count_event(Event::Arm, index);
                }
                *state = StatementState::default();
            }
            COMMA | SEMICOLON => *state = StatementState::default(),
            _ => self.scan_keyword(index, state),
        }
        index
    }

    /// Counts the token at `index` if it is the keyword of a jump or a control structure.
    fn scan_keyword(&mut self, index: usize, state: &mut StatementState) {
        match self.tokens.kind(index) {
            FOR_KW => state.expects_in = true,
            BREAK_KW | CONTINUE_KW => self.record_loop_jump(index),
            RETURN_KW => self.record_return(index),
            _ => {
                if let Some(event) = match_control_structure(self.tokens, index, state) {
                    self.count_event(event, index);
                    *state = StatementState { expects_body: true, ..StatementState::default() };
                }
            }
        }
    }

    fn scan_group(&mut self, opener: usize, state: &mut StatementState) {
        let tokens = self.tokens;
        let is_pattern = tokens.kind(tokens.counterpart(opener) + 1) == EQ;
        if tokens.opens_macro_arguments(opener) {
            self.visit_macro_arguments(opener);
        } else if tokens.kind(opener) != L_CURLY || is_pattern {
            self.scan_tokens(tokens.get_group_contents(opener));
        } else if std::mem::take(state).expects_body {
            self.with_nesting(|visitor| visitor.visit_group(opener));
        } else {
            self.visit_group(opener);
        }
    }
}

fn match_control_structure(tokens: &Tokens, index: usize, state: &StatementState) -> Option<Event> {
    Some(match (tokens.kind_before(index), tokens.kind(index), tokens.kind(index + 1)) {
        (ELSE_KW, IF_KW, _) => Event::ElseIf,
        (_, IF_KW, _) => Event::If,
        (R_CURLY, ELSE_KW, L_CURLY) => Event::Else,
        // This is a `let`-`else`, in which Rust allows no `}` directly before the `else`.
        (_, ELSE_KW, L_CURLY) => Event::ElseIf,
        (_, WHILE_KW, _) => Event::Loop,
        (_, IN_KW, _) if state.expects_in => Event::Loop,
        (_, LOOP_KW, _) => Event::EndlessLoop,
        (_, MATCH_KW, _) => Event::Match,
        _ => return None,
    })
}

/// Whether the token before `index` can end an operand. If not, `||` opens a closure, `&&` is a
/// double reference, and `?` is a macro's sigil or part of a bound.
fn follows_operand(tokens: &Tokens, index: usize) -> bool {
    let previous = tokens.kind_before(index);
    previous.is_literal()
        || matches!(previous, IDENT | SELF_KW | TRUE_KW | FALSE_KW | AWAIT_KW | QUESTION)
        || matches!(previous, R_PAREN | R_BRACK | R_CURLY)
}

/// Whether a macro repetition `$(...)` precedes `index`, so that a `?` there is its operator.
fn follows_repetition(tokens: &Tokens, index: usize) -> bool {
    tokens.kind_before(index) == R_PAREN
        && tokens.kind_before(tokens.counterpart(index - 1)) == DOLLAR
}

/// Whether the whole pattern before the `=>` at `arrow_index` is `_`.
fn follows_wildcard_pattern(tokens: &Tokens, arrow_index: usize) -> bool {
    tokens.kind_before(arrow_index) == UNDERSCORE
        && !matches!(tokens.kind_before(arrow_index - 1), PIPE | AT)
}
