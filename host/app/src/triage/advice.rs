//! Builds the advice for several functions of one file.

use crapgate_analytics::advice::Advice;
use crapgate_analytics::query::file_view::FileView;
use crapgate_project::error::OrUnavailable;

/// Returns one element for each of `function_indices`. If the advice is unavailable, every element has
/// the same reason.
pub fn build_advice_for_each(
    file_view: &FileView,
    function_indices: &[usize],
) -> Vec<OrUnavailable<Advice>> {
    match file_view.build_advice(function_indices) {
        Ok(advice) => advice.into_iter().map(Ok).collect(),
        Err(reason) => function_indices.iter().map(|_| Err(reason.clone())).collect(),
    }
}
