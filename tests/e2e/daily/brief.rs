//! Tests `brief`, which collects the context for work on one function.

use serde_json::json;

use crate::support::{
    BINARY_PATH, CommandOutput, build_function, create_measured_project, create_sample_project,
    create_seeded_project, format_list, format_rows,
};

#[test]
fn packet_contains_function_mark_and_commands() {
    let project = create_seeded_project();
    project.append_settings("notes = ['be kind']\nscoped_tests = { app = 'true {files}' }");
    let packet = project
        .run_cli_after_days("brief app/shop.py legacy --json", 3)
        .assert_exit_code(0)
        .parse_json();
    assert_eq!(packet["source"], build_function("legacy", 8).trim_end());
    assert_eq!(
        format_rows(&[packet["scored"].clone()], "long_name start end ccn crap flag"),
        ["legacy(x) 6 14 8 16.0 measured"]
    );
    assert_eq!(
        format_rows(&[packet["gate_rule"].clone()], "ceiling ratchet_mark mark_age_days"),
        ["6 16.0 3"]
    );
    assert_eq!(
        packet["file_totals"],
        json!({ "functions": 2, "over_target": 1, "crap_load": 18.0 })
    );
    assert_eq!(packet["params"], json!([{ "name": "x", "type": null }]));
    assert_eq!(packet["notes"], json!({ "repo": ["be kind"], "scope": null }));
    assert_eq!(packet["regrowth"], json!({ "history": [[1, 8], [2, 8]], "regrown": false }));
    assert_eq!(packet["lane"]["artifact"], "out/unit.info");
    for command in ["gate", "scoped_tests", "verify", "refresh"] {
        let command = packet["commands"][command].as_str().unwrap();
        project.run_cli(command.strip_prefix("crapgate ").unwrap()).assert_exit_code(0);
    }
}

#[test]
fn function_is_located_in_edited_file() {
    let project = create_measured_project();
    project
        .write_file("app/shop.py", build_function("added", 2) + &project.read_file("app/shop.py"));
    let packet = project.run_json("brief app/shop.py legacy");
    assert_eq!(packet["source"], build_function("legacy", 8).trim_end());
    assert_eq!(format_rows(&[packet], "edited uncovered_lines"), ["true [16,17,18,19]"]);
    project.replace_in_file("app/shop.py", "    if x == 7: x = 'legacy'\n", "");
    let packet = project.run_json("brief app/shop.py legacy");
    assert_eq!((&packet["scored"]["ccn"], &packet["uncovered_lines"]), (&json!(7), &json!(null)));
    assert_eq!(
        format_list(&project.run_json("brief --batch 2"), "packets", "handle edited"),
        ["worst false", "legacy true"]
    );
}

#[test]
fn all_name_forms_resolve_and_handles_are_unique() {
    let project = create_sample_project();
    let build_method =
        |name: &str, parameters: &str| format!("    def {name}({parameters}):\n        return 1\n");
    let source = [
        "class Cart:\n",
        &build_method("total", "self, a"),
        &build_method("total", "self, a, b"),
        &build_method("size", "self"),
        "class Box:\n",
        &build_method("size", "self"),
        &build_function("twin", 2),
        &build_function("twin", 3),
    ]
    .concat();
    project.write_file("app/cart.py", source);
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    let run_brief = |name: &str| {
        CommandOutput::capture(
            &mut project.build_command(BINARY_PATH, &["brief", "app/cart.py", name, "--json"]),
        )
    };
    for (name, handle) in [
        ("Cart.size", "Cart.size"),
        ("Box::size", "Box.size"),
        ("total( self , a , b )", "Cart.total(self, a, b)"),
        ("2", "Cart.total(self, a)"),
        ("3", "Cart.total(self, a)"),
        ("twin", "twin#2"),
        ("twin#1", "twin#1"),
        ("ox.si", "Box.size"),
    ] {
        assert_eq!(run_brief(name).assert_exit_code(0).parse_json()["handle"], handle, "{name}");
        assert_eq!(run_brief(handle).assert_exit_code(0).parse_json()["handle"], handle);
    }
    run_brief("size")
        .assert_exit_code(1)
        .assert_stderr_contains("name one, such as Cart.size, Box.size");
    run_brief("totel").assert_exit_code(1).assert_stderr_contains("the nearest are Cart.total");
    run_brief("twin#3").assert_exit_code(1);
    project
        .run_cli("brief app/kart.py size")
        .assert_exit_code(1)
        .assert_stderr_contains("the nearest are app/cart.py");
    project
        .run_cli("brief tests/run size")
        .assert_exit_code(1)
        .assert_stderr_contains("not scored");
    project
        .run_cli("brief ../elsewhere.py size")
        .assert_exit_code(3)
        .assert_stderr_contains("outside the root");
    project.run_cli("brief app/cart.py").assert_exit_code(1);
}

#[test]
fn complexity_that_falls_then_rises_is_reported_as_regrown() {
    let project = create_measured_project();
    for ccn in [4, 8] {
        project.write_file("app/worst.py", build_function("worst", ccn));
        project.run_cli("coverage").assert_exit_code(0);
    }
    let regrowth = &project.run_json("brief app/worst.py worst")["regrowth"];
    assert_eq!(*regrowth, json!({ "history": [[1, 9], [2, 4], [3, 8]], "regrown": true }));
}
