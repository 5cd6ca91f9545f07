//! Opens a report file, detects its format, and converts plugin errors to messages.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use crapgate_core::test_results::TestRun;
use crapgate_project::config::Limits;
use crapgate_project::error::{Error, Result};
use crapgate_project::plugins::PluginRegistry;
use crapgate_runtime::{Plugin, PluginError, ReportInput};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The length of the start of a file that a plugin receives to detect its format or its package.
pub(super) const HEAD_BYTES: u64 = 64 << 10;

/// A report format, and the plugin that parses it.
#[derive(Clone, Copy)]
pub(super) struct ReportFormat<'a> {
    pub name: &'a str,
    pub plugin: &'a Plugin,
}

/// An open report, whose content is transcoded to UTF-8.
pub(super) struct ReportFile {
    /// The path that messages show.
    name: String,
    /// The first [`HEAD_BYTES`] of the content.
    head: Vec<u8>,
    /// The content after `head`.
    remainder: Box<dyn Read + Send>,
    size_bytes: u64,
    /// Unlike a pipe, a regular file can be read again.
    pub is_regular_file: bool,
}

impl ReportFile {
    /// Opens `path`, resolved against `root`. Fails if it is empty or exceeds `limits.report_bytes`.
    pub fn open(root: &Path, path: &Path, limits: Limits) -> Result<Self> {
        let name = path.display().to_string();
        let create_read_error = |error| {
            Error::tool(format!("cannot read {name}: {error}; run the tests with coverage first"))
        };
        let file = File::open(root.join(path)).map_err(create_read_error)?;
        let metadata = file.metadata().map_err(create_read_error)?;
        let is_regular_file = metadata.is_file();
        let max_bytes = limits.report_bytes;
        // The size of a pipe's content is unknown, so the maximum is assumed.
        let size_bytes = if is_regular_file { metadata.len() } else { max_bytes };
        if size_bytes > max_bytes {
            return Err(Error::tool(format!(
                "{name} has {size_bytes} bytes, which exceeds the limit of {max_bytes}; raise limits.report_bytes"
            )));
        }
        let mut remainder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(file);
        let mut head = Vec::new();
        remainder.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(create_read_error)?;
        if head.trim_ascii().is_empty() {
            return Err(Error::tool(format!(
                "{name} is empty; check that the test run finished and measured something"
            )));
        }
        Ok(Self { name, head, remainder: Box::new(remainder), size_bytes, is_regular_file })
    }

    /// Returns the first of `formats` whose plugin recognizes the file. `required_format` is tried
    /// first, and is also returned if no plugin recognizes the file. It is an error if only another
    /// format's plugin does.
    pub fn detect_format<'a>(
        &self,
        formats: impl Iterator<Item = (&'a str, &'a Plugin)>,
        required_format: Option<&str>,
    ) -> Result<ReportFormat<'a>> {
        let mut formats: Vec<_> =
            formats.map(|(name, plugin)| ReportFormat { name, plugin }).collect();
        formats.sort_by_key(|format| Some(format.name) != required_format);
        for &format in &formats {
            let is_recognized = format
                .plugin
                .recognizes_report(&self.head)
                .map_err(|error| Error::tool(format!("{}: {error}", self.name)))?;
            if !is_recognized {
                continue;
            }
            if let Some(required_format) = required_format
                && required_format != format.name
            {
                return Err(Error::tool(format!(
                    "{} is {}, not {required_format}; correct the lane's parser, or remove it",
                    self.name, format.name
                )));
            }
            return Ok(format);
        }
        if required_format.is_some()
            && let Some(&format) = formats.first()
        {
            return Ok(format);
        }
        let format_names: Vec<_> = formats.iter().map(|format| format.name).collect();
        Err(Error::tool(format!(
            "{} is truncated or in no format that crapgate reads; have the test run write one of: {}",
            self.name,
            format_names.join(", ")
        )))
    }

    /// Passes the entire content to `parse_input`. `format_name` is only for the error message.
    pub fn parse<T>(
        self,
        format_name: &str,
        parse_input: impl FnOnce(ReportInput) -> std::result::Result<T, PluginError>,
    ) -> Result<T> {
        let Self { name, head, remainder, size_bytes, .. } = self;
        let reader = Box::new(Cursor::new(head).chain(remainder));
        parse_input(ReportInput { reader, size_bytes }).map_err(|error| match error {
            PluginError::InvalidInput(reason) => Error::tool(format!(
                "cannot read {name} as {format_name}: {reason}; run the tests again to rewrite it"
            )),
            PluginError::Failed { .. } | PluginError::MissingInterface { .. } => {
                Error::tool(format!("cannot read {name}: {error}"))
            }
        })
    }
}

/// Parses the test results file at `path`, resolved against `root`.
pub fn read_test_results(root: &Path, path: &Path, plugins: &PluginRegistry) -> Result<TestRun> {
    plugins.run_in_pool(|| {
        let file = ReportFile::open(root, path, plugins.limits)?;
        let format = file.detect_format(plugins.list_results_formats(), None)?;
        file.parse(format.name, |input| format.plugin.parse_test_results(input))
    })
}

/// Returns `(reported_path, line, test_names)` for the lines of each file named `file_name` in the
/// report at `path`. The result is empty if the format does not record which tests executed a line.
pub fn read_tests_by_line(
    root: &Path,
    path: &Path,
    plugins: &PluginRegistry,
    file_name: &str,
) -> Result<Vec<(String, u32, Vec<String>)>> {
    plugins.run_in_pool(|| {
        let file = ReportFile::open(root, path, plugins.limits)?;
        let format = file.detect_format(plugins.list_coverage_formats(), None)?;
        file.parse(format.name, |input| match format.plugin.parse_tests_by_line(input, file_name) {
            Err(PluginError::MissingInterface { .. }) => Ok(Vec::new()),
            result => result,
        })
    })
}
