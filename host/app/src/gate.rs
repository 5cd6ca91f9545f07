//! The use cases that evaluate a change, and those that maintain the ratchet file.

pub mod buffer;
pub mod edit_hook;
pub mod overrides;
pub mod precommit;
mod quick_check;
pub mod ratchet;
pub mod rescore;
pub mod verify;
