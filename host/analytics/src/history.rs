//! Reads the git history, for churn, for coupling, and for the commits that changed a range of lines.

mod changes;
mod churn;
pub mod lines;
mod window;

pub use churn::{drop_commits_since, find_coupled_pairs, load_churn_log};
