//! The current sources, and how they differ from a base commit.

pub mod base;
pub mod change_set;
pub mod compare;
pub mod current_files;
pub mod scan;
pub mod source_set;
pub mod work_tree;
