//! What Maven and Gradle share. Both lanes add JaCoCo without editing the project's build files.

use crapgate_core::paths::join;
use glob::Pattern;

use crate::package_directory::PackageDirectory;

pub const LANGUAGES: &[&str] = &["java", "kotlin", "scala"];

/// Returns the path to the nearest `wrapper` script at or above `package`, or else
/// `system_program`.
pub fn find_build_program(
    package: PackageDirectory,
    wrapper: &str,
    system_program: &str,
) -> String {
    let Some(directory) = package.list_ancestors().find(|ancestor| ancestor.has_file(wrapper))
    else {
        return system_program.into();
    };
    let path = package.to_directory_relative(&directory.to_root_relative(wrapper));
    if cfg!(windows) {
        path.replace('/', "\\")
    } else if path == wrapper {
        format!("./{path}")
    } else {
        path
    }
}

/// Returns the path or glob, relative to the root, of the reports that each module writes at
/// `pattern`. Without `has_modules` it must not match the reports of another build below `package`.
pub fn build_report_glob(package: PackageDirectory, has_modules: bool, pattern: &str) -> String {
    let pattern = if has_modules { format!("**/{pattern}") } else { pattern.into() };
    if pattern.contains('*') {
        join(&Pattern::escape(package.directory), &pattern)
    } else {
        package.to_root_relative(&pattern)
    }
}
