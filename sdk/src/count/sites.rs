//! Records mutation sites, and defines the replacements for each operator and boolean literal.

use super::reading::SpanSet;
use super::{Counter, Reading, Wanted};
use crate::mutation::Site;
use crate::source::Span;

type ReplacementTable = &'static [(&'static str, &'static [&'static str])];

const COMPARISONS: ReplacementTable = &[
    ("===", &["!=="]),
    ("!==", &["==="]),
    ("==", &["!="]),
    ("!=", &["=="]),
    ("<=", &["<", ">"]),
    (">=", &[">", "<"]),
    ("<", &["<=", ">="]),
    (">", &[">=", "<="]),
    ("-eq", &["-ne"]),
    ("-ne", &["-eq"]),
    ("-le", &["-lt", "-gt"]),
    ("-ge", &["-gt", "-lt"]),
    ("-lt", &["-le", "-ge"]),
    ("-gt", &["-ge", "-le"]),
];

const LOGICAL_PAIRS: &[[&str; 2]] = &[["&&", "||"], ["and", "or"], ["-and", "-or"]];
const BOOLEAN_PAIRS: &[[&str; 2]] = &[["true", "false"], ["$true", "$false"], ["yes", "no"]];

#[derive(Default)]
pub(super) struct Records {
    sites: Vec<Site>,
    excluded_spans: Vec<Span>,
}

/// Returns the replacements for a comparison `operator`, or an empty slice for any other text.
pub fn get_comparison_replacements(operator: &str) -> &'static [&'static str] {
    let row = COMPARISONS.iter().find(|row| row.0.eq_ignore_ascii_case(operator));
    row.map_or(&[], |row| row.1)
}

impl Counter<'_> {
    /// Records the binary operator at `span` as a mutation site if it is a comparison.
    #[inline]
    pub fn operator(&mut self, span: Span) {
        if self.is_requested(Wanted::Sites) {
            self.record_mutation_site(span, get_comparison_replacements(span.of(self.text)));
        }
    }

    /// Records the boolean literal at `span` as a mutation site.
    #[inline]
    pub fn truth(&mut self, span: Span) {
        if self.is_requested(Wanted::Sites) {
            self.record_swap_site(span, BOOLEAN_PAIRS);
        }
    }

    #[inline]
    pub(super) fn record_logical_site(&mut self, span: Span) {
        if self.is_requested(Wanted::Sites) {
            self.record_swap_site(span, LOGICAL_PAIRS);
        }
    }

    /// If the text at `span` is a member of one of `pairs`, records the other member as its
    /// replacement.
    fn record_swap_site(&mut self, span: Span, pairs: &[[&str; 2]]) {
        let original = span.of(self.text);
        let mut swaps = pairs.iter().flat_map(|&[left, right]| [(left, right), (right, left)]);
        if let Some((_, replacement)) = swaps.find(|(from, _)| from.eq_ignore_ascii_case(original))
        {
            self.record_mutation_site(span, &[match_case(original, replacement)]);
        }
    }

    /// Records a mutation site at `span` with language-specific `replacements`, unless that list is
    /// empty.
    pub fn record_mutation_site(&mut self, span: Span, replacements: &[impl AsRef<str>]) {
        if self.is_requested(Wanted::Sites) && !replacements.is_empty() {
            let replacements = replacements.iter().map(|text| text.as_ref().into()).collect();
            self.records.sites.sites.push(Site { span, replacements });
        }
    }

    /// Discards all mutation sites that overlap `span`. Use it for types and other code that is not
    /// executed.
    pub fn exclude_from_mutation(&mut self, span: Span) {
        if self.is_requested(Wanted::Sites) {
            self.records.sites.excluded_spans.push(span);
        }
    }
}

/// Returns `replacement` in the letter case of `original`: `False` for `True`, `OR` for `AND`.
fn match_case(original: &str, replacement: &str) -> String {
    if !original.contains(char::is_lowercase) {
        return replacement.to_ascii_uppercase();
    }
    let uppercase_length =
        original.find(char::is_uppercase).map_or(0, |index| index + 1).min(replacement.len());
    replacement[..uppercase_length].to_ascii_uppercase() + &replacement[uppercase_length..]
}

impl Reading {
    pub(crate) fn into_sites(self) -> Vec<Site> {
        if self.is_unread() {
            return Vec::new();
        }
        let excluded_spans = SpanSet::new(
            self.lost_spans().chain(self.records.sites.excluded_spans.iter().copied()),
        );
        let mut sites = self.records.sites.sites;
        sites.retain(|site| !excluded_spans.overlaps(site.span));
        sites.sort_by_key(|site| site.span.start);
        sites
    }
}
