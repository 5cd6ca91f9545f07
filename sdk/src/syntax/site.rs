//! Queries on a syntax node, for the callbacks in a grammar's tables.

use tree_sitter::Node;

use crate::count::{SelfCall, Signature};
use crate::source::{Span, Traits};

/// A syntax node with its ancestors and the source text.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// The tree-sitter node.
    pub node: Node<'a>,
    /// The innermost function that contains the node.
    pub function: Option<Node<'a>>,
    pub(super) ancestors: &'a [Node<'a>],
    pub(super) source: &'a str,
}

/// The function that a call invokes.
pub struct Callee<'a> {
    /// Its name, without the receiver or type arguments.
    pub name: &'a str,
    /// Whether it is called on the caller's own `this`, `self` or receiver.
    pub through_receiver: bool,
    /// The argument list, in a language with overloads. Its length distinguishes recursion from a
    /// call to an overload.
    pub arguments: Option<Node<'a>>,
}

impl<'a> Callee<'a> {
    /// Creates a callee whose arguments are not compared with the caller's parameters.
    pub fn new(name: &'a str, through_receiver: bool) -> Self {
        Self { name, through_receiver, arguments: None }
    }
}

impl<'a> Site<'a> {
    /// Returns the source text of this node.
    pub fn text(self) -> &'a str {
        self.text_of(self.node)
    }

    /// Returns the source text of `node`, which must be in the same tree.
    pub fn text_of(self, node: Node) -> &'a str {
        span(node).of(self.source)
    }

    /// Returns all source text before this node.
    pub fn text_before(self) -> &'a str {
        &self.source[..self.node.start_byte()]
    }

    /// Returns the child in the field `name`.
    pub fn field(self, name: &str) -> Option<Node<'a>> {
        self.node.child_by_field_name(name)
    }

    /// Returns the first child of `kind`.
    pub fn child(self, kind: &str) -> Option<Node<'a>> {
        self.node.children(&mut self.node.walk()).find(|child| child.kind() == kind)
    }

    /// Returns true if the node has a child of `kind`.
    pub fn has(self, kind: &str) -> bool {
        self.child(kind).is_some()
    }

    /// Returns the source text of the first child of `kind`.
    pub fn child_text(self, kind: &str) -> Option<&'a str> {
        self.child(kind).map(|child| self.text_of(child))
    }

    /// Returns true if one of `keywords` is a keyword or a modifier of this node.
    pub fn has_modifier(self, keywords: &[&str]) -> bool {
        self.collect_modifiers()
            .iter()
            .any(|node| !node.is_named() && keywords.contains(&node.kind()))
    }

    /// Returns true if the node has an annotation or an attribute.
    pub fn is_annotated(self) -> bool {
        let kinds = ["annotation", "marker_annotation", "attribute", "attribute_list"];
        self.collect_modifiers().iter().any(|node| kinds.contains(&node.kind()))
    }

    /// Returns the children, with each modifier node recursively replaced by its children.
    fn collect_modifiers(self) -> Vec<Node<'a>> {
        let mut nodes = Vec::new();
        let mut pending = vec![self.node];
        while let Some(container) = pending.pop() {
            for child in container.children(&mut container.walk()) {
                if child.kind().contains("modifier") {
                    pending.push(child);
                } else {
                    nodes.push(child);
                }
            }
        }
        nodes
    }

    /// Returns the parent's parent. For a member, that is the declaration whose body contains it.
    pub fn grandparent(self) -> Option<Self> {
        self.parent()?.parent()
    }

    /// Returns the offset to report for this node's decision: that of its first child if that is an
    /// anonymous token, else of the first child in `keywords`, else of the node.
    pub(super) fn find_keyword_offset(self, keywords: &[&str]) -> u32 {
        let mut cursor = self.node.walk();
        let mut children = self.node.children(&mut cursor).enumerate();
        let keyword = children.find(|&(index, child)| {
            !child.is_named() && (index == 0 || keywords.contains(&self.text_of(child)))
        });
        let node = keyword.map_or(self.node, |(_, keyword)| keyword);
        span(node).end - self.text_of(node).trim_ascii_start().len() as u32
    }

    /// Returns the parent in constant time. [`Node::parent`] searches from the root.
    pub fn parent(self) -> Option<Self> {
        let (&node, ancestors) = self.ancestors.split_last()?;
        Some(Self { node, ancestors, ..self })
    }

    /// Returns the parent's kind, or `""` for the root.
    pub fn parent_kind(self) -> &'a str {
        self.ancestors.last().map_or("", |parent| parent.kind())
    }

    /// Builds the signature of this function node. `first` gives the function's name and the start
    /// of its header. Override fields of the result where the language differs.
    pub fn signature(self, first: Node, parameters: Option<Node>, body: Node) -> Signature<'a> {
        let start = span(first).start;
        let body = Span::new(span(body).start, span(self.node).end);
        let header = Span::new(start, body.start).of(self.source).trim_ascii_end();
        Signature {
            name: Some(self.text_of(first)),
            owner: None,
            self_call: SelfCall::Either,
            declaration: span(self.node),
            header: Span::new(start, start + header.len() as u32),
            body,
            parameters: parameters.map_or(Span::new(start, start), span),
            parameter_count: parameters.map_or(0, count_list_items),
            traits: Traits::empty(),
        }
    }

    /// Builds the signature of a node that has the fields `name`, `body` and optionally
    /// `parameters`.
    pub fn build_named_signature(self) -> Option<Signature<'a>> {
        Some(self.signature(self.field("name")?, self.field("parameters"), self.field("body")?))
    }

    /// Parses the text from the start of this call to the end of `name` as a callee. Removes type
    /// arguments, and a prefix that is in `receivers`, such as `this.`.
    pub fn parse_callee(self, name: Node, receivers: &[&str]) -> Option<Callee<'a>> {
        // Each call in a method chain contains all earlier ones, and none is a plain name. The
        // limit prevents quadratic time.
        const MAX_CALLEE_LENGTH: usize = 256;
        let mut callee = Span::new(span(self.node).start, span(name).end).of(self.source);
        if callee.len() > MAX_CALLEE_LENGTH {
            return None;
        }
        if callee.ends_with(['>', ']']) {
            callee = callee.split(['<', '[']).next()?;
        }
        let method = receivers.iter().find_map(|receiver| callee.strip_prefix(receiver));
        Some(Callee::new(method.unwrap_or(callee), method.is_some()))
    }

    /// Like [`Self::parse_callee`], for a language with overloads. `arguments` is the argument
    /// list.
    pub fn parse_overloaded_callee(
        self,
        name: Node,
        arguments: Node<'a>,
        receivers: &[&str],
    ) -> Option<Callee<'a>> {
        Some(Callee { arguments: Some(arguments), ..self.parse_callee(name, receivers)? })
    }
}

/// Returns the byte range of `node`.
pub fn span(node: Node) -> Span {
    node.byte_range().into()
}

/// Returns the named children of `node`, without comments.
pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// Returns the number of comma-separated items in `list`.
pub(super) fn count_list_items(list: Node) -> usize {
    let mut count = 0;
    let mut in_item = false;
    for child in list.children(&mut list.walk()) {
        if child.kind() == "," {
            in_item = false;
        } else if child.is_named() && !child.is_extra() && !in_item {
            count += 1;
            in_item = true;
        }
    }
    count
}
