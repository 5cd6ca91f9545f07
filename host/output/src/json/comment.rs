//! The output of `comment`.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct CommentOutput<'a> {
    /// The result that the comment reports.
    pub outcome: CommentOutcomeJson,
    /// The comment, in Markdown.
    pub body: &'a str,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CommentOutcomeJson {
    /// `verify` passed.
    Passed,
    /// `verify` passed, and the change touches no scored function.
    #[serde(rename = "nothing-judged")]
    NothingEvaluated,
    /// `verify` failed the change.
    Failed,
    /// The file of `--verify` contains no verdict.
    NoVerdict,
}
