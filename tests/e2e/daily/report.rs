//! Tests `report` and the data embedded in its page. `tests/browser` tests the page's behavior.

use serde_json::{Value, json};

use crate::support::{
    APP_SCOPE, TestProject, build_function, create_measured_project, create_sample_project,
    create_seeded_project, format_list,
};

const PAGE_PATH: &str = ".crapgate/report.html";

fn generate_report_data(project: &TestProject) -> Value {
    project.run_cli("report").assert_exit_code(0);
    let page = project.read_file(PAGE_PATH);
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn generate_caveats(project: &TestProject) -> String {
    format_list(&generate_report_data(project), "caveats", "text").join("\n")
}

/// Formats the name, coverage, score and remedy of each function in `data`.
fn format_scores(data: &Value) -> Vec<String> {
    let functions = data["functions"].as_array().unwrap().iter();
    functions
        .map(|row| format!("{} {} {} {}", row[1], row[6], row[7], row[9]).replace('"', ""))
        .collect()
}

fn find_listing<'a>(data: &'a Value, long_name: &str) -> &'a Value {
    data["listings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|listing| listing["long_name"] == long_name)
        .unwrap()
}

#[test]
fn prints_output_path_and_is_deterministic() {
    let project = create_measured_project();
    let get_absolute_path =
        |relative_path: &str| project.root.join(relative_path).display().to_string();
    assert_eq!(
        project.run_cli("report").assert_exit_code(0).stdout,
        get_absolute_path(PAGE_PATH) + "\n"
    );
    let result = project.run_json("report --out out/new/page.html");
    assert_eq!(
        (&result["path"], &result["run_id"]),
        (&json!(get_absolute_path("out/new/page.html")), &json!(1))
    );
    assert_eq!(project.read_file(PAGE_PATH), project.read_file("out/new/page.html"));
    assert_eq!(project.run_git(&["status", "--porcelain"]), "");
}

#[test]
fn requires_a_run_and_a_valid_output_path() {
    let project = create_sample_project();
    project
        .run_cli("report --out public/page.html")
        .assert_exit_code(1)
        .assert_stderr_contains("run `crapgate coverage` first");
    assert!(!project.has_path("public") && !project.has_path(".crapgate"));
    project.run_cli("coverage").assert_exit_code(0);
    project
        .run_cli("report --out ../page.html")
        .assert_exit_code(3)
        .assert_stderr_contains("leaves the root");
    project
        .run_cli("report --out app")
        .assert_exit_code(3)
        .assert_stderr_contains("is a directory");
    project.append_settings("worklist_top = 5000");
    project.run_cli("report").assert_exit_code(0);
}

#[test]
fn page_matches_worklist_and_trend_at_current_ceiling() {
    let project = create_measured_project();
    let risks = format_list(&project.run_json("worklist"), "active", "risk");
    assert_eq!(risks.len(), 3);
    assert_eq!(format_list(&generate_report_data(&project), "worklist", "risk"), risks);
    project.append_settings("target = 12");
    let data = generate_report_data(&project);
    let field_names = "functions over_target crap_load grade";
    assert_eq!(
        format_list(&data, "trend", field_names),
        format_list(&project.run_json("trend"), "runs", field_names)
    );
    assert_eq!(
        data["totals"],
        json!({ "functions": 4, "over_target": 2, "crap_load": 120.0, "grade": "F" })
    );
    assert_eq!(
        format_scores(&data),
        [
            "plain 1.0 2.0 ok",
            "legacy 0.5 16.0 add-tests",
            "untested 0.0 12.0 ok",
            "worst 0.0 90.0 add-tests"
        ]
    );
}

