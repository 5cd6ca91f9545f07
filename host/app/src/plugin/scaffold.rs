//! `plugin new`: creates a small working plugin crate, with its own copy of the SDK.

use std::fs;
use std::path::Path;

use crapgate_project::error::{Error, Result};
use crapgate_project::plugins::{Builtins, VERSION};
use crapgate_project::util::fs::create_parent_directory;

#[derive(Clone, Copy)]
pub enum Template {
    Analyzer,
    Lane,
}

macro_rules! template_files {
    ($($path:literal from $source:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../../../sdk/templates/", $source)))),*]
    };
}

/// The path and the content of each file. Both may contain placeholders such as `__name__`.
type TemplateFiles = &'static [(&'static str, &'static str)];

const COMMON_FILES: TemplateFiles = template_files!["Cargo.toml" from "Cargo.toml.in", "README.md" from "README.md", ".gitignore" from "gitignore"];
const ANALYZER_FILES: TemplateFiles = template_files![
    "src/lib.rs" from "analyzer/lib.rs",
    "cases/expected.tsv" from "analyzer/expected.tsv",
    "cases/sample.__name__" from "analyzer/sample",
];
const LANE_FILES: TemplateFiles = template_files![
    "src/lib.rs" from "lane/lib.rs",
    "cases/expected.tsv" from "lane/expected.tsv",
    "cases/report.txt" from "lane/report.txt",
    "cases/sample.py" from "lane/sample",
];

/// Creates the directory `name`, and returns the path, relative to it, of the component that it builds.
pub fn create_plugin_crate(builtins: Builtins, template: Template, name: &str) -> Result<String> {
    require_crate_name(name)?;
    let create_error = |error| {
        Error::config(format!(
            "cannot create the directory {name}: {error}; choose another name or parent directory"
        ))
    };
    fs::create_dir(name).map_err(create_error)?;
    let component = format!("target/wasm32-wasip2/release/{}.wasm", name.replace('-', "_"));
    let expand_placeholders = |text: &str| {
        text.replace("__name__", name)
            .replace("__component__", &component)
            .replace("__version__", VERSION)
    };
    let template_files = match template {
        Template::Analyzer => ANALYZER_FILES,
        Template::Lane => LANE_FILES,
    };
    let crate_files = COMMON_FILES
        .iter()
        .chain(template_files)
        .map(|(path, text)| (expand_placeholders(path), expand_placeholders(text)));
    let sdk_files =
        builtins.sdk_files.iter().map(|&(path, text)| (format!("vendor/{path}"), text.to_owned()));
    for (path, text) in crate_files.chain(sdk_files) {
        let path = Path::new(name).join(path);
        create_parent_directory(&path).map_err(create_error)?;
        fs::write(&path, text).map_err(create_error)?;
    }
    Ok(component)
}

fn require_crate_name(name: &str) -> Result<()> {
    let is_allowed = |character: char| matches!(character, 'a'..='z' | '0'..='9' | '-');
    if !name.starts_with(|first: char| first.is_ascii_lowercase())
        || !name.chars().all(is_allowed)
        || name.len() > 40
    {
        return Err(Error::config(format!(
            "`{name}` cannot name a crate; use a lower-case letter, then up to 39 letters, digits and `-`"
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crate_name_is_lower_case_and_at_most_40_characters() {
        for name in ["a", "my-format2", &"a".repeat(40)] {
            assert!(require_crate_name(name).is_ok(), "{name}");
        }
        for name in ["", "2a", "-a", "aB", "a_b", "a/b", &"a".repeat(41)] {
            assert!(require_crate_name(name).is_err(), "{name}");
        }
    }
}
