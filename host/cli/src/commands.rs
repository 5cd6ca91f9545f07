//! One module for each command. It declares the flags, whose doc comments are the help text, calls
//! one use case, and has `crapgate_output` render the result.

pub mod brief;
pub mod claims;
pub mod claude_hook;
pub mod clean;
pub mod comment;
pub mod coupling;
pub mod coverage;
pub mod deadcode;
pub mod digest;
pub mod doctor;
pub mod duplication;
pub mod explain;
pub mod hook;
pub mod hook_precommit;
pub mod init;
pub mod inventory;
pub mod manual;
pub mod mutate;
pub mod next_item;
pub mod overrides;
pub mod plugin;
pub mod ratchet;
pub mod report;
pub mod rescore;
pub mod runs;
pub mod score;
pub mod signals;
pub mod test_scoped;
pub mod trend;
pub mod verify;
pub mod version;
pub mod watch;
pub mod worklist;
