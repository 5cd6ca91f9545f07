//! The `[exclude]` table and its glob matching.

use std::sync::OnceLock;

use glob::Pattern;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Files to exclude from every scope.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Exclude {
    /// Matched against the full path, ignoring case. `*` and `?` also match `/`. A leading `**/` may
    /// match nothing. `dir/` matches everything below `dir`
    pub globs: Vec<String>,
    /// Larger files are skipped and counted. The commit hook ignores this key
    pub max_file_bytes: Option<u64>,
    #[serde(skip)]
    compiled_globs: OnceLock<ExcludeGlobs>,
}

impl Exclude {
    /// Compiles `globs` on the first call. If one is invalid, every call fails.
    pub(crate) fn get_compiled_globs(&self) -> Result<&ExcludeGlobs> {
        if let Some(compiled) = self.compiled_globs.get() {
            return Ok(compiled);
        }
        let compiled = ExcludeGlobs::new(&self.globs)?;
        Ok(self.compiled_globs.get_or_init(|| compiled))
    }
}

/// Compiled globs with the syntax of `exclude.globs`.
#[derive(Debug)]
pub struct ExcludeGlobs(Vec<Pattern>);

impl ExcludeGlobs {
    pub fn new(globs: &[String]) -> Result<Self> {
        let mut patterns = Vec::new();
        for glob in globs {
            let lowercase = glob.to_lowercase().replace('\\', "/");
            let relative = lowercase.trim_start_matches("./").trim_start_matches('/');
            // A leading `**/` may match nothing, which takes a second pattern.
            for variant in [Some(relative), relative.strip_prefix("**/")].into_iter().flatten() {
                let pattern = Pattern::new(&normalize_wildcards(variant)).map_err(|error| {
                    Error::config(format!(
                        "the exclude glob `{glob}` is invalid: {}; write a literal `[` as `[[]`",
                        error.msg
                    ))
                })?;
                patterns.push(pattern);
            }
        }
        Ok(Self(patterns))
    }

    pub fn matches(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        self.0.iter().any(|pattern| pattern.matches(&path))
    }
}

/// Appends `*` to a trailing `/`, and reduces `**` to `*`, which already matches `/`.
fn normalize_wildcards(glob: &str) -> String {
    let mut characters: Vec<char> = glob.chars().collect();
    if glob.ends_with('/') {
        characters.push('*');
    }
    characters.dedup_by(|current, previous| *current == '*' && *previous == '*');
    String::from_iter(characters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_full_path_ignoring_case() {
        for (glob, path, expected) in [
            ("*.min.js", "web/App.MIN.js", true),
            ("gen.py", "app/gen.py", false),
            ("**/gen.py", "gen.py", true),
            ("**/gen.py", "a/b/gen.py", true),
            ("**/gen.py", "regen.py", false),
            ("vendor/", "vendor/a/b.go", true),
            ("vendor/", "app/vendor/b.go", false),
            ("./App\\**.py", "app/a/b.py", true),
            ("/a?b", "a/b", true),
        ] {
            let globs = ExcludeGlobs::new(&[glob.into()]).unwrap();
            assert_eq!(globs.matches(path), expected, "{glob} {path}");
        }
    }

    #[test]
    fn invalid_glob_fails_on_every_call() {
        let exclude = Exclude { globs: vec!["[".into()], ..Exclude::default() };
        for _ in 0..2 {
            assert!(exclude.get_compiled_globs().unwrap_err().message.contains("`[` is invalid"));
        }
    }
}
