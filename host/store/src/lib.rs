//! Stores runs, cached results and metadata in one SQLite file.

mod analyses;
mod cache;
mod checksummed;
mod error;
mod files;
mod metadata;
mod overrides;
mod runs;
mod store;

pub use analyses::{AnalysisCacheEntry, AnalysisKey};
pub use error::{Error, Result};
pub use files::{ContentDigest, NewFile, StoredFileRef, to_content_digest};
pub use overrides::GrantedOverride;
pub use runs::{NewRun, Run};
pub use store::Store;
