//! Reads the core count and environment variables.

pub fn count_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// `None` if the environment variable `name` is unset, empty or not Unicode.
pub fn get_variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
