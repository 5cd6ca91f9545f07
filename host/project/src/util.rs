//! General helpers that contain no product rules.

pub mod clock;
pub mod env;
pub mod fs;
pub mod parallel;
pub mod shell;
pub mod text;
