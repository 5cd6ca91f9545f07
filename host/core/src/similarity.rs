//! Pairs old items with new ones by the features that they share. An item is a function, whose
//! features are shingles of its tokens, or a file, whose features are its lines.

mod index;
mod pairing;
mod shingles;
#[cfg(test)]
mod tests;

pub(crate) use pairing::{Item, list_path_labels, pair_items};
pub(crate) use shingles::{MIN_FUNCTION_SIMILARITY, list_shingles};
