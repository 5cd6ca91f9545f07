//! One file's difference from the base, as text and line hunks.

use std::ops::Range;

use crate::analysis::{Analysis, Function, LostSpan};
use crate::score::{CoverageState, ScoredFile};

/// A file that is scored now or was scored in the base, and that differs between the two.
#[derive(Default)]
pub struct FileChange {
    /// The index into the current scored files. `None` if the file was deleted.
    pub file_index: Option<usize>,
    /// The current text.
    pub text: String,
    /// `None` if the file is new.
    pub base: Option<BaseFileVersion>,
    /// For each hunk, the lines that it removes from the base's text and the lines that it adds to
    /// `text`. The ranges are 0-based and half-open, and the hunks are in line order.
    pub hunks: Vec<(Range<u32>, Range<u32>)>,
}

/// A changed file as it is in the base.
pub struct BaseFileVersion {
    /// Differs from the current path if the file was moved.
    pub path: String,
    pub text: String,
    pub analysis: Analysis,
    /// The ceiling of the scope that contains `path`.
    pub ceiling: u32,
    /// Whether the scope that contains `path` requires coverage.
    pub needs_coverage: bool,
}

impl BaseFileVersion {
    /// Returns true if the scope of `current_file` has a lower ceiling than this version's scope,
    /// or requires coverage where this version's scope does not.
    pub(super) fn is_less_strict_than(&self, current_file: &ScoredFile) -> bool {
        let needs_coverage_now = current_file.coverage != CoverageState::ComplexityOnly;
        current_file.ceiling < self.ceiling || (needs_coverage_now && !self.needs_coverage)
    }
}

impl FileChange {
    /// Returns the fraction (0 to 1) of the lines of `base_function` that the diff maps into
    /// `current_function`.
    pub(super) fn compute_line_overlap(
        &self,
        base_function: &Function,
        current_function: &Function,
    ) -> f64 {
        let base_lines = base_function.start_line - 1..base_function.end.line;
        let current_lines = current_function.start_line - 1..current_function.end.line;
        let overlap_count = (base_lines.clone())
            .filter_map(|line| self.map_base_line(line))
            .filter(|line| current_lines.contains(line))
            .count();
        overlap_count as f64 / base_lines.len() as f64
    }

    /// Maps a 0-based line of the base's text to the current text. Returns `None` if a hunk removes
    /// the line.
    fn map_base_line(&self, line: u32) -> Option<u32> {
        let preceding_count = self.hunks.partition_point(|(removed, _)| removed.start <= line);
        match self.hunks[..preceding_count].last() {
            Some((removed, added)) => Some(added.end + line.checked_sub(removed.end)?),
            None => Some(line),
        }
    }

    /// Returns a lost span of the file's current `analysis` that could hide part of this change. A
    /// lost span that the base had too, and that no hunk overlaps, does not count.
    pub(super) fn find_affected_lost_span<'a>(
        &self,
        analysis: &'a Analysis,
    ) -> Option<&'a LostSpan> {
        if let Some(span) = analysis.lost_spans.iter().find(|span| self.has_hunk_in(span)) {
            return Some(span);
        }
        // Removing a bracket can make the parser lose lines far from the edit.
        let base_span_count = self.base.as_ref().map_or(0, |base| base.analysis.lost_spans.len());
        if analysis.lost_spans.len() > base_span_count || analysis.is_unreadable() {
            analysis.lost_spans.first()
        } else {
            None
        }
    }

    fn has_hunk_in(&self, span: &LostSpan) -> bool {
        self.hunks.iter().any(|(_, added)| {
            // These lines are 1-based. A hunk that adds nothing counts as the line before it.
            let first_line = (added.start + 1).min(added.end).max(1);
            let last_line = added.end.max(1);
            span.first_line <= last_line && first_line <= span.last_line
        })
    }
}
