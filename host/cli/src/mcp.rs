//! The Model Context Protocol server. Each tool calls the same use case as its command.

mod argument_types;
mod arguments;
mod pagination;
mod roots;
mod tool;
mod tools;
mod transport;

use std::path::PathBuf;
use std::sync::Arc;

use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::envelope::{Envelope, to_json_line};
use crapgate_output::json::error::ErrorOutput;
use crapgate_project::error::{Error, ErrorKind, Result};
use crapgate_project::plugins::VERSION;
use crapgate_project::project_cache::ProjectCache;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerCapabilities, ServerConfig,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Serialize;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use self::arguments::Arguments;
use self::roots::Roots;
use self::tool::Reply;
use self::tools::{TOOLS, find_tool};
use crate::builtins::BUILTINS;
use crate::flags::RootFlags;
use crate::output::Output;

const MAX_CONCURRENT_CALLS: usize = 16;

const INSTRUCTIONS: &str = "crapgate scores each function by its complexity and missing test coverage (CRAP), and fails changes that add to that debt. \
Before you write a source, check it with score_source; after, with check_gate. \
To reduce debt: get_next_item, claim_function, get_function_brief, edit, check_gate, release_claim. \
No tool runs tests. Scores come from the last stored run, so in a shell run `crapgate init` once if there is no config, `crapgate coverage` to measure, and `crapgate verify` for a verdict. \
A result with next_cursor has more: call again with the same arguments and that cursor.";

struct Server {
    projects: Arc<ProjectCache>,
    roots: Roots,
    /// Limits concurrent calls. A call that waits for a permit can be cancelled, and occupies no
    /// blocking thread that stdin or stdout needs.
    call_permits: Semaphore,
}

/// Serves requests until stdin is closed.
pub fn run(root: &RootFlags) -> Result<Output> {
    let server = Server {
        projects: Arc::new(ProjectCache::new(BUILTINS)),
        roots: Roots::new(root.repo.as_deref()),
        call_permits: Semaphore::new(MAX_CONCURRENT_CALLS),
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        // stdin and stdout need one blocking thread each.
        .max_blocking_threads(MAX_CONCURRENT_CALLS + 2)
        .build()
        .map_err(|error| {
            Error::new(ErrorKind::Internal, format!("cannot start the server: {error}"))
        })?;
    runtime.block_on(async {
        // `serve` fails only if the client disconnects before its first request.
        if let Ok(service) = server.serve(transport::open_stdio()).await {
            let _ = service.waiting().await;
        }
    });
    // A call that was cancelled may still be running.
    runtime.shutdown_background();
    Ok(Output::from_exit_code(ExitCode::Success))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("crapgate", VERSION))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(|tool| (tool.describe)()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let tool =
            find_tool(&request.name).map_err(|message| ErrorData::invalid_params(message, None))?;
        let arguments = match Arguments::parse(tool.name, request.arguments.unwrap_or_default()) {
            Ok(arguments) => arguments,
            Err(error) => return Ok(build_error_response(&ErrorOutput::from(&error))),
        };
        let directory = match &arguments.common.repo {
            Some(repo) => Some(PathBuf::from(repo.as_str())),
            None => self.roots.find_default_directory(&context.peer).await,
        };
        let _permit = self.call_permits.acquire().await;
        if context.ct.is_cancelled() {
            return Err(ErrorData::internal_error("the call was cancelled", None));
        }
        let projects = self.projects.clone();
        let result =
            spawn_blocking(move || (tool.call)(&arguments, directory.as_deref(), &projects))
                .await
                .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(match result {
            Ok(reply) if reply.is_error => build_error_response(&reply),
            Ok(reply) => build_success_response(&reply, context.protocol_version()),
            Err(error) => build_error_response(&ErrorOutput::from(&error)),
        })
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.roots.invalidate_client_roots();
    }
}

/// Returns `reply` as text, and also as structured content if the protocol `version` defines that.
fn build_success_response(reply: &Reply, version: Option<ProtocolVersion>) -> CallToolResponse {
    let content = serde_json::to_value(Envelope::new(reply)).expect("a reply is a JSON object");
    let mut result = CallToolResult::structured(content);
    if version.is_some_and(|version| version.as_str() < ProtocolVersion::V_2025_06_18.as_str()) {
        result.structured_content = None;
    }
    CallToolResponse::Complete(result)
}

fn build_error_response(body: &impl Serialize) -> CallToolResponse {
    let content = ContentBlock::text(to_json_line(body).trim_end());
    CallToolResponse::Complete(CallToolResult::error(vec![content]))
}
