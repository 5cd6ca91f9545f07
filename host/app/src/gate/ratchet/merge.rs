//! `ratchet merge`: git's merge driver for the ratchet file.

use std::path::Path;

use crapgate_core::ratchet::{self, Ratchet, is_crapkit_file, plan};
use crapgate_engine::ratchet::{RatchetEdit, parse_ratchet, write_ratchet};
use crapgate_project::error::{Error, Result};
use crapgate_project::util::fs::read_if_present;
use crapgate_project::util::text;

/// Writes the result to `our_path`.
pub fn merge_ratchets(
    [base_path, our_path, their_path]: [&Path; 3],
    is_dry_run: bool,
) -> Result<RatchetEdit> {
    let (ours, our_bytes) = read_side(our_path, "our")?;
    let (base, _) = read_side(base_path, "the base's")?;
    let (theirs, _) = read_side(their_path, "their")?;
    let merged = ratchet::merge_ratchets(&base, &ours, &theirs).map_err(|language| {
        Error::config(format!("the two sides scored {language} under different rules; keep the older side's file, then run `crapgate ratchet migrate`"))
    })?;
    let changes_file = merged != ours;
    if changes_file && !is_dry_run {
        write_ratchet(our_path, &merged, Some(&our_bytes)).map_err(|error| {
            Error::config(format!("cannot write {}: {error}", our_path.display()))
        })?;
    }
    Ok(RatchetEdit {
        path: our_path.display().to_string(),
        mark_count: merged.marks.len(),
        mark_edits: plan::diff_ratchets(&ours, merged).edits,
        changes_file,
        is_dry_run,
    })
}

/// Returns the parsed file and its bytes. `side` is the possessive that identifies it in errors.
fn read_side(path: &Path, side: &str) -> Result<(Ratchet, Vec<u8>)> {
    let bytes = read_if_present(path)?.ok_or_else(|| {
        Error::config(format!("there is no {}; give BASE, OURS and THEIRS", path.display()))
    })?;
    if is_crapkit_file(&text::decode_text(&bytes)) {
        return Err(Error::config(format!(
            "{side} ratchet file is crapkit's; merge it with crapkit's driver"
        )));
    }
    Ok((parse_ratchet(&format!("{side} ratchet file"), &bytes)?, bytes))
}
