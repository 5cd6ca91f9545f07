//! Groups source files into the units of parallel analysis.

use std::cmp::Reverse;
use std::io;

const MAX_BATCH_BYTES: u64 = 256 << 10;
/// Accounts for the fixed cost of a file: a smaller one counts as this size.
const MIN_FILE_WEIGHT_BYTES: u64 = 4 << 10;
/// Makes batches smaller in a small project, so that every core has work.
const MIN_BATCH_COUNT: u64 = 32;

/// The index of each source, with its size or the error from reading its metadata.
pub(super) type Batch = Vec<(usize, io::Result<u64>)>;

/// Groups small `files`, so that they share one store transaction. The largest files come first, so
/// that the analysis does not end with one thread working on a large file.
pub(super) fn create_batches(mut files: Batch) -> Vec<Batch> {
    files.sort_by_key(|(_, size)| Reverse(get_weight(size)));
    let total_weight: u64 = files.iter().map(|(_, size)| get_weight(size)).sum();
    let max_batch_weight = (total_weight / MIN_BATCH_COUNT).min(MAX_BATCH_BYTES);
    let mut batches: Vec<Batch> = Vec::new();
    let mut batch_weight = 0;
    for (index, size) in files {
        let weight = get_weight(&size);
        match batches.last_mut() {
            Some(batch) if batch_weight + weight <= max_batch_weight => {
                batch_weight += weight;
                batch.push((index, size));
            }
            _ => {
                batch_weight = weight;
                batches.push(vec![(index, size)]);
            }
        }
    }
    batches
}

fn get_weight(size: &io::Result<u64>) -> u64 {
    size.as_ref().map_or(MIN_FILE_WEIGHT_BYTES, |&size| size.max(MIN_FILE_WEIGHT_BYTES))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_batch_indices(sizes: &[u64]) -> Vec<Vec<usize>> {
        let batches = create_batches(sizes.iter().copied().map(Ok).enumerate().collect());
        batches.iter().map(|batch| batch.iter().map(|&(index, _)| index).collect()).collect()
    }

    #[test]
    fn few_files_get_one_batch_each_largest_first() {
        assert_eq!(list_batch_indices(&[10, 1 << 20, 1 << 19]), [[1], [2], [0]]);
        assert!(list_batch_indices(&[]).is_empty());
    }

    #[test]
    fn small_files_are_grouped_up_to_batch_limit() {
        // 64 files make 32 batches of 2. 6,400 files reach the limit of 256 KiB / 4 KiB = 64.
        for (file_count, expected_length) in [(64, 2), (6400, 64)] {
            let batches = list_batch_indices(&vec![1; file_count]);
            assert!(batches.iter().all(|batch| batch.len() == expected_length));
            assert_eq!(batches.concat(), Vec::from_iter(0..file_count));
        }
    }
}
