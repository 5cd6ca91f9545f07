//! postcard encoding with a trailing CRC-32. SQLite has no checksums, and a corrupt byte could decode
//! as a lower complexity.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_vec(value).expect("stored types are serializable");
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (data, checksum) = bytes.split_last_chunk().ok_or(Error::Checksum)?;
    if crc32fast::hash(data).to_le_bytes() != *checksum {
        return Err(Error::Checksum);
    }
    postcard::from_bytes(data).map_err(|_| Error::Checksum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modified_or_truncated_value_is_rejected() {
        let bytes = encode(&"text");
        assert_eq!(decode::<String>(&bytes).unwrap(), "text");
        for index in 0..bytes.len() {
            let mut modified = bytes.clone();
            modified[index] ^= 1;
            assert!(decode::<String>(&modified).is_err());
            assert!(decode::<String>(&bytes[..index]).is_err());
        }
    }
}
