//! Tests `verify`, the commit hook and the ratchet, mostly on the sample project.

mod base_selection;
mod baseline;
mod bypass;
mod crapkit_migration;
mod findings;
mod git;
mod git_storage;
mod hook;
mod identity;
mod identity_similarity;
mod marks;
mod overrides;
mod ratchet;
mod rescore;
mod retest_template;
mod test_failures;
mod untrusted;
