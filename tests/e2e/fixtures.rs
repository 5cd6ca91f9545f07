//! Checks every row of every `expected.tsv` in `tests/fixtures`.

mod analyzers;
mod coverage;
