//! Finds the comments that exclude lines from coverage, such as `LCOV_EXCL_START`.

use crate::source::Span;

#[derive(Clone, Copy)]
enum PragmaKind {
    Start,
    Stop,
    Toggle,
    Line,
}

/// The pragmas of lcov and gcovr, PHPUnit, scoverage, LuaCov and SimpleCov.
const PRAGMAS: [(&str, PragmaKind); 10] = [
    ("_EXCL_START", PragmaKind::Start),
    ("_EXCL_STOP", PragmaKind::Stop),
    ("_EXCL_LINE", PragmaKind::Line),
    ("@codeCoverageIgnoreStart", PragmaKind::Start),
    ("@codeCoverageIgnoreEnd", PragmaKind::Stop),
    ("$COVERAGE-OFF$", PragmaKind::Start),
    ("$COVERAGE-ON$", PragmaKind::Stop),
    ("luacov: disable", PragmaKind::Start),
    ("luacov: enable", PragmaKind::Stop),
    (":nocov:", PragmaKind::Toggle),
];

#[derive(Default)]
pub(super) struct PragmaScanner {
    /// The start offset of the excluded region that is open, if any.
    region_start: Option<u32>,
    /// The end offset of the last line that had a pragma. It prevents repeated scans of a long
    /// line.
    line_end: usize,
}

impl PragmaScanner {
    /// Returns the excluded span that `comment` completes: its line, or the region that it closes.
    pub(super) fn scan_comment(&mut self, comment: Span, text: &str) -> Option<Span> {
        match (find_pragma(comment.of(text))?, self.region_start) {
            (PragmaKind::Start | PragmaKind::Toggle, None) => {
                self.region_start = Some(self.find_line_span(comment, text).start);
                None
            }
            (PragmaKind::Stop | PragmaKind::Toggle, Some(start)) => {
                self.region_start = None;
                Some(Span::new(start, comment.end))
            }
            (PragmaKind::Line, None) => Some(self.find_line_span(comment, text)),
            _ => None,
        }
    }

    /// Returns the region that is still open, extended to the end of `text`.
    pub(super) fn unclosed_region(&self, text: &str) -> Option<Span> {
        Some(Span::new(self.region_start?, text.len() as u32))
    }

    /// Returns the full lines that `comment` covers, or only `comment` if an earlier pragma was on
    /// the same line.
    fn find_line_span(&mut self, comment: Span, text: &str) -> Span {
        let (start, end) = (comment.start as usize, comment.end as usize);
        if start < self.line_end {
            return comment;
        }
        self.line_end = text[end..].find('\n').map_or(text.len(), |length| end + length);
        Span::from(text[..start].rfind('\n').map_or(0, |index| index + 1)..self.line_end)
    }
}

fn find_pragma(comment: &str) -> Option<PragmaKind> {
    // Fast rejection: every pragma contains `cov` or directly follows it, in either case, and few
    // other comments do.
    let bytes = comment.as_bytes();
    memchr::memchr2_iter(b'v', b'V', bytes)
        .find(|&index| bytes[index.saturating_sub(2)..index].eq_ignore_ascii_case(b"co"))?;
    PRAGMAS.iter().find(|(pragma, _)| comment.contains(pragma)).map(|&(_, kind)| kind)
}
