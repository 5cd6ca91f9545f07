//! Mutation testing: the `mutate` use case.

mod executor;
mod mutant;
pub mod mutate;
mod project_state;
mod request;
mod result;
mod splice;
mod targets;
mod timeout_policy;
mod uncovered;
mod verdict;
mod verdict_cache;
mod worker;
