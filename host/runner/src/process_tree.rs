//! Kills a command together with every process that it started.

use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap};

/// A command in its own process group (Unix) or job object (Windows). Dropping it kills the command
/// and its descendants.
pub(crate) struct ProcessTree {
    child: Box<dyn ChildWrapper>,
    has_exited: bool,
    /// See [`spawn_watchdog`].
    #[cfg(unix)]
    watchdog: Option<std::process::Child>,
}

impl ProcessTree {
    pub fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        // The watchdog starts first, to minimize the time for which the command runs without one.
        #[cfg(unix)]
        let mut watchdog = spawn_watchdog().ok();
        let child = command.spawn()?;
        #[cfg(unix)]
        if let Some(stdin) = watchdog.as_mut().and_then(|watchdog| watchdog.stdin.as_mut()) {
            let _ = io::Write::write_all(stdin, format!("{}\n", child.id()).as_bytes());
        }
        Ok(Self {
            child,
            has_exited: false,
            #[cfg(unix)]
            watchdog,
        })
    }

    /// Returns the shell's exit status if it has exited, even if its descendants are still running.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        let status = self.child.inner_mut().try_wait()?;
        self.has_exited = status.is_some();
        Ok(status)
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        #[cfg(target_os = "linux")]
        if !self.has_exited {
            kill_with_descendants(self.child.id());
        }
        // These calls fail only if the processes have already exited.
        let _ = self.child.start_kill();
        #[cfg(unix)]
        if let Some(watchdog) = &mut self.watchdog
            && watchdog.kill().is_ok()
        {
            let _ = watchdog.wait();
        }
        let _ = self.child.inner_mut().wait();
    }
}

/// Spawns a shell that reads a process group id from stdin, and kills that group when stdin closes.
/// If crapgate is killed with SIGKILL, this stops a hung command from outliving it.
#[cfg(unix)]
fn spawn_watchdog() -> io::Result<std::process::Child> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    crate::shell::build_shell_command(r#"read group || exit; read line; kill -s KILL -- "-$group""#)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
}

/// Kills `root_pid` and its descendants. Unlike a signal to the process group, this reaches
/// processes that left the group, as the children of `timeout` and `setsid` do.
#[cfg(target_os = "linux")]
pub(crate) fn kill_with_descendants(root_pid: u32) {
    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    let mut processes = list_processes();
    let mut pending_pids = vec![root_pid as i32];
    while let Some(pid) = pending_pids.pop() {
        let children = processes.extract_if(.., |process| process.parent_pid == pid);
        pending_pids.extend(children.map(|child| child.pid));
        let _ = kill(Pid::from_raw(pid), Signal::SIGKILL);
    }
}

#[cfg(target_os = "linux")]
struct ProcessInfo {
    pid: i32,
    parent_pid: i32,
}

/// Lists the processes in `/proc`, and skips those that cannot be read.
#[cfg(target_os = "linux")]
fn list_processes() -> Vec<ProcessInfo> {
    let Ok(entries) = std::fs::read_dir("/proc") else { return Vec::new() };
    let mut processes = Vec::new();
    for entry in entries.flatten() {
        if let Some(pid) = entry.file_name().to_str().and_then(|name| name.parse().ok())
            && let Ok(stat) = std::fs::read(entry.path().join("stat"))
            && let Some(parent_pid) = parse_parent_pid(&String::from_utf8_lossy(&stat))
        {
            processes.push(ProcessInfo { pid, parent_pid });
        }
    }
    processes
}

/// `stat` has the format `PID (NAME) STATE PARENT_PID ...`. NAME may contain spaces and parentheses.
#[cfg(target_os = "linux")]
fn parse_parent_pid(stat: &str) -> Option<i32> {
    let (_, fields_after_name) = stat.rsplit_once(')')?;
    fields_after_name.split_whitespace().nth(1)?.parse().ok()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn the_parent_pid_is_parsed_after_any_process_name() {
        assert_eq!(parse_parent_pid("12 (sh) S 7 12 12 0"), Some(7));
        assert_eq!(parse_parent_pid("12 (a) R 1 (b) S 7 12 12 0"), Some(7));
        assert_eq!(parse_parent_pid("12 (sh"), None);
    }
}
