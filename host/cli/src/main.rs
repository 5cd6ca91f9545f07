//! The `crapgate` binary. `args` parses the command line, `dispatch` selects a module of
//! `commands`, and `output` writes its result.

mod args;
mod builtins;
mod commands;
mod dispatch;
mod flags;
mod lsp;
mod mcp;
mod message_buffer;
mod output;
mod output_files;
mod terminal;
mod uri;

use args::Arguments;
use dispatch::run_command;
use output::write_result;
use terminal::Terminal;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let arguments = Arguments::from_command_line();
    let terminal = Terminal::new();
    let result = match run_command(&arguments, &terminal) {
        Err(error) if error.is_retryable => run_command(&arguments, &terminal),
        result => result,
    };
    let exit_code = write_result(result, arguments.select_format(), &terminal) as i32;
    drop(terminal);
    // `_exit` skips the allocator's exit handler, which frees each page and measurably slows a
    // short run. A build with coverage instrumentation needs its exit handler to write the profile.
    #[cfg(unix)]
    if std::env::var_os("LLVM_PROFILE_FILE").is_none() {
        // SAFETY: all output is flushed.
        unsafe { libc::_exit(exit_code) }
    }
    std::process::exit(exit_code)
}
