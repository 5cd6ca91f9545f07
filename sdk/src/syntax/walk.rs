//! Walks a syntax tree once and applies a grammar's rules. The walk is iterative, so only memory
//! limits the nesting depth.

mod children;

use tree_sitter::{Node, Tree, TreeCursor};

use super::details::{DetailRecorder, ParentContext};
use super::site::count_list_items;
use super::{Callee, Grammar, Rule, Site, errors, span};
use crate::count::{Counter, Event, Level, LogicalRun, Reading, TokenClass, Wanted};
use crate::source::{ProblemKind, Span};

/// The state of an ancestor of the current node.
struct Frame {
    rule: Rule,
    /// The nesting level that is open for the current child.
    level: Option<Level>,
    /// Whether the node is an `if`, an `else` or a loop.
    has_branches: bool,
    /// The offset of the previous child, if that was an `else` token.
    else_offset: Option<u32>,
    /// The index of the frame whose `run` this node's logical operators belong to.
    run_frame_index: usize,
    run: LogicalRun,
}

impl Frame {
    #[inline]
    fn new(rule: Rule, ancestor_frames: &[Self]) -> Self {
        let continues_run = |rule| matches!(rule, Rule::Binary | Rule::Group);
        let run_frame_index = match ancestor_frames.last() {
            Some(parent) if continues_run(rule) && continues_run(parent.rule) => {
                parent.run_frame_index
            }
            _ => ancestor_frames.len(),
        };
        let has_branches = matches!(
            rule,
            Rule::Else | Rule::Block(Event::If | Event::ElseIf | Event::Else | Event::Loop, _)
        );
        Self {
            rule,
            level: None,
            has_branches,
            else_offset: None,
            run_frame_index,
            run: LogicalRun::default(),
        }
    }
}

struct Walker<'a> {
    grammar: &'a Grammar,
    /// The rule of each node kind, indexed by kind id.
    rules: Vec<Rule>,
    text: &'a str,
    counter: Counter<'a>,
    /// The open nodes, outermost first. `frames` has one entry for each.
    ancestors: Vec<Node<'a>>,
    frames: Vec<Frame>,
    /// The open function nodes, outermost first.
    functions: Vec<Node<'a>>,
    last_token_end: u32,
    /// Set by [`Rule::CoverageIgnoreNext`] until the next node that is not a comment.
    ignores_next_for_coverage: bool,
    has_errors: bool,
    /// `None` unless an optional interface is requested.
    details: Option<DetailRecorder>,
}

pub(super) fn walk_tree(grammar: &Grammar, tree: &Tree, text: &str, wanted: Wanted) -> Reading {
    let language = tree.language();
    let mut rules = vec![Rule::Plain; language.node_kind_count()];
    for (table, named) in [(grammar.rules, true), (grammar.tokens, false)] {
        for &(kind, rule) in table {
            let id = language.id_for_node_kind(kind, named);
            assert!(id != 0, "the grammar has no node kind `{kind}`");
            rules[usize::from(id)] = rule;
        }
    }
    let mut walker = Walker {
        grammar,
        rules,
        text,
        counter: Counter::new(text, wanted),
        ancestors: Vec::new(),
        frames: Vec::new(),
        functions: Vec::new(),
        last_token_end: 0,
        ignores_next_for_coverage: false,
        has_errors: tree.root_node().has_error(),
        details: (wanted != Wanted::Analysis).then(|| DetailRecorder::new(grammar, &language)),
    };
    if walker.has_errors {
        // Some syntax errors have no node in the tree.
        walker.counter.record_problem(ProblemKind::Recovered, Span::new(0, 0), "syntax error");
    }
    let mut cursor = tree.walk();
    loop {
        if walker.enter(&cursor) && cursor.goto_first_child() {
            continue;
        }
        walker.leave();
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return walker.counter.finish();
            }
            walker.leave();
        }
    }
}

/// Builds a [`Site`]. Unlike a method, it borrows only the fields that it needs, so `counter` can
/// still be borrowed mutably.
macro_rules! site {
    ($walker:ident, $node:expr) => {
        Site {
            node: $node,
            function: $walker.functions.last().copied(),
            ancestors: &$walker.ancestors,
            source: $walker.text,
        }
    };
}

impl<'a> Walker<'a> {
    /// Returns whether the node's children should be walked.
    fn enter(&mut self, cursor: &TreeCursor<'a>) -> bool {
        let node = cursor.node();
        let mut rule = self.resolve_rule(node);
        if self.has_errors {
            errors::report_syntax_error(
                site!(self, node),
                self.grammar.keywords,
                &mut self.counter,
            );
        }
        let is_comment = matches!(rule, Rule::Comment | Rule::CoverageIgnoreNext);
        if !is_comment {
            if std::mem::take(&mut self.ignores_next_for_coverage) {
                self.counter.ignore_for_coverage(span(node));
            }
            rule = self.apply_parent_rule(cursor, node, rule);
        }
        let frame = self.apply_rule(rule, node);
        self.enter_details(frame.rule, node);
        let is_token = !is_comment && (matches!(rule, Rule::Literal) || node.child_count() == 0);
        if is_token {
            self.record_token(node);
        }
        self.frames.push(frame);
        self.ancestors.push(node);
        !is_comment && !is_token
    }

