//! The counting rules that all languages share.
//!
//! An analyzer walks its syntax tree and reports functions, [`Event`]s, nesting levels and tokens
//! to a [`Counter`]. Only the counter computes metrics. The same walk serves the optional
//! interfaces: statements, jumps, reach and mutation sites are recorded only if [`Wanted`] requests
//! them.

mod outline;
mod pragmas;
mod reading;
mod rules;
mod scan;
mod signature;
mod sites;
mod tokens;
mod words;

pub use crate::lexicon::{Reach, TokenClass};
pub use crate::outline::JumpKind;
pub use outline::{JumpTarget, StatementList};
pub use reading::{Reading, Wanted};
pub use rules::{Event, Level, LogicalOperator, LogicalRun};
pub use scan::{END_OF_TEXT, MAX_RECURSION_DEPTH, Scan, TOO_DEEP_MESSAGE};
pub use signature::{SelfCall, Signature};
pub use sites::get_comparison_replacements;
pub use words::{classify_token, reach_if};

use crate::outline::DecisionKind;
use crate::source::{Analysis, Function, Metrics, Problem, ProblemKind, Span, Traits};
use pragmas::PragmaScanner;
use reading::Records;
use rules::Depth;

/// The name of a function whose [`Signature::name`] is `None`.
pub const ANONYMOUS: &str = "(anonymous)";

/// A function that has been entered and not yet left.
struct OpenFunction {
    /// Its index in `Analysis::functions`.
    index: usize,
    depth: Depth,
    self_call: SelfCall,
    /// Whether a recursive call has been counted. Only the first one counts.
    has_recursed: bool,
}

/// Computes the metrics of one source text from the constructs that an analyzer reports.
///
/// All offsets and spans are byte positions in that text. Decisions outside every function are
/// ignored.
pub struct Counter<'a> {
    text: &'a str,
    analysis: Analysis,
    /// The span of each function's parameter list, by function index.
    parameter_lists: Vec<Span>,
    tokens: Vec<Span>,
    /// The enclosing functions, outermost first.
    open_functions: Vec<OpenFunction>,
    /// The dotted names of the open scopes, such as `Cart.total`.
    qualifier: String,
    /// For each open scope, the length of `qualifier` before it was entered.
    qualifier_lengths: Vec<usize>,
    pragmas: PragmaScanner,
    wanted: Wanted,
    records: Records,
}

impl<'a> Counter<'a> {
    /// Creates a counter for `text` that records what the interface `wanted` needs.
    pub fn new(text: &'a str, wanted: Wanted) -> Self {
        Self {
            text,
            analysis: Analysis::default(),
            parameter_lists: Vec::new(),
            tokens: Vec::with_capacity(text.len() / 4),
            open_functions: Vec::new(),
            qualifier: String::new(),
            qualifier_lengths: Vec::new(),
            pragmas: PragmaScanner::default(),
            wanted,
            records: Records::default(),
        }
    }

    /// Returns true if the host called the interface `wanted`. Use it to skip work whose result the
    /// counter would discard.
    #[inline]
    pub fn is_requested(&self, wanted: Wanted) -> bool {
        self.wanted == wanted
    }

    /// Returns true if the host called one of the optional interfaces.
    #[inline]
    pub fn needs_details(&self) -> bool {
        !self.is_requested(Wanted::Analysis)
    }

    /// Opens a class, namespace or other scope. `name` qualifies the functions inside it.
    pub fn enter_scope(&mut self, name: &str) {
        self.qualifier_lengths.push(self.qualifier.len());
        self.append_qualifier(name);
    }

    /// Closes the innermost scope. Panics if none is open.
    pub fn leave_scope(&mut self) {
        self.qualifier.truncate(self.qualifier_lengths.pop().expect("no scope is open"));
    }

    fn append_qualifier(&mut self, name: &str) {
        if !self.qualifier.is_empty() {
            self.qualifier.push('.');
        }
        self.qualifier.push_str(name);
    }

