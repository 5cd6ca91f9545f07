//! Records what only the optional interfaces need: reach, exports, jumps and mutation sites.

use crapgate_sdk::count::{JumpKind, JumpTarget, Reach, Wanted, reach_if};
use oxc_ast::AstKind;
use oxc_ast::ast::*;

use super::{Visitor, get_span};

impl<'a> Visitor<'a, '_> {
    pub(super) fn record_details(&mut self, node: AstKind<'a>) {
        let counter = &mut *self.counter;
        match node {
            AstKind::BinaryExpression(binary) => {
                counter.operator(counter.find_token_after(get_span(&binary.left).end));
            }
            AstKind::BooleanLiteral(literal) => counter.truth(get_span(literal)),
            AstKind::ReturnStatement(jump) => counter.jump(JumpKind::Return, jump.span.start, None),
            AstKind::YieldExpression(jump) => counter.jump(JumpKind::Yield, jump.span.start, None),
            AstKind::LabeledStatement(statement) => {
                counter.target(JumpTarget::Label(&statement.label.name), get_span(statement));
            }
            AstKind::ExportNamedDeclaration(export) => {
                for specifier in &export.specifiers {
                    counter.record_export(&specifier.local.name());
                }
            }
            _ => {}
        }
    }

    /// Calls `visit` with `inherited_reach` set to `reach`.
    #[inline]
    pub(super) fn with_reach(&mut self, reach: Reach, visit: impl FnOnce(&mut Self)) {
        let outer_reach = std::mem::replace(&mut self.inherited_reach, reach);
        visit(self);
        self.inherited_reach = outer_reach;
    }

    /// Exports `value` if it is an identifier, or its property values if it is an object literal.
    pub(super) fn record_exports(&mut self, value: &Expression) {
        if !self.counter.is_requested(Wanted::Words) {
            return;
        }
        match value.get_inner_expression() {
            Expression::Identifier(variable) => self.counter.record_export(&variable.name),
            Expression::ObjectExpression(object) => {
                for property in object.properties.iter().filter_map(ObjectPropertyKind::as_property)
                {
                    self.record_exports(&property.value);
                }
            }
            _ => {}
        }
    }
}

/// Whether the assignment `target` is `exports`, `module.exports` or a property of either.
pub(super) fn is_commonjs_export(target: &str) -> bool {
    let suffix = target.trim_prefix("module.").strip_prefix("exports");
    suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with(['.', '[']))
}

/// Returns [`Reach::ENTRY_POINT`] if `name` is called by convention, or is a computed key such as
/// `[Symbol.iterator]`.
pub(super) fn compute_name_reach(name: &str) -> Reach {
    let is_called_implicitly =
        matches!(name, "main" | "toString" | "toJSON" | "valueOf") || name.starts_with('[');
    reach_if([(Reach::ENTRY_POINT, is_called_implicitly)])
}

/// A private `member` does not inherit `class_reach`. Constructors and accessors are entry points.
pub(super) fn compute_member_reach(member: &ClassElement, class_reach: Reach) -> Reach {
    let is_private = member.accessibility() == Some(TSAccessibility::Private)
        || member.property_key().is_some_and(PropertyKey::is_private_identifier);
    let is_called_implicitly =
        member.method_definition_kind().is_some_and(|kind| !kind.is_method());
    reach_if([
        (class_reach, !is_private),
        (Reach::DECORATED, member.has_decorator()),
        (Reach::ENTRY_POINT, is_called_implicitly),
    ])
}
