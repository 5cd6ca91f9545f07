//! Renders a first config. The document is assembled as text, because it has comments and tables that
//! are commented out; `toml_writer` encodes each key and string.

use crapgate_project::config::DEFAULT_TARGET;
use crapgate_test_runners::lane_template::LaneTemplate;
use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

use super::layout::{GeneratedLane, Layout, get_report_directory};
use super::plan::PlannedScope;

/// An array whose items take more bytes than this is written with one item on each line.
const MAX_INLINE_ARRAY_BYTES: usize = 88;
const NO_RUNNER_COMMENT: &str = "\
# No test runner was found for the scopes that have coverage_optional, so they are scored by complexity
# alone. To measure one, remove that key and list the scope in a lane";

pub fn render_config(layout: &Layout, exclude_globs: &[String]) -> String {
    let mut sections = vec![format!(
        "# `crapgate doctor` checks this file.\n\n[crapgate]\ntarget = {DEFAULT_TARGET} # The highest CRAP score that new or changed code may have.\n"
    )];
    let scopes: Vec<String> = layout.scopes.iter().map(render_scope).collect();
    sections.push(format!("# A scope is a set of sources that git tracks.\n{}", scopes.join("\n")));
    if !exclude_globs.is_empty() {
        sections.push(format!(
            "# Folders named test, tests or __tests__, and hidden ones, are left out in any case.\n[exclude]\nglobs = {}\n",
            encode_array(exclude_globs)
        ));
    }
    if !layout.lanes.is_empty() {
        let lanes: Vec<String> = layout.lanes.iter().map(render_lane).collect();
        sections.push(format!(
            "# A lane runs tests, and writes the reports that it names.\n{}",
            lanes.join("\n")
        ));
        sections.push(render_scoped_tests(&layout.lanes));
    }
    if let Some(scope) = layout.scopes.iter().find(|scope| scope.lane.is_none()) {
        sections.push(render_example_lanes(layout, scope));
    }
    sections.join("\n")
}

fn render_scope(scope: &PlannedScope) -> String {
    let mut table = format!(
        "[[scope]]\nname = {}\npaths = [{}]\nlanguages = {}\n",
        encode_string(&scope.name),
        encode_string(&scope.path),
        encode_array(&scope.languages)
    );
    if scope.lane.is_none() {
        table += "coverage_optional = true\n";
    }
    table
}

/// Renders the lane's table, followed by its partial lanes as comments.
fn render_lane(lane: &GeneratedLane) -> String {
    let cwd = lane.package.directory;
    let mut text = render_lane_table(&lane.name, &lane.template, cwd, &lane.scopes);
    if !lane.template.partial_lanes.is_empty() {
        text += "\n# If its test folders cannot run together, replace that lane with these.\n";
    }
    for (name, template) in &lane.template.partial_lanes {
        text += &comment_out(
            &(render_lane_table(name, template, cwd, &lane.scopes) + "full_suite = false"),
        );
    }
    text
}

fn render_lane_table(name: &str, template: &LaneTemplate, cwd: &str, scopes: &[String]) -> String {
    let mut table = format!("[[lane]]\nname = {}\n", encode_string(name));
    if !cwd.is_empty() {
        table += &format!("cwd = {}\n", encode_string(cwd));
    }
    table += &format!("command = {}\n", encode_string(&template.command));
    if !template.env.is_empty() {
        let variables: Vec<String> =
            template.env.iter().map(|(name, value)| encode_pair(name, value)).collect();
        table += &format!("env = {{ {} }}\n", variables.join(", "));
    }
    table += &format!("artifact = {}\n", encode_string(&template.artifact));
    if let Some(results_artifact) = &template.results_artifact {
        table += &format!("results_artifact = {}\n", encode_string(results_artifact));
    }
    table + &format!("scopes = {}\n", encode_array(scopes))
}

fn render_scoped_tests(lanes: &[GeneratedLane]) -> String {
    let mut table =
        "# What `crapgate test-scoped FILE` runs for each scope.\n[crapgate.scoped_tests]\n"
            .to_owned();
    for lane in lanes {
        let command = match &lane.template.related_test_command {
            // `{files}` are relative to the root, so they are valid only in a command that runs there.
            Some(command) if lane.package.is_root() => command.clone(),
            _ => lane.package.to_root_command(&lane.template.test_command),
        };
        for scope in &lane.scopes {
            table += &encode_pair(scope, &command);
            table.push('\n');
        }
    }
    table
}

