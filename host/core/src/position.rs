//! A position in a source file.

use serde::{Deserialize, Serialize};

/// Lines are 1-based and columns are 0-based. The column is kept in both units because coverage
/// reports use either one.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Position {
    pub line: u32,
    pub byte_column: u32,
    pub utf16_column: u32,
}
