//! Services that several use cases share: stored runs, diffs, lanes, checkout copies and the ratchet
//! file. It knows no command.

pub mod alert;
pub mod change;
pub mod checkout;
pub mod claims;
pub mod coverage;
pub mod ratchet;
pub mod scoped_tests;
pub mod storage;
