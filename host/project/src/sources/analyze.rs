//! Reads and analyzes sources in parallel, reusing the analyses that the store has cached.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use crapgate_core::analysis::Analysis;
use crapgate_store::{AnalysisCacheEntry, AnalysisKey, Store};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::observer::{Observer, Progress};
use crate::plugins::{LanguagePlugin, PluginRegistry, VERSION};
use crate::sources::batch::{Batch, create_batches};
use crate::util::text::DecodedSource;

const MIXED_LINE_ENDINGS_REASON: &str = "it mixes lone CRs with other line endings, and its functions differ if a CR does not end a line";

pub struct SourceFile<'a> {
    /// The path that results display.
    pub path: String,
    pub disk_path: PathBuf,
    pub language_plugin: LanguagePlugin<'a>,
}

pub struct AnalyzedFile {
    pub analysis: Analysis,
    /// The hash of the file's bytes. `None` if it could not be read, or exceeds
    /// `limits.source_bytes`.
    pub digest: Option<blake3::Hash>,
    /// `None` if the analyzer has no store.
    pub cache_entry: Option<AnalysisCacheEntry>,
}

pub enum AnalysisOutcome {
    Analyzed(AnalyzedFile),
    Absent,
    /// Larger than [`Analyzer::max_file_bytes`].
    Skipped,
}

pub struct Analyzer<'a> {
    pub plugins: &'a PluginRegistry,
    pub store: Option<&'a Store>,
    pub max_file_bytes: Option<u64>,
    pub observer: &'a dyn Observer,
}

/// The result of reading a source.
enum FileContent {
    Bytes(Vec<u8>),
    Unreadable(io::Error),
    Absent,
    Skipped,
}

impl<'a> Analyzer<'a> {
    /// Creates an analyzer with no `max_file_bytes`.
    pub fn new(
        plugins: &'a PluginRegistry,
        store: Option<&'a Store>,
        observer: &'a dyn Observer,
    ) -> Self {
        Self { plugins, store, max_file_bytes: None, observer }
    }

    /// Returns one outcome for each of `sources`, in order. Warns about each file with lost spans.
    pub fn analyze_sources(&self, sources: &[&SourceFile]) -> Result<Vec<AnalysisOutcome>> {
        self.observer.report_progress(Progress::Analyzing { files: sources.len() });
        let batch_outcomes = self.plugins.run_in_pool(|| {
            let sizes = sources.par_iter().map(|source| get_file_size(&source.disk_path));
            create_batches(sizes.enumerate().collect())
                .into_iter()
                .par_bridge()
                .map(|batch| self.read_and_analyze_batch(sources, batch))
                .collect::<Result<Vec<_>>>()
        });
        self.observer.report_progress(Progress::Done);
        let mut outcomes: Vec<_> = batch_outcomes?.into_iter().flatten().collect();
        outcomes.sort_unstable_by_key(|&(index, _)| index);
        for (index, outcome) in &outcomes {
            if let AnalysisOutcome::Analyzed(AnalyzedFile { analysis, .. }) = outcome {
                self.warn_of_lost_spans(&sources[*index].path, analysis);
            }
        }
        Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
    }

    /// Analyzes contents that are not on disk, such as a commit's blobs. Emits no warnings.
    pub fn analyze_texts(&self, texts: Vec<(&SourceFile, Vec<u8>)>) -> Result<Vec<Analysis>> {
        self.plugins.run_in_pool(|| {
            texts.into_par_iter().map(|(source, bytes)| self.analyze_bytes(source, bytes)).collect()
        })
    }

    pub fn analyze_text(&self, source: &SourceFile, bytes: Vec<u8>) -> Result<Analysis> {
        Ok(self.analyze_texts(vec![(source, bytes)])?.remove(0))
    }

    fn analyze_bytes(&self, source: &SourceFile, bytes: Vec<u8>) -> Result<Analysis> {
        let content = match self.check_size_limit(bytes.len() as u64) {
            Ok(()) => FileContent::Bytes(bytes),
            Err(error) => FileContent::Unreadable(error),
        };
        match self.analyze_batch(vec![(source, content)])?.pop() {
            Some(AnalysisOutcome::Analyzed(file)) => Ok(file.analysis),
            _ => unreachable!("`content` is neither absent nor skipped"),
        }
    }

    fn check_size_limit(&self, size: u64) -> io::Result<()> {
        let limit = self.plugins.limits.source_bytes;
        if size > limit.into() {
            return Err(io::Error::other(format!(
                "its {size} bytes exceed the limit of {limit} (raise limits.source_bytes)"
            )));
        }
        Ok(())
    }

