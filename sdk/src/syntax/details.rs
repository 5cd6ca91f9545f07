//! Applies the [`Role`] table during a walk, to record the data for the optional interfaces.

use tree_sitter::{Language, Node};

use super::{Grammar, Role, Rule, Site, classes, span};
use crate::count::{Counter, Event, JumpKind, JumpTarget, StatementList, TokenClass};
use crate::source::Span;

/// The state of a node's parent in the main walk.
#[derive(Clone, Copy)]
pub(super) struct ParentContext {
    pub rule: Rule,
    /// Whether the node is in the body of its parent, and that is an `if`, an `else` or a loop.
    pub is_branch: bool,
}

/// The state of the current node or an ancestor.
#[derive(Default)]
struct Frame {
    /// The node's start offset, including any label, if it is a statement.
    statement_start: Option<u32>,
    is_suffix: bool,
    /// The innermost statement of the current function that is this node or contains it.
    statement: Option<Span>,
    /// Overrides the class that would be inferred for this token.
    class: Option<TokenClass>,
    /// Whether a child may be a comparison operator.
    has_comparison: bool,
    is_list: bool,
    /// The token of a [`Role::After`]. The children after it are statements.
    list_start_token: Option<&'static str>,
    is_after_list_start: bool,
    list: StatementList,
    /// The span of a [`Role::Prefix`] label that belongs to the next statement.
    pending_label: Option<Span>,
}

pub(super) struct DetailRecorder {
    /// The roles of each node kind, indexed by kind id.
    roles: Vec<Vec<Role>>,
    frames: Vec<Frame>,
}

impl DetailRecorder {
    pub fn new(grammar: &Grammar, language: &Language) -> Self {
        let mut roles = vec![Vec::new(); language.node_kind_count()];
        for &(kind, role) in grammar.roles {
            let ids = [true, false].map(|named| language.id_for_node_kind(kind, named));
            let id = ids.into_iter().find(|&id| id != 0);
            let id = id.unwrap_or_else(|| panic!("the grammar has no node kind `{kind}`"));
            roles[usize::from(id)].push(role);
        }
        Self { roles, frames: vec![Frame::default()] }
    }

    pub fn enter(&mut self, site: Site, rule: Rule, context: ParentContext, counter: &mut Counter) {
        let table_roles = self.roles.get(usize::from(site.node.kind_id())).into_iter().flatten();
        let roles: Vec<Role> = table_roles.map(|&role| resolve_role(role, site)).collect();
        let parent = self.frames.last_mut().expect("the root frame is never popped");
        let mut frame = Frame { statement: parent.statement, ..Frame::default() };
        if matches!(rule, Rule::Literal) || matches!(context.rule, Rule::Template) {
            frame.class = Some(TokenClass::Literal);
        }
        for &role in &roles {
            frame.apply_role(role, site, counter);
            record_control_flow(role, site, parent.statement, counter);
        }
        if parent.is_statement(site, &roles, context) {
            frame.begin_statement(site, parent.pending_label.take(), counter);
        }
        parent.visit_child(site, &roles, context, counter);
        match rule {
            Rule::Function(_) => frame.statement = None,
            Rule::Block(Event::Loop, _) => {
                counter.target(JumpTarget::Loop, span_before_else(site.node))
            }
            _ => frame.has_comparison |= matches!(rule, Rule::Binary),
        }
        self.frames.push(frame);
    }

    /// Returns the class of `token`, which must be the node that was entered last.
    pub fn classify_token(&self, token: Site) -> TokenClass {
        self.frames
            .last()
            .and_then(|frame| frame.class)
            .unwrap_or_else(|| classes::classify_node(token))
    }

    pub fn leave(&mut self, counter: &mut Counter) {
        let frame = self.frames.pop().expect("each node has a frame");
        let list = &mut self.frames.last_mut().expect("the root frame is never popped").list;
        let end = counter.last_token_end();
        if frame.is_suffix {
            counter.extend_last_statement(list, end);
        } else if let Some(start) = frame.statement_start {
            counter.statement(list, Span::new(start, end));
        }
    }
}

