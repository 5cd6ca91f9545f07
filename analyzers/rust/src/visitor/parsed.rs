//! Visits the syntax tree of code that parsed without an error.

use crapgate_sdk::count::{Event, LogicalOperator, LogicalRun};
use ra_ap_parser::SyntaxKind::{self, *};

use super::Visitor;
use crate::items::Function;
use crate::tree::Tree;

impl Visitor<'_, '_> {
    /// Visits `root` and its descendants in a loop. Only nodes that affect how their children count
    /// recurse, so a long chain of method calls does not grow the stack.
    pub(super) fn visit_subtree(&mut self, tree: &Tree, root: usize) {
        let end = tree.subtree_end(root);
        let mut node = root;
        while node < end {
            node = self.visit_node(tree, node);
        }
    }

    /// Counts `node`, and returns the next node to visit. That is the node after its subtree if the
    /// descendants were visited too, or must be skipped.
    #[inline]
    fn visit_node(&mut self, tree: &Tree, node: usize) -> usize {
        if self.counter.needs_details() {
            self.record_details(tree, node);
        }
        match tree.kind(node) {
            PATH | ARRAY_TYPE | MACRO_TYPE | GENERIC_ARG_LIST | USE => {}
            FN => self.visit_function_node(tree, node),
            IMPL => self.visit_scope_node(tree, node, IMPL_KW),
            TRAIT => self.visit_scope_node(tree, node, TRAIT_KW),
            MODULE => self.visit_scope_node(tree, node, MOD_KW),
            MACRO_CALL => self.visit_macro_arguments(find_macro_opener(tree, node)),
            MACRO_RULES | MACRO_DEF => self.visit_macro_definition(find_macro_opener(tree, node)),
            IF_EXPR => self.visit_if_chain(tree, node),
            WHILE_EXPR | FOR_EXPR => self.visit_control_structure(tree, node, Event::Loop),
            LOOP_EXPR => self.visit_control_structure(tree, node, Event::EndlessLoop),
            MATCH_EXPR => self.visit_control_structure(tree, node, Event::Match),
            LET_ELSE => self.visit_control_structure(tree, node, Event::ElseIf),
            BIN_EXPR if self.get_logical_operator(tree, node).is_some() => {
                self.visit_logical_chain(tree, node, &mut LogicalRun::default());
            }
            _ => {
                self.count_flat_node(tree, node);
                return node + 1;
            }
        }
        tree.subtree_end(node)
    }

    /// Counts a node that does not affect how its children count.
    #[inline]
    fn count_flat_node(&mut self, tree: &Tree, node: usize) {
        match tree.kind(node) {
            TRY_EXPR => {
                self.count_event(Event::Shortcut, tree.last_token(node));
                self.record_return(tree.last_token(node));
            }
            MATCH_ARM if !is_default_arm(tree, node) => {
                self.count_event(Event::Arm, tree.first_token(node));
            }
            MATCH_GUARD => self.count_event(Event::If, tree.first_token(node)),
            BREAK_EXPR | CONTINUE_EXPR => self.record_loop_jump(tree.first_token(node)),
            _ => {}
        }
    }

    /// Returns the index of the first token of `kind` in `node`, or of the node's first token.
    fn find_keyword(&self, tree: &Tree, node: usize, kind: SyntaxKind) -> usize {
        let first = tree.first_token(node);
        let mut siblings = self.tokens.iter_siblings(first);
        siblings.find(|&index| self.tokens.kind(index) == kind).unwrap_or(first)
    }

    fn visit_function_node(&mut self, tree: &Tree, node: usize) {
        let body = tree.find_last_child(node);
        if tree.kind(body) == BLOCK_EXPR
            && let Some(parameters) =
                tree.iter_children(node).find(|&child| tree.kind(child) == PARAM_LIST)
        {
            let function = Function {
                keyword: self.find_keyword(tree, node, FN_KW),
                parameters_opener: tree.first_token(parameters),
                body_opener: tree.first_token(body),
            };
            self.visit_function(&function, |visitor| visitor.visit_subtree(tree, body));
        }
    }

    fn visit_scope_node(&mut self, tree: &Tree, node: usize, keyword_kind: SyntaxKind) {
        self.visit_scope(self.find_keyword(tree, node, keyword_kind), |visitor| {
            for child in tree.iter_children(node) {
                visitor.visit_subtree(tree, child);
            }
        });
    }

    /// Counts `event` for a node whose last child is a body, one nesting level deeper.
    fn visit_control_structure(&mut self, tree: &Tree, node: usize, event: Event) {
        let first = tree.first_token(node);
        // A label and its colon may precede the keyword.
        let keyword = if self.tokens.kind(first) == LIFETIME_IDENT { first + 2 } else { first };
        self.count_event(event, keyword);
        for child in tree.iter_children(node) {
            if tree.subtree_end(child) == tree.subtree_end(node) {
                self.with_nesting(|visitor| visitor.visit_subtree(tree, child));
            } else {
                self.visit_subtree(tree, child);
            }
        }
    }

    fn visit_if_chain(&mut self, tree: &Tree, mut node: usize) {
        self.count_event(Event::If, tree.first_token(node));
        loop {
            let mut children = tree.iter_children(node);
            if let Some(condition) = children.next() {
                self.visit_subtree(tree, condition);
            }
            if let Some(then_branch) = children.next() {
                self.with_nesting(|visitor| visitor.visit_subtree(tree, then_branch));
            }
            let Some(else_branch) = children.next() else { return };
            if tree.kind(else_branch) != IF_EXPR {
                self.count_event(Event::Else, tree.first_token(else_branch) - 1);
                self.with_nesting(|visitor| visitor.visit_subtree(tree, else_branch));
                return;
            }
            self.count_event(Event::ElseIf, tree.first_token(else_branch));
            node = else_branch;
        }
    }

    /// Returns the operator of the `BIN_EXPR` at `node`, if it is `&&` or `||`.
    fn get_logical_operator(&self, tree: &Tree, node: usize) -> Option<LogicalOperator> {
        self.match_logical_operator(tree.get_operator_token(node))
    }

    /// Adds the `&&` and `||` operators of `node` to `run` in source order, through parentheses.
    fn visit_logical_chain(&mut self, tree: &Tree, node: usize, run: &mut LogicalRun) {
        match tree.kind(node) {
            PAREN_EXPR => self.visit_logical_chain(tree, node + 1, run),
            BIN_EXPR if let Some(operator) = self.get_logical_operator(tree, node) => {
                let left = node + 1;
                self.visit_logical_chain(tree, left, run);
                self.count_logical_operator(operator, tree.get_operator_token(node), run);
                self.visit_logical_chain(tree, tree.subtree_end(left), run);
            }
            _ => self.visit_subtree(tree, node),
        }
    }
}

/// Returns the token index of the opening bracket of a macro's arguments or rules.
fn find_macro_opener(tree: &Tree, node: usize) -> usize {
    tree.first_token(tree.find_last_child(node))
}

/// Whether the pattern of `arm` is `_`, without a guard.
fn is_default_arm(tree: &Tree, arm: usize) -> bool {
    let pattern = arm + 1;
    tree.kind(pattern) == WILDCARD_PAT && tree.kind(tree.subtree_end(pattern)) != MATCH_GUARD
}
