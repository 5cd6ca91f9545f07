//! Checks the invariants of an analyzer's optional interfaces that the runtime does not check on each
//! call.
//!
//! The fuzz targets compile this file too, so it may not use another module of this crate.

use std::collections::HashMap;

use crapgate_core::analysis::Analysis;
use crapgate_core::lines::LineIndex;
use crapgate_core::syntax::{JumpKind, MutationSite, Outline, Span, Statement, Words, slice_text};
use crapgate_runtime::{Plugin, PluginError, Source};

/// Calls and checks each optional interface that `plugin` exports, and returns the `Debug` text of
/// the results. `analysis` is the plugin's analysis of `source`.
pub fn check_optional_interfaces(
    plugin: &Plugin,
    source: &Source,
    analysis: &Analysis,
) -> Result<String, PluginError> {
    let outline = allow_missing_interface(plugin.extract_outline(source))?;
    let words = allow_missing_interface(plugin.extract_words(source))?;
    let sites = allow_missing_interface(plugin.find_mutation_sites(source))?.unwrap_or_default();
    let create_error = |reason| PluginError::Failed {
        plugin: format!("{} {}", plugin.identity.name, plugin.identity.version),
        reason,
    };
    if let Some(outline) = &outline {
        check_outline(outline, analysis, &source.text).map_err(create_error)?;
    }
    if let Some(words) = &words {
        check_words(words, analysis).map_err(create_error)?;
    }
    check_mutation_sites(&sites, &source.text).map_err(create_error)?;
    Ok(format!("{outline:?} {words:?} {sites:?}"))
}

fn allow_missing_interface<T>(result: Result<T, PluginError>) -> Result<Option<T>, PluginError> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(PluginError::MissingInterface { .. }) => Ok(None),
        Err(error) => Err(error),
    }
}

fn check_outline(outline: &Outline, analysis: &Analysis, text: &str) -> Result<(), String> {
    check_decision_costs(outline, analysis)?;
    check_function_bounds(outline, analysis, text)?;
    check_statement_nesting(&outline.statements)?;
    check_jump_targets(outline)
}

/// The costs of a function's decisions must sum to its metrics, less the base complexity of 1.
fn check_decision_costs(outline: &Outline, analysis: &Analysis) -> Result<(), String> {
    let mut sums_by_function: HashMap<u32, [u32; 3]> = HashMap::new();
    for decision in &outline.decisions {
        let costs = [decision.ccn_std, decision.ccn_mod, decision.cognitive];
        let sums = sums_by_function.entry(decision.function).or_default();
        for (sum, cost) in sums.iter_mut().zip(costs) {
            *sum = sum.saturating_add(cost);
        }
    }
    for (index, function) in (0..).zip(&analysis.functions) {
        let metrics = function.metrics;
        let expected = [metrics.ccn_std - 1, metrics.ccn_mod - 1, metrics.cognitive];
        if sums_by_function.get(&index).copied().unwrap_or_default() != expected {
            return Err(format!(
                "the decisions of the function on line {} do not add up to its metrics",
                function.start_line
            ));
        }
    }
    Ok(())
}

/// Each decision, jump and statement must be inside the function that it refers to.
fn check_function_bounds(outline: &Outline, analysis: &Analysis, text: &str) -> Result<(), String> {
    let lines = LineIndex::new(text);
    let check_span = |kind: &str, function_index: u32, span: &Span| {
        let is_inside = analysis.functions.get(function_index as usize).is_some_and(|function| {
            function.declaration <= lines.get_position(span.start)
                && lines.get_end_position(span.end) <= function.end
        });
        if !is_inside {
            return Err(format!("its {kind} at byte {} is outside its function", span.start));
        }
        Ok(())
    };
    for decision in &outline.decisions {
        check_span("decision", decision.function, &(decision.at..decision.at))?;
    }
    for jump in &outline.jumps {
        check_span("jump", jump.function, &(jump.at..jump.at))?;
    }
    for statement in &outline.statements {
        check_span("statement", statement.function, &statement.span)?;
    }
    Ok(())
}

/// Two statements must be disjoint or nested. Those of one block must have the same function and the
/// same parent statement.
fn check_statement_nesting(statements: &[Statement]) -> Result<(), String> {
    let mut ancestors: Vec<usize> = Vec::new();
    let mut owners_by_block = HashMap::new();
    for (index, Statement { function, span, block }) in statements.iter().enumerate() {
        while ancestors.pop_if(|ancestor| statements[*ancestor].span.end <= span.start).is_some() {}
        let parent = ancestors.last().copied();
        if parent.is_some_and(|parent| !contains_span(&statements[parent].span, span)) {
            return Err(format!("its statement at byte {} overlaps another", span.start));
        }
        let owner = (*function, parent);
        if *owners_by_block.entry(block).or_insert(owner) != owner {
            return Err(format!(
                "its statement at byte {} shares block {block} with a statement that has another parent",
                span.start
            ));
        }
        ancestors.push(index);
    }
    Ok(())
}

fn contains_span(outer: &Span, inner: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// Each jump but a `goto` must be inside its target.
fn check_jump_targets(outline: &Outline) -> Result<(), String> {
    for jump in &outline.jumps {
        if jump.kind != JumpKind::Goto
            && jump.target.as_ref().is_some_and(|target| !target.contains(&jump.at))
        {
            return Err(format!("its jump at byte {} is outside its target", jump.at));
        }
    }
    Ok(())
}

fn check_words(words: &Words, analysis: &Analysis) -> Result<(), String> {
    if words.functions.len() != analysis.functions.len() {
        return Err(format!(
            "`words` returned {} functions, and `analyze` returned {}",
            words.functions.len(),
            analysis.functions.len()
        ));
    }
    for [previous, token] in words.tokens.array_windows() {
        if token.span.start < previous.span.end {
            return Err(format!("its tokens overlap at byte {}", token.span.start));
        }
    }
    Ok(())
}

/// Each site must have a replacement, and each replacement must differ from the original text.
fn check_mutation_sites(sites: &[MutationSite], text: &str) -> Result<(), String> {
    for MutationSite { span, replacements, .. } in sites {
        let original = slice_text(text, span);
        if replacements.is_empty() || replacements.iter().any(|replacement| replacement == original)
        {
            return Err(format!("its mutation site at byte {} changes nothing", span.start));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each entry is a statement's span and block.
    fn check_nesting<const N: usize>(entries: [(Span, u32); N]) -> Result<(), String> {
        check_statement_nesting(&entries.map(|(span, block)| Statement {
            function: 0,
            span,
            block,
        }))
    }

    #[test]
    fn nested_and_adjacent_statements_are_valid() {
        assert_eq!(check_nesting([(0..10, 0), (2..5, 1), (5..10, 1), (10..12, 0)]), Ok(()));
    }

    #[test]
    fn partial_overlap_is_rejected() {
        let expected = "its statement at byte 5 overlaps another";
        assert_eq!(check_nesting([(0..10, 0), (5..11, 1)]), Err(expected.into()));
    }

    #[test]
    fn block_with_two_parents_is_rejected() {
        let message = check_nesting([(0..10, 0), (2..5, 0)]).unwrap_err();
        assert!(message.contains("at byte 2 shares block 0"), "{message}");
    }
}
