//! `ratchet`: the subcommands that edit the ratchet file or report on it.

mod merge;
pub mod migrate;
mod move_marks;
mod prune;
pub mod report;
mod seed;
mod stored_run;

pub use merge::merge_ratchets;
pub use move_marks::move_marks;
pub use prune::prune_marks;
pub use seed::{seed_marks, suggest_first_action};
