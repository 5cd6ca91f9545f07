//! End-to-end tests: the real binary, real components and real git.

mod adopt;
mod agents;
mod ci;
mod config;
mod coverage;
mod daily;
mod fixtures;
mod gate;
mod invalid_input;
mod inventory;
mod lanes;
mod languages;
mod layout;
mod mutate;
mod notices;
mod plugin_sandbox;
mod plugins;
#[cfg(target_os = "linux")]
mod recovery;
mod reference;
mod reports;
mod reuse;
mod review;
mod score;
mod support;
#[cfg(unix)]
mod terminal;
