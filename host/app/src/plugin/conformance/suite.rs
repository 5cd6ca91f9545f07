//! The checks that call a plugin on its sample files, both intact and corrupted.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crapgate_project::error::Error;
use crapgate_project::plugins::PluginRegistry;
use crapgate_project::util::text::{decode_source, to_normalized_path};
use crapgate_runtime::{Plugin, PluginError, ReportInput, Source};

use super::optional;

const HUGE_INPUT_MIB: usize = 4;
/// The number of offsets at which each sample is truncated, and at which it is corrupted.
const CORRUPTION_COUNT: usize = 16;
/// The length of the prefix from which a plugin must recognize a report.
const REPORT_HEAD_BYTES: usize = 64 << 10;
const THROUGHPUT_DURATION: Duration = Duration::from_millis(250);

/// A summary of what passed, or the reason for the failure.
pub type CheckResult = Result<String, String>;

pub struct ConformanceSuite<'a> {
    pub plugins: &'a PluginRegistry,
    /// The plugin under test, which is one of `plugins`.
    pub plugin: &'a Plugin,
    /// Canonical.
    pub cases_directory: &'a Path,
    /// Sorted by path, and never empty.
    samples: Vec<Sample>,
}

struct Sample {
    /// Relative to the cases directory.
    path: String,
    text: String,
}

/// Which interfaces of an analyzer to call.
#[derive(Clone, Copy)]
enum Interfaces {
    Required,
    All,
}

impl<'a> ConformanceSuite<'a> {
    /// The samples are the files below `cases_directory` that `plugin` reads. Fails if there is none.
    pub fn load(
        plugins: &'a PluginRegistry,
        plugin: &'a Plugin,
        cases_directory: &'a Path,
    ) -> Result<Self, Error> {
        let entries = ignore::WalkBuilder::new(cases_directory).standard_filters(false).build();
        let mut files: Vec<PathBuf> = entries.flatten().map(ignore::DirEntry::into_path).collect();
        files.sort();
        let mut samples = Vec::new();
        for file in files {
            let Ok(bytes) = std::fs::read(&file) else { continue };
            let text = decode_source(&bytes);
            if is_sample(plugins, plugin, &file, &text) {
                let path = to_normalized_path(file.trim_prefix(cases_directory));
                samples.push(Sample { path, text });
            }
        }
        if samples.is_empty() {
            return Err(Error::config(format!(
                "{} contains no file that the plugin reads; put a sample there",
                cases_directory.display()
            )));
        }
        Ok(Self { plugins, plugin, cases_directory, samples })
    }

    pub fn check_valid_results(&self) -> CheckResult {
        for sample in &self.samples {
            self.call_plugin(sample, &sample.text, Interfaces::All)
                .map_err(|error| format!("{}: {error}", sample.path))?;
        }
        let sample_count = self.samples.len();
        Ok(format!(
            "{sample_count} samples are parsed completely, and the host accepts their spans"
        ))
    }

    pub fn check_determinism(&self) -> CheckResult {
        for sample in &self.samples {
            let call = || {
                self.call_plugin(sample, &sample.text, Interfaces::All)
                    .map_err(|error| error.to_string())
            };
            if call() != call() {
                return Err(format!("two calls on {} returned different results", sample.path));
            }
        }
        Ok("two calls on each sample return the same result".into())
    }

    pub fn check_empty_input(&self) -> CheckResult {
        if self.plugin.identity.get_report_format().is_some()
            && !matches!(self.plugin.recognizes_report(b"Some other kind of file.\n"), Ok(false))
        {
            return Err("`recognizes` does not return false for a file that is not a report".into());
        }
        for text in ["", "\n"] {
            self.require_no_failure(&self.samples[0], text, "an empty file")?;
        }
        Ok("no failure".into())
    }

    pub fn check_broken_input(&self) -> CheckResult {
        for sample in &self.samples {
            let Sample { path, text } = sample;
            let get_offset =
                |step: usize| text.floor_char_boundary(text.len() * step / (CORRUPTION_COUNT + 1));
            for step in 1..=CORRUPTION_COUNT {
                let offset = get_offset(step);
                let prefix = &text[..offset];
                let description = format!("the first {offset} bytes of {path}");
                self.require_no_failure(sample, prefix, &description)?;

                let corrupted = format!("{prefix}\u{fffd}\0{}", &text[get_offset(step + 1)..]);
                let description = format!("{path} corrupted at byte {offset}");
                self.require_no_failure(sample, &corrupted, &description)?;
            }
        }
        Ok(format!("no failure on {} corrupted samples", self.samples.len() * CORRUPTION_COUNT * 2))
    }

