//! The comment's summary of the whole project.

use std::collections::BTreeSet;

use crapgate_project::util::text::format_count;

use super::block::{Block, format_missing_result};
use super::saved::{SavedResults, Score};
use crate::markdown::{to_code_span, to_quoted_code_block, to_safe_prose};

pub fn format_score(results: &SavedResults) -> Vec<Block> {
    let mut blocks = Vec::new();
    if let Some(Err(missing)) = &results.coverage {
        blocks.push(format_missing_result("Coverage is unknown.", "coverage", missing));
    }
    let Some(score) = results.find_score() else { return blocks };
    blocks.push(vec![format_totals(score)]);
    for scope in score.empty_scopes.keys() {
        blocks.push(vec![format!("No file of scope {} could be read.", to_code_span(scope))]);
    }
    for (lane, message) in &score.lane_failures {
        let mut block =
            vec![format!("Lane {} failed, so the score leaves it out:", to_code_span(lane))];
        block.extend(to_quoted_code_block(message.lines().next().unwrap_or_default()));
        blocks.push(block);
    }
    blocks
}

fn format_totals(score: &Score) -> String {
    let size = format!(
        "{} in {}",
        format_count(score.functions, "function"),
        format_count(score.files, "file")
    );
    let Some(grade) = &score.grade else {
        return format!("{size}, and none scored, so there is no grade.");
    };
    format!(
        "{size}: {} over {}, CRAP load {:.2}, grade {}.",
        score.over_target,
        format_ceilings(score),
        score.crap_load,
        to_safe_prose(grade)
    )
}

fn format_ceilings(score: &Score) -> String {
    let distinct_ceilings = Vec::from_iter(BTreeSet::from_iter(score.ceilings.values()));
    if let [ceiling] = distinct_ceilings[..] {
        return format!("ceiling {ceiling}");
    }
    let ceilings: Vec<String> = score
        .ceilings
        .iter()
        .map(|(scope, ceiling)| format!("{} {ceiling}", to_code_span(scope)))
        .collect();
    format!("their ceilings ({})", ceilings.join(", "))
}
