//! Applies the rule of a parent node to each of its children.

use tree_sitter::{Node, TreeCursor};

use super::{Frame, Walker};
use crate::count::{Event, Level};
use crate::syntax::{Body, Rule, span};

impl Walker<'_> {
    /// Applies the parent's rule to `child`. Returns the child's `rule`, changed to `else if` for
    /// an `if` that follows `else`.
    #[inline]
    pub(super) fn apply_parent_rule(
        &mut self,
        cursor: &TreeCursor,
        child: Node,
        rule: Rule,
    ) -> Rule {
        let Some(parent) = self.frames.last() else { return rule };
        match parent.rule {
            Rule::Block(_, body) => return self.visit_block_child(cursor, Some(body), rule),
            Rule::Else => return self.visit_block_child(cursor, None, rule),
            Rule::Conditional if span(child).of(self.text) == "?" => {
                self.set_level(Some(Level::Arms));
            }
            Rule::Binary => self.visit_binary_child(child, parent.run_frame_index),
            Rule::Template => self.record_template_text(span(child).start),
            _ => {}
        }
        rule
    }

    /// Counts `child` if it is a logical operator.
    fn visit_binary_child(&mut self, child: Node, run_frame_index: usize) {
        let token = span(child).of(self.text);
        let entry = self.grammar.logical.iter().find(|(text, _)| text.eq_ignore_ascii_case(token));
        // A variable may be called `or`. It is a named node, whereas the operator is anonymous.
        if let Some(&(_, operator)) = entry
            && !(child.is_named() && token.starts_with(char::is_alphabetic))
        {
            self.counter.count_logical(
                operator,
                span(child),
                &mut self.frames[run_frame_index].run,
            );
        }
    }

    /// Opens or closes the body's nesting level for the child at `cursor`, and counts a preceding
    /// `else`. Returns the child's rule.
    fn visit_block_child(&mut self, cursor: &TreeCursor, body: Option<Body>, rule: Rule) -> Rule {
        let parent = self.frames.last_mut().expect("the block is open");
        let Some(else_offset) = parent.else_offset.take() else {
            let in_body = parent.is_child_in_body(cursor, body, rule, self.text);
            self.set_level(in_body.then_some(Level::Body));
            return rule;
        };
        if let Rule::Block(Event::If, body) = rule {
            return Rule::Block(Event::ElseIf, body);
        }
        // The remaining children are the `else` branch.
        parent.rule = Rule::Plain;
        self.counter.count(Event::Else, else_offset);
        self.set_level(Some(Level::Body));
        rule
    }
}

impl Frame {
    /// Returns true if the child at `cursor` is in this block's `body`. Sets `else_offset` if the
    /// child is an `else` token.
    fn is_child_in_body(
        &mut self,
        cursor: &TreeCursor,
        body: Option<Body>,
        rule: Rule,
        text: &str,
    ) -> bool {
        let child = span(cursor.node());
        let token = child.of(text);
        match (body, rule) {
            (Some(Body::After(first) | Body::Between(first, _)), _) if token == first => true,
            (Some(Body::Whole), _) => true,
            (_, Rule::Else | Rule::Block(Event::Else | Event::ElseIf, _)) => false,
            _ if token == "else" => {
                self.else_offset = Some(child.start);
                false
            }
            (Some(Body::Between(_, last)), _) if token == last => false,
            (Some(Body::Field(field)), _) => cursor.field_name() == Some(field),
            _ => self.level.is_some(),
        }
    }
}