#[test]
fn listing_contains_source_uncovered_lines_decisions_and_mark() {
    let project = create_seeded_project();
    let unedited = generate_report_data(&project);
    let legacy = find_listing(&unedited, "legacy(x)");
    assert_eq!(legacy["source"], build_function("legacy", 8).trim_end());
    assert_eq!(
        (&legacy["mark"], &legacy["gaps"]["missed"]),
        (&json!(16.0), &json!([11, 12, 13, 14]))
    );
    assert_eq!(legacy["advice"]["decisions"].as_array().unwrap().len(), 7);
    assert_eq!((&unedited["marks"], &unedited["burn_down"][0][1]), (&json!(1), &json!(1)));

    project.write_file("app/shop.py", format!("import os\n{}", project.read_file("app/shop.py")));
    assert_eq!(
        find_listing(&generate_report_data(&project), "legacy(x)")["gaps"]["missed"],
        json!([12, 13, 14, 15])
    );
    project.edit_legacy_function();
    let edited = generate_report_data(&project);
    let legacy = find_listing(&edited, "legacy(x)");
    assert_eq!((&legacy["edited"], &legacy["gaps"]), (&json!(true), &Value::Null));
    project.remove_file("app/shop.py");
    assert_eq!(generate_report_data(&project)["listings"], json!([]));
}

#[test]
fn caveats_list_each_reason_the_run_may_be_inaccurate() {
    let project = create_measured_project();
    assert_eq!(generate_caveats(&project), "");
    project.commit_all();
    project.append_comments(&["app/worst.py"]);
    assert_eq!(
        generate_caveats(&project),
        "HEAD has moved since this run.\n1 scored file (app/worst.py) changed since this run."
    );
    project.run_cli("report").assert_stderr_contains("1 scored file changed since run 1");
    project.run_cli("coverage --reuse-artifacts").assert_exit_code(0);
    assert!(generate_caveats(&project).contains("1 lane (unit) were reused unchecked"));
    project.write_file("app/worst.py", "def broken(:\n  if (");
    project.run_cli("coverage").assert_exit_code(0);
    assert!(generate_caveats(&project).starts_with("1 file (app/worst.py) could not be read"));
}

#[test]
fn unmeasured_function_has_no_score() {
    let project = create_sample_project();
    project.write_file("web/site.py", build_function("site", 3));
    let lane =
        "[[lane]]\nname = 'web'\ncommand = 'false'\nartifact = 'out/web.info'\nscopes = ['web']\n";
    project.append_to_file("crapgate.toml", &(APP_SCOPE.replace("app", "web") + lane));
    project.commit_all();
    project.run_cli("inventory").assert_exit_code(0);
    let inventory = generate_report_data(&project);
    assert_eq!(inventory["totals"]["grade"], Value::Null);
    assert_eq!(
        format_scores(&inventory),
        ["plain null null null", "legacy null null decompose", "site null null null"]
    );

    project.run_cli("coverage --lane unit").assert_exit_code(0);
    let partial = generate_report_data(&project);
    assert_eq!(format_scores(&partial)[1..], ["legacy 0.5 16.0 decompose", "site null null null"]);
    assert_eq!(partial["totals"]["functions"], 2);
    assert!(generate_caveats(&project).contains("the grade leaves out 1 scope (web)"));
}

#[test]
fn source_listings_stop_at_size_limit_but_all_functions_have_rows() {
    let project = create_sample_project();
    let build_padded_function = |name: &str, ccn, padding_bytes| {
        build_function(name, ccn).replacen(
            '\n',
            &format!("\n    # {}\n", "x".repeat(padding_bytes)),
            1,
        )
    };
    let large_functions: String =
        (0..15).map(|index| build_padded_function(&format!("large{index}"), 9, 90_000)).collect();
    project.write_file(
        "app/large.py",
        build_padded_function("generated", 20, 200_000) + &large_functions,
    );
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    let data = generate_report_data(&project);
    let names = format_list(&data, "listings", "long_name");
    assert_eq!(names.iter().filter(|name| name.starts_with("large")).count(), 11);
    assert!(names.contains(&"legacy(x)".into()) && !names.contains(&"generated(x)".into()));
    assert_eq!(format_scores(&data).len(), 18);
}

#[test]
fn source_cannot_close_the_script_element() {
    let project = create_sample_project();
    let text = "</script><!--<script>{{style}}";
    project.replace_in_file("app/shop.py", "'legacy'", &format!("'{text}'"));
    project.run_cli("coverage").assert_exit_code(0);
    assert!(
        find_listing(&generate_report_data(&project), "legacy(x)")["source"]
            .as_str()
            .unwrap()
            .contains(text)
    );
    let page = project.read_file(PAGE_PATH);
    assert_eq!((page.matches("<script").count(), page.matches("<!--").count()), (2, 0));
}
