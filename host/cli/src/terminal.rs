//! The observer of the command line, which prints messages and a progress bar on stderr.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::Duration;

use anstyle::AnsiColor;
use crapgate_output::escape::escape_control_characters;
use crapgate_project::error::Error;
use crapgate_project::observer::{Observer, Progress};
use indicatif::{ProgressBar, ProgressStyle};

const TICK_INTERVAL: Duration = Duration::from_millis(120);

pub struct Terminal {
    is_interactive: bool,
    display: Mutex<ProgressDisplay>,
}

#[derive(Default)]
struct ProgressDisplay {
    bar: Option<ProgressBar>,
    /// The names of the lanes in progress, with control characters escaped.
    running_lanes: Vec<String>,
}

impl Terminal {
    pub fn new() -> Self {
        Self { is_interactive: std::io::stderr().is_terminal(), display: Mutex::default() }
    }

    /// Ignores a write error, since there is no other stream to report it on.
    fn print(&self, text: &str) {
        let write_text = || drop(anstream::stderr().write_all(text.as_bytes()));
        match &self.display.lock().expect("the mutex is not poisoned").bar {
            Some(bar) => bar.suspend(write_text),
            None => write_text(),
        }
    }
}

impl Observer for Terminal {
    fn note(&self, message: &str) {
        self.print(&format!("crapgate: {}\n", escape_control_characters(message)));
    }

    fn warn(&self, message: &str) {
        let style = AnsiColor::Yellow.on_default();
        self.print(&format!(
            "crapgate: {style}warning:{style:#} {}\n",
            escape_control_characters(message)
        ));
    }

    fn report_failure(&self, error: &Error) {
        let style = AnsiColor::Red.on_default();
        let excerpt: String = error
            .excerpt
            .iter()
            .map(|line| format!("  | {}\n", escape_control_characters(&line.replace('\t', "    "))))
            .collect();
        self.print(&format!(
            "{style}crapgate:{style:#} {}\n{excerpt}",
            escape_control_characters(&error.message)
        ));
    }

    fn report_progress(&self, progress: Progress) {
        if !self.is_interactive {
            // Some CI systems terminate a job that prints nothing for a long time.
            if let Progress::Step { noun, done, total, outcome } = progress {
                self.note(&format!("{noun} {done}/{total}: {outcome}"));
            }
            return;
        }
        self.display.lock().expect("the mutex is not poisoned").update(progress);
    }
}

impl ProgressDisplay {
    fn update(&mut self, progress: Progress) {
        match progress {
            Progress::Analyzing { files } => self
                .get_or_create_bar("analyzing {bar:30} {pos}/{len} files")
                .set_length(files as u64),
            Progress::FileDone => {
                if let Some(bar) = &self.bar {
                    bar.inc(1);
                }
            }
            Progress::ReadingReport(report) => self
                .get_or_create_bar("{spinner} reading {wide_msg}")
                .set_message(escape_control_characters(report).into_owned()),
            Progress::LaneStarted(lane) => {
                self.running_lanes.push(escape_control_characters(lane).into_owned());
                self.show_running_lanes();
            }
            Progress::LaneEnded(lane) => {
                self.running_lanes.retain(|name| *name != escape_control_characters(lane));
                self.show_running_lanes();
            }
            Progress::Step { done, total, .. } if done == total => self.clear(),
            Progress::Step { noun, done, total, outcome } => {
                let bar =
                    self.get_or_create_bar("{prefix} {bar:30} {pos}/{len} {elapsed} {wide_msg}");
                bar.set_prefix(noun.to_owned());
                bar.set_length(total as u64);
                bar.set_position(done as u64);
                bar.set_message(escape_control_characters(outcome).into_owned());
            }
            Progress::Done => self.clear(),
        }
    }

    /// `template` applies only if there is no bar yet.
    fn get_or_create_bar(&mut self, template: &str) -> &ProgressBar {
        self.bar.get_or_insert_with(|| {
            let bar = ProgressBar::no_length()
                .with_style(ProgressStyle::with_template(template).expect("the template is valid"));
            bar.enable_steady_tick(TICK_INTERVAL);
            bar
        })
    }

    fn show_running_lanes(&mut self) {
        if self.running_lanes.is_empty() {
            self.clear();
            return;
        }
        let names = self.running_lanes.join(", ");
        self.get_or_create_bar("{spinner} {elapsed} running {wide_msg}").set_message(names);
    }

    fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}
