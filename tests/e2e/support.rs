//! Helpers that several test modules share. Every item is re-exported here.

mod command_output;
mod lane_project;
mod lsp_client;
mod mcp_client;
mod polling;
mod project;
mod resources;
mod rows;
mod sample_project;
#[cfg(unix)]
mod terminal;

pub use command_output::{CommandOutput, assert_cli_error};
pub use lane_project::{
    APP_SCOPE, PICK_SOURCE, WRITE_REPORT_COMMAND, build_pick_report, create_lane_project,
};
pub use lsp_client::LspClient;
pub use mcp_client::{McpClient, build_tool_request};
pub use polling::wait_until;
pub use project::TestProject;
pub use resources::{BINARY_PATH, get_fixtures_directory, read_component};
pub use rows::{format_list, format_rows, parse_tsv};
pub use sample_project::{
    RATCHET_FILE, build_function, create_measured_project, create_sample_project,
    create_seeded_project,
};
#[cfg(unix)]
pub use terminal::run_on_terminal;
