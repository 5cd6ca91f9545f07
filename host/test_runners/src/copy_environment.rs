//! The environment of a test command in a copy of the checkout, as runners see and extend it.

use std::collections::BTreeMap;
use std::path::Path;

pub struct CopyEnvironment<'a> {
    /// The top directory of the original checkout.
    pub repository_root: &'a Path,
    /// The top directory of the copy.
    pub copy_root: &'a Path,
    /// The scored sources, relative to either root.
    pub sources: &'a [&'a Path],
    /// Returns a variable of crapgate's own process; `None` if it is unset or empty.
    pub get_inherited: &'a dyn Fn(&str) -> Option<String>,
    /// The variables that replace inherited ones. Before any runner is called, it holds each
    /// inherited variable that names a path in the checkout, rewritten to name the copy.
    pub overrides: BTreeMap<String, String>,
}

impl CopyEnvironment<'_> {
    pub fn set_variable(&mut self, name: &str, value: impl Into<String>) {
        self.overrides.insert(name.into(), value.into());
    }
}
