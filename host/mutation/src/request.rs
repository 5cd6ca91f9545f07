//! The parameters of a mutation run.

pub struct MutationRequest<'a> {
    /// The files to mutate on every line, relative to the project root. If empty, the lines that
    /// the change edits are mutated.
    pub files: &'a [String],
    /// The change starts at the merge base of HEAD and this ref. With `None`, it starts at HEAD.
    pub base: Option<&'a str>,
    /// The 1-based shard number, and the shard count.
    pub shard: (usize, usize),
    pub max_mutants: usize,
    /// The size limit for each ignored file or directory in a copy of the checkout.
    pub max_copied_bytes: u64,
    /// If true, a cached verdict is reused only if no file has changed.
    pub is_gate: bool,
    /// If true, every mutant is run, regardless of coverage and cached verdicts.
    pub runs_all: bool,
}
