//! Selects the base: the commit that the gate compares the current sources with.
//!
//! The gate evaluates only what differs from the base, and it forgives the tests that already failed
//! there. A base that contained the change would therefore accept the change unevaluated. The rules
//! below exist to prevent that, and selection fails when none of them applies.
//!
//! The user can name the base with a [`BaseSpec`]: a ref, whose merge base with HEAD is used, or a
//! stored run, whose commit must be an ancestor of HEAD. Otherwise the first of these rules that
//! applies selects it:
//!
//! 1. If a CI variable names the target branch of a pull request, the base is the merge base with
//!    that branch. It must not be HEAD.
//! 2. If HEAD is not on the default branch, the base is the merge base with the default branch, so
//!    that every commit of the current branch is evaluated.
//! 3. If the user named a baseline file, the base is its commit, which must be an ancestor of HEAD.
//!    With a ref, or under rules 1 and 2, the file only supplies test results.
//! 4. On the default branch the merge base would be HEAD, so the base is the commit of the newest
//!    baseline run that is an ancestor of HEAD. A baseline run is a `verify` that passed on a clean
//!    work tree. A commit that fails therefore stays in the change until it is fixed.
//! 5. If there is no such baseline run, the base is the commit that adopted crapgate, or that of the
//!    first `coverage` run if it is older. Neither a later `coverage` run nor the removal of the store
//!    moves it past the adoption commit.

mod adoption;
mod ancestry;
mod baseline_file;
mod default;
mod selected;
mod spec;
mod target;

pub use default::{can_advance_baseline, require_history};
pub use selected::Base;
pub use spec::{BaseSpec, select_base};
pub use target::{find_committed_merge_base, find_merge_base};
