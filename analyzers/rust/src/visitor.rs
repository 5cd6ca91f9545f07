//! Translates Rust code into [`Counter`] events: from the syntax tree where the code parses, and
//! otherwise from its tokens. This module has the steps that both paths share.

mod details;
mod parsed;
mod unparsed;

use std::mem::replace;

use crapgate_sdk::count::{
    Counter, Event, JumpKind, Level, LogicalOperator, LogicalRun, Reach, SelfCall, Signature,
    Wanted,
};
use crapgate_sdk::source::Traits;
use ra_ap_parser::SyntaxKind::*;

use crate::attributes::AttributeFlags;
use crate::items::{Function, compute_scope_reach, format_scope_name, strip_raw_prefix};
use crate::tokens::Tokens;
use crate::tree::{Detail, Tree};

/// The macros whose arguments are data: they are not executed at the call site.
const QUOTING_MACROS: [&str; 5] =
    ["quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify"];

/// The maximum nesting depth of groups that fail to parse. Each failure parses the groups inside it
/// again, so deeper groups are only scanned, which keeps the time linear.
const MAX_FAILED_PARSE_DEPTH: u32 = 8;

struct Visitor<'a, 'c> {
    counter: &'c mut Counter<'a>,
    tokens: &'c Tokens<'a>,
    attribute_flags: AttributeFlags,
    detail: Detail,
    /// True directly inside an `impl` or a `trait`, where a function is a method.
    in_method_scope: bool,
    /// The reach that methods inherit from that `impl` or `trait`.
    scope_reach: Reach,
    failed_parse_depth: u32,
    /// The index of the first token that has not been searched for calls.
    call_search_start: usize,
}

/// Counts a whole file. `tree` is `None` if the file has a syntax error.
pub fn visit_file<'a>(
    tokens: &Tokens<'a>,
    tree: Option<Tree>,
    detail: Detail,
    counter: &mut Counter<'a>,
) {
    let attribute_flags = AttributeFlags::from_tokens(tokens);
    if counter.is_requested(Wanted::Sites) {
        // The host drops the mutation sites in test functions, but not those in the other items of
        // a test module, such as constants.
        for (index, &is_test) in attribute_flags.is_test.iter().enumerate() {
            if is_test {
                counter.exclude_from_mutation(tokens.span(index));
            }
        }
    }
    let mut visitor = Visitor {
        counter,
        tokens,
        attribute_flags,
        detail,
        in_method_scope: false,
        scope_reach: Reach::empty(),
        failed_parse_depth: 0,
        call_search_start: 0,
    };
    match tree {
        Some(tree) => visitor.visit_subtree(&tree, 0),
        None => visitor.scan_tokens(0..tokens.len()),
    }
}

impl Visitor<'_, '_> {
    /// Returns the `&&` or `||` that begins at the token `index`.
    fn match_logical_operator(&self, index: usize) -> Option<LogicalOperator> {
        if self.tokens.is_joint_pair(index, AMP, AMP) {
            Some(LogicalOperator::And)
        } else if self.tokens.is_joint_pair(index, PIPE, PIPE) {
            Some(LogicalOperator::Or)
        } else {
            None
        }
    }

    fn count_logical_operator(
        &mut self,
        operator: LogicalOperator,
        index: usize,
        run: &mut LogicalRun,
    ) {
        self.counter.count_logical(operator, self.tokens.join_spans(index, index + 1), run);
    }

    #[inline]
    fn count_event(&mut self, event: Event, token_index: usize) {
        self.counter.count(event, self.tokens.span(token_index).start);
    }

    /// Calls `visit` with the nesting level increased by one.
    fn with_nesting(&mut self, visit: impl FnOnce(&mut Self)) {
        self.counter.enter(Level::Body);
        visit(self);
        self.counter.leave(Level::Body);
    }

    fn visit_function(&mut self, function: &Function, visit_body: impl FnOnce(&mut Self)) {
        let tokens = self.tokens;
        let body_closer = tokens.counterpart(function.body_opener);
        let is_test = self.attribute_flags.is_test[function.body_opener];
        if self.attribute_flags.is_coverage_off[function.body_opener] {
            // Only the keyword is marked, since a nested function may enable coverage again.
            self.counter.ignore_for_coverage(tokens.span(function.keyword));
        }
        self.record_calls_before(function.keyword);
        self.call_search_start = function.body_opener;
        self.counter.enter_function(Signature {
            name: Some(&function.format_name(tokens)),
            owner: None,
            self_call: if self.in_method_scope { SelfCall::OnReceiver } else { SelfCall::Bare },
            declaration: tokens.join_spans(function.find_first_token(tokens), body_closer),
            header: tokens.join_spans(function.keyword, function.body_opener - 1),
            body: tokens.get_group_span(function.body_opener),
            parameters: tokens.get_group_span(function.parameters_opener),
            parameter_count: function.count_parameters(tokens),
            traits: if is_test { Traits::TEST } else { Traits::empty() },
        });
        let inherited_reach = if self.in_method_scope { self.scope_reach } else { Reach::empty() };
        self.counter.reach(|| inherited_reach | function.compute_reach(tokens));
        let was_in_method_scope = replace(&mut self.in_method_scope, false);
        visit_body(self);
        self.in_method_scope = was_in_method_scope;
        self.record_calls_before(body_closer);
        self.counter.leave_function();
    }

