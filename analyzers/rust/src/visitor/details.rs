//! Records what only the optional interfaces need: statements, jumps, jump targets and mutation
//! sites.

use crapgate_sdk::count::{JumpKind, JumpTarget, StatementList};
use crapgate_sdk::source::Span;
use ra_ap_parser::SyntaxKind::*;

use super::Visitor;
use crate::tree::Tree;

impl Visitor<'_, '_> {
    pub(super) fn record_details(&mut self, tree: &Tree, node: usize) {
        let first = tree.first_token(node);
        match tree.kind(node) {
            STMT_LIST => self.record_statements(tree, node),
            MATCH_ARM => self.record_arm_body(tree, tree.find_last_child(node)),
            RETURN_EXPR | BECOME_EXPR => self.record_return(first),
            YIELD_EXPR => self.counter.jump(JumpKind::Yield, self.tokens.span(first).start, None),
            WHILE_EXPR | FOR_EXPR | LOOP_EXPR | BLOCK_EXPR | CLOSURE_EXPR => {
                self.record_jump_target(tree, node);
            }
            BIN_EXPR => self.record_binary_operator(tree.get_operator_token(node)),
            LITERAL if matches!(self.tokens.kind(first), TRUE_KW | FALSE_KW) => {
                self.counter.truth(self.tokens.span(first));
            }
            // These mutants would not compile: negating a pattern makes its `match` non-exhaustive,
            // and a const argument is part of a type.
            LITERAL_PAT | CONST_ARG => {
                self.counter.exclude_from_mutation(self.get_node_span(tree, node))
            }
            _ => {}
        }
    }

    pub(super) fn record_statements(&mut self, tree: &Tree, block: usize) {
        let mut list = StatementList::default();
        for statement in tree.iter_children(block) {
            self.counter.statement(&mut list, self.get_node_span(tree, statement));
        }
    }

    /// Records the `body` of a match arm as a list of one statement, unless it is a block.
    fn record_arm_body(&mut self, tree: &Tree, body: usize) {
        if tree.kind(body) != BLOCK_EXPR {
            self.counter.statement(&mut StatementList::default(), self.get_node_span(tree, body));
        }
    }

    /// Returns the span of `node` with its outer attributes, which are not in the tree.
    fn get_node_span(&self, tree: &Tree, node: usize) -> Span {
        let first = tree.first_token(node);
        let first_attribute = self.tokens.iter_preceding_attributes(first).last();
        let first = first_attribute.map_or(first, |opener| opener - 1);
        self.tokens.join_spans(first, tree.last_token(node))
    }

    fn record_jump_target(&mut self, tree: &Tree, node: usize) {
        let first = tree.first_token(node);
        let first_kind = self.tokens.kind(first);
        let span = self.get_node_span(tree, node);
        if first_kind == LIFETIME_IDENT {
            self.counter.target(JumpTarget::Label(self.tokens.text(first)), span);
        }
        match tree.kind(node) {
            BLOCK_EXPR if !matches!(first_kind, ASYNC_KW | TRY_KW | GEN_KW) => {}
            BLOCK_EXPR | CLOSURE_EXPR => self.counter.target(JumpTarget::Lambda, span),
            _ => self.counter.target(JumpTarget::Loop, span),
        }
    }

    /// Records the operator that begins at the token index `first`, and has one or two tokens.
    fn record_binary_operator(&mut self, first: usize) {
        let kind = self.tokens.kind(first);
        let has_two_tokens = self.tokens.is_joint_pair(first, kind, EQ)
            || self.tokens.is_joint_pair(first, kind, kind);
        self.counter.operator(self.tokens.join_spans(first, first + usize::from(has_two_tokens)));
    }
}
