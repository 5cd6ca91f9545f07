//! Translates oxc's syntax tree into [`Counter`] events. Type annotations are not visited.
//!
//! The `visit_*` methods implement oxc's [`VisitJs`] in [`nodes`]. This module has the steps that
//! several of them share.

mod details;
mod ignored;
mod nodes;

use std::borrow::Cow;

use crapgate_sdk::count::{
    self, Counter, Event, JumpKind, JumpTarget, Level, LogicalRun, Reach, SelfCall, Signature,
    StatementList, reach_if,
};
use crapgate_sdk::source::{Span, Traits};
use oxc_ast::ast::*;
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_span::GetSpan;

use crate::directives::IgnoredNode;
use details::compute_name_reach;

/// The variable, property key or assignment target that names a function, class or object. The
/// default is for a value that is bound to nothing.
#[derive(Default)]
struct Binding<'a> {
    name: Option<Cow<'a, str>>,
    /// The object of a member assignment, such as `Cart.prototype` in `Cart.prototype.add = ...`.
    owner: Option<&'a str>,
    self_call: SelfCall,
    /// Set for a method, whose declaration and key precede its function node.
    method_offsets: Option<FunctionOffsets>,
    /// The reach that the binding adds, or `None` if the value is bound to nothing.
    reach: Option<Reach>,
}

impl<'a> Binding<'a> {
    fn from_name(name: &'a str) -> Self {
        Self { name: Some(name.into()), reach: Some(Reach::empty()), ..Self::default() }
    }
}

/// The start offsets of a [`Signature`]'s `declaration` and `header`.
#[derive(Clone, Copy)]
struct FunctionOffsets {
    declaration: u32,
    header: u32,
}

struct Visitor<'a, 'c> {
    counter: &'c mut Counter<'a>,
    text: &'a str,
    /// The nodes that coverage directives exclude and that are not yet visited, in source order.
    ignored_nodes: &'c [IgnoredNode],
    /// The traits of each function in the current subtree.
    traits: Traits,
    /// The reach that a function inherits from the enclosing export, class or object.
    inherited_reach: Reach,
    /// True inside a function, whose local declarations other modules cannot access.
    in_function: bool,
}

pub fn count_program<'a>(
    program: &Program<'a>,
    text: &'a str,
    ignored_nodes: &[IgnoredNode],
    counter: &mut Counter<'a>,
) {
    let mut visitor = Visitor {
        counter,
        text,
        ignored_nodes,
        traits: Traits::empty(),
        inherited_reach: Reach::empty(),
        in_function: false,
    };
    visitor.visit_program(program);
}

fn get_span(node: &impl GetSpan) -> Span {
    Span::new(node.span().start, node.span().end)
}