/// Explains how to measure the scopes that have no lane. If the config would show no lane at all, it
/// adds a generic one for `unmeasured_scope`.
fn render_example_lanes(layout: &Layout, unmeasured_scope: &PlannedScope) -> String {
    let mut examples = Vec::new();
    for lane in &layout.example_lanes {
        examples.push(comment_out(&render_lane_table(
            &lane.name,
            &lane.template,
            "",
            &lane.scopes,
        )));
    }
    if examples.is_empty() && layout.lanes.is_empty() {
        let template = LaneTemplate {
            command: "YOUR TEST COMMAND, writing the report below".into(),
            artifact: format!("{}/lcov.info", get_report_directory()),
            ..LaneTemplate::default()
        };
        let scopes = std::slice::from_ref(&unmeasured_scope.name);
        examples.push(comment_out(&render_lane_table("tests", &template, "", scopes)));
    }
    let ending = if examples.is_empty() { "." } else { ", such as:" };
    format!("{NO_RUNNER_COMMENT}{ending}\n{}", examples.join("\n"))
}

fn comment_out(text: &str) -> String {
    text.lines().map(|line| format!("# {line}\n")).collect()
}

/// Always a basic string on one line, so that a table that is commented out stays one.
fn encode_string(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

fn encode_pair(key: &str, value: &str) -> String {
    let key = TomlKeyBuilder::new(key);
    let key = key.as_unquoted().unwrap_or_else(|| key.as_basic());
    format!("{} = {}", key.to_toml_key(), encode_string(value))
}

fn encode_array(items: &[String]) -> String {
    let items: Vec<String> = items.iter().map(|item| encode_string(item)).collect();
    let line = items.join(", ");
    if line.len() <= MAX_INLINE_ARRAY_BYTES {
        format!("[{line}]")
    } else {
        format!("[\n  {},\n]", items.join(",\n  "))
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crapgate_project::config::Config;
    use crapgate_test_runners::RUNNERS;
    use crapgate_test_runners::package_directory::PackageDirectory;

    use super::*;

    fn create_scope(name: &str, lane: Option<&str>) -> PlannedScope {
        PlannedScope {
            name: name.into(),
            path: name.into(),
            languages: vec!["go".into()],
            file_count: 1,
            lane: lane.map(String::from),
        }
    }

    fn create_lane(directory: &'static str, scope: &str) -> GeneratedLane<'static> {
        GeneratedLane {
            name: "unit".into(),
            runner: RUNNERS[0],
            package: PackageDirectory::from_root(Path::new(""), &[]).with_directory(directory),
            template: LaneTemplate {
                command: "run \"all\"".into(),
                artifact: "lcov.info".into(),
                test_command: "run".into(),
                related_test_command: Some("run {files}".into()),
                ..LaneTemplate::default()
            },
            scopes: vec![scope.into()],
        }
    }

    #[test]
    fn any_name_survives_a_round_trip_and_stays_commented_out() {
        for name in ["plain", "a b.c", "quotes\"'''\\", "new\nline\r\t\x1b\x7f", "é😀"] {
            let layout = Layout {
                scopes: vec![create_scope(name, Some("unit")), create_scope("other", None)],
                lanes: vec![create_lane("", name)],
                example_lanes: vec![create_lane("", name)],
                ..Layout::default()
            };
            let config: Config = toml::from_str(&render_config(&layout, &[name.into()])).unwrap();
            assert_eq!(config.scopes[0].name, name);
            assert_eq!(config.exclude.globs, [name]);
            assert_eq!(config.lanes.len(), 1);
            assert_eq!(config.lanes[0].command, "run \"all\"");
            assert!(config.settings.scoped_tests.contains_key(name));
        }
    }

    #[test]
    #[cfg(unix)]
    fn only_a_lane_at_the_root_runs_related_tests() {
        let table = render_scoped_tests(&[create_lane("", "src"), create_lane("web", "a b")]);
        assert!(table.ends_with("src = \"run {files}\"\n\"a b\" = \"cd web && run\"\n"), "{table}");
    }

    #[test]
    fn a_config_with_no_lane_shows_a_generic_example() {
        let layout = Layout { scopes: vec![create_scope("src", None)], ..Layout::default() };
        let text = render_config(&layout, &[]);
        assert!(
            text.ends_with("# artifact = \".crapgate/cov/lcov.info\"\n# scopes = [\"src\"]\n"),
            "{text}"
        );
    }

    #[test]
    fn a_long_array_has_one_item_on_each_line() {
        assert_eq!(encode_array(&["a".into(), "b".into()]), r#"["a", "b"]"#);
        let item = "x".repeat(MAX_INLINE_ARRAY_BYTES);
        assert_eq!(
            encode_array(&["a".into(), item.clone()]),
            format!("[\n  \"a\",\n  \"{item}\",\n]")
        );
    }
}
