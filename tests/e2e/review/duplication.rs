//! Tests `duplication`, which finds similar functions.

use serde_json::{Value, json};

use super::{build_invoice_function, create_branch_from};
use crate::support::{McpClient, TestProject, format_list};

fn format_pairs(result: &Value) -> Vec<String> {
    let format_pair = |pair: &Value| {
        format_list(pair, "functions", "long_name").join(" ").replace("(order, rates)", "")
    };
    result["pairs"].as_array().unwrap().iter().map(format_pair).collect()
}

fn list_new_pairs(project: &TestProject, exit_code: i32) -> Vec<String> {
    project.run_git(&["add", "-A"]);
    format_pairs(
        &project
            .run_cli("duplication --base main --gate --json")
            .assert_exit_code(exit_code)
            .parse_json(),
    )
}

#[test]
fn renamed_or_reformatted_copy_is_found_but_same_structure_is_not() {
    let renamed = build_invoice_function("renamed")
        .replace("total", "sum_")
        .replace("price", "cost")
        .replace("line.", "item.")
        .replace("line ", "item ");
    let renamed = renamed.replace("    sum_ = 0\n", "    '''Docs.'''\n\n    sum_=0  # none yet\n");
    let mut same_structure = build_invoice_function("shape");
    for identifier in [
        "lines",
        "lookup",
        "sku",
        "quantity",
        "round",
        "limit",
        "ValueError",
        "audit",
        "record",
        "Invoice",
        "customer",
    ] {
        same_structure = same_structure.replace(identifier, &identifier.to_uppercase());
    }
    let project = create_branch_from(&[
        ("app/a.py", &build_invoice_function("first")),
        ("app/b.py", &renamed.replace('\n', "\r\n")),
        ("app/c.py", &same_structure),
        ("app/tests/d.py", &build_invoice_function("tested")),
    ]);
    let result = project.run_json("duplication");
    assert_eq!(
        (format_pairs(&result), &result["pairs"][0]["similarity"]),
        (vec!["first renamed".into()], &json!(1.0))
    );
    assert_eq!(project.run_json("duplication"), result);
    assert_eq!(McpClient::new(&project).call_tool("list_duplicate_functions", json!({})), result);
    assert_eq!(project.run_json("duplication --min-lines 12")["pairs_total"], 0);
    project.run_cli("coverage").assert_exit_code(0);
    let similar_functions = format_list(
        &project.run_json("brief app/a.py first"),
        "duplication_twins",
        "path start similarity",
    );
    assert_eq!(similar_functions, ["app/b.py 1 1.0"]);
}

#[test]
fn nested_function_is_not_part_of_parent() {
    let nested: String =
        build_invoice_function("inner").lines().map(|line| format!("    {line}\n")).collect();
    let project = create_branch_from(&[(
        "app/a.py",
        &format!("def outer():\n{nested}    return inner\n{}", build_invoice_function("other")),
    )]);
    assert_eq!(format_pairs(&project.run_json("duplication --min-lines 1")), ["outer.inner other"]);
}

#[test]
fn only_new_pairs_fail_gate() {
    let project = create_branch_from(&[
        ("app/a.py", &(build_invoice_function("first") + &build_invoice_function("second"))),
        ("app/b.py", "def small(order, rates):\n    return 1\n"),
    ]);
    project.replace_in_file("app/a.py", "'EUR'", "'USD'");
    project.run_git(&["mv", "app/a.py", "app/moved.py"]);
    assert_eq!(list_new_pairs(&project, 0), [""; 0]);
    project.write_file(
        "app/b.py",
        build_invoice_function("small").replace(
            "    return",
            "    log.info(order.reference, extra={'sum': total})\n    return",
        ),
    );
    assert_eq!(list_new_pairs(&project, 6), ["small first", "small second"]);
    project.write_file("app/b.py", "def broken(:\n");
    project
        .run_cli("duplication --base main --gate")
        .assert_exit_code(6)
        .assert_stdout_contains("UNMEASURED  app/b.py");
}

#[test]
fn many_copies_give_bounded_pairs_that_include_every_copy() {
    let copies: String =
        (0..200).map(|index| build_invoice_function(&format!("f{index}"))).collect();
    let result = create_branch_from(&[("app/a.py", &copies)]).run_json("duplication --top 9999");
    assert_eq!(result["pairs_total"], 200 * 16);
    let paired_names: std::collections::BTreeSet<String> =
        format_pairs(&result).iter().flat_map(|pair| pair.split(' ').map(String::from)).collect();
    assert_eq!(paired_names.len(), 200);
}

#[test]
fn invalid_threshold_is_rejected() {
    let project = create_branch_from(&[("app/a.py", &build_invoice_function("first"))]);
    for flags in
        ["--similarity 80", "--similarity nan", "--similarity -0.1", "--top 0", "--min-lines 0"]
    {
        project.run_cli(&format!("duplication {flags}")).assert_exit_code(3);
    }
    project.run_cli("duplication --base nowhere").assert_exit_code(4);
    assert!(!project.has_path(".crapgate"));
}