    /// Opens a function that is reported separately. Call it in source order. Do not call it for a
    /// lambda whose complexity counts toward the enclosing function.
    pub fn enter_function(&mut self, signature: Signature) {
        let name = signature.name.unwrap_or(ANONYMOUS);
        self.enter_scope(signature.owner.unwrap_or(name));
        if signature.owner.is_some() {
            self.append_qualifier(name);
        }
        let parent = self.open_functions.last().map(|open| open.index);
        let functions = &mut self.analysis.functions;
        let inherited_traits =
            parent.map_or(Traits::empty(), |index| functions[index].traits & Traits::TEST);
        self.open_functions.push(OpenFunction {
            index: functions.len(),
            depth: Depth::default(),
            self_call: signature.self_call,
            has_recursed: false,
        });
        self.parameter_lists.push(signature.parameters);
        functions.push(Function {
            name: name.into(),
            qualified_name: self.qualifier.clone(),
            parameters: String::new(),
            declaration: signature.declaration,
            header: signature.header,
            body: signature.body,
            parent: parent.map(|index| index as u32),
            traits: signature.traits | inherited_traits,
            metrics: Metrics {
                ccn_std: 1,
                ccn_mod: 1,
                cognitive: 0,
                nesting: 0,
                nloc: 0,
                params: signature.parameter_count as u32,
            },
            fingerprint: 0,
        });
    }

    /// Sets the open function's `cognitive` and `nesting` to 0. Call it after a signature whose
    /// default values count only toward cyclomatic complexity.
    pub fn reset_cognitive_and_nesting(&mut self) {
        if let Some((_, metrics)) = self.current_function_mut() {
            metrics.cognitive = 0;
            metrics.nesting = 0;
            self.reset_cognitive_costs();
        }
    }

    /// Closes the innermost function.
    pub fn leave_function(&mut self) {
        self.open_functions.pop();
        self.leave_scope();
    }

    /// Closes the innermost function, and ends its body and declaration at the last recorded token.
    /// Use it if the end was unknown at [`Self::enter_function`].
    pub fn leave_function_at_last_token(&mut self) {
        if let (Some(open), Some(last)) = (self.open_functions.last(), self.tokens.last()) {
            let function = &mut self.analysis.functions[open.index];
            let end = last.end.max(function.body.start);
            function.body.end = end;
            function.declaration.end = end;
        }
        self.leave_function();
    }

    /// For a parser with no syntax tree: ends the open function's header at the last recorded
    /// token, and starts its body at `offset`.
    pub fn start_body(&mut self, offset: u32) {
        if let (Some(open), Some(last)) = (self.open_functions.last(), self.tokens.last()) {
            let function = &mut self.analysis.functions[open.index];
            function.header.end = last.end;
            function.body.start = offset;
        }
    }

    /// For a parser with no syntax tree: sets the open function's parameter list to `list`, and
    /// adds `count` to its parameter count.
    pub fn declare_parameters(&mut self, list: Span, count: usize) {
        if let Some(open) = self.open_functions.last() {
            self.parameter_lists[open.index] = list;
            self.analysis.functions[open.index].metrics.params += count as u32;
        }
    }

    /// Returns the innermost open function and its metrics, or `None` outside every function.
    #[inline]
    fn current_function_mut(&mut self) -> Option<(&mut OpenFunction, &mut Metrics)> {
        let open = self.open_functions.last_mut()?;
        let metrics = &mut self.analysis.functions[open.index].metrics;
        Some((open, metrics))
    }

    /// Adds the cost of `event` to the open function. `offset` is that of the keyword or operator.
    #[inline]
    pub fn count(&mut self, event: Event, offset: u32) {
        self.count_decision(event, event.kind(), offset);
    }

    #[inline]
    fn count_decision(&mut self, event: Event, kind: DecisionKind, offset: u32) {
        let Some((open, metrics)) = self.current_function_mut() else { return };
        let cost = event.cost(open.depth);
        cost.add_to(metrics);
        if self.is_requested(Wanted::Outline) {
            self.record_decision(kind, offset, cost);
        }
    }

