//! Tests the interfaces for agents and editors: `claude-hook`, `lsp` and `mcp`.

mod hook;
mod lsp;
mod mcp;
