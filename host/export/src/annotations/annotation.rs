//! Converts scores and verdicts to annotations: messages that are attached to a line of a file.

use std::collections::HashMap;

use crapgate_core::matching::list_identities;
use crapgate_core::review::{FunctionLocation, ReviewFindings};
use crapgate_core::score::ScoredFile;
use crapgate_core::verdict::{FunctionFinding, Verdict};
use crapgate_output::format::format_coverage;
use crapgate_output::next_step::{describe_fix, describe_unauthorized_mark_fix};

use super::rules::{DEAD_CODE, DUPLICATE, GATE, OVER_TARGET, REGRESSION, Rule, UNCOVERED, UNREAD};

pub struct Annotation<'a> {
    pub(super) rule: Rule,
    pub(super) path: &'a str,
    pub(super) line: u32,
    pub(super) message: String,
    /// Identifies the annotated code within `path`, and is not affected by edits elsewhere in it.
    subject: String,
}

impl<'a> Annotation<'a> {
    fn from_finding(rule: Rule, finding: &'a FunctionFinding, message: String) -> Self {
        Self {
            rule,
            path: &finding.path,
            line: finding.start_line,
            message,
            subject: finding.key.clone(),
        }
    }

    fn from_function(rule: Rule, function: &'a FunctionLocation, problem: &str) -> Self {
        Self {
            rule,
            path: &function.path,
            line: function.start,
            message: format!("{}: {problem}", function.long_name),
            subject: function.long_name.clone(),
        }
    }
}

/// Annotates each function in `files` that is over its ceiling.
pub fn annotate_scores<'a>(files: impl IntoIterator<Item = &'a ScoredFile>) -> Vec<Annotation<'a>> {
    let mut annotations = Vec::new();
    for file in files {
        for (index, identity) in list_identities(&file.path, &file.analysis) {
            let row = file.score_function(index);
            if !row.is_over_ceiling() {
                continue;
            }
            let message = format!(
                "{}: CRAP {:.1} over ceiling {} (ccn {}, cov {}) -> {}",
                row.function.long_name(),
                row.crap,
                file.ceiling,
                row.function.ccn(),
                format_coverage(row.flag, row.coverage),
                row.remedy.as_str()
            );
            annotations.push(Annotation {
                rule: OVER_TARGET,
                path: &file.path,
                line: row.function.start_line,
                message,
                subject: identity.to_key(),
            });
        }
    }
    annotations
}

/// Annotates each finding of `verdict`, errors before warnings. `files` is sorted by path.
pub fn annotate_verdict<'a>(verdict: &'a Verdict, files: &[ScoredFile]) -> Vec<Annotation<'a>> {
    let mut annotations: Vec<Annotation> =
        verdict.gate_violations.iter().map(annotate_gate_violation).collect();
    for (path, reason) in &verdict.unreadable_files {
        let message = reason.clone();
        annotations.push(Annotation {
            rule: UNREAD,
            path,
            line: 1,
            message,
            subject: String::new(),
        });
    }
    annotations.extend(annotate_review(&verdict.review));
    for finding in &verdict.regressions {
        let mark = finding.mark.unwrap_or_default();
        let fix = describe_fix(finding);
        let message =
            format!("{}: recorded {mark} -> fresh {}; {fix}", finding.key, finding.rounded_crap);
        annotations.push(Annotation::from_finding(REGRESSION, finding, message));
    }
    for (finding, claimed) in &verdict.unauthorized_marks {
        let fix = describe_unauthorized_mark_fix(finding);
        let message = format!("{}: its mark is now {claimed}; {fix}", finding.key);
        annotations.push(Annotation::from_finding(REGRESSION, finding, message));
    }
    for (path, line) in &verdict.uncovered_lines {
        annotations.push(Annotation {
            rule: UNCOVERED,
            path,
            line: *line,
            message: "No test runs this changed line".into(),
            subject: identify_line(files, path, *line).unwrap_or_default(),
        });
    }
    annotations
}

fn annotate_gate_violation(finding: &FunctionFinding) -> Annotation<'_> {
    let message = format!(
        "{}: CRAP {:.1} (ccn {}, cov {}) -> {}, {}; {}",
        finding.long_name,
        finding.crap,
        finding.ccn,
        format_coverage(finding.flag, finding.coverage),
        finding.remedy.as_str(),
        finding.trend.as_str(),
        describe_fix(finding)
    );
    Annotation::from_finding(GATE, finding, message)
}

fn annotate_review(review: &ReviewFindings) -> Vec<Annotation<'_>> {
    let mut annotations = Vec::new();
    for pair in &review.new_duplicates {
        let FunctionLocation { path, start, long_name, .. } =
            &pair.functions[1 - pair.touched_index];
        let problem =
            format!("it is a copy of {path}:{start} {long_name}; merge the two functions");
        annotations.push(Annotation::from_function(
            DUPLICATE,
            &pair.functions[pair.touched_index],
            &problem,
        ));
    }
    for function in &review.dead_functions {
        let problem = "nothing outside tests references it; use it or remove it";
        annotations.push(Annotation::from_function(DEAD_CODE, function, problem));
    }
    annotations
}

/// Identifies `line` as `NAME+OFFSET` within its innermost function. `None` if it is in no
/// function.
fn identify_line(files: &[ScoredFile], path: &str, line: u32) -> Option<String> {
    let file_index = files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
    let analysis = &files[file_index].analysis;
    let function = &analysis.functions[analysis.find_innermost_function(line)?];
    Some(format!("{}+{}", function.qualified_name, line.saturating_sub(function.start_line)))
}

/// Pairs each of `annotations` with a unique fingerprint that is stable under edits elsewhere.
pub(super) fn add_fingerprints<'a, 'b>(
    annotations: &'a [Annotation<'b>],
    path_prefix: &'a str,
) -> impl Iterator<Item = (&'a Annotation<'b>, String)> {
    let mut counts: HashMap<blake3::Hash, u32> = HashMap::new();
    annotations.iter().map(move |annotation| {
        let Annotation { rule, path, subject, .. } = annotation;
        let digest =
            blake3::hash(format!("{}\0{path_prefix}{path}\0{subject}", rule.id).as_bytes());
        let count = counts.entry(digest).or_insert(0);
        *count += 1;
        (annotation, format!("{:.16}:{count}", digest.to_hex()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::create_scored_file;

    #[test]
    fn a_fingerprint_is_unique_and_independent_of_the_line() {
        let original = create_scored_file("app", "a.py", &[("f", 9)]);
        let shifted = create_scored_file("app", "a.py", &[("g", 1), ("f", 9)]);
        let annotations = annotate_scores([&original, &shifted]);
        let fingerprints: Vec<String> =
            add_fingerprints(&annotations, "").map(|(_, fingerprint)| fingerprint).collect();
        let digest = &fingerprints[0][..16];
        assert_eq!(fingerprints, [format!("{digest}:1"), format!("{digest}:2")]);
    }
}
