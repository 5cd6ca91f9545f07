//! Writes a command's log file, and selects an excerpt of the output for failure messages.
//!
//! A log has one section for each run of a command: a header line, the output, and a footer line.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::termination::Termination;

/// The limit on the total length of an excerpt's final lines, and on the length of any one line.
const MAX_TAIL_CHARACTERS: usize = 500;
/// The limit on the error lines that an excerpt adds from before its final lines.
const MAX_ERROR_LINES: usize = 3;
/// The limit on the output that is kept in memory, and so on the output searched for errors.
const MAX_RECENT_OUTPUT_BYTES: usize = 1 << 20;
const ERROR_LINE_PREFIXES: [&str; 5] = ["E ", "Traceback ", "error:", "error[", "panic:"];

pub struct CommandLog {
    path: PathBuf,
    file: File,
    /// The size of `file`.
    file_bytes: u64,
    max_file_bytes: Option<u64>,
    is_at_line_start: bool,
    /// The end of the output since the last header.
    recent_output: VecDeque<u8>,
}

impl CommandLog {
    /// Creates an empty log at `path`, and replaces any existing one. Whenever the file reaches
    /// `max_file_bytes`, it is rotated to `PATH.1`.
    pub fn create(path: &Path, max_file_bytes: Option<u64>) -> io::Result<Self> {
        let file = File::create(path).map_err(|error| add_write_context(path, &error))?;
        let _ = fs::remove_file(to_rotated_path(path));
        Ok(Self {
            path: path.into(),
            file,
            file_bytes: 0,
            max_file_bytes,
            is_at_line_start: true,
            recent_output: VecDeque::new(),
        })
    }

    /// Returns the time at which the command logged at `path` ended. Returns `None` if the log is
    /// unreadable or has no footer, which means that crapgate was killed while the command ran.
    pub fn read_completion_time(path: &Path) -> Option<SystemTime> {
        let content = fs::read(path).ok()?;
        let last_line = content.trim_ascii_end().rsplit(|&byte| byte == b'\n').next()?;
        if !Termination::is_footer(last_line) {
            return None;
        }
        path.metadata().ok()?.modified().ok()
    }

    /// Writes `text` on its own line, and starts a new section: earlier output is no longer recent.
    pub fn write_header(&mut self, text: &str) -> io::Result<()> {
        self.recent_output.clear();
        self.write_line(text)
    }

    pub(crate) fn write_output(&mut self, output: &[u8]) -> io::Result<()> {
        self.recent_output.extend(output);
        let excess_bytes = self.recent_output.len().saturating_sub(MAX_RECENT_OUTPUT_BYTES);
        self.recent_output.drain(..excess_bytes);
        self.write_bytes(output)
    }

    pub(crate) fn write_footer(&mut self, termination: Termination) -> io::Result<()> {
        self.write_line(&termination.to_footer())
    }

    fn write_line(&mut self, text: &str) -> io::Result<()> {
        let line_break = if self.is_at_line_start { "" } else { "\n" };
        self.write_bytes(format!("{line_break}{text}\n").as_bytes())
    }

    fn write_bytes(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        self.is_at_line_start = bytes.ends_with(b"\n");
        while !bytes.is_empty() {
            let mut chunk_bytes = bytes.len() as u64;
            if let Some(max_file_bytes) = self.max_file_bytes {
                if self.file_bytes == max_file_bytes {
                    self.rotate_file()?;
                }
                chunk_bytes = chunk_bytes.min(max_file_bytes - self.file_bytes);
            }
            let (chunk, remainder) = bytes.split_at(chunk_bytes as usize);
            self.file.write_all(chunk).map_err(|error| add_write_context(&self.path, &error))?;
            self.file_bytes += chunk_bytes;
            bytes = remainder;
        }
        Ok(())
    }

    fn rotate_file(&mut self) -> io::Result<()> {
        fs::rename(&self.path, to_rotated_path(&self.path))?;
        self.file = File::create(&self.path)?;
        self.file_bytes = 0;
        Ok(())
    }

    /// Returns the end of the last section's output, without ANSI escape sequences.
    pub fn get_recent_output(&mut self) -> String {
        let output = String::from_utf8_lossy(self.recent_output.make_contiguous());
        anstream::adapter::strip_str(&output).to_string()
    }

    /// Returns the final lines of the last section's output, without ANSI escape sequences. If none
    /// of them is an error line, the last error lines before them come first.
    pub fn build_excerpt(&mut self) -> Vec<String> {
        select_excerpt(&self.get_recent_output())
    }
}

fn to_rotated_path(path: &Path) -> PathBuf {
    path.with_added_extension("1")
}

fn add_write_context(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

fn select_excerpt(output: &str) -> Vec<String> {
    let lines: Vec<&str> =
        output.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let (earlier_lines, tail) = lines.split_at(lines.len() - count_tail_lines(&lines));
    let mut excerpt: Vec<&str> = Vec::new();
    if !tail.iter().any(|line| is_error_line(line)) {
        let error_lines = earlier_lines.iter().filter(|line| is_error_line(line));
        excerpt.extend(error_lines.rev().take(MAX_ERROR_LINES));
        excerpt.reverse();
    }
    excerpt.extend(tail);
    excerpt.into_iter().map(|line| line.chars().take(MAX_TAIL_CHARACTERS).collect()).collect()
}

/// Counts the final lines that fit in `MAX_TAIL_CHARACTERS`. The last line always counts.
fn count_tail_lines(lines: &[&str]) -> usize {
    let mut character_count = 0;
    for (line_count, line) in lines.iter().rev().enumerate() {
        character_count += line.chars().count() + 1;
        if character_count > MAX_TAIL_CHARACTERS {
            return line_count.max(1);
        }
    }
    lines.len()
}

/// Recognizes the error lines of common test runners and compilers.
fn is_error_line(line: &str) -> bool {
    let line = line.trim_start();
    line.contains("Error: ") || ERROR_LINE_PREFIXES.iter().any(|prefix| line.starts_with(prefix))
}

#[cfg(test)]
mod tests;
