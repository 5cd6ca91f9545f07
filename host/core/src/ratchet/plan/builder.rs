//! Collects edits to single rows, and applies them all at once.

use serde::Serialize;

use crate::matching::FunctionIdentity;
use crate::ratchet::model::{Mark, Ratchet, find_row};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MarkAction {
    Added,
    /// The score was lowered. The path and key may have changed too.
    Tightened,
    /// The score was recomputed under other counting rules.
    Rescored,
    Overridden,
    /// The path or the key changed, and the score did not.
    Moved,
    /// Removed because the function is no longer over its ceiling.
    Dropped,
    /// Removed because the function no longer exists.
    Pruned,
}

impl MarkAction {
    pub const ALL: [Self; 7] = [
        Self::Added,
        Self::Tightened,
        Self::Rescored,
        Self::Overridden,
        Self::Moved,
        Self::Dropped,
        Self::Pruned,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Tightened => "tightened",
            Self::Rescored => "rescored",
            Self::Overridden => "overridden",
            Self::Moved => "moved",
            Self::Dropped => "dropped",
            Self::Pruned => "pruned",
        }
    }
}

/// The edit of one row, as it is shown to the user.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MarkEdit {
    pub action: MarkAction,
    pub path: String,
    /// The mark's key, which includes any ordinal.
    pub long_name: String,
    /// The old score. `None` if the row is added.
    pub before: Option<f64>,
    /// The new score. `None` if the row is removed.
    pub after: Option<f64>,
    /// The old path and key, if either changes.
    pub from: Option<(String, String)>,
}

pub struct RatchetPlan {
    /// The content of the file with all edits applied.
    pub ratchet: Ratchet,
    /// Sorted by path, key and action.
    pub edits: Vec<MarkEdit>,
}

/// Every `row` argument is an index into the original marks, which stay unchanged until `finish`.
pub(super) struct PlanBuilder<'a> {
    original: &'a Ratchet,
    /// By original row: it was removed, or one of `new_marks` replaces it.
    is_removed: Vec<bool>,
    new_marks: Vec<Mark>,
    edits: Vec<MarkEdit>,
}

impl<'a> PlanBuilder<'a> {
    pub fn new(original: &'a Ratchet) -> Self {
        Self {
            original,
            is_removed: vec![false; original.marks.len()],
            new_marks: Vec::new(),
            edits: Vec::new(),
        }
    }

    /// Adds `mark`, in place of `replaced_row` if that is given.
    pub fn put_mark(&mut self, action: MarkAction, replaced_row: Option<usize>, mark: Mark) {
        let mut edit = MarkEdit {
            action,
            path: mark.path.clone(),
            long_name: mark.key.clone(),
            before: None,
            after: Some(mark.crap),
            from: None,
        };
        if let Some(row) = replaced_row {
            let old_mark = &self.original.marks[row];
            self.is_removed[row] = true;
            edit.before = Some(old_mark.crap);
            if old_mark.get_row_key() != mark.get_row_key() {
                edit.from = Some((old_mark.path.clone(), old_mark.key.clone()));
            }
        }
        self.edits.push(edit);
        self.new_marks.push(mark);
    }

    pub fn remove_row(&mut self, action: MarkAction, row: usize) {
        self.is_removed[row] = true;
        self.edits.push(describe_removal(action, &self.original.marks[row]));
    }

    /// Gives `row` the path and key of `identity`, and `new_score` if that is lower than its score.
    /// The row keeps its override. `body_hash` is written only along with one of those changes, so
    /// that editing a function does not by itself change the file.
    pub fn update_row(
        &mut self,
        row: usize,
        identity: &FunctionIdentity,
        new_score: Option<f64>,
        body_hash: Option<u64>,
    ) {
        let old_mark = &self.original.marks[row];
        let (action, crap) = match new_score {
            Some(score) if score < old_mark.crap => (MarkAction::Tightened, score),
            _ if old_mark.path == identity.path && old_mark.key == identity.to_key() => return,
            _ => (MarkAction::Moved, old_mark.crap),
        };
        let mark = Mark { grant: old_mark.grant.clone(), body_hash, ..Mark::new(identity, crap) };
        self.put_mark(action, Some(row), mark);
    }

    pub fn finish(self) -> RatchetPlan {
        let Self { original, is_removed, new_marks, mut edits } = self;
        let mut ratchet = Ratchet {
            marks: new_marks,
            analysis_versions: original.analysis_versions.clone(),
            comments: original.comments.clone(),
        };
        ratchet.normalize_marks();

        let mut unchanged_marks = Vec::new();
        for (mark, is_removed) in original.marks.iter().zip(is_removed) {
            if is_removed {
                continue;
            }
            // A row with no function is pruned if a new mark needs its row key.
            if find_row(&ratchet.marks, mark).is_some() {
                edits.push(describe_removal(MarkAction::Pruned, mark));
            } else {
                unchanged_marks.push(mark.clone());
            }
        }
        ratchet.marks.append(&mut unchanged_marks);
        ratchet.normalize_marks();

        edits.sort_by(|left, right| {
            (left.path.cmp(&right.path))
                .then_with(|| left.long_name.cmp(&right.long_name))
                .then(left.action.cmp(&right.action))
        });
        RatchetPlan { ratchet, edits }
    }
}

fn describe_removal(action: MarkAction, mark: &Mark) -> MarkEdit {
    MarkEdit {
        action,
        path: mark.path.clone(),
        long_name: mark.key.clone(),
        before: Some(mark.crap),
        after: None,
        from: None,
    }
}
