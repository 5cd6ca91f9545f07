//! Operations on paths as strings. `std::path` does not fit, because a report may come from another
//! operating system.

/// Returns `path` with `/` between segments, no `.` segment, and `..` only at the start of a
/// relative path.
pub fn normalize(path: &str) -> String {
    let is_rooted = path.starts_with(['/', '\\']);
    let mut segments: Vec<&str> = Vec::new();
    for segment in path.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|&last| last != "..") => {
                segments.pop();
            }
            ".." if is_rooted => {}
            _ => segments.push(segment),
        }
    }
    if is_rooted { format!("/{}", segments.join("/")) } else { segments.join("/") }
}

/// Returns true if the normalized `path` starts with `/` or a Windows drive.
pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..] | [_, b':'])
}

/// Both arguments must be normalized, and so is the result. An absolute `path` is returned as it
/// is.
pub fn join(directory: &str, path: &str) -> String {
    if is_absolute(path) || directory.is_empty() {
        path.to_owned()
    } else if path.is_empty() || path.starts_with("..") || directory == "/" {
        normalize(&format!("{directory}/{path}"))
    } else {
        format!("{directory}/{path}")
    }
}

/// Returns the part of `path` below `directory`, which is empty if the two are equal. Returns
/// `None` if `path` is outside `directory`.
pub fn relative_to<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory)?;
    if rest.is_empty() || directory.is_empty() || directory.ends_with('/') {
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

/// Returns `path` relative to `directory`, with `../` as needed. Both must be absolute. A `path` on
/// another drive is returned as it is.
pub fn make_relative_path(directory: &str, path: &str) -> String {
    for (parent_count, ancestor) in list_ancestors(directory).enumerate() {
        if let Some(rest) = relative_to(path, ancestor) {
            return "../".repeat(parent_count) + rest;
        }
    }
    path.into()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Returns `path`, and then each of its parent directories.
pub(super) fn list_ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |&path| {
        (path != "/" && path.contains('/')).then(|| remove_suffix(path, file_name(path)))
    })
}

/// Returns each suffix of `path` that consists of whole segments, longest first.
pub(super) fn list_suffixes(path: &str) -> impl Iterator<Item = &str> {
    let longest = Some(path.trim_start_matches('/'));
    std::iter::successors(longest, |suffix| suffix.split_once('/').map(|(_, rest)| rest))
}

/// Returns the directory that precedes `suffix`, which must be one of the suffixes of `path`.
pub(super) fn remove_suffix<'a>(path: &'a str, suffix: &str) -> &'a str {
    let directory = &path[..path.len() - suffix.len()];
    if directory == "/" { directory } else { directory.trim_end_matches('/') }
}
