//! Selects the functions in the comment's table, by joining the findings with the worklist.

use std::collections::{BTreeSet, HashMap};

use super::saved::{Finding, Location, Verdict, Worklist, WorklistEntry};

/// Variants are in display order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingKind {
    Gate,
    Duplicate,
    Dead,
    Ratchet,
    RaisedMark,
    Overridden,
}

pub struct Row<'a> {
    pub location: &'a Location,
    pub finding_kinds: BTreeSet<FindingKind>,
    finding: Option<&'a Finding>,
    pub worklist_entry: Option<&'a WorklistEntry>,
}

#[derive(Default)]
pub struct Table<'a> {
    pub rows: Vec<Row<'a>>,
    /// The number of worklist entries that did not fit in `max_rows`.
    pub omitted_count: usize,
    /// `None` if the rows are not restricted to changed files.
    pub changed_file_count: Option<usize>,
    /// The worklist and the verdict are for different commits, so the worklist is not used.
    pub is_worklist_stale: bool,
    row_indices: HashMap<RowKey<'a>, usize>,
}

/// A function's path, first line and name.
type RowKey<'a> = (&'a str, u32, &'a str);

impl<'a> Table<'a> {
    /// Lists every function that a finding names, then worklist entries up to `max_rows` in total.
    pub fn new(
        verdict: Option<&'a Verdict>,
        worklist: Option<&'a Worklist>,
        max_rows: usize,
    ) -> Self {
        let mut table = Self::default();
        let changed_paths =
            verdict.map(|verdict| &verdict.changed_paths).filter(|paths| !paths.is_empty());
        table.changed_file_count = changed_paths.map(BTreeSet::len);
        if let Some(verdict) = verdict {
            table.add_findings(verdict);
            table.is_worklist_stale =
                worklist.is_some_and(|worklist| worklist.commit != verdict.commit);
        }
        let row_limit = max_rows.max(table.rows.len());
        if let Some(worklist) = worklist
            && !table.is_worklist_stale
        {
            for entry in &worklist.active {
                let is_changed =
                    changed_paths.is_none_or(|paths| paths.contains(&entry.location.path));
                if is_changed || table.row_indices.contains_key(&to_row_key(&entry.location)) {
                    table.get_or_insert_row(&entry.location).worklist_entry = Some(entry);
                }
            }
        }
        table.omitted_count = table.rows.len().saturating_sub(row_limit);
        table.rows.truncate(row_limit);
        table
    }

    fn add_findings(&mut self, verdict: &'a Verdict) {
        for (kind, findings) in [
            (FindingKind::Gate, &verdict.gate_violations),
            (FindingKind::Ratchet, &verdict.ratchet_regressions),
            (FindingKind::RaisedMark, &verdict.unauthorized_marks),
            (FindingKind::Overridden, &verdict.overridden),
        ] {
            for finding in findings {
                let row = self.get_or_insert_row(&finding.location);
                row.finding_kinds.insert(kind);
                row.finding = Some(finding);
            }
        }
        for location in verdict.new_duplicates.iter().flat_map(|pair| &pair.functions) {
            self.get_or_insert_row(location).finding_kinds.insert(FindingKind::Duplicate);
        }
        for location in &verdict.dead_functions {
            self.get_or_insert_row(location).finding_kinds.insert(FindingKind::Dead);
        }
    }

    fn get_or_insert_row(&mut self, location: &'a Location) -> &mut Row<'a> {
        let index = *self.row_indices.entry(to_row_key(location)).or_insert(self.rows.len());
        if index == self.rows.len() {
            let finding_kinds = BTreeSet::new();
            self.rows.push(Row { location, finding_kinds, finding: None, worklist_entry: None });
        }
        &mut self.rows[index]
    }
}

/// Removes a suffix such as `#2`, which a regression's `long_name` has and the worklist's does not.
fn to_row_key(location: &Location) -> RowKey<'_> {
    let name = location
        .long_name
        .trim_end_matches(|character: char| character == '#' || character.is_ascii_digit());
    (&location.path, location.start, name)
}

impl Row<'_> {
    pub fn ccn(&self) -> Option<u32> {
        match self.finding {
            Some(finding) => Some(finding.ccn),
            None => Some(self.worklist_entry?.ccn),
        }
    }

    pub fn crap(&self) -> Option<f64> {
        match self.finding {
            Some(finding) => Some(finding.crap),
            None => self.worklist_entry?.crap,
        }
    }

    pub fn remedy(&self) -> Option<&str> {
        match self.finding {
            Some(finding) => Some(&finding.remedy),
            None => self.worklist_entry?.remedy.as_deref(),
        }
    }

    /// A finding takes precedence, since the worklist also shows marks that `verify` rejected.
    pub fn is_accepted_debt(&self) -> bool {
        match self.finding {
            Some(finding) => finding.mark.is_some(),
            None => self.worklist_entry.is_some_and(|entry| entry.ratchet_mark.is_some()),
        }
    }
}
