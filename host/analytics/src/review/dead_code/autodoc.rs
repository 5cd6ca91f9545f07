//! Finds documentation directives that publish a whole module or class. Its public functions count
//! as used, although no page names them.

use std::collections::BTreeSet;
use std::path::Path;

use crapgate_core::analysis::Function;
use crapgate_project::error::Result;
use crapgate_project::util::text::decode_source;
use rayon::prelude::*;

use crate::review::source_reader::SourceReader;

/// The directives of Sphinx in reStructuredText and in Markdown, and of mkdocstrings.
const DIRECTIVES: [&str; 5] =
    [".. automodule::", ".. autoclass::", "```{automodule}", "```{autoclass}", ":::"];

/// The last component of each published name, since documentation often uses a shorter import path
/// than the source.
pub(super) struct PublishedNames(BTreeSet<String>);

impl PublishedNames {
    pub(super) fn read(sources: &SourceReader) -> Result<Self> {
        let mut pages = sources.project.list_files()?;
        pages.retain(|path| path.ends_with(".rst") || path.ends_with(".md"));
        let read_names = |path: &String| {
            let bytes = sources.project.read_file(path).unwrap_or_default();
            decode_source(&bytes)
                .lines()
                .filter_map(parse_published_name)
                .map(String::from)
                .collect::<Vec<_>>()
        };
        Ok(Self(
            sources
                .project
                .plugins
                .run_in_pool(|| pages.par_iter().flat_map_iter(read_names).collect()),
        ))
    }

    /// Whether the module at `path`, or a class that contains `function`, is published.
    pub(super) fn contains_function(&self, path: &str, function: &Function) -> bool {
        let module_name =
            Path::new(path.trim_suffix("/__init__.py")).file_stem().and_then(|stem| stem.to_str());
        let class_names = function.qualified_name.split('.').rev().skip(1);
        module_name.into_iter().chain(class_names).any(|name| self.0.contains(name))
    }
}

fn parse_published_name(line: &str) -> Option<&str> {
    let target = DIRECTIVES.iter().find_map(|directive| line.trim().strip_prefix(directive))?;
    target.split('(').next()?.trim().rsplit('.').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directive_publishes_the_last_component_of_its_target() {
        assert_eq!(parse_published_name("  .. automodule:: shop.cart"), Some("cart"));
        assert_eq!(parse_published_name(".. autoclass:: shop.Cart(a.b)"), Some("Cart"));
        assert_eq!(parse_published_name("::: shop.cart"), Some("cart"));
        assert_eq!(parse_published_name("See shop.cart"), None);
    }
}
