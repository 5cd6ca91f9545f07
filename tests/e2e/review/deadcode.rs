//! Tests `deadcode`, which finds added functions that nothing references.

use super::create_branch_from;
use crate::support::format_list;

#[test]
fn only_new_functions_unreferenced_outside_tests_are_dead() {
    let project =
        create_branch_from(&[("app/a.py", "def old():\n    pass\ndef moving():\n    return 7\n")]);
    let python = "
__all__ = ['listed']
def old(): pass
def listed(): pass
def called(): pass
def scripted(): pass
def by_string(): pass
def tested(): pass
def recursive(): recursive()
def commented(): pass
def prefix(): pass
def outer():
    def inner(): pass
@route('/')
def decorated(): pass
class Child(Base):
    def __init__(self): pass
    def handle(self): pass
def writelines(): pass
class Plain:
    def method(self): pass
    def seekable(self): pass
called(outer, prefix_longer)  # commented()
getattr(module, 'by_string')
";
    project.write_file("app/a.py", python);
    project.write_file(
        "app/b.py",
        "def moving():\n    return 7\nclass Other:\n    def method(self): pass\n",
    );
    project.write_file("app/c.rs", "pub fn open() {}\npub(crate) fn local() {}\nfn main() {}\n#[test]\nfn check() { local() }\n");
    project
        .write_file("app/d.js", "export function shown() {}\nfunction hidden() {}\nrun(() => 1)\n");
    project.write_file("pyproject.toml", "[project.scripts]\nrun = 'app.a:scripted'\n");
    project.write_file("tests/test_a.py", "tested()\n");
    project.commit_all();
    let dead_functions = format_list(
        &project.run_cli("deadcode --base main --gate --json").assert_exit_code(6).parse_json(),
        "dead_functions",
        "long_name",
    );
    let expected = "tested() recursive() commented() prefix() outer.inner() writelines() Plain.method(self) Other.method(self) local() hidden()";
    assert_eq!(dead_functions.join(" "), expected);
    project
        .run_cli("deadcode --base main")
        .assert_exit_code(0)
        .assert_stdout_contains("DEAD  app/d.js:2 hidden()");
    project
        .run_cli("deadcode --base HEAD --gate")
        .assert_exit_code(0)
        .assert_stdout_contains("0 functions added");
}

#[test]
fn call_from_live_method_with_same_name_is_a_reference() {
    let project = create_branch_from(&[("app/a.py", "")]);
    project.write_file("app/a.js", "export class A {\n  render() { return render(1) }\n  Total() { return total(1) }\n}\nfunction render(n) {}\nfunction total(n) {}\n");
    project.commit_all();
    project
        .run_cli("deadcode --base main --gate")
        .assert_exit_code(0)
        .assert_stdout_contains("4 functions added");
}

#[test]
fn public_functions_of_documented_module_or_class_are_not_dead() {
    let project = create_branch_from(&[("app/a.py", "")]);
    project.write_file("app/text.py", "def wrap(): pass\ndef _fold(): pass\n");
    project.write_file("app/net/__init__.py", "def dial(): pass\n");
    let classes = "class Cart:\n    def total(self): pass\nclass Till:\n    def ring(self): pass\n";
    project.write_file("app/a.py", format!("{classes}def loose(): pass\n"));
    project.write_file(
        "docs/api.rst",
        ".. automodule:: app.text\r\n   :members:\r\n.. autoclass:: app.Cart(a.b)\r\n",
    );
    project.write_file("docs/api.md", "::: app.net\n\nSee app.a.Till.\n");
    project.commit_all();
    let dead_functions =
        format_list(&project.run_json("deadcode --base main"), "dead_functions", "long_name");
    assert_eq!(dead_functions, ["Till.ring(self)", "loose()", "_fold()"]);
}

#[cfg(unix)]
#[test]
fn source_that_becomes_a_symlink_fails_the_review_gates() {
    let project = create_branch_from(&[("app/a.py", "def total(): pass\n"), ("app/b.py", "")]);
    project.write_file("elsewhere.txt", "def unused(): pass\n");
    project.remove_file("app/a.py");
    std::os::unix::fs::symlink("../elsewhere.txt", project.root.join("app/a.py")).unwrap();
    project.commit_all();
    for command in ["deadcode", "duplication"] {
        let output = project.run_cli(&format!("{command} --base main --gate --json"));
        let result = output.assert_exit_code(6).parse_json();
        assert_eq!(format_list(&result, "unmeasured", "path"), ["app/a.py"]);
    }
}