impl Frame {
    fn apply_role(&mut self, role: Role, site: Site, counter: &mut Counter) {
        match role {
            Role::List => self.is_list = true,
            Role::After(token) => self.list_start_token = Some(token),
            Role::Suffix => self.is_suffix = true,
            Role::Comparison => self.has_comparison = true,
            Role::Class(class) => self.class = Some(class),
            Role::Truth => {
                self.class = Some(TokenClass::Syntax);
                counter.truth(span(site.node));
            }
            Role::NoMutation => counter.exclude_from_mutation(span(site.node)),
            Role::Interpolated => counter.enable_dollar_interpolation(),
            _ => {}
        }
    }

    /// Returns true if `child` is a statement of this node. A block is a statement only in a
    /// statement list.
    fn is_statement(&self, child: Site, roles: &[Role], context: ParentContext) -> bool {
        let is_statement_part =
            roles.iter().any(|role| matches!(role, Role::Clause | Role::Prefix));
        let is_block = roles.iter().any(|role| matches!(role, Role::List));
        // A node directly after `(` is part of the loop's header, not of its body.
        let is_body = context.is_branch && !child.text_before().trim_ascii_end().ends_with('(');
        child.node.is_named()
            && !(is_statement_part || child.node.is_extra() || child.text() == ";")
            && (self.is_list || !is_block && (self.is_after_list_start || is_body))
    }

    fn begin_statement(&mut self, site: Site, label: Option<Span>, counter: &mut Counter) {
        let end = span(site.node).end;
        let node_start = end - site.text().trim_ascii_start().len() as u32;
        let statement = Span::new(label.map_or(node_start, |label| label.start), end);
        if let Some(label) = label {
            counter.target(JumpTarget::Label(trim_label(label.of(site.source))), statement);
        }
        self.statement_start = Some(statement.start);
        self.statement = Some(statement);
    }

    /// Updates this node's statement list and pending label for `child`, and records `child` as a
    /// mutation site if it is a comparison operator.
    fn visit_child(
        &mut self,
        child: Site,
        roles: &[Role],
        context: ParentContext,
        counter: &mut Counter,
    ) {
        if !(context.is_branch || self.is_list || self.is_after_list_start || child.node.is_extra())
        {
            self.list = StatementList::default();
        }
        self.is_after_list_start |= self.list_start_token == Some(child.text());
        if roles.iter().any(|role| matches!(role, Role::Prefix)) {
            self.pending_label = Some(span(child.node));
        }
        if self.has_comparison {
            match roles.iter().find(|role| matches!(role, Role::Mutates(_))) {
                Some(Role::Mutates(replacements)) => {
                    counter.record_mutation_site(span(child.node), replacements)
                }
                _ => counter.operator(span(child.node)),
            }
        }
    }
}

fn resolve_role(mut role: Role, site: Site) -> Role {
    while let Role::Choose(choose) = role {
        role = choose(site);
    }
    role
}

/// Records the jump or jump target that `role` describes. `statement` is the innermost statement
/// that contains the node.
fn record_control_flow(role: Role, site: Site, statement: Option<Span>, counter: &mut Counter) {
    let node_span = span(site.node);
    match (role, statement) {
        (Role::Loop, _) => counter.target(JumpTarget::Loop, node_span),
        (Role::Switch, _) => counter.target(JumpTarget::Switch, node_span),
        (Role::Lambda, _) => counter.target(JumpTarget::Lambda, node_span),
        (Role::Labelled(find_label), _) if let Some(label) = find_label(site) => {
            counter.target(JumpTarget::Label(trim_label(label)), node_span);
        }
        (Role::Jump(kind), _) => counter.jump(kind, node_span.start, None),
        (Role::JumpTo(kind, find_label), _) => {
            counter.jump(kind, node_span.start, find_label(site).map(trim_label))
        }
        (Role::Defer, Some(enclosing_statement)) => {
            counter.record_resolved_jump(JumpKind::Defer, node_span.start, enclosing_statement)
        }
        (Role::Defer, None) => counter.jump(JumpKind::Defer, node_span.start, None),
        _ => {}
    }
}

fn trim_label(label: &str) -> &str {
    label.trim_matches([':', '@', ' '])
}

/// Returns the span of `loop_node` without its `else` clause, since a `break` in that clause
/// targets the enclosing loop.
fn span_before_else(loop_node: Node) -> Span {
    let mut cursor = loop_node.walk();
    let loop_children =
        loop_node.children(&mut cursor).take_while(|child| !child.kind().starts_with("else"));
    Span::new(span(loop_node).start, span(loop_children.last().unwrap_or(loop_node)).end)
}
