//! The pull-request comment, which is rendered from the saved JSON of other commands.

mod block;
pub mod decode;
mod findings;
pub mod render;
mod rows;
pub mod saved;
mod score;
mod table;
