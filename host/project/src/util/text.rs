//! Text decoding, and the formatting of lists and suggestions in messages.

mod encoding;
mod format;
mod suggest;

pub(crate) use encoding::escape_invalid_utf8;
pub use encoding::{
    DecodedSource, append_paragraph, decode_source, decode_text, to_normalized_path,
};
pub use format::{format_count, format_nonempty_list, format_truncated_list};
pub(crate) use suggest::find_close_match;
pub use suggest::{suggest_choice, suggest_nearest};
