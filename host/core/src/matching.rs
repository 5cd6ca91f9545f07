//! Matches old functions to new ones across edits, renames and moves.
//!
//! The old side is the functions of an earlier version, or the marks of a ratchet file. Each side
//! is a list of [`FunctionIdentity`] values. [`match_functions`] runs these stages in order, and
//! each stage considers only what the earlier stages left unmatched:
//!
//! | Stage | Fields that must be equal | The edit that it follows |
//! |---|---|---|
//! | 1 | Body hash, path, qualified name, parameters | None |
//! | 2 | Body hash, path, qualified name | New parameters |
//! | 3 | Path, qualified name, parameters | A new body |
//! | 4 | Path, qualified name | A new body and new parameters |
//! | 5 | Body hash, qualified name | A move to another file |
//! | 6 | Body hash, path | A rename |
//! | 7 | Body hash | A rename and a move |
//! | 8 | None: the tokens must be similar | An edit with a rename or a move |
//! | 9 | As in 3, then as in 4 | An edit that made the function trivial |
//!
//! The gate relies on these invariants, because a wrong match would give one function the mark of
//! another:
//!
//! - No new function is matched twice.
//! - Stage 8 needs the text of both sides, so only `match_texts` has it. There, stages 3, 4 and 9
//!   skip anonymous functions.
//! - If several candidates are equally good and the [`TieBreaker`] cannot select one, none is
//!   matched. There are three exceptions, all matched in source order: functions that are equal in
//!   every field of stage 1; in a comparison of whole files, equally many old and new functions
//!   with one path and long name; and the ties that `match_texts` returns.
//! - Stages 3, 4 and 6 to 8 skip trivial new functions. One that has the old name may be a
//!   wrapper that was left behind by a rename, so it must not take the match from the renamed
//!   function. A trivial body is also too common to identify a function by itself.

mod identity;
mod matcher;

pub(crate) use identity::split_ordinal;
pub use identity::{FunctionIdentity, get_body_hash, list_identities};
pub use matcher::{FunctionMatch, TieBreaker, list_found_pairs, match_functions};
pub(crate) use matcher::{ShingleSource, match_texts};
