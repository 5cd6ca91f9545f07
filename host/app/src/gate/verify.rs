//! `verify`: measures a change, and evaluates it against a base.
//!
//! [`work_tree`] runs the lanes on the user's files, and [`sandbox`] reads an untrusted commit and its
//! reports. Both get their verdict from [`evaluate::VerdictInputs`].

mod base_context;
mod evaluate;
mod flakes;
mod ratchet_update;
mod request;
pub mod sandbox;
mod stored_scores;
mod verification;
mod work_tree;

pub use request::VerifyRequest;
pub use verification::{ChangeSummary, Verification, VerificationMode, WorkTreeRun};
pub use work_tree::verify_work_tree;
