//! Reads blobs through smudge filters, for files whose stored content differs from their content in
//! the work tree, such as encrypted files.

use std::io::Read;

use gix::ObjectId;
use gix::attrs::search::Outcome;
use gix::bstr::ByteSlice;
use gix::filter::plumbing::Pipeline;
use gix::filter::plumbing::driver::apply::Delay;
use gix::filter::plumbing::pipeline::convert::to_worktree::Options;

use crate::error::{Error, Result};
use crate::repository::Repository;

/// Reads each blob through the smudge filter of its path. Create one reader for each thread.
pub struct FilteredBlobReader<'a> {
    repository: &'a Repository,
    repo: gix::Repository,
    applies_filters: bool,
    /// The filter pipeline and the `.gitattributes` stack. They are created on the first read,
    /// because that scans the whole index.
    filters: Option<(Pipeline, gix::worktree::Stack)>,
}

impl Repository {
    /// A filter runs an external program. If `allow_filters` is false, the reader runs none and
    /// returns every blob as stored.
    pub fn create_blob_reader(&self, allow_filters: bool) -> FilteredBlobReader<'_> {
        let repo = self.repo.to_thread_local();
        let applies_filters = allow_filters && has_filter_driver(&repo);
        FilteredBlobReader { repository: self, repo, applies_filters, filters: None }
    }
}

fn has_filter_driver(repo: &gix::Repository) -> bool {
    let config = repo.config_snapshot();
    config.sections_by_name("filter").is_some_and(|mut sections| sections.next().is_some())
}

impl FilteredBlobReader<'_> {
    /// Reads the blob `id`, and applies the filter that `.gitattributes` assigns to `path`.
    pub fn read_blob(&mut self, path: &str, id: ObjectId) -> Result<Vec<u8>> {
        let stored = self.repository.read_blob(id)?;
        if !self.applies_filters {
            return Ok(stored);
        }
        let (pipeline, attribute_stack) = match &mut self.filters {
            Some(filters) => filters,
            None => {
                let (pipeline, _index) =
                    self.repo.filter_pipeline(None).map_err(Error::from_gix)?;
                self.filters.insert(pipeline.into_parts())
            }
        };

        let path = self.repository.to_repository_path(path);
        let mut filter_matches = attribute_stack.selected_attribute_matches(["filter"]);
        let attributes = attribute_stack
            .at_entry(path.as_bstr(), None, &self.repo.objects)
            .map_err(Error::from_gix)?;
        attributes.matching_attributes(&mut filter_matches);
        let has_filter = filter_matches
            .iter_selected()
            .any(|attribute| attribute.assignment.state.as_bstr().is_some());
        if !has_filter {
            return Ok(stored);
        }

        let mut match_attributes = |_: &_, outcome: &mut Outcome| {
            attributes.matching_attributes(outcome);
        };
        let options = Options { can_delay: Delay::Forbid, ..Options::default() };
        let mut filter_output = pipeline
            .convert_to_worktree(&stored, path.as_ref(), &mut match_attributes, options)
            .map_err(Error::from_gix)?;
        let mut content = Vec::new();
        filter_output.read_to_end(&mut content).map_err(Error::from_gix)?;
        Ok(content)
    }
}
