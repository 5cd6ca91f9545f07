//! Merges several sets of coverage data for one file, such as those of test shards, by position.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::model::{BranchOutcome, FileCoverage, FunctionRecord, StatementRecord, Tally};

#[derive(Default)]
pub struct CoverageMerger {
    merged: Option<FileCoverage>,
    /// The item count of `merged` after its last compaction.
    compacted_item_count: usize,
}

trait MergeItem {
    /// Orders by position. Items that compare equal are the same item, measured twice.
    fn cmp_position(&self, other: &Self) -> Ordering;
    fn merge_from(&mut self, other: &Self);
}

impl CoverageMerger {
    pub fn add(&mut self, coverage: FileCoverage) {
        let Some(merged) = &mut self.merged else {
            self.merged = Some(coverage);
            return;
        };
        merge_items(&mut merged.statements, coverage.statements);
        merge_items(&mut merged.outcomes, coverage.outcomes);
        merge_items(&mut merged.line_tallies, coverage.line_tallies);
        merge_items(&mut merged.functions, coverage.functions);
        merge_items(&mut merged.excluded_lines, coverage.excluded_lines);
        merged.lists_all_functions &= coverage.lists_all_functions;
        merged.measures_headers &= coverage.measures_headers;
        // Compacting whenever the count doubles amortizes the sort, and bounds the duplicates'
        // memory.
        if merged.item_count() > 2 * self.compacted_item_count {
            compact_coverage(merged);
            self.compacted_item_count = merged.item_count();
        }
    }

    /// The number of items in memory, which can include duplicates.
    pub fn item_count(&self) -> usize {
        self.merged.as_ref().map_or(0, FileCoverage::item_count)
    }

    /// Returns each item once. Function records keep the report's order, and all other items are
    /// sorted by position.
    pub fn finish(self) -> FileCoverage {
        let mut merged = self.merged.unwrap_or_default();
        compact_coverage(&mut merged);
        merged
    }
}

/// `new_items` are usually the same items in the same order, so the index after the last match is
/// tried first, and nothing is allocated. The binary search can miss while `items` is not sorted.
/// That only adds a duplicate, which `compact_coverage` merges later.
fn merge_items<T: MergeItem>(items: &mut Vec<T>, new_items: Vec<T>) {
    let mut next_index = 0;
    for new_item in new_items {
        let search_result = match items.get(next_index) {
            Some(item) if item.cmp_position(&new_item).is_eq() => Ok(next_index),
            _ => items.binary_search_by(|item| item.cmp_position(&new_item)),
        };
        match search_result {
            Ok(index) => {
                items[index].merge_from(&new_item);
                next_index = index + 1;
            }
            Err(_) => items.push(new_item),
        }
    }
}

fn compact_coverage(coverage: &mut FileCoverage) {
    sort_and_merge_duplicates(&mut coverage.statements);
    sort_and_merge_duplicates(&mut coverage.outcomes);
    sort_and_merge_duplicates(&mut coverage.line_tallies);
    sort_and_merge_duplicates(&mut coverage.excluded_lines);
    merge_duplicate_records(&mut coverage.functions);
}

fn sort_and_merge_duplicates<T: MergeItem>(items: &mut Vec<T>) {
    items.sort_by(T::cmp_position);
    items.dedup_by(|later, kept| {
        let is_duplicate = later.cmp_position(kept).is_eq();
        if is_duplicate {
            kept.merge_from(later);
        }
        is_duplicate
    });
    items.shrink_to_fit();
}

/// Keeps the order of `records`, because only that distinguishes anonymous functions on one line.
fn merge_duplicate_records(records: &mut Vec<FunctionRecord>) {
    let mut indices_by_key = FxHashMap::default();
    for record in std::mem::take(records) {
        let key = (record.start, record.name.clone());
        let index = *indices_by_key.entry(key).or_insert(records.len());
        match records.get_mut(index) {
            Some(kept) => kept.merge_from(&record),
            None => records.push(record),
        }
    }
    records.shrink_to_fit();
}

impl MergeItem for StatementRecord {
    fn cmp_position(&self, other: &Self) -> Ordering {
        (self.start, self.end, self.key).cmp(&(other.start, other.end, other.key))
    }

    fn merge_from(&mut self, other: &Self) {
        self.executed |= other.executed;
    }
}

impl MergeItem for BranchOutcome {
    fn cmp_position(&self, other: &Self) -> Ordering {
        (self.decision, self.key).cmp(&(other.decision, other.key))
    }

    fn merge_from(&mut self, other: &Self) {
        self.taken |= other.taken;
    }
}

/// A line and its tally. A tally does not identify the branches that were taken, so their union is
/// unknown and the higher tally is kept.
impl MergeItem for (u32, Tally) {
    fn cmp_position(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }

    fn merge_from(&mut self, other: &Self) {
        self.1 = self.1.max(other.1);
    }
}

impl MergeItem for FunctionRecord {
    fn cmp_position(&self, other: &Self) -> Ordering {
        (self.start, &self.name).cmp(&(other.start, &other.name))
    }

    fn merge_from(&mut self, other: &Self) {
        self.called = self.called.max(other.called);
        self.outcomes = self.outcomes.max(other.outcomes);
        self.statements = self.statements.max(other.statements);
    }
}

/// An excluded line.
impl MergeItem for u32 {
    fn cmp_position(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn merge_from(&mut self, _: &Self) {}
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::coverage::model::ReportPosition;

    #[test]
    fn statement_is_executed_if_any_input_executed_it_in_any_order() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let mut merger = CoverageMerger::default();
            let mut expected = BTreeMap::new();
            for _ in 0..random.usize(1..8) {
                let mut coverage = FileCoverage::default();
                for _ in 0..random.usize(..30) {
                    let start = ReportPosition::from_line(random.u32(1..40));
                    let executed = random.u8(..4) == 0;
                    *expected.entry(start.line).or_insert(false) |= executed;
                    let statement =
                        StatementRecord { start, end: None, weight: 1, key: 0, executed };
                    coverage.statements.push(statement);
                }
                merger.add(coverage);
            }
            let statements = merger.finish().statements;
            assert!(statements.iter().map(|item| (item.start.line, item.executed)).eq(expected));
        }
    }
}
