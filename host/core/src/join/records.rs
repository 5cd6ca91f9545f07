//! Matches a report's function records to the analyzed functions.
//!
//! Some records match no function: that of a lambda whose complexity counts for the enclosing
//! function, or of code that a compiler generated. The call count of such a record must never be
//! attributed to the enclosing function, because a count of 0 forces a coverage of 0.

use std::collections::BTreeMap;

use super::owners::OwnerIndex;
use crate::analysis::Function;
use crate::coverage::{FunctionRecord, ReportPosition};

/// The most functions that start on one line and are searched for a record. It bounds the work on a
/// minified file.
const MAX_FUNCTIONS_PER_LINE: usize = 64;

/// Returns a function index for each of `records`. It matches by column, then by name, and then by
/// order within a line.
pub(super) fn match_records(owners: &OwnerIndex, records: &[FunctionRecord]) -> Vec<Option<usize>> {
    let mut matches: Vec<_> = records
        .iter()
        .map(|record| match_by_column(owners, record).or_else(|| match_by_name(owners, record)))
        .collect();
    let mut has_record = vec![false; owners.functions.len()];
    let mut unmatched_by_line: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (record_index, record) in records.iter().enumerate() {
        if let Some(function_index) = matches[record_index] {
            has_record[function_index] = true;
        } else {
            let line = record.body.unwrap_or(record.start).line;
            unmatched_by_line.entry(line).or_default().push(record_index);
        }
    }

    for (line, mut record_indices) in unmatched_by_line {
        let mut function_indices: Vec<usize> = list_candidates(owners, line)
            .filter(|&index| !has_record[index] && is_header_line(&owners.functions[index], line))
            .collect();
        function_indices.sort_unstable();
        function_indices.dedup();
        record_indices.sort_by_key(|&index| records[index].start);
        // Producers list functions in source order. A single function may have several records, one
        // for each instantiation.
        if function_indices.len() == record_indices.len() || function_indices.len() == 1 {
            for (&record_index, &function_index) in
                record_indices.iter().zip(function_indices.iter().cycle())
            {
                matches[record_index] = Some(function_index);
                has_record[function_index] = true;
            }
        }
    }
    matches
}

fn match_by_column(owners: &OwnerIndex, record: &FunctionRecord) -> Option<usize> {
    record.start.column?;
    // A decorated method's record starts at the decorator, which is before the declaration.
    find_header_at(owners, record.start).or_else(|| find_header_at(owners, record.body?))
}

/// Returns the innermost function at `position`, if `position` is not after the start of its body.
fn find_header_at(owners: &OwnerIndex, position: ReportPosition) -> Option<usize> {
    let index = owners.list_functions_at(position).next()?;
    (position <= owners.column_unit.convert_position(owners.functions[index].body)).then_some(index)
}

fn match_by_name(owners: &OwnerIndex, record: &FunctionRecord) -> Option<usize> {
    list_candidates(owners, record.start.line)
        .find(|&index| contains_function_name(&record.name, &owners.functions[index].name))
}

/// Returns the functions that start on `line`, last first, and then those that contain it,
/// innermost first. An index can occur twice.
fn list_candidates(owners: &OwnerIndex, line: u32) -> impl Iterator<Item = usize> {
    let started_count =
        owners.functions.partition_point(|function| function.declaration.line <= line);
    (0..started_count)
        .rev()
        .take_while(move |&index| owners.functions[index].declaration.line == line)
        .take(MAX_FUNCTIONS_PER_LINE)
        .chain(owners.list_functions_on_line(line))
}

fn is_header_line(function: &Function, line: u32) -> bool {
    (function.declaration.line..=function.header_end_line.max(function.body.line)).contains(&line)
}

/// Returns true if `name` is the last identifier of `record_name` before any suffix (`Cart.size`,
/// `size@67`, `Cart::size(int)`, `size$default`), or follows its length as in a mangled name
/// (`4size`).
fn contains_function_name(record_name: &str, name: &str) -> bool {
    record_name.match_indices(name).any(|(offset, _)| {
        let prefix = &record_name[..offset];
        let suffix = &record_name[offset + name.len()..];
        let starts_identifier = !prefix.ends_with(|character: char| {
            character.is_alphanumeric() || matches!(character, '_' | '$')
        });
        let is_last = suffix.is_empty() || suffix.starts_with(['@', '(', '<', '[', '$', '-']);
        (starts_identifier && is_last) || prefix.ends_with(&name.len().to_string())
    })
}
