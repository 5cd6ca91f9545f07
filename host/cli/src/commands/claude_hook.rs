//! `claude-hook`: the hook that a coding agent's harness calls after a tool has run. It never
//! blocks the agent: the exit code is 0 unless there is an advisory.

mod event;

use std::io::{self, Read};

use clap::Args;
use crapgate_app::gate::edit_hook::{AgentEdit, list_advisories};
use crapgate_output::exit_code::ExitCode;
use crapgate_output::text::edit_hook::render_advisories;
use crapgate_project::util::text::decode_text;
use event::Event;
use serde::Serialize;

use crate::builtins::BUILTINS;
use crate::message_buffer::MessageBuffer;
use crate::output::{Output, write_stderr};

#[derive(Args)]
pub struct Flags {
    /// The protocol version. With any value but 1, the hook does nothing
    #[arg(long, value_name = "N", default_value = "1")]
    protocol: String,
}

/// The reply on stdout. Each harness reads a different field, so each contains the same text.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply<'a> {
    additional_context: &'a str,
    #[serde(rename = "additional_context", skip_serializing_if = "Option::is_none")]
    cursor_context: Option<&'a str>,
    hook_specific_output: HookSpecificOutput<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HookSpecificOutput<'a> {
    hook_event_name: &'static str,
    additional_context: &'a str,
}

pub fn run(flags: &Flags) -> Output {
    let event = if flags.protocol == "1" { read_event() } else { None };
    let Some(event) = event else { return Output::from_exit_code(ExitCode::Success) };
    let text = check_edit(&event);
    if text.is_empty() {
        return Output::from_exit_code(ExitCode::Success);
    }
    if !event.expects_json_reply() {
        write_stderr(&text);
        return Output::from_exit_code(ExitCode::Advisory);
    }
    let text = text.trim_end();
    let reply = Reply {
        additional_context: text,
        cursor_context: event.is_from_cursor().then_some(text),
        hook_specific_output: HookSpecificOutput {
            hook_event_name: "PostToolUse",
            additional_context: text,
        },
    };
    Output::from_text(serde_json::to_string(&reply).expect("the reply has only string keys") + "\n")
}

/// Returns `None` unless stdin holds a valid post-tool-use event.
fn read_event() -> Option<Event> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).ok()?;
    serde_json::from_str(&decode_text(&bytes)).ok().filter(Event::is_post_tool_use)
}

/// Returns the advisory text for the files that `event` edited, or an empty string.
fn check_edit(event: &Event) -> String {
    let files = event.list_edited_files();
    let edit = if event.is_shell_command() && files.is_empty() {
        AgentEdit::Shell(event.get_working_directory())
    } else {
        AgentEdit::Files(&files)
    };
    render_advisories(&list_advisories(
        BUILTINS,
        &edit,
        event.get_session_id(),
        &MessageBuffer::default(),
    ))
}