    /// Visits the item whose `impl`, `trait` or `mod` is at the token index `keyword`.
    fn visit_scope(&mut self, keyword: usize, visit_body: impl FnOnce(&mut Self)) {
        let tokens = self.tokens;
        self.counter.enter_scope(&format_scope_name(tokens, keyword));
        let was_in_method_scope =
            replace(&mut self.in_method_scope, tokens.kind(keyword) != MOD_KW);
        let outer_reach = replace(&mut self.scope_reach, compute_scope_reach(tokens, keyword));
        visit_body(self);
        self.in_method_scope = was_in_method_scope;
        self.scope_reach = outer_reach;
        self.counter.leave_scope();
    }

    /// Records the calls in the tokens at `call_search_start..end`. The tree cannot supply them,
    /// since most calls are in groups whose contents the parser does not receive.
    fn record_calls_before(&mut self, end: usize) {
        let tokens = self.tokens;
        let start = replace(&mut self.call_search_start, end);
        for index in start..end {
            if tokens.kind(index) == IDENT
                && let Some(call_kind) = match_call(tokens, index)
            {
                let name = strip_raw_prefix(tokens.text(index));
                self.counter.record_call(
                    name,
                    call_kind == CallKind::OnSelf,
                    tokens.span(index).start,
                );
            }
        }
    }

    /// Records the `break` or `continue` at the token index `keyword`, and counts it if labelled.
    fn record_loop_jump(&mut self, keyword: usize) {
        let tokens = self.tokens;
        let label = (tokens.kind(keyword + 1) == LIFETIME_IDENT).then(|| tokens.text(keyword + 1));
        if label.is_some() {
            self.count_event(Event::Jump, keyword);
        }
        let kind =
            if tokens.kind(keyword) == BREAK_KW { JumpKind::Break } else { JumpKind::Continue };
        self.counter.jump(kind, tokens.span(keyword).start, label);
    }

    /// Records the `return`, `become` or `?` at `token_index`.
    fn record_return(&mut self, token_index: usize) {
        self.counter.jump(JumpKind::Return, self.tokens.span(token_index).start, None);
    }

    fn visit_macro_arguments(&mut self, opener: usize) {
        let macro_name = self.tokens.text(opener.wrapping_sub(2));
        if !QUOTING_MACROS.contains(&macro_name) {
            self.visit_group(opener);
        }
    }

    /// Visits the `macro_rules!` or `macro` whose last group is at `opener`. Each transcriber
    /// counts once, at the definition, and the matchers are skipped.
    fn visit_macro_definition(&mut self, opener: usize) {
        let tokens = self.tokens;
        // In `macro name(matcher) { ... }`, the group itself is the only transcriber.
        if tokens.kind_before(opener) == R_PAREN {
            self.visit_group(opener);
            return;
        }
        for index in tokens.iter_siblings(opener + 1) {
            if tokens.kind_before(index) == R_ANGLE && tokens.counterpart(index) > index {
                self.visit_group(index);
            }
        }
    }

    /// Visits a group that is in no tree yet: parses it, or scans its tokens if it does not parse.
    fn visit_group(&mut self, opener: usize) {
        if self.tokens.is_trivial_group(opener) && self.detail == Detail::Minimal {
            return;
        }
        if self.failed_parse_depth < MAX_FAILED_PARSE_DEPTH
            && let Some(tree) = Tree::parse_group(self.tokens, opener, self.detail)
        {
            if tree.kind(0) == MACRO_STMTS && !self.tokens.opens_macro_arguments(opener) {
                self.record_statements(&tree, 0);
            }
            self.visit_subtree(&tree, 0);
            return;
        }
        self.failed_parse_depth += 1;
        self.scan_tokens(self.tokens.get_group_contents(opener));
        self.failed_parse_depth -= 1;
    }
}

/// The forms of call that can be direct recursion.
#[derive(PartialEq)]
enum CallKind {
    /// `name(...)`
    Unqualified,
    /// `self.name(...)` or `Self::name(...)`
    OnSelf,
}

/// Returns the kind of the call whose callee is the identifier at `name_index`, if there is one.
#[inline]
fn match_call(tokens: &Tokens, name_index: usize) -> Option<CallKind> {
    // Either the arguments or a turbofish must follow.
    let is_call = tokens.kind(name_index + 1) == L_PAREN
        || tokens.is_joint_pair(name_index + 1, COLON, COLON)
            && tokens.kind(name_index + 3) == L_ANGLE;
    if !is_call {
        return None;
    }
    let look_back = |distance| tokens.kind(name_index.wrapping_sub(distance));
    match (look_back(3), look_back(2), look_back(1)) {
        (_, SELF_KW, DOT) | (SELF_TYPE_KW, COLON, COLON) => Some(CallKind::OnSelf),
        (_, _, DOT | FN_KW) | (_, COLON, COLON) => None,
        _ => Some(CallKind::Unqualified),
    }
}
