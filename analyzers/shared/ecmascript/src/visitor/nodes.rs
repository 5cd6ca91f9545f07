//! Implements oxc's visitor trait: what each kind of node counts, and how its children are visited.

use crapgate_sdk::count::{
    Event, JumpKind, JumpTarget, Level, LogicalRun, Reach, StatementList, reach_if,
};
use crapgate_sdk::source::Traits;
use oxc_allocator::Vec as ArenaVec;
use oxc_ast::AstKind;
use oxc_ast::ast::*;
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_syntax::scope::ScopeFlags;

use super::details::{compute_member_reach, is_commonjs_export};
use super::{Binding, Visitor, get_span};

impl<'a> VisitJs<'a> for Visitor<'a, '_> {
    /// The first node visited at an offset is the outermost, to which a coverage directive applies.
    #[inline]
    fn enter_node(&mut self, node: AstKind<'a>) {
        if !self.ignored_nodes.is_empty() && !matches!(node, AstKind::Program(_)) {
            self.mark_if_ignored(get_span(&node));
        }
        if self.counter.needs_details() {
            self.record_details(node);
        }
    }

    fn visit_statements(&mut self, statements: &ArenaVec<'a, Statement<'a>>) {
        let mut list = StatementList::default();
        for statement in statements {
            self.record_statement(statement, &mut list);
            self.visit_statement(statement);
        }
    }

    fn visit_export_declaration(&mut self, export: &ExportDeclaration<'a>) {
        self.with_reach(Reach::EXPORTED, |visitor| {
            walk_js::walk_export_declaration(visitor, export)
        });
    }

    fn visit_export_default_declaration(&mut self, export: &ExportDefaultDeclaration<'a>) {
        if let Some(value) = export.declaration.as_expression() {
            self.record_exports(value);
        }
        self.with_reach(Reach::EXPORTED, |visitor| {
            walk_js::walk_export_default_declaration(visitor, export)
        });
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if !matches!(statement, Statement::IfStatement(_)) {
            self.mark_if_ignored(get_span(statement));
        }
        walk_js::walk_statement(self, statement);
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        if !self.ignored_nodes.is_empty() {
            self.mark_if_ignored(get_span(expression));
        }
        walk_js::walk_expression(self, expression);
    }

    fn visit_class_element(&mut self, element: &ClassElement<'a>) {
        self.mark_if_ignored(get_span(element));
        self.with_reach(compute_member_reach(element, self.inherited_reach), |visitor| {
            walk_js::walk_class_element(visitor, element);
        });
    }

    fn visit_function(&mut self, function: &Function<'a>, _: ScopeFlags) {
        self.count_function(function, Binding::default());
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        self.count_arrow_function(arrow, Binding::default());
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        self.count_class(class, Binding::default());
    }

    fn visit_ts_namespace_declaration(&mut self, namespace: &TSNamespaceDeclaration<'a>) {
        let binding = Binding::from_name(namespace.id.name.as_str());
        self.with_scope(&binding, |visitor| {
            walk_js::walk_ts_namespace_declaration(visitor, namespace)
        });
    }

    fn visit_method_definition(&mut self, method: &MethodDefinition<'a>) {
        self.visit_decorators(&method.decorators);
        let start =
            method.decorators.last().map_or(method.span.start, |decorator| decorator.span.end);
        self.count_method(start, &method.key, &method.value);
    }

    fn visit_property_definition(&mut self, field: &PropertyDefinition<'a>) {
        self.count_property(&field.decorators, &field.key, field.value.as_ref());
    }

    fn visit_accessor_property(&mut self, field: &AccessorProperty<'a>) {
        self.count_property(&field.decorators, &field.key, field.value.as_ref());
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        self.mark_if_ignored(get_span(property));
        self.with_reach(self.inherited_reach | Reach::OVERRIDING, |visitor| {
            visitor.count_property(&[], &property.key, Some(&property.value));
        });
    }

    fn visit_object_method_property(&mut self, method: &ObjectMethodProperty<'a>) {
        self.mark_if_ignored(get_span(method));
        let is_accessor = method.kind != ObjectMethodKind::Method;
        let reach = self.inherited_reach
            | Reach::OVERRIDING
            | reach_if([(Reach::ENTRY_POINT, is_accessor)]);
        self.with_reach(reach, |visitor| {
            visitor.count_method(method.span.start, &method.key, &method.value)
        });
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        self.mark_if_ignored(get_span(declarator));
        self.count_declaration(&declarator.id, declarator.init.as_ref());
    }

    fn visit_formal_parameter(&mut self, parameter: &FormalParameter<'a>) {
        self.visit_decorators(&parameter.decorators);
        self.count_declaration(&parameter.pattern, parameter.initializer.as_deref());
    }

    fn visit_assignment_pattern(&mut self, pattern: &AssignmentPattern<'a>) {
        self.count_declaration(&pattern.left, Some(&pattern.right));
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        if assignment.operator.is_logical() {
            self.count_event_after(Event::Shortcut, &assignment.left);
        }
        self.visit_assignment_target(&assignment.left);
        let is_export = is_commonjs_export(get_span(&assignment.left).of(self.text));
        if is_export {
            self.record_exports(&assignment.right);
        }
        let reach = self.inherited_reach | reach_if([(Reach::EXPORTED, is_export)]);
        self.with_reach(reach, |visitor| match assignment.right.get_inner_expression() {
            Expression::FunctionExpression(_)
            | Expression::ArrowFunctionExpression(_)
            | Expression::ClassExpression(_)
            | Expression::ObjectExpression(_) => {
                visitor.count_bound_value(
                    &assignment.right,
                    visitor.create_assignment_binding(&assignment.left),
                );
            }
            _ => visitor.visit_expression(&assignment.right),
        });
    }

