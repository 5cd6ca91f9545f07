//! Tests which files and lines `mutate` selects, and how it writes a mutant.

use serde_json::json;

use super::{
    MUTATE_COMMAND, count_suite_runs, create_price_project, create_project_with_command,
    format_array, format_counts,
};
use crate::support::{APP_SCOPE, read_component};

/// A suite that only checks syntax, so every mutant survives and the canary fails.
const COMPILE_COMMAND: &str = "python3 -m py_compile app/*.py";

#[test]
fn invalid_arguments_fail_before_suite_runs() {
    let project = create_price_project();
    for flags in [
        "--max-mutants 0",
        "--max-mutants -1",
        "--shard 0/2",
        "--shard 3/2",
        "--shard 2",
        "--files app/typo.py",
        "--files app",
    ] {
        project.run_cli(&format!("mutate {flags}")).assert_exit_code(3);
    }
    project.run_cli("mutate --base nowhere").assert_exit_code(4);
    project.run_cli("mutate --gate").assert_exit_code(1).assert_stderr_contains("--base");
    project.write_file("crapgate.toml", APP_SCOPE);
    project
        .run_cli(MUTATE_COMMAND)
        .assert_exit_code(3)
        .assert_stderr_contains("mutation_command = ");
    assert_eq!(count_suite_runs(&project), 0);
}

#[test]
fn default_targets_are_edited_lines_and_new_files() {
    let project = create_project_with_command(COMPILE_COMMAND, "");
    project.replace_in_file("app/price.py", "== 0", "!= 1");
    project.write_file("app/new.py", "ON = True  # a == b\nTEXT = 'a < b'\n");
    project.write_file("tests/check.py", "assert 1 < 2\n");
    let expected = ["app/new.py 1 True -> False", "app/price.py 8 != -> =="];
    let result = project.run_json("mutate");
    assert_eq!(format_array(&result["survivors"], "path line op"), expected);
    assert_eq!(result["outside_corpus"], json!(["tests/check.py"]));
    project.commit_all();
    assert_eq!(
        format_array(&project.run_json("mutate --base HEAD~1")["survivors"], "path line op"),
        expected
    );
}

#[test]
fn test_code_is_never_mutated() {
    let project = create_project_with_command("! grep -q canary app/lib.rs", "");
    project.replace_in_file("crapgate.toml", "['python']", "['python', 'rust']");
    project.write_file("app/test_price.py", "assert 1 < 2\n");
    let tests = "#[cfg(test)]\nmod tests {\n    const ON: bool = true;\n    fn help() -> bool { true }\n    #[test]\n    fn t() { let f = || 1 < 2; }\n}\n";
    project.write_file("app/lib.rs", format!("fn zero(n: u8) -> bool {{ n == 0 }}\n{tests}"));
    let arguments = "mutate --files tests/check.py app/test_price.py";
    project
        .run_cli(arguments)
        .assert_exit_code(0)
        .assert_stdout_contains("nothing to mutate")
        .assert_stderr_contains("app/test_price.py");
    project.run_cli(&format!("{arguments} --gate")).assert_exit_code(6);
    assert_eq!(count_suite_runs(&project), 0);
    assert_eq!(
        format_array(&project.run_json("mutate")["survivors"], "path line"),
        ["app/lib.rs 1"]
    );
}

#[test]
fn unparsable_file_is_unmeasured() {
    let project = create_price_project();
    project.write_file("app/price.py", "def price(:\n");
    for command in ["mutate", MUTATE_COMMAND] {
        project
            .run_cli(&format!("{command} --gate"))
            .assert_exit_code(6)
            .assert_stdout_contains("UNMEASURED  app/price.py");
    }
}

#[test]
fn shards_partition_mutants_and_max_mutants_fails_gate() {
    let project = create_project_with_command(COMPILE_COMMAND, "");
    let list_survivors = |flags: &str| {
        format_array(
            &project.run_json(&format!("{MUTATE_COMMAND} {flags}"))["survivors"],
            "line op",
        )
    };
    let all_survivors = list_survivors("");
    assert_eq!(all_survivors.len(), 4);
    for shard_count in [3, 7] {
        let sharded_survivors = (1..=shard_count)
            .flat_map(|shard| list_survivors(&format!("--shard {shard}/{shard_count}")));
        assert_eq!(sharded_survivors.collect::<Vec<_>>(), all_survivors);
    }
    let capped = create_price_project()
        .run_cli(&format!("{MUTATE_COMMAND} --max-mutants 1 --gate --json"))
        .assert_exit_code(6)
        .parse_json();
    assert_eq!(format_counts(&capped, "mutants killed left_out max_mutants"), "1 1 3 1");
}

#[test]
fn mutation_preserves_encoding_and_line_endings() {
    let text = "# é\n\ndef same(a):\n    return 'é' == a\n";
    let encoders: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.chars().map(|character| character as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| {
            format!("\u{feff}{text}")
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    let project =
        create_project_with_command("cmp app/price.py before || cmp app/price.py after", "");
    for encode in encoders {
        project.write_file("app/price.py", encode(text));
        project.write_file("before", encode(text));
        project.write_file("after", encode(&text.replace("==", "!=")));
        assert_eq!(
            format_counts(&project.run_json(MUTATE_COMMAND), "mutants survived ran"),
            "1 1 1"
        );
    }
}

#[test]
fn plugin_without_mutation_interface_leaves_files_unmeasured() {
    let project = create_price_project();
    project.replace_in_file("crapgate.toml", "['python']", "['python', 'unruly']");
    project.write_file("own.wasm", read_component("test_unruly"));
    project.run_cli("plugin add own.wasm").assert_exit_code(0);
    project.write_file("app/new.unruly", "behave");
    project
        .run_cli("mutate --gate")
        .assert_exit_code(6)
        .assert_stdout_contains("lacks the optional interface `mutation`");
}
