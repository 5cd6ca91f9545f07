//! The unit of a comment's layout, and the block that reports a missing result.

use super::saved::MissingResult;
use crate::markdown::to_quoted_code_block;

/// Consecutive lines of Markdown. A blank line separates blocks, and an empty block is omitted.
pub type Block = Vec<String>;

/// Formats `summary`, followed by the reason that `command` has no result.
pub fn format_missing_result(summary: &str, command: &str, missing: &MissingResult) -> Block {
    let (status, details) = match missing {
        MissingResult::CommandFailed(error) => {
            (format!("stopped with exit {}", error.exit), &error.message)
        }
        MissingResult::InvalidFile(reason) => ("left no result".into(), reason),
    };
    let mut block = vec![format!("{summary} `{command}` {status}:")];
    block.extend(to_quoted_code_block(details));
    block
}
