//! The state of a report while a plugin parses it: the input stream, and the budget for output.

use std::io::{self, Read};

use crapgate_core::coverage::FileCoverage;

const CHUNK_BYTES: u64 = 1 << 20;

// A plugin's output is measured in coverage items plus bytes of paths and names. Its budget starts
// at a constant, and grows with each byte that it reads.
const BASE_OUTPUT_BUDGET: usize = 1 << 20;
const OUTPUT_BUDGET_PER_INPUT_BYTE: usize = 16;

/// A coverage report or a test results file to parse.
pub struct ReportInput {
    pub reader: Box<dyn Read + Send>,
    /// The size of the file, which determines the call's timeout.
    pub size_bytes: u64,
}

/// Receives the coverage of each source file, with its path exactly as the report has it.
pub type CoverageSink = Box<dyn FnMut(String, FileCoverage) + Send>;

pub(crate) struct OpenReport {
    pub input: ReportInput,
    /// `None` during a call in which the plugin may not emit coverage.
    pub sink: Option<CoverageSink>,
    /// The output that the plugin may still emit.
    pub output_budget: usize,
    /// The I/O error that stopped the plugin from reading the whole report.
    pub read_error: Option<io::Error>,
}

impl OpenReport {
    pub fn new(input: ReportInput, sink: Option<CoverageSink>) -> Self {
        Self { input, sink, output_budget: BASE_OUTPUT_BUDGET, read_error: None }
    }

    /// Returns the next chunk, which is empty at end of file, and increases `output_budget`.
    pub fn read_chunk(&mut self) -> io::Result<Vec<u8>> {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES.min(self.input.size_bytes) as usize);
        self.input.reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        self.output_budget =
            self.output_budget.saturating_add(chunk.len() * OUTPUT_BUDGET_PER_INPUT_BYTE);
        Ok(chunk)
    }
}