    /// Counts the logical `operator` at `span`, and records it as a mutation site. Operators that
    /// share a `run` must be counted in source order.
    pub fn count_logical(&mut self, operator: LogicalOperator, span: Span, run: &mut LogicalRun) {
        self.count_decision(run.push_operator(operator), DecisionKind::Logical, span.start);
        self.record_logical_site(span);
    }

    /// Records a call to `name` at `offset`. The first call of a function to itself counts as
    /// [`Event::Jump`]. `through_receiver` is true for a call on `self`, `this` or the receiver.
    #[inline]
    pub fn record_call(&mut self, name: &str, through_receiver: bool, offset: u32) {
        self.record_overloaded_call(name, through_receiver, offset, || None);
    }

    /// Like [`Self::record_call`], for a language with overloads. The call is not recursion if
    /// `count_arguments` returns a count that differs from the function's parameter count.
    #[inline]
    pub fn record_overloaded_call(
        &mut self,
        name: &str,
        through_receiver: bool,
        offset: u32,
        count_arguments: impl FnOnce() -> Option<usize>,
    ) {
        if let Some(open) = self.open_functions.last_mut()
            && matches!(
                (open.self_call, through_receiver),
                (SelfCall::Either, _) | (SelfCall::Bare, false) | (SelfCall::OnReceiver, true)
            )
            && !open.has_recursed
            && let function = &self.analysis.functions[open.index]
            && function.name == name
            && count_arguments().is_none_or(|count| count == function.metrics.params as usize)
        {
            open.has_recursed = true;
            self.count(Event::Jump, offset);
        }
    }

    /// Increases the nesting depth of the open function by `level`.
    #[inline]
    pub fn enter(&mut self, level: Level) {
        if let Some((open, metrics)) = self.current_function_mut() {
            open.depth.enter(level, metrics);
        }
    }

    /// Reverses [`Self::enter`], which must have been called with the same `level`.
    #[inline]
    pub fn leave(&mut self, level: Level) {
        if let Some(open) = self.open_functions.last_mut() {
            open.depth.leave(level);
        }
    }

    /// Records a parse problem that covers `span`. The user is pointed at the start of `span`.
    pub fn record_problem(&mut self, kind: ProblemKind, span: Span, message: impl Into<String>) {
        self.analysis.problems.push(Problem {
            kind,
            span,
            at: span.start,
            message: message.into(),
        });
    }

    /// Records that functions or decisions in `span` may be missing, unless the previous problem is
    /// a lost span that contains it. The user is pointed at `offset`.
    pub fn record_lost_span(&mut self, span: Span, offset: u32, message: impl Into<String>) {
        if let Some(previous) = self.analysis.problems.last()
            && previous.kind == ProblemKind::Lost
            && previous.span.contains(span)
        {
            return;
        }
        let problem =
            Problem { kind: ProblemKind::Lost, span, at: offset, message: message.into() };
        self.analysis.problems.push(problem);
    }

    /// Scans the comment at `span` for coverage pragmas such as `LCOV_EXCL_START`. Call it in
    /// source order.
    pub fn record_comment(&mut self, span: Span) {
        self.analysis.coverage_ignored.extend(self.pragmas.scan_comment(span, self.text));
    }

    /// Records that a comment or annotation excludes the code in `span` from coverage.
    pub fn ignore_for_coverage(&mut self, span: Span) {
        self.analysis.coverage_ignored.push(span);
    }

    /// Computes the metrics that derive from tokens, and returns the result.
    pub fn finish(mut self) -> Reading {
        self.analysis.coverage_ignored.extend(self.pragmas.unclosed_region(self.text));
        tokens::set_nloc_and_fingerprints(self.text, &self.tokens, &mut self.analysis.functions);
        self.format_parameters();
        self.extend_statements_over_semicolons();
        Reading { analysis: self.analysis, records: self.records }
    }
}
