//! The options of `verify` on a work tree.

use crapgate_engine::change::base::BaseSpec;
use crapgate_engine::coverage::lanes::ReusePolicy;

pub struct VerifyRequest<'a> {
    pub base_spec: BaseSpec<'a>,
    pub reuse: ReusePolicy,
    pub override_reason: Option<&'a str>,
    /// The override's expiry date.
    pub until: Option<&'a str>,
    pub may_tighten: bool,
    /// Evaluate and plan, but store no run, send no alert and write no mark.
    pub is_dry_run: bool,
    /// Files below the root that the front end will write.
    pub output_paths: &'a [String],
}