    /// Follows an `else if` chain in a loop, so that a long chain does not grow the stack.
    fn visit_if_statement(&mut self, mut statement: &IfStatement<'a>) {
        self.counter.count(Event::If, statement.span.start);
        loop {
            self.mark_ignored_branches(statement);
            self.visit_expression(&statement.test);
            let outer_traits = self.traits;
            // Vitest's in-source tests.
            if get_span(&statement.test).of(self.text) == "import.meta.vitest" {
                self.traits |= Traits::TEST;
            }
            self.count_nested_body(&statement.consequent);
            self.traits = outer_traits;
            match &statement.alternate {
                Some(Statement::IfStatement(next)) => {
                    self.counter.count(Event::ElseIf, next.span.start);
                    statement = next;
                }
                Some(alternate) => {
                    self.count_event_after(Event::Else, &statement.consequent);
                    self.count_nested_body(alternate);
                    return;
                }
                None => return,
            }
        }
    }

    fn visit_for_statement(&mut self, statement: &ForStatement<'a>) {
        if let Some(init) = &statement.init {
            self.visit_for_statement_init(init);
        }
        if let Some(test) = &statement.test {
            self.visit_expression(test);
        }
        if let Some(update) = &statement.update {
            self.visit_expression(update);
        }
        self.count_loop(get_span(statement), &statement.body);
    }

    fn visit_for_in_statement(&mut self, statement: &ForInStatement<'a>) {
        self.visit_for_statement_left(&statement.left);
        self.visit_expression(&statement.right);
        self.count_loop(get_span(statement), &statement.body);
    }

    fn visit_for_of_statement(&mut self, statement: &ForOfStatement<'a>) {
        self.visit_for_statement_left(&statement.left);
        self.visit_expression(&statement.right);
        self.count_loop(get_span(statement), &statement.body);
    }

    fn visit_while_statement(&mut self, statement: &WhileStatement<'a>) {
        self.visit_expression(&statement.test);
        self.count_loop(get_span(statement), &statement.body);
    }

    fn visit_do_while_statement(&mut self, statement: &DoWhileStatement<'a>) {
        self.count_loop(get_span(statement), &statement.body);
        self.visit_expression(&statement.test);
    }

    fn visit_switch_statement(&mut self, switch: &SwitchStatement<'a>) {
        self.counter.count(Event::Switch, switch.span.start);
        self.counter.target(JumpTarget::Switch, get_span(switch));
        self.visit_expression(&switch.discriminant);
        self.counter.enter(Level::Body);
        for case in &switch.cases {
            if case.test.is_some() {
                self.counter.count(Event::Label, case.span.start);
            }
            self.visit_switch_case(case);
        }
        self.counter.leave(Level::Body);
    }

    fn visit_catch_clause(&mut self, clause: &CatchClause<'a>) {
        self.counter.count(Event::Catch, clause.span.start);
        self.counter.enter(Level::Body);
        walk_js::walk_catch_clause(self, clause);
        self.counter.leave(Level::Body);
    }

    fn visit_conditional_expression(&mut self, conditional: &ConditionalExpression<'a>) {
        self.count_event_after(Event::If, &conditional.test);
        self.visit_expression(&conditional.test);
        self.counter.enter(Level::Arms);
        self.visit_expression(&conditional.consequent);
        self.visit_expression(&conditional.alternate);
        self.counter.leave(Level::Arms);
    }

    fn visit_logical_expression(&mut self, expression: &LogicalExpression<'a>) {
        self.count_logical_chain(expression, &mut LogicalRun::default());
    }

    fn visit_break_statement(&mut self, jump: &BreakStatement<'a>) {
        self.record_jump(JumpKind::Break, jump.span.start, jump.label.as_ref());
    }

    fn visit_continue_statement(&mut self, jump: &ContinueStatement<'a>) {
        self.record_jump(JumpKind::Continue, jump.span.start, jump.label.as_ref());
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        match &call.callee {
            Expression::Identifier(callee) => {
                self.counter.record_call(&callee.name, false, call.span.start);
            }
            Expression::StaticMemberExpression(callee)
                if matches!(callee.object, Expression::ThisExpression(_)) =>
            {
                self.counter.record_call(&callee.property.name, true, call.span.start);
            }
            Expression::PrivateFieldExpression(callee)
                if matches!(callee.object, Expression::ThisExpression(_)) =>
            {
                self.counter.record_call(
                    get_span(&callee.field).of(self.text),
                    true,
                    call.span.start,
                );
            }
            _ => {}
        }
        walk_js::walk_call_expression(self, call);
    }

    /// Visits only the expressions. The default breaks source order: literal parts come first.
    fn visit_template_literal(&mut self, template: &TemplateLiteral<'a>) {
        self.visit_expressions(&template.expressions);
    }
}
