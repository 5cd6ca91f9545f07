//! Computes a function's [`Reach`]: the ways to call it without a reference to its name.

use std::ops::Range;

use crapgate_sdk::count::{Reach, reach_if};

use super::Parser;
use crate::token::Kind;

/// The methods that the standard library calls on any file-like object, whatever its class.
const FILE_METHODS: &str = "close detach fileno flush isatty read read1 readable readall readinto readinto1 \
    readline readlines seek seekable tell truncate writable write writelines";

/// The innermost enclosing definition. The default is the module.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub is_class: bool,
    has_base_class: bool,
    /// True at any depth inside a function, or inside a class whose name starts with `_`.
    is_private: bool,
}

impl Scope {
    pub const FUNCTION: Self = Self { is_class: false, has_base_class: false, is_private: true };

    /// Returns the scope of the class `name`, which is defined in `self`.
    pub fn create_class_scope(self, name: &str, has_base_class: bool) -> Self {
        let is_private = self.is_private || name.starts_with('_');
        Self { is_class: true, has_base_class, is_private }
    }

    /// Returns the reach of the function `name`, which is defined in `self`.
    pub fn compute_reach(self, name: &str, is_decorated: bool) -> Reach {
        let is_dunder = name.starts_with("__") && name.ends_with("__");
        let is_file_method = self.is_class && FILE_METHODS.split(' ').any(|method| method == name);
        reach_if([
            (Reach::PUBLIC, !self.is_private && (is_dunder || !name.starts_with('_'))),
            (Reach::OVERRIDING, self.has_base_class || is_file_method),
            (Reach::DECORATED, is_decorated),
            (Reach::ENTRY_POINT, is_dunder || name == "main" && !self.is_class),
        ])
    }
}

impl Parser<'_> {
    /// Whether the class arguments at the token index `opener` name a base other than `object`.
    pub(super) fn has_base_class(&self, opener: usize) -> bool {
        let mut argument_starts = self
            .iter_siblings(opener + 1)
            .filter(|&index| matches!(self.kind_at(index - 1), Kind::OpenParen | Kind::Comma));
        argument_starts.any(|index| {
            !matches!(
                (self.text_at(index), self.kind_at(index + 1)),
                ("**", _) | (_, Kind::Equals) | ("object", Kind::Comma | Kind::Close)
            )
        })
    }

    /// Exports the names that the top-level statement in `token_range` adds to `__all__`.
    pub(super) fn record_exports(&mut self, token_range: Range<usize>) {
        use Kind::*;
        if self.text_at(token_range.start) != "__all__" {
            return;
        }
        for index in token_range {
            if self.kind_at(index) == String
                && matches!(
                    self.kind_at(index - 1),
                    OpenParen | OpenSquare | Comma | Equals | AugmentedAssignment
                )
                && matches!(self.kind_at(index + 1), Close | Comma | Newline)
            {
                let quoted_name = self.text_at(index).trim_start_matches(char::is_alphabetic);
                self.counter.record_export(quoted_name.trim_matches(['"', '\'']));
            }
        }
    }
}
