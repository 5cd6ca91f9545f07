//! A mutant: one replacement at one mutation site.

use crapgate_core::lines::LineIndex;
use crapgate_core::syntax::{MutationSite, Span, slice_text};

/// The maximum length of the line excerpt on each side of a site.
const MAX_CONTEXT_BYTES: usize = 200;

pub struct Mutant {
    pub path: String,
    pub line: u32,
    /// The 1-based byte column.
    pub column: u32,
    /// The edit, such as `>= -> >`.
    pub op: String,
    /// The line before the edit.
    pub original: String,
    /// The line after the edit.
    pub mutated: String,
    /// An index into `Targets::files`.
    pub(crate) file_index: usize,
    pub(crate) span: Span,
    pub(crate) replacement: String,
}

/// Returns one mutant for each replacement of `site`. `text` is the source text of the file at `path`.
pub fn build_mutants(
    site: &MutationSite,
    file_index: usize,
    path: &str,
    text: &str,
    line_index: &LineIndex,
) -> Vec<Mutant> {
    let start = site.span.start as usize;
    let end = site.span.end as usize;
    let prefix = &text[text.ceil_char_boundary(start.saturating_sub(MAX_CONTEXT_BYTES))..start];
    let prefix = prefix.rsplit('\n').next().unwrap_or_default();
    let suffix = &text[end..text.floor_char_boundary(end + MAX_CONTEXT_BYTES)];
    let suffix = suffix.split('\n').next().unwrap_or_default();
    let site_text = slice_text(text, &site.span);
    let position = line_index.get_position(site.span.start);
    site.replacements
        .iter()
        .map(|replacement| Mutant {
            path: path.into(),
            line: position.line,
            column: position.byte_column + 1,
            op: format!("{site_text} -> {replacement}"),
            original: [prefix, site_text, suffix].concat(),
            mutated: [prefix, replacement, suffix].concat(),
            file_index,
            span: site.span.clone(),
            replacement: replacement.clone(),
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn builds_one_mutant_for_each_replacement() {
        let text = "x\na >= b\ny";
        let site = MutationSite { span: 4..6, replacements: vec![">".into(), "<".into()] };
        let mutants = build_mutants(&site, 0, "a.py", text, &LineIndex::new(text));
        let [first, second] = &mutants[..] else { panic!("expected two mutants") };
        assert_eq!((first.line, first.column), (2, 3));
        assert_eq!(first.op, ">= -> >");
        assert_eq!(first.original, "a >= b");
        assert_eq!(first.mutated, "a > b");
        assert_eq!(second.mutated, "a < b");
    }

    #[test]
    fn truncates_a_long_line_on_both_sides() {
        let text = format!("{}+{}", "a".repeat(300), "b".repeat(300));
        let site = MutationSite { span: 300..301, replacements: vec!["-".into()] };
        let mutants = build_mutants(&site, 0, "a.py", &text, &LineIndex::new(&text));
        assert_eq!(mutants[0].mutated, format!("{}-{}", "a".repeat(200), "b".repeat(200)));
    }
}
