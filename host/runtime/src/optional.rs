//! Validates and converts the results of an analyzer's optional interfaces: `outline`, `lexicon` and
//! `mutation`. In each function, `text` is the source that the analyzer was given.
//!
//! The fuzz targets compile this file too, so `bindings` is the only module of this crate that it may use.

use crapgate_core::syntax::{
    Decision, DecisionKind, Jump, JumpKind, MutationSite, Outline, Reach, Span, Statement, Token,
    TokenClass, Words,
};

use crate::bindings::crapgate::plugin::source_types;
use crate::bindings::exports::crapgate::plugin::{lexicon, mutation, outline};

pub(crate) fn validate_outline(parts: outline::Parts, text: &str) -> Result<Outline, String> {
    check_spans("decision", parts.decisions.iter().map(|decision| decision.at..decision.at), text)?;
    let statement_spans = parts.statements.iter().map(|statement| convert_span(statement.span));
    check_spans("statement", statement_spans, text)?;
    check_spans("jump", parts.jumps.iter().map(|jump| jump.at..jump.at), text)?;
    Ok(Outline {
        decisions: parts.decisions.into_iter().map(convert_decision).collect(),
        statements: parts.statements.into_iter().map(convert_statement).collect(),
        jumps: parts.jumps.into_iter().map(convert_jump).collect(),
    })
}

pub(crate) fn validate_words(vocabulary: lexicon::Vocabulary, text: &str) -> Result<Words, String> {
    check_spans("token", vocabulary.tokens.iter().map(|token| convert_span(token.span)), text)?;
    Ok(Words {
        tokens: vocabulary.tokens.into_iter().map(convert_token).collect(),
        functions: vocabulary.functions.into_iter().map(convert_reach).collect(),
    })
}

pub(crate) fn validate_mutation_sites(
    sites: Vec<mutation::Site>,
    text: &str,
) -> Result<Vec<MutationSite>, String> {
    check_spans("mutation site", sites.iter().map(|site| convert_span(site.span)), text)?;
    Ok(sites.into_iter().map(convert_mutation_site).collect())
}

/// Checks that `spans` are valid ranges of `text`, sorted by start. `item_kind` is for the error message.
fn check_spans(
    item_kind: &str,
    spans: impl Iterator<Item = Span>,
    text: &str,
) -> Result<(), String> {
    let mut previous_start = 0;
    for Span { start, end } in spans {
        if start < previous_start || text.get(start as usize..end as usize).is_none() {
            return Err(format!(
                "the {item_kind} at byte {start} is out of order or outside the file"
            ));
        }
        previous_start = start;
    }
    Ok(())
}

fn convert_span(span: source_types::Span) -> Span {
    span.start..span.end
}

fn convert_statement(statement: outline::Statement) -> Statement {
    let outline::Statement { function, span, block } = statement;
    Statement { function, span: convert_span(span), block }
}

fn convert_decision(decision: outline::Decision) -> Decision {
    let outline::Decision { function, kind, at, ccn_std, ccn_mod, cognitive } = decision;
    let kind = match kind {
        outline::DecisionKind::If => DecisionKind::If,
        outline::DecisionKind::ElseIf => DecisionKind::ElseIf,
        outline::DecisionKind::Else => DecisionKind::Else,
        outline::DecisionKind::Loop => DecisionKind::Loop,
        outline::DecisionKind::Catch => DecisionKind::Catch,
        outline::DecisionKind::Switch => DecisionKind::Switch,
        outline::DecisionKind::Label => DecisionKind::Label,
        outline::DecisionKind::Logical => DecisionKind::Logical,
        outline::DecisionKind::Shortcut => DecisionKind::Shortcut,
        outline::DecisionKind::Jump => DecisionKind::Jump,
    };
    Decision { function, kind, at, ccn_std, ccn_mod, cognitive }
}

fn convert_jump(jump: outline::Jump) -> Jump {
    let kind = match jump.kind {
        outline::JumpKind::Return => JumpKind::Return,
        outline::JumpKind::Break => JumpKind::Break,
        outline::JumpKind::Continue => JumpKind::Continue,
        outline::JumpKind::Goto => JumpKind::Goto,
        outline::JumpKind::Yield => JumpKind::Yield,
        outline::JumpKind::Defer => JumpKind::Defer,
    };
    Jump { function: jump.function, kind, at: jump.at, target: jump.target.map(convert_span) }
}

fn convert_token(token: lexicon::Token) -> Token {
    let class = match token.class {
        lexicon::TokenClass::Syntax => TokenClass::Syntax,
        lexicon::TokenClass::Name => TokenClass::Name,
        lexicon::TokenClass::Literal => TokenClass::Literal,
    };
    Token { span: convert_span(token.span), class }
}

fn convert_reach(flags: lexicon::Reach) -> Reach {
    Reach {
        is_public: flags.contains(lexicon::Reach::PUBLIC),
        is_exported: flags.contains(lexicon::Reach::EXPORTED),
        is_overriding: flags.contains(lexicon::Reach::OVERRIDING),
        is_decorated: flags.contains(lexicon::Reach::DECORATED),
        is_entry_point: flags.contains(lexicon::Reach::ENTRY_POINT),
    }
}

fn convert_mutation_site(site: mutation::Site) -> MutationSite {
    MutationSite { span: convert_span(site.span), replacements: site.replacements }
}