    fn read_content(&self, source: &SourceFile, size: io::Result<u64>) -> FileContent {
        let size = match size {
            Ok(size) => size,
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                return FileContent::Absent;
            }
            Err(error) => return FileContent::Unreadable(error),
        };
        if self.max_file_bytes.is_some_and(|max_bytes| size > max_bytes) {
            return FileContent::Skipped;
        }
        if let Err(error) = self.check_size_limit(size) {
            return FileContent::Unreadable(error);
        }
        std::fs::read(&source.disk_path).map_or_else(FileContent::Unreadable, FileContent::Bytes)
    }

    /// Returns each outcome with its file's index in `sources`.
    fn read_and_analyze_batch(
        &self,
        sources: &[&SourceFile],
        batch: Batch,
    ) -> Result<Vec<(usize, AnalysisOutcome)>> {
        let (indices, contents): (Vec<_>, Vec<_>) = batch
            .into_iter()
            .map(|(index, size)| (index, (sources[index], self.read_content(sources[index], size))))
            .unzip();
        Ok(indices.into_iter().zip(self.analyze_batch(contents)?).collect())
    }

    /// Looks up all of `batch` in one store transaction, and calls a plugin for each cache miss.
    fn analyze_batch(
        &self,
        batch: Vec<(&SourceFile, FileContent)>,
    ) -> Result<Vec<AnalysisOutcome>> {
        let mut digests = Vec::new();
        let mut keys = Vec::new();
        for (source, content) in &batch {
            if let FileContent::Bytes(bytes) = content {
                let digest = blake3::hash(bytes);
                keys.push(source.compute_cache_key(&digest));
                digests.push(digest);
            }
        }
        let cached_analyses = match self.store {
            Some(store) => store.get_cached_analyses(&keys)?,
            None => vec![None; keys.len()],
        };
        let mut lookups = digests.into_iter().zip(keys).zip(cached_analyses);
        let mut outcomes = Vec::with_capacity(batch.len());
        for (source, content) in batch {
            outcomes.push(match content {
                FileContent::Absent => AnalysisOutcome::Absent,
                FileContent::Skipped => AnalysisOutcome::Skipped,
                FileContent::Unreadable(error) => {
                    AnalysisOutcome::Analyzed(self.create_unreadable_file(error.to_string(), None))
                }
                FileContent::Bytes(bytes) => {
                    let ((digest, key), cached) =
                        lookups.next().expect("one lookup per readable file");
                    AnalysisOutcome::Analyzed(match cached {
                        Some((id, analysis)) => AnalyzedFile {
                            analysis,
                            digest: Some(digest),
                            cache_entry: Some(AnalysisCacheEntry::Found(id)),
                        },
                        None => self.call_plugin(source, &bytes, key, digest),
                    })
                }
            });
            self.observer.report_progress(Progress::FileDone);
        }
        Ok(outcomes)
    }

    fn call_plugin(
        &self,
        source: &SourceFile,
        bytes: &[u8],
        key: AnalysisKey,
        digest: blake3::Hash,
    ) -> AnalyzedFile {
        let analyze =
            |text| source.language_plugin.plugin.analyze_source(&source.to_plugin_input(text));
        let decoded = DecodedSource::new(bytes);
        let alternative = decoded.text_with_cr_as_space.and_then(|text| analyze(text).ok());
        let digest = Some(digest);
        match analyze(decoded.text) {
            Ok(analysis)
                if alternative
                    .as_ref()
                    .is_some_and(|alternative| reveals_code(alternative, &analysis)) =>
            {
                self.create_unreadable_file(MIXED_LINE_ENDINGS_REASON.into(), digest)
            }
            Ok(analysis) => self.create_analyzed_file(key, analysis, digest),
            Err(failure) => self.create_unreadable_file(failure.to_string(), digest),
        }
    }

    /// The cache key is derived from `reason` and not from the file's content, so that the next run
    /// analyzes the file again.
    fn create_unreadable_file(&self, reason: String, digest: Option<blake3::Hash>) -> AnalyzedFile {
        self.create_analyzed_file(
            hash_key_parts(&[reason.as_bytes()]),
            Analysis::unreadable(reason),
            digest,
        )
    }

    fn create_analyzed_file(
        &self,
        key: AnalysisKey,
        analysis: Analysis,
        digest: Option<blake3::Hash>,
    ) -> AnalyzedFile {
        AnalyzedFile {
            cache_entry: self.store.map(|_| AnalysisCacheEntry::new(key, &analysis)),
            analysis,
            digest,
        }
    }

    pub fn warn_of_lost_spans(&self, path: &str, analysis: &Analysis) {
        if let Some(span) = analysis.lost_spans.first() {
            let extent = if analysis.is_unreadable() { "is unread" } else { "is only partly read" };
            self.observer
                .warn(&format!("{path} {extent}: {}; fix the file or exclude it", span.reason));
        }
    }
}

impl SourceFile<'_> {
    /// Combines `text` with the file's language and extension.
    pub fn to_plugin_input(&self, text: String) -> crapgate_runtime::Source {
        let language = self.language_plugin.language.name.clone();
        crapgate_runtime::Source { language, extension: self.get_extension(), text }
    }

    pub fn read_bytes(&self) -> Result<Vec<u8>> {
        std::fs::read(&self.disk_path)
            .map_err(|error| Error::config(format!("cannot read {}: {error}", self.path)))
    }

    fn get_extension(&self) -> String {
        self.disk_path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
    }

    fn compute_cache_key(&self, digest: &blake3::Hash) -> AnalysisKey {
        let LanguagePlugin { plugin, language } = self.language_plugin;
        hash_key_parts(&[
            digest.as_bytes(),
            &plugin.identity.digest,
            language.name.as_bytes(),
            self.get_extension().as_bytes(),
        ])
    }
}

/// The key includes the host's version, since the host decodes the text and derives the positions.
fn hash_key_parts(parts: &[&[u8]]) -> AnalysisKey {
    let mut hasher = blake3::Hasher::new();
    for part in parts.iter().chain([&VERSION.as_bytes()]) {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    let mut key = AnalysisKey::default();
    hasher.finalize_xof().fill(&mut key);
    key
}

/// Whether `alternative` parsed completely and has a function name and ccn that `analysis` lacks.
fn reveals_code(alternative: &Analysis, analysis: &Analysis) -> bool {
    let list_complexities = |analysis: &Analysis| -> BTreeSet<_> {
        analysis.functions.iter().map(|function| (function.name.clone(), function.ccn())).collect()
    };
    alternative.lost_spans.is_empty()
        && !list_complexities(alternative).is_subset(&list_complexities(analysis))
}

fn get_file_size(file: &Path) -> io::Result<u64> {
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok(metadata.len())
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}
