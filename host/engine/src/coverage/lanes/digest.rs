//! Computes and formats the digests that a lane's run record stores.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use sha2::{Digest, Sha256};

const READ_BUFFER_BYTES: usize = 256 << 10;

/// Hexadecimal digests, by file path.
pub type Digests = BTreeMap<String, String>;

/// Returns the first 128 bits of `digest` in hexadecimal.
pub fn format_short_digest(digest: &blake3::Hash) -> String {
    hex::encode(&digest.as_bytes()[..16])
}

/// Returns the SHA-256 of the file at `path` in hexadecimal.
pub fn hash_file(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(READ_BUFFER_BYTES, File::open(path)?);
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}

/// Returns a single digest unchanged, and otherwise the SHA-256 of the concatenated `digests`.
pub fn combine_digests(digests: &[&str]) -> String {
    match digests {
        [digest] => (*digest).to_owned(),
        _ => hex::encode(Sha256::digest(digests.concat())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The SHA-256 test vector for `abc`, from FIPS 180.
    const ABC_SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    #[test]
    fn hashes_file_content() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), "abc").unwrap();
        assert_eq!(hash_file(file.path()).unwrap(), ABC_SHA256);
    }

    #[test]
    fn combines_only_multiple_digests() {
        assert_eq!(combine_digests(&["abc"]), "abc");
        assert_eq!(combine_digests(&["a", "bc"]), ABC_SHA256);
    }

    #[test]
    fn short_digest_has_16_bytes() {
        assert_eq!(format_short_digest(&blake3::Hash::from_bytes([0xab; 32])), "ab".repeat(16));
    }
}