impl<'a> Visitor<'a, '_> {
    /// Visits `value`, which takes its name from `binding` if it is a function, class or object.
    fn count_bound_value(&mut self, value: &Expression<'a>, binding: Binding<'a>) {
        self.mark_if_ignored(get_span(value));
        match value.get_inner_expression() {
            Expression::FunctionExpression(function) => self.count_function(function, binding),
            Expression::ArrowFunctionExpression(arrow) => self.count_arrow_function(arrow, binding),
            Expression::ClassExpression(class) => self.count_class(class, binding),
            Expression::ObjectExpression(object) => {
                self.with_scope(&binding, |visitor| visitor.visit_object_expression(object));
            }
            _ => self.visit_expression(value),
        }
    }

    /// Calls `visit` in a scope that the owner and the name of `binding` qualify.
    fn with_scope(&mut self, binding: &Binding, visit: impl FnOnce(&mut Self)) {
        let names = [binding.owner, binding.name.as_deref()];
        for name in names.iter().flatten() {
            self.counter.enter_scope(name);
        }
        visit(self);
        for _ in names.iter().flatten() {
            self.counter.leave_scope();
        }
    }

    fn count_class(&mut self, class: &Class<'a>, binding: Binding<'a>) {
        let binding = class.id.as_ref().map_or(binding, |id| Binding::from_name(id.name.as_str()));
        let has_supertype = class.heritage.is_some() || !class.implements.is_empty();
        let reach = self.inherited_reach & Reach::EXPORTED
            | reach_if([(Reach::PUBLIC, !self.in_function), (Reach::OVERRIDING, has_supertype)]);
        self.with_reach(reach, |visitor| {
            visitor.with_scope(&binding, |visitor| walk_js::walk_class(visitor, class));
        });
    }

    fn count_function(&mut self, function: &Function<'a>, binding: Binding<'a>) {
        let Some(body) = &function.body else { return };
        let offsets = binding.method_offsets.unwrap_or(FunctionOffsets {
            declaration: function.span.start,
            header: function.id.as_ref().map_or(function.span.start, |id| id.span.start),
        });
        let binding = match &function.id {
            Some(id) => Binding {
                owner: binding.owner,
                reach: binding.reach,
                ..Binding::from_name(id.name.as_str())
            },
            None => binding,
        };
        let has_this_parameter = function.this_param.is_some();
        let body_span = get_span(&**body);
        self.enter_function(&binding, offsets, &function.params, has_this_parameter, body_span);
        // The receiver of a named function expression calls it without using that name.
        let is_callback =
            function.id.is_some() && function.is_expression() && binding.reach.is_none();
        self.counter.reach(|| reach_if([(Reach::ENTRY_POINT, is_callback)]));
        self.finish_function(&function.params, |visitor| visitor.visit_function_body(body));
    }

    fn count_arrow_function(
        &mut self,
        arrow: &ArrowFunctionExpression<'a>,
        mut binding: Binding<'a>,
    ) {
        // An arrow function's `this` is lexical, so it is not the owner.
        if binding.owner.is_some() {
            binding.self_call = SelfCall::Never;
        }
        let offsets =
            FunctionOffsets { declaration: arrow.span.start, header: arrow.params.span.start };
        let body = Span::new(arrow.body.span().start, arrow.span.end);
        self.enter_function(&binding, offsets, &arrow.params, false, body);
        self.finish_function(&arrow.params, |visitor| {
            visitor.visit_arrow_function_body(&arrow.body);
        });
    }

    /// `has_this_parameter` is true for TypeScript's `this: T`, which is not in `parameters`.
    fn enter_function(
        &mut self,
        binding: &Binding,
        offsets: FunctionOffsets,
        parameters: &FormalParameters<'a>,
        has_this_parameter: bool,
        body: Span,
    ) {
        let declaration = Span::new(offsets.declaration, body.end);
        self.mark_if_ignored(declaration);
        self.counter.enter_function(Signature {
            name: binding.name.as_deref(),
            owner: binding.owner,
            self_call: binding.self_call,
            declaration,
            header: Span::new(offsets.header, body.start),
            body,
            parameters: get_span(parameters),
            parameter_count: usize::from(has_this_parameter)
                + parameters.items.len()
                + usize::from(parameters.rest.is_some()),
            traits: self.traits,
        });
        if let Some(name) = &binding.name {
            let binding_reach = binding.reach.unwrap_or(Reach::empty());
            self.counter.reach(|| self.inherited_reach | binding_reach | compute_name_reach(name));
        }
    }

    /// Visits the `parameters` and the body of the function that was just entered, and leaves it.
    fn finish_function(
        &mut self,
        parameters: &FormalParameters<'a>,
        visit_body: impl FnOnce(&mut Self),
    ) {
        let was_in_function = std::mem::replace(&mut self.in_function, true);
        self.with_reach(Reach::empty(), |visitor| {
            visitor.visit_formal_parameters(parameters);
            visit_body(visitor);
        });
        self.in_function = was_in_function;
        self.counter.leave_function();
    }

    fn create_key_binding(&self, key: &PropertyKey<'a>) -> Binding<'a> {
        let key_text = get_span(key).of(self.text);
        let name = match key {
            PropertyKey::PrivateIdentifier(_) | PropertyKey::Identifier(_) => Some(key_text.into()),
            PropertyKey::StaticMemberExpression(_) => {
                is_dotted_name(key_text).then(|| format!("[{key_text}]").into())
            }
            _ => key
                .static_name()
                .and_then(|name| name.into_cow_str())
                .filter(|name| !name.is_empty()),
        };
        Binding {
            name,
            self_call: SelfCall::OnReceiver,
            reach: Some(Reach::empty()),
            ..Binding::default()
        }
    }

    fn create_assignment_binding(&self, target: &AssignmentTarget<'a>) -> Binding<'a> {
        if let AssignmentTarget::AssignmentTargetIdentifier(variable) = target {
            return Binding::from_name(variable.name.as_str());
        }
        let Some(member) = target.as_member_expression() else { return Binding::default() };
        let name = match member {
            MemberExpression::PrivateFieldExpression(private) => {
                Some(get_span(&private.field).of(self.text))
            }
            _ => member.static_property_name().and_then(|name| name.as_str()),
        };
        let object = get_span(member.object()).of(self.text);
        Binding {
            name: name.map(Cow::from),
            owner: (object != "this" && is_dotted_name(object)).then_some(object),
            self_call: SelfCall::OnReceiver,
            method_offsets: None,
            // External code may call the property, as a browser calls `window.onload`.
            reach: Some(Reach::OVERRIDING),
        }
    }

    /// Visits a method whose declaration begins at the offset `start`.
    fn count_method(&mut self, start: u32, key: &PropertyKey<'a>, function: &Function<'a>) {
        self.visit_property_key(key);
        let binding = self.create_key_binding(key);
        // A computed key may contain other functions, so the method's span must exclude it.
        let offsets = if binding.name.is_some() {
            FunctionOffsets { declaration: start, header: key.span().start }
        } else {
            FunctionOffsets { declaration: function.span.start, header: function.span.start }
        };
        self.count_function(function, Binding { method_offsets: Some(offsets), ..binding });
    }

    /// Visits a class field or an object property.
    fn count_property(
        &mut self,
        decorators: &[Decorator<'a>],
        key: &PropertyKey<'a>,
        value: Option<&Expression<'a>>,
    ) {
        for decorator in decorators {
            self.visit_decorator(decorator);
        }
        self.visit_property_key(key);
        if let Some(value) = value {
            self.count_bound_value(value, self.create_key_binding(key));
        }
    }

    /// Visits a variable or a parameter, with its initializer or default `value`.
    fn count_declaration(&mut self, pattern: &BindingPattern<'a>, value: Option<&Expression<'a>>) {
        self.visit_binding_pattern(pattern);
        if let Some(value) = value {
            let name = pattern.get_identifier_name().map(|name| name.as_str().into());
            let binding = Binding { name, reach: Some(Reach::empty()), ..Binding::default() };
            self.count_bound_value(value, binding);
        }
    }

    /// Visits the `body` of a branch or a loop, one nesting level deeper.
    fn count_nested_body(&mut self, body: &Statement<'a>) {
        self.counter.enter(Level::Body);
        if !matches!(body, Statement::BlockStatement(_)) {
            self.record_statement(body, &mut StatementList::default());
        }
        self.visit_statement(body);
        self.counter.leave(Level::Body);
    }

    #[inline]
    fn record_statement(&mut self, statement: &Statement, list: &mut StatementList) {
        if !matches!(statement, Statement::EmptyStatement(_)) {
            self.counter.statement(list, get_span(statement));
        }
    }

    /// Counts `event` at the keyword or operator that follows `node`.
    fn count_event_after(&mut self, event: Event, node: &impl GetSpan) {
        self.counter.count(event, self.counter.find_token_after(node.span().end).start);
    }

    /// Records the `break` or `continue` at `offset`, and counts it if it has a `label`.
    fn record_jump(&mut self, kind: JumpKind, offset: u32, label: Option<&LabelIdentifier>) {
        if label.is_some() {
            self.counter.count(Event::Jump, offset);
        }
        self.counter.jump(kind, offset, label.map(|label| label.name.as_str()));
    }

    fn count_loop(&mut self, loop_span: Span, body: &Statement<'a>) {
        self.counter.count(Event::Loop, loop_span.start);
        self.counter.target(JumpTarget::Loop, loop_span);
        self.count_nested_body(body);
    }

    /// Adds the `&&` and `||` operators of `expression` to `run` in source order.
    fn count_logical_chain(&mut self, expression: &LogicalExpression<'a>, run: &mut LogicalRun) {
        self.count_logical_operand(&expression.left, run);
        let operator_span = self.counter.find_token_after(expression.left.span().end);
        match expression.operator {
            LogicalOperator::And => {
                self.counter.count_logical(count::LogicalOperator::And, operator_span, run)
            }
            LogicalOperator::Or => {
                self.counter.count_logical(count::LogicalOperator::Or, operator_span, run)
            }
            LogicalOperator::Coalesce => self.counter.count(Event::Shortcut, operator_span.start),
        }
        self.count_logical_operand(&expression.right, run);
    }

    fn count_logical_operand(&mut self, operand: &Expression<'a>, run: &mut LogicalRun) {
        self.mark_if_ignored(get_span(operand));
        match operand.without_parentheses() {
            Expression::LogicalExpression(expression) => self.count_logical_chain(expression, run),
            _ => self.visit_expression(operand),
        }
    }
}

/// Whether `text` has only identifiers and dots, such as `Cart.prototype`.
fn is_dotted_name(text: &str) -> bool {
    text.chars()
        .all(|character| character.is_alphanumeric() || matches!(character, '.' | '_' | '$'))
}
