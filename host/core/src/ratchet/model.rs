//! The content of a ratchet file.

use std::collections::BTreeMap;

use jiff::civil::Date;

use crate::matching::{
    FunctionIdentity, FunctionMatch, TieBreaker, list_identities, match_functions,
};
use crate::score::ScoredFile;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ratchet {
    /// By language: the version of the counting rules under which its marks were scored. Scores
    /// from different versions are not comparable.
    pub analysis_versions: BTreeMap<String, String>,
    /// The comment lines that the user added.
    pub comments: Vec<String>,
    /// Sorted by [`Mark::get_row_key`], with no duplicate. Lookups rely on that, so call
    /// [`Self::normalize_marks`] after adding marks. A "row" is an index into this list.
    pub marks: Vec<Mark>,
}

/// One row of the ratchet file.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct Mark {
    pub path: String,
    /// See [`FunctionIdentity::to_key`].
    pub key: String,
    /// The recorded score, rounded to four decimals.
    pub crap: f64,
    /// The function's body hash when the row was written. It identifies the function after a rename
    /// or a move.
    pub body_hash: Option<u64>,
    /// The override that authorized this mark, if it needed one.
    pub grant: Option<Box<Override>>,
}

/// An explicit, time-limited acceptance of a score that the gate would reject.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct Override {
    /// The highest score that the override authorizes.
    pub granted: f64,
    /// The day on which it was granted.
    pub date: Date,
    /// The last day on which the mark exempts its function.
    pub until: Date,
    pub author: String,
    pub reason: String,
}

impl Mark {
    pub fn new(identity: &FunctionIdentity, crap: f64) -> Self {
        Self {
            path: identity.path.into(),
            key: identity.to_key(),
            crap,
            body_hash: identity.body_hash,
            grant: None,
        }
    }

    pub fn to_identity(&self) -> FunctionIdentity<'_> {
        FunctionIdentity::from_key(&self.path, &self.key, self.body_hash)
    }

    /// Returns `(path, key)`, which is unique within a ratchet file and orders its rows.
    pub fn get_row_key(&self) -> (&str, &str) {
        (&self.path, &self.key)
    }

    /// Returns true if the mark has an override whose last day is before `today`.
    pub fn is_expired(&self, today: Date) -> bool {
        self.grant.as_ref().is_some_and(|grant| grant.until < today)
    }
}

impl Ratchet {
    /// Returns the mark of one function of `file`. Only marks with the path of `file` are
    /// considered, so this does not follow a move to another file.
    pub fn find_function_mark(&self, file: &ScoredFile, function_index: usize) -> Option<&Mark> {
        let start = self.marks.partition_point(|mark| mark.path < file.path);
        let end = self.marks.partition_point(|mark| mark.path <= file.path);
        let file_marks = &self.marks[start..end];
        let mark_identities: Vec<_> = file_marks.iter().map(Mark::to_identity).collect();
        let (function_indices, identities): (Vec<usize>, Vec<_>) =
            list_identities(&file.path, &file.analysis).unzip();
        let expected = FunctionMatch::Found(function_indices.binary_search(&function_index).ok()?);
        let matches = match_functions(&mark_identities, &identities, TieBreaker::Ordinals);
        let row = matches.iter().position(|&result| result == expected)?;
        Some(&file_marks[row])
    }

    /// Sorts the marks by row key. Of several marks with the same row key, it keeps the first.
    pub fn normalize_marks(&mut self) {
        self.marks.sort_by(|left, right| left.get_row_key().cmp(&right.get_row_key()));
        self.marks.dedup_by(|later, kept| later.get_row_key() == kept.get_row_key());
    }
}

/// Returns the row of the sorted `marks` that has the row key of `target`.
pub(super) fn find_row(marks: &[Mark], target: &Mark) -> Option<usize> {
    marks.binary_search_by(|mark| mark.get_row_key().cmp(&target.get_row_key())).ok()
}

/// Like [`find_row`], but the body hashes must be equal too.
pub(super) fn find_row_with_same_body(marks: &[Mark], target: &Mark) -> Option<usize> {
    find_row(marks, target).filter(|&row| marks[row].body_hash == target.body_hash)
}
