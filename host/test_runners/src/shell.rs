//! Static analysis of shell commands, and probes of the programs that they start.

pub mod invocation;
pub(crate) mod parse;
pub mod probe;
