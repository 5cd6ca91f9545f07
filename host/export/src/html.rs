//! The report as one HTML file, which contains its styles, script and data. The sources of the
//! page are in host/export/page.

mod bundle;
mod data;

use base64::prelude::{BASE64_STANDARD, Engine};
use bundle::{bundle_script, bundle_styles};
use crapgate_app::triage::report::ProjectReport;
use crapgate_output::escape::escape_control_characters;
use crapgate_output::format::format_totals;
use crapgate_project::util::text::format_count;
use data::PageData;
use sha2::{Digest, Sha256};

const TEMPLATE: &str = include_str!("../page/page.html");

pub fn render_report(report: &ProjectReport) -> String {
    let root = &report.run_view.project.root;
    let project_name = root.file_name().unwrap_or(root.as_os_str()).to_string_lossy();
    let style = bundle_styles();
    let script = bundle_script();
    let policy = format!(
        "default-src 'none'; style-src {}; script-src {}; base-uri 'none'; form-action 'none'",
        to_csp_hash(&style),
        to_csp_hash(&script)
    );
    let data =
        serde_json::to_string(&PageData::from(report)).expect("the data has only string keys");
    // Without a `<`, the JSON cannot close its element or open a comment.
    let data = data.replace('<', "\\u003c");
    fill_template(
        TEMPLATE,
        &[
            ("policy", &policy),
            ("style", &style),
            ("script", &script),
            ("name", &escape_html_text(&project_name)),
            ("summary", &format_summary(report)),
            ("data", &data),
        ],
    )
}

/// Replaces each `{{NAME}}` in `template`. It makes one pass, so that a placeholder inside one of
/// `values` is not expanded.
fn fill_template(template: &str, values: &[(&str, &str)]) -> String {
    let mut page = String::new();
    for part in template.split("{{") {
        let Some((placeholder, rest)) = part.split_once("}}") else {
            page += part;
            continue;
        };
        let Some((_, value)) = values.iter().find(|(name, _)| *name == placeholder) else {
            unreachable!("the template's placeholder `{placeholder}` has no value");
        };
        page += value;
        page += rest;
    }
    page
}

/// Returns the Content Security Policy source that allows an inline element with `content`.
fn to_csp_hash(content: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(content)))
}

/// Escapes `text` for the content of an element. The result is not safe in an attribute.
fn escape_html_text(text: &str) -> String {
    escape_control_characters(text).replace('&', "&amp;").replace('<', "&lt;")
}

/// Formats the only result that the page shows if scripts are disabled.
fn format_summary(ProjectReport { totals, files, .. }: &ProjectReport) -> String {
    if totals.compute_grade().is_some() {
        return format_totals(totals, totals, "the ceiling");
    }
    let function_count =
        files.iter().map(|file| file.analysis.list_scored_functions().count()).sum();
    format!("{} found and none scored", format_count(function_count, "function"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_inside_a_value_is_not_expanded() {
        let page = fill_template("<{{name}}|{{data}}>", &[("name", "{{data}}"), ("data", "1")]);
        assert_eq!(page, "<{{data}}|1>");
    }

    #[test]
    fn text_cannot_open_an_element_or_entity() {
        assert_eq!(escape_html_text("<b>&lt;\n"), r"&lt;b>&amp;lt;\n");
    }
}
