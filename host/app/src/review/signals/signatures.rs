//! Finds the public functions whose callers a change can break.

use std::collections::HashMap;

use crapgate_analytics::review::source_reader::SourceReader;
use crapgate_analytics::review::tokenized_file::TokenizedFile;
use crapgate_core::analysis::Function;
use crapgate_core::change::FunctionDiff;
use crapgate_project::error::OrUnavailable;

use super::signal::{Signal, SignalEvidence};

/// A function at the base or in the work tree, with the file that contains it.
struct FunctionVersion<'a> {
    path: &'a str,
    file: &'a TokenizedFile,
    function: &'a Function,
}

impl FunctionVersion<'_> {
    fn is_public(&self) -> bool {
        let reach = self.file.get_reach(self.function);
        reach.is_public || reach.is_exported
    }

    /// Concatenates the signature's tokens, except commas: a formatter can add a trailing one.
    fn normalize_signature(&self) -> String {
        let tokens = self.file.get_tokens_in(self.file.get_signature_span(self.function));
        self.file.list_token_texts(tokens).filter(|&token| token != ",").collect()
    }
}

/// Counts the functions that are public at the base, and that the change removes, moves, makes
/// private or gives another signature.
pub fn count_changed_signatures(
    reader: &SourceReader,
    diff: &FunctionDiff,
) -> OrUnavailable<Signal> {
    let current_files = tokenize_current_files(reader, diff)?;
    let mut functions_by_base_location = HashMap::new();
    for traced in &diff.functions {
        if current_files.contains_key(&traced.file_index)
            && let Some((base_function, base_file)) = traced.base
        {
            functions_by_base_location.insert((base_file.path, base_function.declaration), traced);
        }
    }
    let mut evidence = Vec::new();
    for base_file in diff.changes.iter().filter_map(|change| change.base.as_ref()) {
        let path = base_file.path.as_str();
        let file = &tokenize_file(reader, path, &base_file.text)?;
        for (_, function) in base_file.analysis.list_scored_functions() {
            let base = FunctionVersion { path, file, function };
            if !base.is_public() {
                continue;
            }
            let name = function.long_name();
            let Some(traced) = functions_by_base_location.get(&(path, function.declaration)) else {
                evidence.push(SignalEvidence::new(path, format!("{name} is removed")));
                continue;
            };
            let scored = diff.score_function(traced);
            let current = FunctionVersion {
                path: &scored.file.path,
                file: &current_files[&traced.file_index],
                function: scored.function,
            };
            if let Some(difference) = describe_difference(&base, &current) {
                evidence.push(
                    SignalEvidence::new(current.path, format!("{name} {difference}"))
                        .with_line(current.function.start_line),
                );
            }
        }
    }
    Ok(Signal::from_evidence(evidence))
}

/// Returns the changed files, by index into `diff.files`.
fn tokenize_current_files(
    reader: &SourceReader,
    diff: &FunctionDiff,
) -> OrUnavailable<HashMap<usize, TokenizedFile>> {
    let mut files = HashMap::new();
    for change in diff.changes {
        if let Some(index) = change.file_index {
            files.insert(index, tokenize_file(reader, &diff.files[index].path, &change.text)?);
        }
    }
    Ok(files)
}

fn tokenize_file(reader: &SourceReader, path: &str, text: &str) -> OrUnavailable<TokenizedFile> {
    reader.tokenize(path, text.into()).map_err(|reason| format!("{path}: {reason}"))
}

fn describe_difference(base: &FunctionVersion, current: &FunctionVersion) -> Option<String> {
    let is_signature_changed = base.normalize_signature() != current.normalize_signature();
    let is_renamed = base.function.qualified_name != current.function.qualified_name;
    if (is_renamed || is_signature_changed)
        && base.function.long_name() != current.function.long_name()
    {
        Some(format!("is now {}", current.function.long_name()))
    } else if !current.is_public() {
        Some("is no longer public".into())
    } else if is_signature_changed {
        Some("has another result or other modifiers".into())
    } else if current.path != base.path {
        Some(format!("has moved from {}", base.path))
    } else {
        None
    }
}