    pub fn check_huge_input(&self) -> CheckResult {
        let sample = &self.samples[0];
        let copy = format!("{}\n", sample.text);
        let text = copy.repeat((HUGE_INPUT_MIB << 20) / copy.len() + 1);
        let description = format!("{} repeated to {HUGE_INPUT_MIB} MiB", sample.path);
        self.require_no_failure(sample, &text, &description)?;
        Ok(format!("no failure on {HUGE_INPUT_MIB} MiB"))
    }

    pub fn measure_throughput(&self) -> CheckResult {
        let started_at = Instant::now();
        let mut call_count: u32 = 0;
        let mut byte_count = 0;
        for sample in self.samples.iter().cycle() {
            if let Err(error @ PluginError::Failed { .. }) =
                self.call_plugin(sample, &sample.text, Interfaces::Required)
            {
                return Err(format!("on {}: {error}", sample.path));
            }
            call_count += 1;
            byte_count += sample.text.len();
            if started_at.elapsed() >= THROUGHPUT_DURATION {
                break;
            }
        }
        let seconds = started_at.elapsed().as_secs_f64();
        Ok(format!(
            "{:.0} samples and {:.2} MB a second, on one core",
            f64::from(call_count) / seconds,
            byte_count as f64 / 1e6 / seconds
        ))
    }

    /// A plugin may reject `text` as invalid, but must not trap or violate the contract.
    /// `description` identifies `text` in the error.
    fn require_no_failure(
        &self,
        sample: &Sample,
        text: &str,
        description: &str,
    ) -> Result<(), String> {
        match self.call_plugin(sample, text, Interfaces::All) {
            Err(error @ PluginError::Failed { .. }) => Err(format!("on {description}: {error}")),
            _ => Ok(()),
        }
    }

    /// Passes `text` as the content of `sample`, and returns the `Debug` text of every result.
    fn call_plugin(
        &self,
        sample: &Sample,
        text: &str,
        interfaces: Interfaces,
    ) -> Result<String, PluginError> {
        if self.plugin.identity.results_format.is_some() {
            let results = self.plugin.parse_test_results(create_report_input(text))?;
            Ok(format!("{results:?}"))
        } else if self.plugin.identity.coverage_format.is_some() {
            self.call_coverage_parser(text)
        } else {
            self.call_analyzer(sample, text, interfaces)
        }
    }

    fn call_coverage_parser(&self, text: &str) -> Result<String, PluginError> {
        let emitted = Arc::new(Mutex::new(String::new()));
        let sink = Arc::clone(&emitted);
        let report = self.plugin.parse_coverage(
            create_report_input(text),
            Box::new(move |path, file| {
                *sink.lock().expect("no panic while locked") += &format!("{path} {file:?}");
            }),
        )?;
        Ok(format!("{report:?} {}", emitted.lock().expect("no panic while locked")))
    }

    /// A lost span is returned as [`PluginError::InvalidInput`].
    fn call_analyzer(
        &self,
        sample: &Sample,
        text: &str,
        interfaces: Interfaces,
    ) -> Result<String, PluginError> {
        let file = self.cases_directory.join(&sample.path);
        let language =
            &self.plugins.detect_language(&file).expect("a sample has a language").language.name;
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let source = Source { language: language.into(), extension, text: text.into() };
        let analysis = self.plugin.analyze_source(&source)?;
        let optional_results = match interfaces {
            Interfaces::Required => String::new(),
            Interfaces::All => {
                optional::check_optional_interfaces(self.plugin, &source, &analysis)?
            }
        };
        if let Some(lost_span) = analysis.lost_spans.first() {
            return Err(PluginError::InvalidInput(lost_span.reason.clone()));
        }
        Ok(format!("{analysis:?} {optional_results}"))
    }
}

/// Whether `plugin` reads `file`, whose content is `text`.
fn is_sample(plugins: &PluginRegistry, plugin: &Plugin, file: &Path, text: &str) -> bool {
    if plugin.identity.get_report_format().is_none() {
        let detected = plugins.detect_language(file);
        return detected.is_some_and(|detected| std::ptr::eq(detected.plugin, plugin));
    }
    let head = &text.as_bytes()[..text.len().min(REPORT_HEAD_BYTES)];
    // A file on which `recognizes` fails is kept, so that the checks run on it.
    plugins.run_in_pool(|| plugin.recognizes_report(head)).unwrap_or(true)
}

fn create_report_input(text: &str) -> ReportInput {
    ReportInput { reader: Box::new(Cursor::new(text.to_owned())), size_bytes: text.len() as u64 }
}
