//! Code that the runners of one language or toolchain share.

pub mod jvm;
pub mod node;
pub mod python;
pub mod settings;
