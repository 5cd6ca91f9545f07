//! The ratchet: it accepts existing debt, and keeps that debt from growing.
//!
//! *Debt* is a function whose score is over its ceiling. A *mark* is a row of the ratchet file that
//! records such a function's score. A mark has two effects on the [`crate::verdict`]:
//!
//! - It is a limit. A score above the mark is a regression, even if the function is untouched.
//! - It is an exemption. The function may be touched, although it is over its ceiling, as long as
//!   it scores no more than the mark.
//!
//! Marks only go down, unless an [`Override`] records who accepted a higher one, why, and until
//! when. After that date the mark is still a limit, but no longer an exemption.
//!
//! [`Ratchet`] is the content of one file. A change can edit that file, so the gate never uses its
//! rows directly: [`EffectiveMarks`] combines the base's file with the change's, and determines
//! which mark applies to each function. [`plan`] computes edits to the file, and [`merge_ratchets`]
//! merges two branches' versions of it.

pub mod crapkit;
pub mod debt;
mod effective_marks;
mod file;
mod merge;
mod model;
pub mod plan;
mod row_matching;

pub use effective_marks::{EffectiveMark, EffectiveMarks};
pub use file::is_crapkit_file;
pub use merge::merge_ratchets;
pub use model::{Mark, Override, Ratchet};

#[cfg(test)]
mod tests;
