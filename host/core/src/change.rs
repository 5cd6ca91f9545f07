//! Determines which functions a change touched.
//!
//! The input is the scored files as they are now, and one [`FileChange`] for each file that differs
//! from the base commit. A file with no `FileChange` is identical in the base. [`FunctionDiff`]
//! matches the functions of the changed files to their base versions with [`crate::matching`].
//!
//! The gate applies the ceiling only to *touched* functions. A function is touched if:
//!
//! - it has no base version, which includes the case of an ambiguous match;
//! - its name or anything but its whitespace changed, so an edited comment or nested function
//!   touches it;
//! - only whitespace changed, but that changed its fingerprint or complexity, as indentation can in
//!   Python; or
//! - its file changed or moved, and it is now in a stricter scope than before: one with a lower
//!   ceiling, or one that requires coverage where the base's did not.
//!
//! Reformatting a function, or moving it within a file or to another file, does not touch it.

mod file_change;
mod function_diff;

pub use file_change::{BaseFileVersion, FileChange};
pub use function_diff::{FunctionDiff, TracedFunction};
