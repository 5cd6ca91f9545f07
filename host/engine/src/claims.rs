//! Claims record who is working on which function. All worktrees of a repository share them.

mod claim;
mod claim_store;
mod update;

pub use claim::{Claim, FunctionId};
pub use claim_store::{ClaimOptions, ClaimStore, DEFAULT_CLAIM_HOURS};
pub use update::{ClosePolicy, update_claims_after_run};
