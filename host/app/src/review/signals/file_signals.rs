//! The signals that derive from the paths and contents of the changed files.

use std::collections::BTreeMap;

use crapgate_analytics::review::source_reader::SourceReader;
use crapgate_core::paths::file_name;
use crapgate_project::error::OrUnavailable;
use crapgate_project::project::Project;

use super::changed_files::{ChangedFile, LineCounts};
use super::signal::{Signal, SignalEvidence, SignalValue};

/// Sums the count that `select_count` returns for each text file.
pub fn count_lines(files: &[ChangedFile], select_count: fn(LineCounts) -> usize) -> Signal {
    let mut total = 0;
    let mut evidence = Vec::new();
    for file in files {
        let line_count = file.line_counts.map_or(0, select_count);
        if line_count > 0 {
            total += line_count;
            evidence.push(SignalEvidence::new(&file.path, line_count));
        }
    }
    Signal { value: SignalValue::Count(total), evidence }
}

pub fn count_files(files: &[ChangedFile]) -> Signal {
    Signal::from_evidence(files.iter().map(build_status_evidence))
}

pub fn count_directories(files: &[ChangedFile]) -> Signal {
    let mut file_counts: BTreeMap<&str, usize> = BTreeMap::new();
    for file in files {
        let directory = file.path.rsplit_once('/').map_or(".", |(directory, _)| directory);
        *file_counts.entry(directory).or_default() += 1;
    }
    Signal::from_evidence(
        file_counts.into_iter().map(|(directory, count)| SignalEvidence::new(directory, count)),
    )
}

pub fn count_manifests(project: &Project, files: &[ChangedFile]) -> Signal {
    let patterns: Vec<glob::Pattern> = project
        .plugins
        .list_languages()
        .flat_map(|plugin| &plugin.language.manifests)
        .filter_map(|pattern| glob::Pattern::new(pattern).ok())
        .collect();
    let manifests = files
        .iter()
        .filter(|file| patterns.iter().any(|pattern| pattern.matches(file_name(&file.path))));
    Signal::from_evidence(manifests.map(build_status_evidence))
}

/// The value is true if every file has the same tokens as at the base, and the evidence lists the
/// other files. A file that cannot be tokenized makes the signal unavailable only if there are none.
pub fn check_layout_only(reader: &SourceReader, files: &[ChangedFile]) -> OrUnavailable<Signal> {
    if files.is_empty() {
        return Err("nothing changed".into());
    }
    let mut evidence = Vec::new();
    let mut tokenize_error = None;
    for file in files {
        let path = &file.path;
        if let Some(base_content) = &file.base_content
            && let Some(current_content) = &file.current_content
            && reader.project.detect_language(path).is_some()
        {
            match has_same_tokens(reader, path, base_content, current_content) {
                Ok(true) => {}
                Ok(false) => evidence.push(SignalEvidence::new(path, "its code changed")),
                Err(reason) => tokenize_error = Some(format!("{path}: {reason}")),
            }
        } else {
            evidence.push(build_status_evidence(file));
        }
    }
    match tokenize_error {
        Some(reason) if evidence.is_empty() => Err(reason),
        _ => Ok(Signal { value: SignalValue::Flag(evidence.is_empty()), evidence }),
    }
}

fn has_same_tokens(
    reader: &SourceReader,
    path: &str,
    base_content: &[u8],
    current_content: &[u8],
) -> OrUnavailable<bool> {
    let base = reader.tokenize(path, base_content.to_vec())?;
    let current = reader.tokenize(path, current_content.to_vec())?;
    Ok(base
        .list_token_texts(&base.words.tokens)
        .eq(current.list_token_texts(&current.words.tokens)))
}

fn build_status_evidence(file: &ChangedFile) -> SignalEvidence {
    SignalEvidence::new(&file.path, file.describe_status())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_files() -> Vec<ChangedFile> {
        vec![
            ChangedFile::new("image.png", Some(b"\0a".into()), Some(b"\0b".into())),
            ChangedFile::new("src/added.py", None, Some(b"a\nb\n".into())),
            ChangedFile::new("src/deleted.py", Some(b"a\n".into()), None),
        ]
    }

    #[test]
    fn line_count_lists_only_the_files_that_contribute() {
        let signal = count_lines(&create_files(), |lines| lines.added);
        assert_eq!(signal.value, SignalValue::Count(2));
        assert_eq!(signal.evidence, [SignalEvidence::new("src/added.py", 2)]);
    }

    #[test]
    fn file_count_lists_each_status() {
        let signal = count_files(&create_files());
        assert_eq!(signal.value, SignalValue::Count(3));
        let statuses: Vec<&str> = signal.evidence.iter().map(|item| &*item.detail).collect();
        assert_eq!(statuses, ["changed", "added", "deleted"]);
    }

    #[test]
    fn directory_count_includes_the_root() {
        let signal = count_directories(&create_files());
        assert_eq!(signal.value, SignalValue::Count(2));
        assert_eq!(signal.evidence, [SignalEvidence::new(".", 1), SignalEvidence::new("src", 2)]);
    }
}