    #[inline]
    fn resolve_rule(&self, node: Node<'a>) -> Rule {
        let mut rule = self.rules.get(usize::from(node.kind_id())).copied().unwrap_or(Rule::Plain);
        while let Rule::Choose(choose) = rule {
            rule = choose(site!(self, node));
        }
        rule
    }

    #[inline]
    fn enter_details(&mut self, rule: Rule, node: Node<'a>) {
        let Some(details) = &mut self.details else { return };
        let parent = self.frames.last();
        let context = ParentContext {
            rule: parent.map_or(Rule::Plain, |parent| parent.rule),
            is_branch: parent.is_some_and(|parent| parent.has_branches && parent.level.is_some()),
        };
        details.enter(site!(self, node), rule, context, &mut self.counter);
    }

    fn apply_rule(&mut self, rule: Rule, node: Node<'a>) -> Frame {
        let mut frame = Frame::new(rule, &self.frames);
        match rule {
            Rule::Function(_) | Rule::Scope(_) => frame.rule = self.enter_definition(rule, node),
            Rule::Arm(_) => {
                self.count_event(rule, node);
                self.counter.enter(Level::Body);
                frame.level = Some(Level::Body);
            }
            Rule::Call(parse_callee) => self.record_call(parse_callee, node),
            Rule::Template => self.last_token_end = self.last_token_end.max(span(node).start),
            Rule::Comment => self.counter.record_comment(span(node)),
            Rule::CoverageIgnore => {
                if let Some(declaration) = site!(self, node).grandparent() {
                    self.counter.ignore_for_coverage(span(declaration.node));
                }
            }
            Rule::CoverageIgnoreNext => self.ignores_next_for_coverage = true,
            _ => self.count_event(rule, node),
        }
        frame
    }

    /// Opens a function or a scope. Returns `rule`, or [`Rule::Plain`] if `node` has no signature
    /// or name.
    fn enter_definition(&mut self, rule: Rule, node: Node<'a>) -> Rule {
        let site = site!(self, node);
        match rule {
            Rule::Function(signature) if let Some(signature) = signature(site) => {
                let name = signature.name.unwrap_or_default();
                self.counter.enter_function(signature);
                self.counter.reach(|| (self.grammar.reach)(site, name));
                self.functions.push(node);
            }
            Rule::Scope(field) if let Some(name) = site.field(field) => {
                self.counter.enter_scope(site.text_of(name));
            }
            _ => return Rule::Plain,
        }
        rule
    }

    /// Counts the event of `rule`, if it has one.
    #[inline]
    fn count_event(&mut self, rule: Rule, node: Node<'a>) {
        let site = site!(self, node);
        let event = match rule {
            Rule::Block(event, _) | Rule::Count(event) | Rule::Arm(Some(event)) => event,
            Rule::CountWith(event, kind) if site.has(kind) => event,
            Rule::Conditional => Event::If,
            _ => return,
        };
        let is_outlined = self.counter.is_requested(Wanted::Outline);
        let offset = if is_outlined { site.find_keyword_offset(self.grammar.keywords) } else { 0 };
        self.counter.count(event, offset);
    }

    fn record_call(&mut self, parse_callee: fn(Site) -> Option<Callee>, node: Node<'a>) {
        if let Some(Callee { name, through_receiver, arguments }) = parse_callee(site!(self, node))
        {
            self.counter.record_overloaded_call(name, through_receiver, span(node).start, || {
                arguments.map(count_list_items)
            });
        }
    }

    /// Opens or closes a level in the innermost frame.
    fn set_level(&mut self, level: Option<Level>) {
        let frame = self.frames.last_mut().expect("a node is open");
        match (std::mem::replace(&mut frame.level, level), level) {
            (None, Some(opened)) => self.counter.enter(opened),
            (Some(closed), None) => self.counter.leave(closed),
            _ => {}
        }
    }

    /// Records `node` as a token, trimmed of whitespace, since some grammars include line breaks in
    /// tokens.
    fn record_token(&mut self, node: Node<'a>) {
        let span = span(node);
        let text = span.of(self.text).trim_ascii_start();
        let start = span.end - text.len() as u32;
        let end = start + text.trim_ascii_end().len() as u32;
        if start < end {
            self.counter.record_classified_token(Span::new(start, end), || match &self.details {
                Some(details) => details.classify_token(site!(self, node)),
                None => TokenClass::Syntax,
            });
            self.last_token_end = end;
        }
    }

    /// Records the text between the last token and `end` as a literal token. All text in a template
    /// is significant, even if it is whitespace or has no node.
    fn record_template_text(&mut self, end: u32) {
        if self.last_token_end < end {
            self.counter.record_classified_token(Span::new(self.last_token_end, end), || {
                TokenClass::Literal
            });
            self.last_token_end = end;
        }
    }

    fn leave(&mut self) {
        self.set_level(None);
        let node = self.ancestors.pop().expect("each node is left once");
        match self.frames.pop().expect("each node has a frame").rule {
            Rule::Function(_) => {
                self.counter.leave_function_at_last_token();
                self.functions.pop();
            }
            Rule::Scope(_) => self.counter.leave_scope(),
            Rule::Template => self.record_template_text(span(node).end),
            Rule::Indented => {
                self.counter.token(Span::new(self.last_token_end, self.last_token_end))
            }
            _ => {}
        }
        if let Some(details) = &mut self.details {
            details.leave(&mut self.counter);
        }
    }
}
