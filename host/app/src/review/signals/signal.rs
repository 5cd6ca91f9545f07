//! The types that describe one signal.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SignalKind {
    LinesAdded,
    LinesDeleted,
    FilesChanged,
    DirectoriesChanged,
    DependencyManifests,
    LayoutOnly,
    PublicSignatures,
    HighestCrap,
    LowestCoverage,
    EarlierFixes,
}

pub struct Signal {
    pub value: SignalValue,
    pub evidence: Vec<SignalEvidence>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SignalValue {
    Count(usize),
    Flag(bool),
    /// A CRAP score, or a coverage fraction.
    Score(f64),
}

/// An observation that a signal's value is based on.
#[derive(Debug, PartialEq)]
pub struct SignalEvidence {
    /// The file or directory.
    pub path: String,
    pub line: Option<u32>,
    pub detail: String,
}

impl SignalKind {
    /// The name in the JSON output.
    pub fn name(self) -> &'static str {
        match self {
            Self::LinesAdded => "lines_added",
            Self::LinesDeleted => "lines_deleted",
            Self::FilesChanged => "files_changed",
            Self::DirectoriesChanged => "folders_changed",
            Self::DependencyManifests => "dependency_manifests",
            Self::LayoutOnly => "layout_only",
            Self::PublicSignatures => "public_signatures",
            Self::HighestCrap => "highest_crap",
            Self::LowestCoverage => "lowest_coverage",
            Self::EarlierFixes => "earlier_fixes",
        }
    }
}

impl Signal {
    /// Creates a signal whose value is the number of items in `evidence`.
    pub(super) fn from_evidence(evidence: impl IntoIterator<Item = SignalEvidence>) -> Self {
        let evidence = Vec::from_iter(evidence);
        Self { value: SignalValue::Count(evidence.len()), evidence }
    }
}

impl SignalEvidence {
    pub(super) fn new(path: &str, detail: impl ToString) -> Self {
        Self { path: path.into(), line: None, detail: detail.to_string() }
    }

    pub(super) fn with_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }
}
