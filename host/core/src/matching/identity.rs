//! The fields that identify a function, and their text form: the key of a mark.

use rustc_hash::FxHashMap;

use crate::analysis::{ANONYMOUS, Analysis, Function};

/// The fields by which a function, or the function that a mark refers to, is matched. Line numbers
/// are not among them, since any edit above a function changes those.
#[derive(Clone, Copy, Debug)]
pub struct FunctionIdentity<'a> {
    pub path: &'a str,
    pub qualified_name: &'a str,
    pub parameters: &'a str,
    /// The 1-based ordinal among the file's scored functions with the same long name.
    pub ordinal: u32,
    /// See [`get_body_hash`]. `None` for a mark that records no body, which matches by name only.
    pub body_hash: Option<u64>,
    /// The function has no decision (its ccn is 1). Always false for an identity parsed from a key.
    pub is_trivial: bool,
}

/// Splits `name#2` into `("name", 2)`. Returns `None` if `key` has no ordinal suffix.
pub(crate) fn split_ordinal(key: &str) -> Option<(&str, u32)> {
    let (name, ordinal) = key.rsplit_once('#')?;
    Some((name, ordinal.parse().ok()?))
}

/// Returns the upper 48 bits of the function's fingerprint, which is the part that a mark stores.
pub fn get_body_hash(function: &Function) -> u64 {
    function.fingerprint >> 16
}

/// Returns the index and the identity of each scored function of `analysis`, in source order.
pub fn list_identities<'a>(
    path: &'a str,
    analysis: &'a Analysis,
) -> impl Iterator<Item = (usize, FunctionIdentity<'a>)> {
    let mut counts_by_long_name: FxHashMap<(&str, &str), u32> =
        FxHashMap::with_capacity_and_hasher(analysis.functions.len(), Default::default());
    analysis.list_scored_functions().map(move |(index, function)| {
        let qualified_name = function.qualified_name.as_str();
        let parameters = function.parameters.as_str();
        let count = counts_by_long_name.entry((qualified_name, parameters)).or_default();
        *count += 1;
        let identity = FunctionIdentity {
            path,
            qualified_name,
            parameters,
            ordinal: *count,
            body_hash: Some(get_body_hash(function)),
            is_trivial: function.ccn() == 1,
        };
        (index, identity)
    })
}

impl<'a> FunctionIdentity<'a> {
    /// Returns the long name, followed by `#ordinal` if the ordinal is above 1. A key is unique
    /// within its file.
    pub fn to_key(&self) -> String {
        let suffix = if self.ordinal > 1 { format!("#{}", self.ordinal) } else { String::new() };
        format!("{}({}){suffix}", self.qualified_name, self.parameters)
    }

    /// Parses a key that [`Self::to_key`] wrote.
    pub fn from_key(path: &'a str, key: &'a str, body_hash: Option<u64>) -> Self {
        let (long_name, ordinal) = split_ordinal(key).unwrap_or((key, 1));
        let (qualified_name, parameters) = match find_parameter_list(long_name) {
            Some(offset) => (&long_name[..offset], long_name[offset + 1..].trim_suffix(')')),
            None => (long_name, ""),
        };
        Self { path, qualified_name, parameters, ordinal, body_hash, is_trivial: false }
    }

    pub fn is_anonymous(&self) -> bool {
        self.qualified_name.ends_with(ANONYMOUS)
    }
}

/// Returns the offset of the `(` that opens the parameter list. The parentheses of `(anonymous)`
/// and `operator()` belong to the name.
fn find_parameter_list(long_name: &str) -> Option<usize> {
    long_name.match_indices('(').map(|(offset, _)| offset).find(|&offset| {
        let (prefix, rest) = long_name.split_at(offset);
        let is_call_operator = rest.starts_with("()(");
        let is_anonymous =
            rest.starts_with(ANONYMOUS) && (prefix.is_empty() || prefix.ends_with('.'));
        !is_call_operator && !is_anonymous
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_round_trip() {
        for (qualified_name, parameters) in [
            ("A.(anonymous)", "k=(1), t='#2'"),
            ("K.operator()", ""),
            ("f", "anonymous"),
            ("(anonymous).g", ""),
        ] {
            for ordinal in [1, 12] {
                let empty = FunctionIdentity::from_key("", "", None);
                let key =
                    FunctionIdentity { ordinal, qualified_name, parameters, ..empty }.to_key();
                let parsed = FunctionIdentity::from_key("", &key, None);
                assert_eq!(parsed.qualified_name, qualified_name);
                assert_eq!(parsed.parameters, parameters);
                assert_eq!(parsed.ordinal, ordinal);
            }
        }
    }
}
