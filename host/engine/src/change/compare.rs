//! Pairs each changed file with its version in the base, following renames.

use crapgate_core::analysis::Analysis;
use crapgate_core::change::{BaseFileVersion, FileChange};
use crapgate_core::renames::find_renames;
use crapgate_core::score::ScoredFile;
use crapgate_git::{FilteredBlobReader, ObjectId, diff_lines};
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::{Analyzer, SourceFile};
use crapgate_project::sources::select::SourceSelector;
use crapgate_project::util::text::DecodedSource;

/// A path that may differ from the base.
pub struct Difference {
    pub path: String,
    /// `None` if the base lacks the path.
    pub(super) base_blob: Option<ObjectId>,
    /// `None` if the path is not a scored file in the current sources.
    pub current: Option<CurrentVersion>,
}

pub struct CurrentVersion {
    /// The index among the scored files.
    pub file_index: usize,
    /// `None` if the file could not be opened, or is too large.
    pub source: Option<DecodedSource>,
}

impl Difference {
    /// Whether the base has the path, and the current sources do not score it.
    pub fn is_removal(&self) -> bool {
        self.base_blob.is_some() && self.current.is_none()
    }
}

impl CurrentVersion {
    fn text(&self) -> &str {
        self.source.as_ref().map_or("", |source| &source.text)
    }
}

/// A file that the base scored.
struct BaseFile<'a> {
    source: SourceFile<'a>,
    bytes: Vec<u8>,
    decoded: DecodedSource,
    ceiling: u32,
    needs_coverage: bool,
}

/// An added file has no base version, and a removed file has no current version.
type VersionPair<'a> = (Option<BaseFile<'a>>, Option<CurrentVersion>);

/// Returns a [`FileChange`] for each of `differences` whose text differs from that in the commit
/// `base`. Each `file_index` in `differences` is an index into `files`.
pub fn compare_with_base(
    project: &Project,
    analyzer: &Analyzer,
    base: Option<&str>,
    files: &[ScoredFile],
    differences: Vec<Difference>,
) -> Result<Vec<FileChange>> {
    let selector = SourceSelector::new(project)?;
    // A change may rename a scope's directory together with its entry in the config. Only the base's
    // config then assigns the old paths to a scope.
    let is_unscoped_removal =
        |difference: &Difference| difference.is_removal() && selector.is_unscoped(&difference.path);
    let base_config = match base {
        Some(base) if differences.iter().any(is_unscoped_removal) => {
            project.read_config_at(base)?
        }
        _ => None,
    };
    let base_selector =
        base_config.as_ref().and_then(|config| SourceSelector::with_config(project, config).ok());
    let selectors: Vec<_> = [selector].into_iter().chain(base_selector).collect();

    let mut blobs = project.create_blob_reader();
    let mut pairs = Vec::new();
    let mut removed = Vec::new();
    let mut added = Vec::new();
    for Difference { path, base_blob, current } in differences {
        match (read_base_file(&selectors, &mut blobs, &path, base_blob)?, current) {
            (Some(base_file), Some(current)) => {
                if !base_file.is_same_as(&current, &files[current.file_index]) {
                    pairs.push((Some(base_file), Some(current)));
                }
            }
            (Some(base_file), None) => removed.push(base_file),
            (None, Some(current)) => added.push((path, current)),
            (None, None) => {}
        }
    }
    pairs.extend(pair_renamed_files(removed, added));
    build_file_changes(analyzer, pairs)
}

/// The first of `selectors` that assigns `path` to a scope decides its ceiling. Returns `None` if none
/// does, or if `blob` is `None`.
fn read_base_file<'a>(
    selectors: &[SourceSelector<'a>],
    blobs: &mut FilteredBlobReader,
    path: &str,
    blob: Option<ObjectId>,
) -> Result<Option<BaseFile<'a>>> {
    let Some(blob) = blob else { return Ok(None) };
    for selector in selectors {
        if let Some((source, scope)) = selector.find_owner(path) {
            let bytes = blobs.read_blob(path, blob)?;
            return Ok(Some(BaseFile {
                decoded: DecodedSource::new(&bytes),
                ceiling: selector.config.get_ceiling(scope),
                needs_coverage: !scope.coverage_optional,
                source,
                bytes,
            }));
        }
    }
    Ok(None)
}

/// Pairs each added file with the most similar removed file, if any is similar enough. The result
/// includes the files that remain unpaired.
fn pair_renamed_files(
    removed: Vec<BaseFile>,
    added: Vec<(String, CurrentVersion)>,
) -> Vec<VersionPair> {
    let removed_texts: Vec<_> =
        removed.iter().map(|file| (&*file.source.path, &*file.decoded.text)).collect();
    let added_texts: Vec<_> =
        added.iter().map(|(path, current)| (&**path, current.text())).collect();
    let removed_indices = find_renames(&removed_texts, &added_texts);
    let mut unpaired: Vec<_> = removed.into_iter().map(Some).collect();
    let mut pairs = Vec::new();
    for ((_, current), removed_index) in added.into_iter().zip(removed_indices) {
        pairs.push((removed_index.and_then(|index| unpaired[index].take()), Some(current)));
    }
    pairs.extend(unpaired.into_iter().flatten().map(|base_file| (Some(base_file), None)));
    pairs
}

/// Analyzes the base versions in one batch, and computes the hunks of each pair.
fn build_file_changes(analyzer: &Analyzer, mut pairs: Vec<VersionPair>) -> Result<Vec<FileChange>> {
    let base_files = pairs.iter_mut().filter_map(|(base_file, _)| base_file.as_mut());
    let texts = base_files.map(|file| (&file.source, std::mem::take(&mut file.bytes))).collect();
    let mut analyses = analyzer.analyze_texts(texts)?.into_iter();
    let mut changes = Vec::with_capacity(pairs.len());
    for (base_file, current) in pairs {
        let base = base_file
            .map(|file| file.into_version(analyses.next().expect("each text has an analysis")));
        let file_index = current.as_ref().map(|current| current.file_index);
        let text = current.and_then(|current| current.source).map_or_default(|source| source.text);
        let hunks = diff_lines(base.as_ref().map_or("", |base| &base.text), &text);
        changes.push(FileChange { file_index, text, base, hunks });
    }
    Ok(changes)
}

impl BaseFile<'_> {
    /// A file whose current text is unknown counts as changed.
    fn is_same_as(&self, current: &CurrentVersion, file: &ScoredFile) -> bool {
        let Some(source) = &current.source else { return false };
        // Decoding turns a lone CR into LF, so an edit that hides code behind one leaves the text equal.
        let has_new_lone_cr =
            source.has_mixed_line_endings() && !self.decoded.has_mixed_line_endings();
        self.decoded.text == source.text && !(has_new_lone_cr && file.analysis.is_unreadable())
    }

    fn into_version(self, analysis: Analysis) -> BaseFileVersion {
        let Self { source, decoded, ceiling, needs_coverage, .. } = self;
        BaseFileVersion { path: source.path, text: decoded.text, analysis, ceiling, needs_coverage }
    }
}
